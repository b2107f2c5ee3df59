"""The relaxation: its cores, and sampling its fills."""

import pytest

from rowsolver import Rules, SideRules, SolveOptions
from rowsolver.engines import Engines
from rowsolver.side_rules.prices import Relaxation, graph_of

pytestmark = pytest.mark.oldest


def test_sampling_near_a_relaxation_changes_nothing(everyday):
    rules = SideRules(tiles="aeinrstz")
    problem = Engines(everyday, Rules()).problem("-a--e--" * 9, rules, SolveOptions())
    relaxed = Relaxation(graph_of(problem, problem.fitting), problem)
    before = relaxed.bound, relaxed.prices.tolist(), relaxed.table.rest.tolist()
    assert relaxed.sample_nearby()[0].bound < relaxed.bound
    assert (relaxed.bound, relaxed.prices.tolist(), relaxed.table.rest.tolist()) == before


def test_a_core_owns_up_to_a_word_left_out_that_just_reaches_the_floor():
    scores = {"bats": 5, "cats": 4, "hats": 3}
    engines = Engines([*scores], Rules(scoring=scores.get))
    problem = engines.problem("-ats", SideRules(tiles="bch"), SolveOptions())
    whole, four = Relaxation(graph_of(problem, problem.fitting), problem), problem.units(4)
    assert [whole.core(0, floor)[1] for floor in (four, four + 1)] == [four, None]
