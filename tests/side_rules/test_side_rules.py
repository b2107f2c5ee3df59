"""DP under side rules, against brute force and CP-SAT."""

import _thread
import itertools
import json
import threading
from contextlib import suppress
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given, settings

from rowsolver import NoLegalFill, Referee, Rules, SideRules, SolveOptions, Solver
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.engines import Engines
from rowsolver.errors import OutOfTime, Overtime
from rowsolver.side_rules.graph import graph_of
from rowsolver.side_rules.prices import Relaxation
from rowsolver.side_rules.problem import Problem
from rowsolver.vocabulary import rounded_up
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
        monkeypatch.setattr("rowsolver.side_rules.branching.search_beam", lambda *_: None)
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
def test_any_time_limit_gives_a_good_legal_fill_and_a_true_bound(
    everyday, monkeypatch, engine, seconds
):
    """The clock here moves on 10 µs whenever it is read, so a busy machine changes nothing."""
    clock = SimpleNamespace(monotonic=itertools.count(0, 1e-5).__next__)
    monkeypatch.setattr("rowsolver.side_rules.problem.time", clock)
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


def test_past_the_limit_there_is_grace_for_a_first_fill_and_then_no_more(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100)
    monkeypatch.setattr("rowsolver.side_rules.problem.time", clock)
    problem = Engines(["cats"], Rules()).problem(
        "----", SideRules(True), SolveOptions(time_limit=5)
    )
    for now, left in ((102, 3), (105.6, 0)):
        clock.monotonic = lambda now=now: now
        problem.check_the_time()
        assert problem.seconds_left == left
    clock.monotonic = lambda: 105.8
    with pytest.raises(Overtime):
        problem.check_the_time()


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


@settings(max_examples=150)
@given(side_rule_puzzles())
def test_the_race_is_exact_when_cp_sat_joins_at_once(monkeypatch, case):
    monkeypatch.setattr("rowsolver.machine.thresholds.DP_ALONE_SECONDS", 0)
    assert_equals_brute_force(*case, SolveOptions())


@settings(max_examples=150)
@given(side_rule_puzzles())
def test_kernels_that_pause_at_every_step_find_the_same_fill(monkeypatch, case):
    puzzle, values, side_rules = case
    solver = Solver(puzzle.words, Rules(puzzle.minlen, puzzle.maxlen, scoring_of(puzzle, values)))
    with suppress(NoLegalFill), monkeypatch.context() as patch:
        whole = solver.solve(puzzle.pattern, engine="dp", **side_rules)
        for module in ("beam", "prices"):
            patch.setattr(f"rowsolver.side_rules.{module}.KERNEL_WORK", 0)
        assert solver.solve(puzzle.pattern, engine="dp", **side_rules) == whole


def test_the_default_engine_brings_in_cp_sat(cli, monkeypatch):
    row = "-" * 13 + "a" + "-" * 16
    flags = ["--minlen", 2, "--no-repeats", "--tiles", "aaaaaaeeeqqqz??", "--json"]
    flags += ["--words", CASES / "as_saved/nine.txt"]
    [raced], [alone] = (cli("solve", row, *flags, *n).records for n in ([], ["--engine", "cpsat"]))
    assert raced == alone | {
        key: raced[key] for key in ("fill", "words", "wild_cells", "tiles_left")
    }
    monkeypatch.setattr("rowsolver.engines.find_spec", lambda _: None)
    assert cli("solve", "-a--", *flags).records[0]["engine"] == "dp"


@pytest.mark.parametrize("engine", [None, "dp", "cpsat"])
@pytest.mark.parametrize("pattern", ["a" + "-" * 90, "-" * 45, "-" * 30 + "qu--"])
def test_overtime_at_any_moment_leaves_a_legal_fill_and_a_true_bound(
    everyday, monkeypatch, engine, pattern
):
    solver, rules = Solver(everyday), SideRules(True, "scrabble")
    optimum, referee = solver.solve(pattern, rules).score, Referee(everyday)
    monkeypatch.setattr("rowsolver.side_rules.beam.KERNEL_WORK", 30_000)
    for checks in (0, 10, 60, 100, 130, 160, 200, 260, 400):
        left = iter(range(checks))

        def check(_, left=left):
            if next(left, None) is None:
                raise Overtime

        monkeypatch.setattr(Problem, "check_the_time", check)
        with suppress(OutOfTime):
            fill = solver.solve(pattern, rules, engine=engine)
            assert referee.check(pattern, fill.row, rules).score == fill.score
            assert fill.score <= optimum <= (fill.score if fill.optimal else fill.bound)


def test_polling_a_relaxation_changes_nothing(everyday):
    rules = SideRules(tiles="aeinrstz")
    problem = Engines(everyday, Rules()).problem("-a--e--" * 9, rules, SolveOptions())
    relaxed = Relaxation(graph_of(problem, problem.fitting), problem)
    before = relaxed.bound, relaxed.prices.tolist(), relaxed.sweep.rest.tolist()
    assert relaxed.polled()[0].bound < relaxed.bound
    assert (relaxed.bound, relaxed.prices.tolist(), relaxed.sweep.rest.tolist()) == before


@pytest.mark.parametrize("engine", ["dp", "cpsat"])
def test_huge_letter_values(engine):
    def huge(word):
        return 10**20 * len(word)

    huge.letter_values = {"z": 10**20, "j": 10**25}
    fill = Solver(["jazz", "cats"], Rules(scoring=huge)).solve("-a--", tiles="jz?", engine=engine)
    assert (fill.row, fill.score) == ("jazz", 3 * 10**20)


def test_the_tiles_left_are_in_the_alphabets_own_order():
    letters = ENGLISH.letters[::-1]
    backwards = Alphabet(letters, letters.upper(), ENGLISH.values, ENGLISH.counts)
    fill = Solver(["cats"], Rules(alphabet=backwards)).solve("-a--", tiles="bctszm")
    assert fill.tiles_left == "zmb"


def test_a_case_that_is_only_one_point_better_is_still_searched(monkeypatch):
    monkeypatch.setattr("rowsolver.side_rules.branching.search_beam", lambda *_: None)
    fill = Solver(["cats"], Rules(scoring=lambda _: 1)).solve("-a--", no_repeats=True, engine="dp")
    assert (fill.row, fill.score, fill.optimal) == ("cats", 1, True)


def test_a_core_owns_up_to_a_word_left_out_that_just_reaches_the_floor():
    scores = {"bats": 5, "cats": 4, "hats": 3}
    engines = Engines([*scores], Rules(scoring=scores.get))
    problem = engines.problem("-ats", SideRules(tiles="bch"), SolveOptions())
    whole, four = Relaxation(graph_of(problem, problem.fitting), problem), problem.units(4)
    assert [whole.core(0, floor)[1] for floor in (four, four + 1)] == [four, None]


def test_the_first_bound_allows_for_what_a_wild_tile_gains():
    def ten(word):
        return 10

    ten.letter_values, engines = {"z": -3}, Engines(["jazz"], Rules(scoring=ten))
    assert engines.problem("ja--", SideRules(tiles="??"), SolveOptions()).bound >= 16


@pytest.mark.parametrize("exact", [Fraction(n, 3) for n in (-2, -1, 1, 2, 3, 10**20)])
def test_a_bound_is_rounded_up(exact):
    assert 0 <= Fraction(rounded_up(exact)) - exact < abs(exact) / 10**15
