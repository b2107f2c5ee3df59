"""Reduced-cost fixing: CP-SAT gets the most promising words, until none left out could matter."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from rowsolver import limits
from rowsolver.engines.candidates import Numbers
from rowsolver.engines.cpsat.search import Search
from rowsolver.engines.pricing.column_generation import column_generation
from rowsolver.engines.pricing.dive import dive
from rowsolver.engines.pricing.lagrangian import IMPOSSIBLE, FixedPoint, PricedRow, Prices
from rowsolver.engines.pricing.packing import Packing
from rowsolver.engines.pricing.pool import pool_of
from rowsolver.engines.problem import Offer, Outcome, Problem
from rowsolver.machine.thresholds import PACKING_CELLS
from rowsolver.patterns import BLANK

FIRST_WORDS = 100
_GROWTH = 3


class _Best:
    """The best fill so far, and the lowest bound."""

    def __init__(self, search: Search, bound: int) -> None:
        self._search = search
        self.row: str | None = None
        self.points: int | None = None
        self.bound = bound

    def update(self, row: str | None, bound: int | None = None) -> None:
        if row is not None:
            points = self._search.problem.points_of(row)
            if self.points is None or points > self.points:
                self.row, self.points = row, points
        self.bound = self.bound if bound is None else min(self.bound, bound)
        self._search.report(self.points, self.bound)


def solve_by_pricing(search: Search) -> Outcome:
    """However short the time limit, it first finds a fill by diving."""
    problem = search.problem
    units, prices = FixedPoint(problem), Prices()
    priced = PricedRow(pool_of(problem), units, prices)
    if priced.bound == IMPOSSIBLE:
        return Outcome(None, None)
    best = _Best(search, units.as_points(priced.bound))
    for other_prices, other in column_generation(priced, units, lambda: search.seconds_left):
        if other.bound < priced.bound:
            prices, priced = other_prices, other
            best.update(None, units.as_points(priced.bound))
    best.update(None if problem.must_cover else problem.pattern)
    best.update(dive(priced, units, prices))

    losses = priced.reduced_costs()
    ordered = np.sort(losses[losses < -IMPOSSIBLE // 2])
    is_packing = problem.supply is not None and problem.pattern in BLANK * PACKING_CELLS
    is_packing &= units.is_exact
    count = FIRST_WORDS + (best.row or "").count("-") // 10
    while True:
        gap = int(ordered[min(count, len(ordered)) - 1]) if len(ordered) else 0
        if best.points is not None:  # no word further down could beat the fill at hand
            gap = min(gap, max(0, priced.bound - units.to_reach(best.points + 1)))
        left_out = _least_above(gap, losses, priced.span_reduced_costs())
        outside = None if left_out is None else units.as_points(priced.bound - left_out)
        is_last = outside is None or (best.points is not None and outside <= best.points)
        offers = _offers(problem, priced, losses, gap, best.row)
        row, inside = search.best_of(offers, best.bound, best.points, share=1 if is_last else 1 / 3)
        if inside is None and outside is None:
            return Outcome(None, None)
        best.update(row, max(bound for bound in (inside, outside) if bound is not None))
        is_spent = not search.seconds_left or count > limits.CPSAT_CANDIDATES
        if best.points == best.bound or is_last or is_spent:
            return Outcome(best.row, best.bound)
        count *= _GROWTH
        if is_packing:
            is_packing = False
            _branch_on_words(priced, units, prices, best, search)
            if best.points == best.bound:
                return Outcome(best.row, best.bound)


def _branch_on_words(
    priced: PricedRow, units: FixedPoint, prices: Prices, best: _Best, search: Search
) -> None:
    """Ruling out a high total is quick, so lower the bound step by step."""
    reserve = search.seconds_left / 3 if search.seconds_left < math.inf else 0  # for CP-SAT

    def to_beat() -> int:
        return units.to_reach(max(aim, best.points or 0) + 1)

    while best.bound > (reached := best.points or 0):
        is_far = 50 * best.bound > 51 * reached
        aim = reached + is_far * (best.bound - reached) * 2 // 3
        packing = Packing(priced, units, prices, best.update, to_beat)
        if not packing.exhaust(lambda: search.seconds_left > reserve):
            return
        best.update(None, max(aim, best.points or 0))


def _least_above(gap: int, *losses: Numbers) -> int | None:
    every = np.concatenate(losses)
    above = every[(every > gap) & (every < -IMPOSSIBLE // 2)]
    return int(above.min()) if len(above) else None


def _offers(
    problem: Problem, priced: PricedRow, losses: Numbers, gap: int, row: str | None
) -> Iterator[Offer]:
    """The words and spans within the gap, and those of the fill at hand."""
    pool, matcher = priced.pool, problem.matcher
    starts: dict[str, set[int]] = {}
    for start, _, group in pool.span_arrays.T[priced.span_reduced_costs() <= gap].tolist():
        starts.setdefault(pool.groups[group].cells, set()).add(start)
    at_hand: dict[str, list[int]] = {}
    for block in re.finditer("[a-z]+", row or ""):
        if problem.vocabulary.is_word(block[0]):
            cells = problem.pattern[block.start() : block.end()]
            starts.setdefault(cells, set()).add(block.start())
            at_hand.setdefault(cells, []).append(bisect_left(matcher.words, block[0]))
    for number, group in enumerate(pool.groups):
        if group.cells in starts:
            close = group.words[losses[pool.members(number)] <= gap]
            words = np.union1d(close, np.array(at_hand.get(group.cells, []), np.int64))
            yield Offer(group.cells, sorted(starts[group.cells]), matcher.candidates(words))
