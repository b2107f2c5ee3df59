"""From solved rows to the words of their Fills, with little work in Python: it is the slow part.

For example, the row `cats-quiz` gives the places (0, 4, 0, 22) and (5, 9, 5, 38).
"""

from collections.abc import Iterator

import numpy as np

from rowsolver.engines.many import BLANK_CODE, NO_WORD, UNSOLVED, Patterns, Rows
from rowsolver.fill import PlacedWord
from rowsolver.machine.instructions import Bytes, Ints, Ints32, at
from rowsolver.machine.jit import kernel

FIELDS = 4  # of a place: the word's first cell and its end, its start in its row, and its points


def rows_for(patterns: Patterns) -> Rows:
    """As `unsolved`, but in a kernel, so that threads can do it side by side."""
    cells, scores = (
        np.empty(len(patterns.cells), np.uint8),
        np.empty(len(patterns.starts) - 1, np.int64),
    )
    words = np.empty(len(cells), np.int32)
    reset(patterns.cells, cells, scores, words)
    return Rows(cells, patterns.starts, scores, words)


@kernel
def reset(patterns: Bytes, cells: Bytes, scores: Ints, words: Ints32) -> None:
    for cell in range(len(cells)):
        cells[cell], words[cell] = patterns[cell], NO_WORD
    scores[:] = UNSOLVED


@kernel
def take_places(rows: Rows, points: Ints, places: Ints, counts: Ints) -> int:
    """Move the words from `rows.words` to `places`, and count each row's. Returns the size used."""
    size = 0
    for row in range(len(rows.scores)):
        first, last, counts[row] = rows.starts[row], rows.starts[row + 1], 0
        cell = first
        while cell < last:
            word, end = rows.words[at(cell)], cell
            if word != NO_WORD:
                while end < last and rows.cells[at(end)] != BLANK_CODE:
                    end += 1
                places[size], places[size + 1] = cell, end
                places[size + 2], places[size + 3] = cell - first, points[word]
                rows.words[at(cell)] = NO_WORD
                size, counts[row] = size + FIELDS, counts[row] + 1
            cell = end + 1
    return size


def room_for_places(rows: Rows) -> int:
    """A word takes two cells at least, unless it ends its row."""
    return FIELDS * ((len(rows.cells) + len(rows.scores)) // 2)


def placed_words(cells: str, places: list[int]) -> Iterator[PlacedWord]:
    field, new = iter(places), tuple.__new__  # twice as fast as calling the class
    for first in field:
        yield new(PlacedWord, (cells[first : next(field)], next(field), next(field)))
