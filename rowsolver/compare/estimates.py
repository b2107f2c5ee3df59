"""The typical value of some times or ratios, with its 95% interval."""

import math
from collections.abc import Sequence
from statistics import fmean, median, stdev

from rowsolver.files.columns import Estimate
from rowsolver.machine.intervals import Z, student

FEWEST_ROWS = 6  # Below this, not even the lowest and highest hold the median 95 times in 100.


def median_of(values: Sequence[float]) -> Estimate:
    """Return the median. Its interval lies between two of the values, as the sign test has it."""
    ordered, count = sorted(values), len(values)
    if count < FEWEST_ROWS:
        return Estimate(median(ordered))
    outside = max(0, math.floor((count - 1 - Z * math.sqrt(count)) / 2))
    return Estimate(median(ordered), ordered[outside], ordered[-1 - outside])


def geometric_mean_of(values: Sequence[float]) -> Estimate:
    """Return the geometric mean. Its interval is Student's, on the logarithms."""
    logs = [*map(math.log, values)]
    middle = math.exp(fmean(logs))
    if len(logs) < FEWEST_ROWS:
        return Estimate(middle)
    factor = math.exp(student(len(logs) - 1) * stdev(logs) / math.sqrt(len(logs)))
    return Estimate(middle, middle / factor, middle * factor)
