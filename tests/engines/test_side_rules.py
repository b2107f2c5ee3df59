"""DP under side rules, against brute force and CP-SAT."""

import _thread
import json
import threading

import pytest
from hypothesis import given, settings

from rowsolver import NoLegalFill, Referee, Rules, SideRules, SolveOptions, Solver
from tests.oracles import course_patterns, scoring_of, side_rule_puzzles, side_rule_scores
from tests.support import CASES, COURSE_LETTER_COUNTS

pytestmark = pytest.mark.oldest
HARD = json.loads((CASES / "hard_rows.json").read_text())
BOTH = pytest.mark.parametrize("engine", ["dp", "cpsat"])


def assert_equals_brute_force(puzzle, values, side_rules, options):
    scores = side_rule_scores(puzzle, **side_rules, values=values)
    rules = Rules(puzzle.minlen, puzzle.maxlen, scoring_of(puzzle, values))
    solver = Solver(puzzle.words, rules)
    if not scores:
        with pytest.raises(NoLegalFill):
            solver.solve(puzzle.pattern, SideRules(**side_rules), options)
        return
    fill = solver.solve(puzzle.pattern, SideRules(**side_rules), options)
    assert (scores[fill.row], fill.optimal) == (max(scores.values()), True)
    ruling = Referee(puzzle.words, rules).check(puzzle.pattern, fill.row, **side_rules)
    assert ruling.score == fill.score


@pytest.mark.kernels
@settings(max_examples=60)
@given(side_rule_puzzles())
def test_against_brute_force(case):
    assert_equals_brute_force(*case, SolveOptions("dp"))


@pytest.mark.parametrize("has_beam", [True, False])
@settings(max_examples=400)
@given(side_rule_puzzles())
def test_branching_alone_is_exact(monkeypatch, has_beam, case):
    """Without the beam, every fill has to come from the tree itself."""
    if not has_beam:
        for module in ("pricing.root", "dp.side_rules.branching"):
            monkeypatch.setattr(f"rowsolver.engines.{module}.search_beam", lambda *_: None)
        monkeypatch.setattr("rowsolver.machine.thresholds.BLANK_ROW_CELLS", 0)
    assert_equals_brute_force(*case, SolveOptions("dp"))


@pytest.mark.parametrize("seed", range(4))
def test_dp_and_cp_sat_agree_on_real_words(everyday, seed):
    solver, tiles = Solver(everyday), "aaeeeiioouulnnrrssttdgcmphbfy??"
    for pattern in [*course_patterns(seed, COURSE_LETTER_COUNTS, 70, 2), "-" * (20 + 3 * seed)]:
        rules = SideRules(seed > 1, None if seed == 3 else tiles)
        by_dp, by_cpsat = (solver.solve(pattern, rules, engine=name) for name in ("dp", "cpsat"))
        assert (by_dp.score, by_dp.optimal) == (by_cpsat.score, by_cpsat.optimal)


def test_the_known_rows(course_words):
    solver, referee = Solver(course_words), Referee(course_words)
    cases = json.loads((CASES / "tile_rows.json").read_text())
    cases += [case | {"score": case["at_most"]} for case in (HARD[0], HARD[5])]
    for case in [*cases, {"pattern": "-" * 60, "tiles": "scrabble", "score": 1582}]:
        fill = solver.solve(case["pattern"], tiles=case["tiles"])
        assert (fill.score, fill.optimal) == (case["score"], True)
        assert referee.check(fill.pattern, fill.row, tiles=case["tiles"]).score == fill.score


@BOTH
@pytest.mark.parametrize("seconds", [1e-9, 0.05])
def test_any_time_limit_gives_a_good_legal_fill_and_a_true_bound(everyday, engine, seconds):
    solver, rules = Solver(everyday), SideRules(True, "scrabble")
    for pattern in (next(course_patterns(3, COURSE_LETTER_COUNTS, 400, 1)), "-" * 45):
        optimum, told = solver.solve(pattern, rules).score, []
        options = SolveOptions(
            engine, time_limit=seconds, on_progress=lambda *n, t=told: t.append(n)
        )
        fill = solver.solve(pattern, rules, options)
        assert Referee(everyday).check(pattern, fill.row, rules).score == fill.score
        assert 0.9 * optimum < fill.score <= optimum <= (fill.bound or fill.score)
        assert told[-1] == (fill.score, fill.bound or fill.score)
        assert all(best <= optimum <= bound for best, bound in told)


def test_past_its_memory_dp_ends_with_a_bound(course_words, monkeypatch):
    monkeypatch.setattr("rowsolver.limits.OPEN_CASES_MEGABYTES", 1)
    fill = Solver(course_words).solve(HARD[3]["pattern"], tiles="scrabble", engine="dp")
    assert fill.score <= HARD[3]["at_most"] < fill.bound and not fill.optimal


@pytest.mark.parametrize("case", [2, 10])
def test_ctrl_c_stops_dp(course_words, case):
    def interrupt(*_):
        if not timers:
            timers.append(threading.Timer(0.01, _thread.interrupt_main))
            timers[0].start()

    timers, options = [], SolveOptions("dp", on_progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        Solver(course_words).solve(HARD[case]["pattern"], SideRules(tiles="scrabble"), options)


@BOTH
def test_a_row_of_blanks_with_no_repeats(engine):
    solver = Solver(["abzz", "bz", "za", "zba"], Rules(minlen=2))
    fill = solver.solve("-" * 13, no_repeats=True, engine=engine)
    assert (fill.score, fill.optimal) == (80, True)


@BOTH
@pytest.mark.parametrize(("value", "score"), [(-3, 10), (0.25, 10), (-0.5, 10)])
def test_real_tiles_go_first_whatever_a_letter_is_worth(engine, value, score):
    def ten(word):
        return 10

    ten.letter_values, solver = {"z": value}, Solver(["jazz"], Rules(scoring=ten))
    for tiles, wilds in (("zz??", 0), ("z??", 1)):
        fill = solver.solve("ja--", tiles=tiles, engine=engine)
        assert (fill.score, fill.optimal) == (score - wilds * value, True)


def test_the_default_engine(everyday, monkeypatch):
    solver, bag = Solver(everyday), SideRules(tiles="scrabble")
    rows = ["-a--", "-a" * 300, "-" * 600]
    assert [solver.engine_for(row, bag) for row in rows] == ["dp", "cpsat", "dp"]
    assert solver.engine_for("-a--", bag, SolveOptions(model="spans")) == "cpsat"
    assert Solver(["a"], Rules(1, 1, lambda _: 0.1)).engine_for("-", SideRules(True)) == "cpsat"
    monkeypatch.setattr("rowsolver.engines.find_spec", lambda _: None)
    assert solver.engine_for(rows[1], bag) == "dp"
