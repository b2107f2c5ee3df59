"""How many times as fast one engine is as another, with 95% intervals."""

import math
from collections.abc import Sequence
from statistics import fmean, median, stdev
from typing import NamedTuple

from rowsolver.machine.intervals import Z, student

FEWEST_ROWS = 6  # below this, not even the lowest and highest ratio hold the median 95 times in 100


class Ratio(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        value, low, high = (f"{n:,.0f}" if n and n >= 100 else f"{n or 0:.3g}" for n in self)
        return f"{value} times" + ("" if self.low is None else f" ({low} to {high})")


def median_of(ratios: Sequence[float]) -> Ratio:
    """The interval lies between two of the ratios, as the sign test has it."""
    ordered, count = sorted(ratios), len(ratios)
    if count < FEWEST_ROWS:
        return Ratio(median(ordered))
    outside = max(0, math.floor((count - 1 - Z * math.sqrt(count)) / 2))
    return Ratio(median(ordered), ordered[outside], ordered[-1 - outside])


def geometric_mean_of(ratios: Sequence[float]) -> Ratio:
    """The interval is Student's, on the logarithms."""
    logs = [*map(math.log, ratios)]
    if len(logs) < FEWEST_ROWS:
        return Ratio(math.exp(fmean(logs)))
    reach = student(len(logs) - 1) * stdev(logs) / math.sqrt(len(logs))
    return Ratio(*(math.exp(fmean(logs) + side * reach) for side in (0, -1, 1)))
