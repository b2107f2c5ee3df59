"""How long the graded run would take, going by its first rounds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rowsolver.course.testing.player import Reply


@dataclass(frozen=True)
class Pace:
    """Set-up is the import, and what the first row took beyond the others."""

    set_up_seconds: float
    row_seconds: float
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
        return (
            f"{self.rounds} rows would take about {self.projected_seconds:,.1f} s of the "
            f"{self.allowed_seconds:g} s allowed: {self.set_up_seconds:.1f} s to set up, "
            f"and {self.row_seconds:.2f} s a row"
        )


def pace_of(replies: Sequence[Reply], rounds: int, allowed_seconds: float) -> Pace:
    """From the replies to the import and to at least one row."""
    imported, first, *others = replies
    row = fmean(reply.seconds for reply in others or [first])
    lines = defaultdict[str, float](float, imported.busy_lines + first.busy_lines)
    for reply in others or [first]:
        for line, milliseconds in reply.busy_lines.items():
            lines[line] += milliseconds * (rounds - 1) / max(len(others), 1)
    whole = sum(lines.values())
    busiest = sorted(lines.items(), key=lambda pair: -pair[1])[:3]
    shares = tuple((line, part / whole) for line, part in busiest if line and part > whole / 20)
    return Pace(
        imported.seconds + max(0, first.seconds - row), row, rounds, allowed_seconds, shares
    )
