"""DP's searches under side rules, alone and beside CP-SAT, against brute force and known rows."""

import _thread
import json
import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings

from rowsolver import NoLegalFill, Referee, Rules, SideRules, SolveOptions, Solver
from tests.oracles import course_patterns, scoring_of, side_rule_puzzles
from tests.side_rules.support import BOTH, HARD, assert_equals_brute_force
from tests.support import CASES, COURSE_LETTER_COUNTS

pytestmark = pytest.mark.oldest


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


@settings(max_examples=150)
@given(side_rule_puzzles())
def test_the_default_engine_is_exact_when_cp_sat_joins_at_once(monkeypatch, case):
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
    [by_both], [alone] = (
        cli("solve", row, *flags, *n).records for n in ([], ["--engine", "cpsat"])
    )
    assert by_both == alone | {
        key: by_both[key] for key in ("fill", "words", "wild_cells", "tiles_left")
    }
    monkeypatch.setattr("rowsolver.engines.find_spec", lambda _: None)
    assert cli("solve", "-a--", *flags).records[0]["engine"] == "dp"


def test_a_case_that_is_only_one_point_better_is_still_searched(monkeypatch):
    monkeypatch.setattr("rowsolver.side_rules.branching.search_beam", lambda *_: None)
    fill = Solver(["cats"], Rules(scoring=lambda _: 1)).solve("-a--", no_repeats=True, engine="dp")
    assert (fill.row, fill.score, fill.optimal) == ("cats", 1, True)
