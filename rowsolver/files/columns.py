"""Tables, times and counts as text."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

Table = Sequence[Sequence[object]]  # its first row may be a heading


class Estimate(NamedTuple):
    """A figure, with its 95% interval if it has one. `hedge` is "at least " or "at most "."""

    value: float
    low: float | None = None
    high: float | None = None
    hedge: str = ""

    def spelt(self, unit: str = "") -> str:
        value, low, high = (f"{n:,.0f}" if n and n >= 100 else f"{n or 0:.3g}" for n in self[:3])
        return f"{self.hedge}{value}{unit}" + ("" if self.low is None else f" ({low} to {high})")


def printable(text: str) -> str:
    """Return the text with its control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def aligned(rows: Table, align: str) -> Iterator[str]:
    """Columns that are never wrapped or cut. `align` has a < or > for each."""
    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=False)]
    for row in texts:
        cells = zip(row, align, widths, strict=False)
        yield "  ".join(f"{t:{side}{n + len(t) - _width(t)}}" for t, side, n in cells).rstrip()


def _width(text: str) -> int:
    return len(text) if text.isascii() else import_module("rich.cells").cell_len(text)


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} us"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def counted(count: float, noun: str) -> str:
    """As in "1 entry" and "2,000 entries"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{count:,.15g} {noun if count == 1 else plural}"


def listed(names: Sequence[str], last: str = "and", most: int = 5) -> str:
    """As in "a, b and c"."""
    if len(names) > most:
        names, last = [*names[:most], f"{len(names) - most:,} more"], "and"
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."


def per_cent(share: float) -> str:
    """Only the whole is 100.0%."""
    return f"{min(share, 0.999) if share < 1 else share:.1%}"
