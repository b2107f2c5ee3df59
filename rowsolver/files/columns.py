"""Putting things into words for the user: tables, figures, times, counts and lists of names.

Every message and report uses these, so that one thing reads the same way everywhere.
"""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

Table = Sequence[Sequence[object]]  # Its first row may be a heading.


class Estimate(NamedTuple):
    """A figure, with its 95% interval from `low` to `high` if it has one.

    If the figure is only a bound, as when a run was cut off, `hedge` is "at least " or "at most ".
    """

    value: float
    low: float | None = None
    high: float | None = None
    hedge: str = ""

    def spelt(self, unit: str = "") -> str:
        """Return the figure to at least three digits, as in "at least 12.5 times (11 to 14)"."""
        value, low, high = (f"{n:,.0f}" if n and n >= 100 else f"{n or 0:.3g}" for n in self[:3])
        return f"{self.hedge}{value}{unit}" + ("" if self.low is None else f" ({low} to {high})")


def printable(text: str) -> str:
    """Return the text with its control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def aligned(rows: Table, align: str) -> Iterator[str]:
    """Yield the rows as lines, in columns that are never wrapped or cut.

    `align` has a character for each column: < sets it to the left, and > to the right.
    """
    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=False)]
    for row in texts:
        cells = zip(row, align, widths, strict=False)
        # Python pads by counting characters, so a text with wide ones must ask for less.
        yield "  ".join(
            f"{text:{side}{width + len(text) - _width(text)}}" for text, side, width in cells
        ).rstrip()


def _width(text: str) -> int:
    """Return how many places the text takes on a terminal, where a Chinese character takes two."""
    return len(text) if text.isascii() else import_module("rich.cells").cell_len(text)


def duration(seconds: float) -> str:
    """Return a time in the unit that suits it, as in "250 us", "1.5 ms" and "12.00 s"."""
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} us"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def counted(count: float, noun: str) -> str:
    """Return a count with its noun, as in "1 entry" and "2,000 entries"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{count:,.15g} {noun if count == 1 else plural}"


def listed(names: Sequence[str], last: str = "and", most: int = 5) -> str:
    """Return the names as in "a, b and c", with the word `last` before the last one.

    Past the first `most` names, the rest are only counted.
    """
    if len(names) > most:
        names, last = [*names[:most], f"{len(names) - most:,} more"], "and"
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def as_sentence(clause: str) -> str:
    """Return the clause with a capital at its start and a full stop at its end."""
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."


def per_cent(share: float) -> str:
    """Return a share of 1 as a percentage. One that falls short is never rounded up to 100.0%."""
    return f"{min(share, 0.999) if share < 1 else share:.1%}"
