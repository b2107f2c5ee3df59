"""The bound that a set of prices gives, by a DP sweep from each end of the row."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase

import numpy as np

from rowsolver.engines.cpsat.candidates import Numbers
from rowsolver.engines.cpsat.pricing.pool import Pool
from rowsolver.engines.cpsat.problem import Problem
from rowsolver.patterns import BLANK
from rowsolver.tiles import WILD

IMPOSSIBLE = -(2**60)
_WORTH_BITS = 32  # of the best word, so that a price can be a very small part of a point


@dataclass(frozen=True)
class Prices:
    """In worth, and never negative: for a tile of each letter, and for the one use of a word."""

    letters: Numbers = field(default_factory=lambda: np.zeros(26, np.int64))
    words: dict[int, int] = field(default_factory=dict)


class Worth:
    """Points in the units of pricing, which fit an array. Rounding only ever raises a bound."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        points = problem.matcher.points
        largest = max(
            max(points, default=0), -min(points, default=0), *map(abs, problem.forfeits.values()), 1
        )
        self._up, self._down = (
            max(0, sign * (_WORTH_BITS - largest.bit_length())) for sign in (1, -1)
        )
        self.of_words = -(
            -np.array(points, object if self._down else np.int64) << self._up >> self._down
        ).astype(np.int64)
        self.forfeits = np.array(
            [problem.forfeits[a] << self._up >> self._down for a in ascii_lowercase]
        )
        self.is_exact = not self._down
        self.largest = 1 << _WORTH_BITS

    def as_points(self, worth: int) -> int:
        """The most points that a fill with this bound on its worth can have."""
        return int(worth) << self._down >> self._up

    def to_reach(self, points: int) -> int:
        """The least worth that a fill of so many points has."""
        return -(-points << self._up >> self._down)


class PricedRow:
    """The row at one set of prices. `bound` is IMPOSSIBLE if it has no fill even so."""

    def __init__(self, pool: Pool, worth: Worth, prices: Prices) -> None:
        self.pool, problem = pool, worth.problem
        net = worth.of_words.copy()
        net[[*prices.words]] -= np.array([*prices.words.values()], np.int64)
        self.values = net[pool.words]  # of each candidate
        rent = sum(prices.words.values())
        if problem.supply is not None and prices.letters.any():
            counts = problem.matcher.letter_counts
            is_few = len(pool.words) < len(counts)
            costs = np.einsum("ij,j->i", counts[pool.words] if is_few else counts, prices.letters)
            self.values -= costs if is_few else costs[pool.words]
            self.values += np.repeat(pool.givens @ prices.letters, pool.sizes)
        if (supply := problem.supply) is not None:
            rent += sum(
                supply[a] * int(price)
                for a, price in zip(ascii_lowercase, prices.letters, strict=True)
            )
            rent += supply[WILD] * max(0, int((prices.letters - worth.forfeits).max()))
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
        self._before, self._after = (
            [IMPOSSIBLE] * (len(padded) + 1),
            [IMPOSSIBLE] * (len(padded) + 1),
        )
        before, after = self._before, self._after
        before[0] = after[-1] = 0
        for start, end, group in self._steps:
            if before[start] != IMPOSSIBLE and before[start] + gains[group] > before[end]:
                before[end] = before[start] + gains[group]
        for start, end, group in reversed(self._steps):
            if after[end] != IMPOSSIBLE and after[end] + gains[group] > after[start]:
                after[start] = after[end] + gains[group]
        self.bound = after[0] + rent if after[0] != IMPOSSIBLE else IMPOSSIBLE

    def path(self) -> Iterator[tuple[int, int]]:
        """The start and the candidate of each word of a best fill at these prices."""
        here, after = 0, self._after
        for start, end, group in self._steps:
            if (
                start == here
                and after[end] != IMPOSSIBLE
                and after[end] + self._gains[group] == after[start]
            ):
                here = end
                if group >= 0:
                    members = self.pool.members(group)
                    yield start, int(members.start + self.values[members].argmax())

    def span_losses(self) -> Numbers:
        """How far the bound falls when a span has to hold a word."""
        starts, ends, groups = self.pool.span_arrays
        through = np.array(self._before)[starts] + self._best[groups] + np.array(self._after)[ends]
        losses: Numbers = self._after[0] - through
        return losses

    def losses(self) -> Numbers:
        """How far the bound falls when a candidate has to be used."""
        least = np.full(len(self.pool.groups), -4 * IMPOSSIBLE)
        np.minimum.at(least, self.pool.span_arrays[2], self.span_losses())
        losses: Numbers = np.repeat(least + self._best, self.pool.sizes) - self.values
        return losses
