"""Fixed-point units, in which a price can be a small part of a point and totals fit an array."""

import numpy as np

from rowsolver.alphabet import WILD
from rowsolver.engines.problem import Problem
from rowsolver.machine.instructions import Ints
from rowsolver.patterns import BLANK

_WORD_BITS = 30  # of the best word


class Units:
    """A point is 2 ** `shift` units. Where that is less than one, rounding only raises a bound."""

    def __init__(self, problem: Problem) -> None:
        matcher, supply, blanks = problem.matcher, problem.supply, problem.pattern.count(BLANK)
        counts = [min(blanks, supply[tile]) if supply else 0 for tile in problem.letters + WILD]
        self.tiles: Ints = np.array(counts)  # the `?` tiles come after the letters
        self.letters, self.kinds = len(counts) - 1, len(counts)
        self._points, largest = matcher.exact_points, matcher.largest
        self.shift = _WORD_BITS - largest.bit_length()
        self.largest = self.of(largest)
        self.cells, self.deadline = len(problem.pattern), problem.deadline
        self.lowest = -2 * self.largest * (self.cells + 1)  # no fill is below this
        self.point = max(self.of(1), self.largest >> 11)  # a difference that is worth some work
        self.forfeits: Ints = np.array([-self.of(-points) for points in matcher.forfeits])

    def of(self, points: int) -> int:
        """Rounded up. A fill of so many points has at least these units."""
        return points << self.shift if self.shift >= 0 else -(-points >> -self.shift)

    def of_words(self, numbers: Ints) -> Ints:
        return np.asarray(self.of(self._points[numbers]), np.int64)  # type: ignore[arg-type]

    def as_points(self, units: int) -> int:
        """The most points that a fill with this bound on its units can have."""
        return int(units) >> self.shift if self.shift >= 0 else int(units) << -self.shift
