import _thread
import random
import re
import shutil
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

from rowsolver import InputError, OutOfTime, Referee, Rules, SideRules, SolveOptions, Solver
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.cpsat.priced import _offers
from rowsolver.engines import Engines
from rowsolver.side_rules.graph import graph_of
from tests.oracles import SCORES, VALUES, course_patterns, plain_score, puzzles, side_rule_puzzles
from tests.side_rules.test_side_rules import assert_equals_brute_force
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS, run, wait_until
from tests.test_differential import without_prices

pytestmark = pytest.mark.oldest


def unpriced(monkeypatch):
    """CP-SAT gets every word that fits."""
    monkeypatch.setattr("rowsolver.engines._root_of", lambda _: bool)
    monkeypatch.setattr("rowsolver.cpsat.priced.solve_by_pricing", without_prices)


@pytest.fixture(params=["priced", "plain", "letters"])
def way(request, monkeypatch):
    monkeypatch.setattr("rowsolver.cpsat.priced.FIRST_WORDS", 1)
    if request.param == "plain":
        unpriced(monkeypatch)
    return SolveOptions(model="letters" if request.param == "letters" else "spans")


@settings(max_examples=400)
@given(st.data())
def test_any_scores_and_tiles_against_brute_force(way, data):
    case = data.draw(side_rule_puzzles(SCORES[:3] if way.model == "letters" else SCORES))
    assert_equals_brute_force(*case, way)


@settings(max_examples=150)
@given(puzzles(SCORES[:1]), st.booleans(), st.text("abz??", max_size=6))
def test_the_courses_scoring_against_brute_force(way, puzzle, no_repeats, tiles):
    puzzle = puzzle._replace(scores={word: plain_score(word) for word in puzzle.words})
    assert_equals_brute_force(puzzle, VALUES, {"no_repeats": no_repeats, "tiles": tiles}, way)


@pytest.mark.parametrize("seed", range(40))
def test_pricing_against_the_plain_model(seed, monkeypatch):
    monkeypatch.setattr("rowsolver.cpsat.priced.FIRST_WORDS", 1)
    rng = random.Random(seed)
    words = {"".join(rng.choices("abdkz", k=rng.randint(2, 9))) for _ in range(120)}
    solver = Solver(words, Rules(2, 9, rng.choice(["course", "letters", "squares"])))
    pattern = "-" * 26 if seed % 2 else "".join(rng.choices(["--", "a-", "z--", "k-"], k=12))
    request = SideRules(seed % 4 < 2, "".join(rng.choices("abdkz?", k=rng.randint(8, 24))))
    priced = solver.solve(pattern, request, engine="cpsat")
    by_dp = solver.solve(pattern, request, engine="dp")
    assert (by_dp.score, by_dp.optimal) == (priced.score, True)
    unpriced(monkeypatch)
    plain = solver.solve(pattern, request, engine="cpsat")
    assert (priced.score, priced.optimal, plain.optimal) == (plain.score, True, True)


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
    assert {"jazz anywhere", "quiz anywhere"} <= {variable.name for variable in saved.variables}
    cli("solve", "-a--", "--export-model", "m.txt")
    assert 'name: "jazz at 1"' in Path("m.txt").read_text()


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


def optima_of(name):
    """By each solver at hand. HiGHS cannot share a process with OR-Tools."""
    script = "import highspy, sys; h = highspy.Highs(); h.readModel(sys.argv[1]); "
    script += "h.setOptionValue('mip_rel_gap', 0); h.run(); print('=', h.getObjectiveValue())"
    form = "--lp" if name.endswith(".lp") else "--freemps"
    commands = [
        ([sys.executable, "-c", script, name], r"\n= (\S+)"),
        (["cbc", name, "solve"], r"Objective value: +(\S+)"),
        (["glpsol", form, name, "-w", "/dev/stdout"], r"\ns mip \d+ \d+ o (\S+)"),
    ]
    return {
        abs(float(re.search(result, run(*command).stdout)[1]))
        for command, result in commands
        if shutil.which(command[0])
    }


@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
@pytest.mark.parametrize(
    ("pattern", "flags", "score"),
    [
        ("j--------", [], 90),
        ("j--------", ["--no-repeats"], 83),
        ("---------", ["--tiles", "jaquizc?ts"], 60),
        ("-a--", ["--scoring", "s.py:large"], 230866516),
        ("-a--", ["--scoring", "s.py:tenth"], 0.4),
        ("x", [], 0),
    ],
)
def test_other_solvers_find_the_same_optimum(cli, few_words, name, pattern, flags, score):
    Path("s.py").write_text(
        "def large(w): return 230866512 + len(w)\ndef tenth(w): return len(w) / 10"
    )
    [record] = cli("solve", pattern, *flags, "--export-model", name, "--json").records
    scale = re.search(r"is (\d+) times", Path(name).read_text())
    assert {round(optimum / (int(scale[1]) if scale else 1), 9) for optimum in optima_of(name)} == {
        score
    }
    assert record["score"] == score


def test_an_export_has_every_word_or_is_refused(cli, few_words, monkeypatch):
    command = ["solve", "-a-------", "--tiles", "scrabble", "--export-model", "m.lp"]
    cli(*command)
    assert all(f" x_{name}\n" in Path("m.lp").read_text() for name in ("cats_at_1", "jazz_at_1"))
    monkeypatch.setattr("rowsolver.limits.CPSAT_CANDIDATES", 3)
    assert "past the limit of 3 words" in cli(*command).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--export-model", "m.xlsx"], ".lp"),
        (["--export-model", "m.lp", "--model", "letters"], "not linear"),
        (["--parameters", "workers:2"], "workers"),
        (["--parameters", "num_workers:-2"], "num_workers"),
        (["--parameters", "default", "--engine", "dp"], "--parameters"),
    ],
)
def test_what_cpsat_cannot_take_is_refused(cli, few_words, flags, cause):
    result = cli("solve", "-a--", *flags)
    assert (result.status, cause in result.err, list(Path().glob("m.*"))) == (2, True, [])


@pytest.mark.parametrize("model", ["spans", "letters"])
@pytest.mark.parametrize("rules", [SideRules(), SideRules(tiles="aeinrstlcdo?")])
@pytest.mark.parametrize(
    "parameters", ["absolute_gap_limit:1000", "stop_after_first_solution:true", "default"]
)
def test_no_parameter_makes_a_false_proof(everyday, model, rules, parameters):
    solver, row = Solver(everyday), "-a--e---t-"
    options = SolveOptions("cpsat", model=model, parameters=parameters)
    fill, best = solver.solve(row, rules, options), solver.solve(row, rules).score
    assert fill.score == best if fill.optimal else fill.score <= best <= fill.bound


def test_a_search_that_may_stop_one_point_short_proves_nothing(monkeypatch):
    one_short = property(lambda solver: solver.objective_value + 1)
    monkeypatch.setattr(cp_model.CpSolver, "best_objective_bound", one_short)
    options = SolveOptions("cpsat", parameters="absolute_gap_limit:1")
    fill = Solver(["cats", "jazz"]).solve("c---", options=options)
    assert (fill.score, fill.optimal, fill.bound) == (22, False, 23)


def test_the_best_fill_so_far_is_offered_in_an_alphabet_of_any_order():
    letters = ENGLISH.letters[::-1]
    rules = Rules(alphabet=Alphabet(letters, letters.upper(), ENGLISH.values, ENGLISH.counts))
    engines = Engines(["bats", "cats", "hats", "mats", "rats"], rules)
    problem = engines.problem("-a--", SideRules(True), SolveOptions())
    problem.offer("cats")
    without_words = graph_of(problem, lambda span: problem.fitting(span)[:0])
    [(_, starts, numbers)] = _offers(problem, without_words)
    assert (starts, [problem.matcher.words[n] for n in numbers]) == ([0], ["cats"])


@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
def test_long_words_that_end_alike_stay_apart_in_an_export(cli, name):
    tail = "a" * 94
    Path("long.txt").write_text(f"b{tail}\nz{tail}\n")
    flags = ["--words", "long.txt", "--maxlen", 95, "--tiles", "bz", "--export-model", name]
    assert cli("solve", f"-{tail}", *flags).status == 0
    assert optima_of(name) == {95**2 + 94 + 10}
