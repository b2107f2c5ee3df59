"""How long the graded run would take, going by its first rounds."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, linear_regression, variance

from rowsolver.machine.intervals import student
from rowsolver.running.driver import Reply


@dataclass(frozen=True)
class Pace:
    """Set-up is the import, and what the first row took beyond a row's usual time."""

    set_up_seconds: float
    row_seconds: float  # on average over the whole run
    growth: float  # how much longer each row takes than the one before
    rounds: int
    allowed_seconds: float
    busy_lines: tuple[tuple[str, float], ...]  # each with its share of the projected time

    @property
    def projected_seconds(self) -> float:
        return self.set_up_seconds + self.rounds * self.row_seconds

    @property
    def is_over(self) -> bool:
        return self.projected_seconds > self.allowed_seconds

    @property
    def is_close(self) -> bool:
        """Whether a computer half as fast would be over."""
        return 2 * self.projected_seconds > self.allowed_seconds

    def __str__(self) -> str:
        trend = f" on average, since each takes {self.growth:.2f} s longer than the one before"
        return (
            f"{self.rounds} rows would take about {self.projected_seconds:,.1f} s of the "
            f"{self.allowed_seconds:g} s allowed: {self.set_up_seconds:.1f} s to set up, "
            f"and {self.row_seconds:.2f} s a row{trend if self.growth >= 0.01 else ''}"
        )


def pace_of(replies: Sequence[Reply], rounds: int, allowed_seconds: float) -> Pace:
    """Work the pace out from the replies to the import and to at least one row."""
    imported, first, *others = replies
    timed = others or [first]
    times = [reply.seconds for reply in timed]
    growth = _growth(times)
    first_row = fmean(times) - growth * (len(times) + 1) / 2  # as the trend has it
    set_up = imported.seconds + max(0, first.seconds - max(0, first_row))

    lines = defaultdict[str, float](float)
    for reply, weight in [
        (imported, 1),
        (first, 1),
        *((r, (rounds - 1) / len(timed)) for r in timed),
    ]:
        for line, milliseconds in reply.busy_lines.items():
            lines[line] += milliseconds * weight
    whole, busiest = sum(lines.values()), sorted(lines, key=lines.__getitem__, reverse=True)[:3]
    shares = tuple(
        (line, lines[line] / whole) for line in busiest if line and lines[line] > whole / 20
    )
    return Pace(
        set_up, first_row + growth * (rounds - 1) / 2, growth, rounds, allowed_seconds, shares
    )


def _growth(times: list[float]) -> float:
    """Return the least rise from row to row that these times show, with 95% confidence.

    Some rows are simply harder than others, and that must not pass for a trend.
    """
    if len(times) < 4:
        return 0
    numbers, freedom = range(len(times)), len(times) - 2
    slope = linear_regression(numbers, times).slope
    error = math.sqrt(max(0, variance(times) / variance(numbers) - slope**2) / freedom)
    return max(0, slope - student(freedom) * error)
