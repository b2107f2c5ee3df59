"""What every search shares: the time limit, the tiles, and bounds that stay true."""

import itertools
from contextlib import suppress
from fractions import Fraction
from types import SimpleNamespace

import pytest

from rowsolver import Referee, Rules, SideRules, SolveOptions, Solver
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.engines import Engines
from rowsolver.errors import OutOfTime, Overtime
from rowsolver.side_rules.problem import Problem
from rowsolver.vocabulary import rounded_up
from tests.oracles import course_patterns
from tests.side_rules.support import BOTH
from tests.support import COURSE_LETTER_COUNTS

pytestmark = pytest.mark.oldest

# These rows have their optima on the everyday list, with the Scrabble bag and no repeats. DP has
# proved each, which takes it 12 s for the first.
OPTIMA = {
    "a letter first": ("a" + "-" * 90, 1519),
    "blanks": ("-" * 45, 779),
    "letters that need a word": ("-" * 30 + "qu--", 523),
}


@pytest.fixture(scope="module")
def solver(everyday):
    return Solver(everyday)


@pytest.fixture(scope="module")
def seeded_row(solver):
    """A long row like the course's, with its optimum under the same rules."""
    pattern = next(course_patterns(3, COURSE_LETTER_COUNTS, 400, 1))
    return pattern, solver.solve(pattern, SideRules(True, "scrabble")).score


@BOTH
@pytest.mark.parametrize("seconds", [1e-9, 0.05])
def test_any_time_limit_gives_a_good_legal_fill_and_a_true_bound(
    everyday, solver, seeded_row, monkeypatch, engine, seconds
):
    """The clock here moves on 10 µs whenever it is read, so a busy machine changes nothing."""
    clock = SimpleNamespace(monotonic=itertools.count(0, 1e-5).__next__)
    monkeypatch.setattr("rowsolver.side_rules.problem.time", clock)
    rules = SideRules(True, "scrabble")
    for pattern, optimum in (seeded_row, OPTIMA["blanks"]):
        told = []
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


@BOTH
@pytest.mark.parametrize(("value", "score"), [(-3, 10), (0.25, 10), (-0.5, 10)])
def test_real_tiles_go_first_whatever_a_letter_is_worth(engine, value, score):
    def ten(word):
        return 10

    ten.letter_values, solver = {"z": value}, Solver(["jazz"], Rules(scoring=ten))
    for tiles, wilds in (("zz??", 0), ("z??", 1)):
        fill = solver.solve("ja--", tiles=tiles, engine=engine)
        assert (fill.score, fill.optimal) == (score - wilds * value, True)


@pytest.mark.parametrize("engine", [None, "dp", "cpsat"])
@pytest.mark.parametrize("kind", OPTIMA)
def test_overtime_at_any_moment_leaves_a_legal_fill_and_a_true_bound(
    everyday, solver, monkeypatch, engine, kind
):
    pattern, optimum = OPTIMA[kind]
    rules, referee = SideRules(True, "scrabble"), Referee(everyday)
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


def test_the_first_bound_allows_for_what_a_wild_tile_gains():
    def ten(word):
        return 10

    ten.letter_values, engines = {"z": -3}, Engines(["jazz"], Rules(scoring=ten))
    assert engines.problem("ja--", SideRules(tiles="??"), SolveOptions()).bound >= 16


@pytest.mark.parametrize("exact", [Fraction(n, 3) for n in (-2, -1, 1, 2, 3, 10**20)])
def test_a_bound_is_rounded_up(exact):
    assert 0 <= Fraction(rounded_up(exact)) - exact < abs(exact) / 10**15
