"""The CP-SAT engine: an independent proof of the optimum, and the only way to obey side rules."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rowsolver import limits
from rowsolver.engines.base import PLAIN, Request, Vocabulary
from rowsolver.engines.cpsat.candidates import Matcher
from rowsolver.engines.cpsat.pricing.widening import solve_by_pricing
from rowsolver.engines.cpsat.problem import Offer, Problem
from rowsolver.engines.cpsat.search import Search
from rowsolver.engines.points import whole_points
from rowsolver.errors import InputError, OutOfTime
from rowsolver.fill import Fill
from rowsolver.tiles import parse_tiles


class CpSatEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        scores = vocabulary.rules.score.of_each(vocabulary.words)
        points, self._scale = whole_points(vocabulary.words, scores)
        self._matcher = Matcher(vocabulary.words, points)

    def solve(self, pattern: str, request: Request = PLAIN) -> Fill:
        """The best fill found in time. Building the model counts towards the limit."""
        if len(pattern) > limits.CPSAT_CELLS:
            raise InputError(f"the pattern is past CP-SAT's limit of {limits.CPSAT_CELLS:,} cells")
        began, rules = time.perf_counter(), self._vocabulary.rules
        supply = None if request.tiles is None else parse_tiles(request.tiles, rules)
        problem = Problem(
            pattern, self._vocabulary, self._matcher, self._scale, request.no_repeats, supply
        )
        search = Search(problem, request)
        if request.has_side_rules and request.prune and request.model == "spans":
            row, bound = solve_by_pricing(search)
        else:
            row, bound = search.best_of(_offers(problem, request), self._plain_bound(len(pattern)))
        if effort := request.effort:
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
        return max(
            [0, *(-(-points * (cells + 1) // (n + 1)) for n, points in self._best_by_length)]
        )

    @cached_property
    def _best_by_length(self) -> list[tuple[int, int]]:
        lengths = set(self._matcher.lengths.tolist())
        return [(n, self._matcher.points[self._matcher.matches("-" * n)[0]]) for n in lengths]


def _offers(problem: Problem, request: Request) -> Iterator[Offer]:
    for cells, starts in problem.matcher.spans(problem.pattern).items():
        # The letter model is the plain one, so it is not told that only the best word matters.
        numbers = (problem.matcher.matches if request.model == "letters" else problem.fitting)(
            cells
        )
        if len(numbers):
            yield Offer(cells, starts, problem.matcher.candidates(numbers))
