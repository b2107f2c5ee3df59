import _thread
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat.python import cp_model

from rowsolver import InputError, NoLegalFill, OutOfTime, Referee, Rules, Solver
from tests.oracles import SCORES, course_patterns, plain_score, puzzles, side_rule_scores
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS, wait_until

pytestmark = pytest.mark.oldest


def assert_equals_brute_force(puzzle, rules, **side_rules):
    scores = side_rule_scores(puzzle, **side_rules)
    solver = Solver(puzzle.words, rules)
    if not scores:
        with pytest.raises(NoLegalFill):
            solver.solve(puzzle.pattern, engine="cpsat", **side_rules)
        return
    fill = solver.solve(puzzle.pattern, engine="cpsat", **side_rules)
    assert fill.optimal
    assert fill.score == scores[fill.row] == max(scores.values())
    assert (
        Referee(puzzle.words, rules).check(puzzle.pattern, fill.row, **side_rules).score
        == fill.score
    )


@settings(max_examples=300)
@given(puzzles(SCORES[:3]), st.booleans(), st.none() | st.text("abz", max_size=5))
def test_any_scores_against_brute_force(puzzle, no_repeats, tiles):
    rules = Rules(puzzle.minlen, puzzle.maxlen, puzzle.scores.__getitem__)
    assert_equals_brute_force(puzzle, rules, no_repeats=no_repeats, tiles=tiles)


@settings(max_examples=300)
@given(puzzles(SCORES[:1]), st.booleans(), st.text("abz??", max_size=6))
def test_wild_tiles_against_brute_force(puzzle, no_repeats, tiles):
    puzzle = puzzle._replace(scores={word: plain_score(word) for word in puzzle.words})
    rules = Rules(puzzle.minlen, puzzle.maxlen)
    assert_equals_brute_force(puzzle, rules, no_repeats=no_repeats, tiles=tiles)


def test_the_scrabble_bag_has_one_z_and_two_blanks():
    fill = Solver(["jazz"]).solve("j----j---", tiles="scrabble")
    assert (fill.row.count("jazz"), fill.score) == (1, 35)


@pytest.mark.parametrize("score", [0.1, 10**30])
def test_inexact_scores_are_refused(score):
    with pytest.raises(InputError, match="cannot represent these scores exactly"):
        Solver(FEW_WORDS, Rules(scoring=lambda word: score)).solve("-" * 12, engine="cpsat")


def test_wild_tiles_need_the_courses_scoring():
    with pytest.raises(InputError, match="letter points"):
        Solver(FEW_WORDS, Rules(scoring=len)).solve("----", tiles="cat?")


def test_too_many_candidates_are_refused(everyday, monkeypatch):
    monkeypatch.setattr("rowsolver.limits.CPSAT_CANDIDATES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 candidate words"):
        Solver(everyday).solve("-" * 20, tiles="scrabble")


def test_no_time_gives_no_proof_and_a_true_bound(everyday):
    solver, pattern = Solver(everyday), "-a--t--e--r---"
    fill = solver.solve(pattern, engine="cpsat", time_limit=1e-9)
    assert (fill.row, fill.optimal) == (pattern, False)
    assert fill.bound >= solver.solve(pattern).score
    with pytest.raises(OutOfTime):
        solver.solve("qu---", engine="cpsat", time_limit=1e-9)


@pytest.mark.parametrize(
    "setting", [("stop_after_first_solution", True), ("max_time_in_seconds", 0)]
)
def test_an_unfinished_search_is_never_called_optimal(everyday, monkeypatch, setting):
    solver, pattern = Solver(everyday), next(course_patterns(3, COURSE_LETTER_COUNTS, 120, 1))
    optimum = solver.solve(pattern, tiles="scrabble").score
    real_solve = cp_model.CpSolver.solve

    def cut_short(self, model):
        self.parameters.linearization_level = 0  # or the first solution is the best
        setattr(self.parameters, *setting)
        return real_solve(self, model)

    monkeypatch.setattr(cp_model.CpSolver, "solve", cut_short)
    fill = solver.solve(pattern, tiles="scrabble")
    assert not fill.optimal
    assert Referee(everyday).check(pattern, fill.row, tiles="scrabble").score == fill.score
    assert fill.score <= optimum <= fill.bound


def test_ctrl_c_stops_the_search(everyday, monkeypatch):
    real_solve, statuses = cp_model.CpSolver.solve, []

    def interrupted(self, model):
        threading.Timer(0.01, _thread.interrupt_main).start()
        statuses.append(real_solve(self, model))

    monkeypatch.setattr(cp_model.CpSolver, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Solver(everyday).solve("--e--a--t--" * 30, tiles="scrabble")
    wait_until(lambda: statuses)
    assert statuses in ([cp_model.UNKNOWN], [cp_model.FEASIBLE])
