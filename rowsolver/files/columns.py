"""Tables as lines of text, and times in a form that suits them."""

from __future__ import annotations

import unicodedata
from typing import Iterator, Sequence

from rowsolver.files.escaping import printable


def aligned(rows: Sequence[Sequence[object]], align: str) -> Iterator[str]:
    """Columns that are never wrapped or cut. `align` has a < or > for each."""
    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts)]
    for row in texts:
        cells = []
        for text, side, width in zip(row, align, widths):
            padding = " " * (width - _width(text))
            cells.append(text + padding if side == "<" else padding + text)
        yield "  ".join(cells).rstrip()


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} us"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"
