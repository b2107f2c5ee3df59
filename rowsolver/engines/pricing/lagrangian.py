"""The bound that a set of prices gives, by a DP sweep from each end of the row."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase

import numpy as np

from rowsolver.engines.candidates import Numbers
from rowsolver.engines.pricing.pool import Pool
from rowsolver.engines.problem import Problem
from rowsolver.patterns import BLANK
from rowsolver.scoring import WILD

IMPOSSIBLE = -(2**60)
_UNIT_BITS = 32  # of the best word, so that a price can be a very small part of a point


@dataclass(frozen=True)
class Prices:
    """In units, and never negative: for a tile of each letter, and for the one use of a word."""

    letters: Numbers = field(default_factory=lambda: np.zeros(26, np.int64))
    words: dict[int, int] = field(default_factory=dict)


class FixedPoint:
    """Points in the units of pricing, which fit an array. Rounding only ever raises a bound."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        points = problem.matcher.points
        extremes = max(points, default=0), min(points, default=0), *problem.forfeits.values(), 1
        spare_bits = _UNIT_BITS - max(map(abs, extremes)).bit_length()
        self._up, self._down = up, down = max(0, spare_bits), max(0, -spare_bits)
        exact = np.array(points, object if down else np.int64)
        self.of_words = -(-exact << up >> down).astype(np.int64)
        self.forfeits = np.array([problem.forfeits[a] << up >> down for a in ascii_lowercase])
        self.is_exact = not self._down
        self.largest = 1 << _UNIT_BITS

    def as_points(self, value: int) -> int:
        """The most points that a fill with this bound on its value can have."""
        return int(value) << self._down >> self._up

    def to_reach(self, points: int) -> int:
        """The least value that a fill of so many points has."""
        return -(-points << self._up >> self._down)


class PricedRow:
    """The row at one set of prices. `bound` is IMPOSSIBLE if it has no fill even so."""

    def __init__(self, pool: Pool, units: FixedPoint, prices: Prices) -> None:
        self.pool, problem = pool, units.problem
        net = units.of_words.copy()
        net[[*prices.words]] -= np.array([*prices.words.values()], np.int64)
        self.values = net[pool.words]  # of each candidate
        supply_price = sum(prices.words.values())
        if problem.supply is not None and prices.letters.any():
            counts = problem.matcher.letter_counts
            is_few = len(pool.words) < len(counts)
            costs = np.einsum("ij,j->i", counts[pool.words] if is_few else counts, prices.letters)
            self.values -= costs if is_few else costs[pool.words]
            self.values += np.repeat(pool.givens @ prices.letters, pool.sizes)
        if (supply := problem.supply) is not None:
            supply_price += int(prices.letters @ [supply[a] for a in ascii_lowercase])
            supply_price += supply[WILD] * max(0, int((prices.letters - units.forfeits).max()))
        self._best = np.maximum.reduceat(self.values, pool.firsts) if pool.groups else self.values

        padded = pool.pattern + BLANK
        wordless = [
            (cell, cell + 1 + (padded[cell] != BLANK), -1)
            for cell in range(len(padded))
            if padded[cell] == BLANK
            or (padded[cell + 1] == BLANK and cell not in problem.must_cover)
        ]
        self._steps = sorted([*wordless, *pool.spans])
        self._gains = gains = [*self._best.tolist(), 0]
        self._before = before = [IMPOSSIBLE] * (len(padded) + 1)
        self._after = after = before.copy()
        before[0] = after[-1] = 0
        for start, end, group in self._steps:
            if before[start] != IMPOSSIBLE and before[start] + gains[group] > before[end]:
                before[end] = before[start] + gains[group]
        for start, end, group in reversed(self._steps):
            if after[end] != IMPOSSIBLE and after[end] + gains[group] > after[start]:
                after[start] = after[end] + gains[group]
        self.bound = after[0] + supply_price if after[0] != IMPOSSIBLE else IMPOSSIBLE

    def path(self) -> Iterator[tuple[int, int]]:
        """The start and the candidate of each word of a best fill at these prices."""
        here, after = 0, self._after
        for start, end, group in self._steps:
            if start == here and IMPOSSIBLE != after[end] == after[start] - self._gains[group]:
                here = end
                if group >= 0:
                    members = self.pool.members(group)
                    yield start, int(members.start + self.values[members].argmax())

    def span_reduced_costs(self) -> Numbers:
        """How far the bound falls when a span has to hold a word."""
        starts, ends, groups = self.pool.span_arrays
        through = np.array(self._before)[starts] + self._best[groups] + np.array(self._after)[ends]
        losses: Numbers = self._after[0] - through
        return losses

    def reduced_costs(self) -> Numbers:
        """How far the bound falls when a candidate has to be used."""
        least = np.full(len(self.pool.groups), -4 * IMPOSSIBLE)
        np.minimum.at(least, self.pool.span_arrays[2], self.span_reduced_costs())
        losses: Numbers = np.repeat(least + self._best, self.pool.sizes) - self.values
        return losses
