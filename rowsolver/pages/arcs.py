"""Where things go in the picture of a row: its tiles, and its words as arcs above them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rowsolver.fill import Fill

Rivals = Sequence[tuple[int, str, float, float]]  # each one's start, word, points and loss

LINE_CELLS = 40
MOST_LINES = 25
_RIVALS_TO_A_LINE = 8
_LETTERS_TO_A_CELL = 3.6  # of an arc's label


class Arc(NamedTuple):
    """A word's arc, from cell `start` to before cell `end`. Higher levels stand further up."""

    start: int
    end: int
    level: int
    kind: str  # best, given or rival
    label: str


class Line(NamedTuple):
    """One line of the picture, which begins at the row's cell `first`."""

    first: int
    pattern: str
    row: str
    arcs: list[Arc]


def lines_of(fill: Fill, given: Fill | None, rivals: Rivals) -> list[Line]:
    """Return the row in lines, which break between the best fill's words where they can."""
    first = 0
    lines: list[Line] = []
    while first < len(fill.row) and len(lines) < MOST_LINES:
        end = first + LINE_CELLS
        if end < len(fill.row):
            end = fill.row.rfind("-", first, end) + 1 or end
        arcs = _stacked(_words_in(fill, given, rivals, first, end), first, end)
        lines.append(Line(first, fill.pattern[first:end], fill.row[first:end], arcs))
        first = end
    return lines


def _words_in(
    best: Fill, given: Fill | None, rivals: Rivals, first: int, end: int
) -> Iterator[tuple[int, str, str, str]]:
    """Yield the start, letters, kind and label of each word to draw from `first` to `end`."""
    drawn = set()
    for kind, fill in (("best", best), ("given", given)):
        for word, start, score in fill.words if fill else ():
            if start < end and start + len(word) > first and (start, word) not in drawn:
                drawn.add((start, word))
                yield start, word, kind, f"{word} {float(score):g}"
    rivals = [r for r in rivals if first <= r[0] < end and r[:2] not in drawn]
    closest = sorted(rivals, key=lambda rival: (rival[3], -rival[2]))[:_RIVALS_TO_A_LINE]
    for start, word, points, loss in closest:
        yield start, word, "rival", f"{word} {points:g} ({f'loses {loss:g}' if loss else 'ties'})"


def _stacked(words: Iterator[tuple[int, str, str, str]], first: int, end: int) -> list[Arc]:
    """Return the words' arcs, each on the lowest level where it and its label meet no other."""
    arcs: list[Arc] = []
    taken: list[tuple[int, float, float]] = []
    for start, word, kind, label in words:
        left, right = max(start, first) - first, min(start + len(word), end) - first
        reach = max(right - left, len(label) / _LETTERS_TO_A_CELL) / 2
        low, high = (left + right) / 2 - reach, (left + right) / 2 + reach
        busy = {level for level, a, b in taken if a < high and low < b}
        level = min(set(range(len(busy) + 1)) - busy)
        taken.append((level, low, high))
        arcs.append(Arc(left, right, level, kind, label))
    return arcs
