import _thread
import json
import random
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

from rowsolver import (
    InputError,
    NoLegalFill,
    OutOfTime,
    Referee,
    Rules,
    SideRules,
    SolveOptions,
    Solver,
)
from rowsolver.engines.cpsat.engine import every_offer
from tests.oracles import SCORES, course_patterns, plain_score, puzzles, side_rule_scores
from tests.support import CASES, COURSE_LETTER_COUNTS, FEW_WORDS, wait_until

pytestmark = pytest.mark.oldest


def unpriced(monkeypatch):
    """CP-SAT gets every word that fits."""
    monkeypatch.setattr(
        "rowsolver.engines.cpsat.engine.solve_by_pricing",
        lambda search: search.best_of(every_offer(search), 10**400),
    )


@pytest.fixture(params=["priced", "plain", "letters"])
def way(request, monkeypatch):
    monkeypatch.setattr("rowsolver.engines.cpsat.widening.FIRST_WORDS", 1)
    if request.param == "plain":
        unpriced(monkeypatch)
    return SolveOptions(model="letters" if request.param == "letters" else "spans")


def assert_equals_brute_force(puzzle, rules, way, **side_rules):
    scores = side_rule_scores(puzzle, **side_rules)
    solver, request = Solver(puzzle.words, rules), SideRules(**side_rules)
    if not scores:
        with pytest.raises(NoLegalFill):
            solver.solve(puzzle.pattern, request, way)
        return
    fill = solver.solve(puzzle.pattern, request, way)
    assert fill.optimal
    assert scores[fill.row] == max(scores.values())
    ruling = Referee(puzzle.words, rules).check(puzzle.pattern, fill.row, **side_rules)
    assert ruling.score == fill.score


@settings(max_examples=300)
@given(st.data(), st.booleans(), st.none() | st.text("abz", max_size=5))
def test_any_scores_against_brute_force(way, data, no_repeats, tiles):
    puzzle = data.draw(puzzles(SCORES[:3] if way.model == "letters" else SCORES))
    rules = Rules(puzzle.minlen, puzzle.maxlen, puzzle.scores.__getitem__)
    assert_equals_brute_force(puzzle, rules, way, no_repeats=no_repeats, tiles=tiles)


@settings(max_examples=300)
@given(puzzles(SCORES[:1]), st.booleans(), st.text("abz??", max_size=6))
def test_wild_tiles_against_brute_force(way, puzzle, no_repeats, tiles):
    puzzle = puzzle._replace(scores={word: plain_score(word) for word in puzzle.words})
    rules = Rules(puzzle.minlen, puzzle.maxlen)
    assert_equals_brute_force(puzzle, rules, way, no_repeats=no_repeats, tiles=tiles)


@pytest.mark.parametrize("seed", range(40))
def test_pricing_against_the_plain_model(seed, monkeypatch):
    monkeypatch.setattr("rowsolver.engines.cpsat.widening.FIRST_WORDS", 1)
    rng = random.Random(seed)
    words = {"".join(rng.choices("abdkz", k=rng.randint(2, 9))) for _ in range(120)}
    solver = Solver(words, Rules(2, 9, rng.choice(["course", "letters", "squares"])))
    pattern = "-" * 26 if seed % 2 else "".join(rng.choices(["--", "a-", "z--", "k-"], k=12))
    request = SideRules(seed % 4 < 2, "".join(rng.choices("abdkz?", k=rng.randint(8, 24))))
    priced = solver.solve(pattern, request, engine="cpsat")
    unpriced(monkeypatch)
    plain = solver.solve(pattern, request, engine="cpsat")
    assert (priced.score, priced.optimal, plain.optimal) == (plain.score, True, True)


def test_the_known_rows_with_tiles(course_words):
    solver, referee = Solver(course_words), Referee(course_words)
    cases = json.loads((CASES / "tile_rows.json").read_text())
    for case in [*cases, {"pattern": "-" * 60, "tiles": "scrabble", "score": 1582}]:
        fill = solver.solve(case["pattern"], tiles=case["tiles"])
        assert (fill.score, fill.optimal) == (case["score"], True)
        assert referee.check(fill.pattern, fill.row, tiles=case["tiles"]).score == fill.score


@pytest.mark.parametrize("seconds", [1e-9, 0.05])
def test_any_time_limit_gives_a_good_legal_fill_and_a_true_bound(everyday, seconds):
    solver, pattern = Solver(everyday), next(course_patterns(3, COURSE_LETTER_COUNTS, 400, 1))
    rules = {"tiles": "scrabble", "no_repeats": True}
    optimum, fill = (
        solver.solve(pattern, **rules).score,
        solver.solve(pattern, **rules, time_limit=seconds),
    )
    assert Referee(everyday).check(pattern, fill.row, **rules).score == fill.score
    assert 0.8 * optimum < fill.score <= optimum <= (fill.bound or fill.score)


def test_the_output_shows_the_wild_tiles_and_the_tiles_left(cli, few_words):
    lines = cli("solve", "j---", "--tiles", "az?xe").out.splitlines()
    assert lines[3:8] == [
        "Fill     jazz",
        "Given    ^",
        "? tiles     ?",
        "Left     ex",
        "  jazz  at 1  35",
    ]


def test_the_exported_model_has_the_same_optimum_and_the_log_is_no_result(cli, few_words):
    flags = ["--no-repeats", "--export-model", "m.pb", "--log", "--json"]
    result = cli("solve", "---------", *flags)
    assert (result.records[0]["score"], "CP-SAT solver" in result.err) == (83, True)
    saved = cp_model_pb2.CpModelProto.FromString(Path("m.pb").read_bytes())
    assert {"jazz", "quiz"} <= {variable.name for variable in saved.variables}
    cli("solve", "-a--", "--export-model", "m.txt")
    assert 'name: "-a-- at 1"' in Path("m.txt").read_text()


def test_the_scrabble_bag_has_one_z_and_two_blanks():
    fill = Solver(["jazz"]).solve("j----j---", tiles="scrabble")
    assert (fill.row.count("jazz"), fill.score) == (1, 35)


def test_wild_tiles_need_the_courses_scoring():
    with pytest.raises(InputError, match="letter points"):
        Solver(FEW_WORDS, Rules(scoring=len)).solve("----", tiles="cat?")


def test_a_model_past_the_limit_is_unproved_and_not_refused(everyday, monkeypatch):
    monkeypatch.setattr("rowsolver.limits.CPSAT_CANDIDATES", 1000)
    solver = Solver(everyday)
    assert solver.solve("-" * 20, tiles="scrabble", engine="cpsat").optimal
    assert not solver.solve("-" * 20, options=SolveOptions(model="letters")).optimal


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
    unpriced(monkeypatch)
    fill = solver.solve(pattern, tiles="scrabble", engine="cpsat")
    assert not fill.optimal
    assert Referee(everyday).check(pattern, fill.row, tiles="scrabble").score == fill.score
    assert fill.score <= optimum <= fill.bound


def test_ctrl_c_stops_the_search(everyday, monkeypatch):
    real_solve, statuses = cp_model.CpSolver.solve, []

    def interrupted(self, model):
        threading.Timer(0.01, _thread.interrupt_main).start()
        statuses.append(real_solve(self, model))

    monkeypatch.setattr(cp_model.CpSolver, "solve", interrupted)
    unpriced(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        Solver(everyday).solve("--e--a--t--" * 30, tiles="scrabble", engine="cpsat")
    wait_until(lambda: statuses)
    assert statuses in ([cp_model.UNKNOWN], [cp_model.FEASIBLE])
