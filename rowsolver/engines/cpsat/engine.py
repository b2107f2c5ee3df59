"""The CP-SAT engine: an independent proof of the optimum, and the only way to obey side rules."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rowsolver import limits
from rowsolver.engines.base import Effort, Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.cpsat.search import Search
from rowsolver.engines.cpsat.widening import solve_by_pricing
from rowsolver.engines.points import whole_points
from rowsolver.engines.problem import Offer, Problem
from rowsolver.errors import InputError, OutOfTime
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules


class CpSatEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        scores = vocabulary.rules.score.of_each(vocabulary.words)
        points, self._scale = whole_points(vocabulary.words, scores)
        self._matcher = Matcher(vocabulary.words, points)

    def solve(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        effort: Effort | None = None,
        presolve: bool = True,
    ) -> Fill:
        """The best fill found in time. Building the model counts towards the limit."""
        if len(pattern) > limits.CPSAT_CELLS:
            raise InputError(f"the pattern is past CP-SAT's limit of {limits.CPSAT_CELLS:,} cells")
        began, effort = time.perf_counter(), effort or Effort()
        problem = Problem(pattern, side_rules, self._vocabulary, self._matcher, self._scale)
        search = Search(problem, options, effort, presolve)
        if side_rules and search.model == "spans":
            row, bound = solve_by_pricing(search)
        else:
            row, bound = search.best_of(every_offer(search), self._plain_bound(len(pattern)))
        effort.building_seconds = time.perf_counter() - began - effort.solving_seconds
        if bound is None:
            raise problem.no_legal_fill()
        unscaled = bound if self._scale == 1 else bound / self._scale
        if row is None and problem.must_cover:
            raise OutOfTime(f"the time limit passed before any fill was found (bound {unscaled})")
        fill = problem.as_fill(row or pattern)  # with nothing to cover, the pattern is a fill
        if problem.points_of(fill.row) == bound:
            return fill
        return replace(fill, optimal=False, bound=max(unscaled, fill.score))

    def _plain_bound(self, cells: int) -> int:
        """A bound that needs no search: no cell earns more than at the best word's rate."""
        rates = (-(-points * (cells + 1) // (n + 1)) for n, points in self._best_by_length)
        return max([0, *rates])

    @cached_property
    def _best_by_length(self) -> list[tuple[int, int]]:
        lengths = set(self._matcher.lengths.tolist())
        return [(n, self._matcher.points[self._matcher.matches("-" * n)[0]]) for n in lengths]


def every_offer(search: Search) -> Iterator[Offer]:
    """The letter model is the plain one, so it is not told that only the best word matters."""
    problem, matcher = search.problem, search.problem.matcher
    words_for = matcher.matches if search.model == "letters" else problem.fitting
    for cells, starts in matcher.spans(problem.pattern).items():
        if len(numbers := words_for(cells)):
            yield Offer(cells, starts, matcher.candidates(numbers))
