"""Running CP-SAT: pricing, limits, Ctrl-C, and never calling an unfinished search a proof."""

import _thread
import random
import threading

import pytest
from ortools.sat.python import cp_model

from rowsolver import OutOfTime, Referee, Rules, SideRules, SolveOptions, Solver
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.cpsat.search import _offers
from rowsolver.engines import Engines
from rowsolver.side_rules.prices import graph_of
from tests.oracles import course_patterns
from tests.support import COURSE_LETTER_COUNTS, wait_until

pytestmark = pytest.mark.oldest


@pytest.fixture(scope="module")
def solver(everyday):
    return Solver(everyday)


@pytest.mark.parametrize("seed", range(40))
def test_pricing_against_the_whole_model(seed, monkeypatch):
    monkeypatch.setattr("rowsolver.cpsat.search.FIRST_WORDS", 1)
    rng = random.Random(seed)
    words = {"".join(rng.choices("abdkz", k=rng.randint(2, 9))) for _ in range(120)}
    solver = Solver(words, Rules(2, 9, rng.choice(["course", "letters", "squares"])))
    pattern = "-" * 26 if seed % 2 else "".join(rng.choices(["--", "a-", "z--", "k-"], k=12))
    request = SideRules(seed % 4 < 2, "".join(rng.choices("abdkz?", k=rng.randint(8, 24))))
    priced = solver.solve(pattern, request, engine="cpsat")
    by_dp = solver.solve(pattern, request, engine="dp")
    assert (by_dp.score, by_dp.optimal) == (priced.score, True)
    plain = solver.solve(pattern, request, SolveOptions(model="spans"))
    assert (priced.score, priced.optimal, plain.optimal) == (plain.score, True, True)


def test_a_model_past_the_limit_is_unproved_and_not_refused(solver, monkeypatch):
    monkeypatch.setattr("rowsolver.limits.CPSAT_CANDIDATES", 1000)
    assert solver.solve("-" * 20, tiles="scrabble", engine="cpsat").optimal
    assert not solver.solve("-" * 20, options=SolveOptions(model="letters")).optimal


def test_no_time_gives_no_proof_and_a_true_bound(solver):
    pattern = "-a--t--e--r---"
    fill = solver.solve(pattern, engine="cpsat", time_limit=1e-9)
    assert (fill.row, fill.optimal) == (pattern, False)
    assert fill.bound >= solver.solve(pattern).score
    with pytest.raises(OutOfTime):
        solver.solve("qu---", engine="cpsat", time_limit=1e-9)


@pytest.mark.parametrize(
    "setting", [("stop_after_first_solution", True), ("max_time_in_seconds", 0)]
)
def test_an_unfinished_search_is_never_called_optimal(everyday, solver, monkeypatch, setting):
    pattern = next(course_patterns(3, COURSE_LETTER_COUNTS, 120, 1))
    optimum = solver.solve(pattern, tiles="scrabble").score
    real_solve = cp_model.CpSolver.solve

    def cut_short(self, model):
        self.parameters.linearization_level = 0  # or the first solution is the best
        setattr(self.parameters, *setting)
        return real_solve(self, model)

    monkeypatch.setattr(cp_model.CpSolver, "solve", cut_short)
    fill = solver.solve(pattern, tiles="scrabble", options=SolveOptions(model="spans"))
    assert not fill.optimal
    assert Referee(everyday).check(pattern, fill.row, tiles="scrabble").score == fill.score
    assert fill.score <= optimum <= fill.bound


def test_ctrl_c_stops_the_search(solver, monkeypatch):
    real_solve, statuses = cp_model.CpSolver.solve, []

    def interrupted(self, model):
        threading.Timer(0.01, _thread.interrupt_main).start()
        statuses.append(real_solve(self, model))

    monkeypatch.setattr(cp_model.CpSolver, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        solver.solve("--e--a--t--" * 30, SideRules(tiles="scrabble"), SolveOptions(model="spans"))
    wait_until(lambda: statuses)
    assert statuses in ([cp_model.UNKNOWN], [cp_model.FEASIBLE])


@pytest.mark.parametrize("model", ["spans", "letters"])
@pytest.mark.parametrize("rules", [SideRules(), SideRules(tiles="aeinrstlcdo?")])
@pytest.mark.parametrize(
    "parameters", ["absolute_gap_limit:1000", "stop_after_first_solution:true", "default"]
)
def test_no_parameter_makes_a_false_proof(solver, model, rules, parameters):
    row = "-a--e---t-"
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
