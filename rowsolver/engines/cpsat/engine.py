"""The CP-SAT engine: an independent proof of the optimum."""

import time
from collections.abc import Iterator

from rowsolver.engines.base import Effort, Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.cpsat.model import Offer
from rowsolver.engines.cpsat.search import Search
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules


class CpSatEngine:
    def __init__(self, vocabulary: Vocabulary, matcher: Matcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher

    def solve(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        effort: Effort | None = None,
        presolve: bool = True,
    ) -> Fill:
        """The best fill found in time. Building the model counts towards the limit."""
        began, effort = time.perf_counter(), effort or Effort()
        best = Incumbent(Problem(pattern, side_rules, self._vocabulary, self._matcher), options)
        search = Search(best, options, effort, presolve)
        if side_rules and search.model == "spans":
            from rowsolver.engines.cpsat.widening import solve_by_pricing  # it loads numba

            solve_by_pricing(search)
        else:
            best.limit(search.best_of(every_offer(search)))
        effort.building_seconds = time.perf_counter() - began - effort.solving_seconds
        return best.result()


def every_offer(search: Search) -> Iterator[Offer]:
    """The letter model is the plain one, so it is not told that only the best word matters."""
    problem, matcher = search.best.problem, search.best.problem.matcher
    words_for = matcher.matches if search.model == "letters" else problem.fitting
    for cells, starts in matcher.spans(problem.pattern).items():
        if len(numbers := words_for(cells)):
            yield Offer(cells, starts, matcher.candidates(numbers.tolist()))
