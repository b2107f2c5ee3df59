import doctest
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import rowsolver
from rowsolver import (
    InputError,
    NoLegalFill,
    PlacedWord,
    Referee,
    Rules,
    SideRules,
    SolveOptions,
    Solver,
    limits,
)
from tests.oracles import course_patterns
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS, SEEDED_RUNS, run


def test_the_package_docstring_is_true():
    assert doctest.testmod(rowsolver) == (0, 2)


def test_a_fill_holds_its_words_and_their_places():
    fill = Solver(FEW_WORDS).solve(".A____u?-")
    assert (fill.pattern, fill.row, fill.score, fill.optimal) == (
        "-a----u--",
        "jazz-quiz",
        83,
        True,
    )
    assert fill.words == (PlacedWord("jazz", 0, 45), PlacedWord("quiz", 5, 38))


@pytest.mark.parametrize("engine", ["dp", "cpsat"])
@pytest.mark.parametrize("case", SEEDED_RUNS, ids=lambda case: str(case["seed"]))
def test_the_known_optima(course_words, case, engine):
    rules = Rules(case["minlen"], case["maxlen"])
    solver, referee = Solver(course_words, rules), Referee(course_words, rules)
    for row in case["rows"]:
        fill = solver.solve(row["pattern"], engine=engine)
        assert fill.score == referee.check(row["pattern"], fill.row).score == row["optimum"]
        assert fill.optimal


@pytest.mark.parametrize("engine", ["dp", "cpsat", "greedy"])
def test_no_legal_fill_names_the_place(engine):
    with pytest.raises(NoLegalFill, match="'xx' at positions 7-8"):
        Solver(FEW_WORDS).solve("qu----xx---qu--", engine=engine)


@pytest.mark.parametrize("score", [float("nan"), float("inf"), "5", None])
def test_a_score_must_be_a_finite_number(score):
    with pytest.raises(InputError, match=r"'cats' scores .* not a finite number"):
        Solver(["cats"], Rules(scoring=lambda word: score)).solve("----")


@pytest.mark.parametrize("number", [np.int32, np.float32, Decimal, float])
def test_any_kind_of_number_scores(number):
    fill = Solver(FEW_WORDS, Rules(scoring=lambda word: number(len(word) ** 2))).solve("-------")
    assert (fill.row, fill.score) == ("attacks", 49)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Solver(["Cats"], Rules(scoring=len)), "'Cats' has capitals"),
        (lambda: Solver(["a\nb"]), "outside a-z"),
        (lambda: Solver("words.txt"), "load_words"),
        (lambda: Solver(["a" * 101], Rules(4, 200)).solve("-"), "limit of 100 letters"),
        (lambda: Solver([]).solve("-" * (limits.ROW_CELLS + 1)), "1,000,000 cells"),
        (lambda: Solver([]).solve("-" * 10_001, engine="cpsat"), "10,000 cells"),
        (lambda: Solver([]).solve("-", engine="magic"), "no engine 'magic'"),
        (lambda: Solver([]).solve("-", engine="greedy", no_repeats=True), "use dp or"),
        (lambda: Solver([]).solve_many("----"), "not one string"),
        (lambda: Solver([]).top("-" * 1000, 10_001), "at most 10,000"),
        (lambda: Rules(5, 4), r"minlen \(5\) is above maxlen \(4\)"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_longest_row_and_the_longest_word():
    word = "ab" * 50
    fill = Solver([word], Rules(4, 100)).solve("-" * limits.ROW_CELLS)
    assert len(fill.words) == (limits.ROW_CELLS + 1) // 101


def test_threads_may_share_a_solver(everyday):
    solver = Solver(everyday)
    patterns = list(course_patterns(1, COURSE_LETTER_COUNTS, 400, 200))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solver.solve, patterns)) == list(solver.solve_many(patterns))


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("run(['--help'])", "numpy numba ortools"),
        ("run(['words', 'fit', 'c-t', '--words', 'everyday'])", "numpy numba ortools"),
        ("run(['board', 'score', 'empty', '8H AT', '--words', 'everyday'])", "numpy numba ortools"),
        (
            "run(['solve', '----', '--words', 'everyday'])",
            "ortools chardet rowsolver.board rowsolver.course jinja2 matplotlib multiprocessing",
        ),
        ("run(['solve', '----', '--words', 'everyday', '--engine', 'cpsat'])", "numba"),
    ],
)
def test_a_command_imports_only_what_it_needs(code, unwanted):
    script = f"import sys; from rowsolver.cli import run; assert {code} == 0; print(*sys.modules)"
    loaded = run(sys.executable, "-c", script, check=True).stdout.splitlines()[-1].split()
    assert not set(unwanted.split()) & set(loaded)


@pytest.mark.parametrize("engine", ["dp", "cpsat", "greedy"])
def test_numpy_scores_do_not_overflow(engine):
    rules = Rules(scoring=lambda word: np.uint8(200))
    fill = Solver(["cats", "zebra"], rules).solve("-" * 9, engine=engine)
    assert (fill.row, fill.score) == ("cats-cats", 400)
    assert Referee(["cats"], rules).check("-" * 9, fill.row).score == 400


def test_options_and_side_rules_are_the_keywords_in_one_value():
    solver, lines = Solver(FEW_WORDS), []
    fill = solver.solve("-" * 9, SideRules(True), SolveOptions(time_limit=60, log=lines.append))
    assert fill.score == solver.solve("-" * 9, no_repeats=True, time_limit=60).score == 83
    assert any("CP-SAT solver" in line for line in lines)
    assert solver.solve("j--------", SideRules(True), tiles="azzcats").score == 67
    assert solver.solve("-" * 9, options=SolveOptions("greedy")).row == "attacks--"


def test_without_or_tools_only_cp_sat_is_refused(cli, few_words, monkeypatch):
    monkeypatch.setitem(sys.modules, "ortools", None)
    assert cli("solve", "-a--", "--json").records[0]["fill"] == "jazz"
    for command in ("solve -a-- --engine cpsat", "compare"):
        result = cli(*command.split())
        assert (result.status, result.err.count("\n")) == (2, 1)
        assert "OR-Tools is not installed" in result.err


def test_one_of_a_thing_is_singular(cli):
    Path("one.txt").write_text("jazz")
    result = cli("batch", "--rounds", 1, "--words", "one.txt")
    assert result.out.startswith("Words: one.txt (1 word)") and result.err.startswith("1 row in")
