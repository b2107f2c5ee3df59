"""Many rows in two arrays, which is how kernels take patterns and give fills.

A cell is one byte: the code of `-` or of a letter, as alphabet.py describes. The rows `-a--` and
`qu-` have the cells `-a--qu-`, and the starts 0, 4 and 7.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.alphabet import ENGLISH, FIRST_CODE, Alphabet

BLANK_CODE, A = ord("-"), FIRST_CODE
NO_WORD = -1
NO_FILL = -(2**62)  # the total of a row with no legal fill: below all others, with room to add one


class Rows(NamedTuple):
    """Rows that lie end to end. `starts` has one more entry, which ends the last row."""

    cells: NDArray[np.uint8]
    starts: NDArray[np.int64]
    alphabet: Alphabet

    @classmethod
    def of(cls, texts: Sequence[str], alphabet: Alphabet) -> "Rows":
        """Return clean patterns or fills as arrays."""
        cells = np.frombuffer(bytearray(alphabet.encode("".join(texts))), np.uint8)
        return cls(cells, np.array([0, *accumulate(map(len, texts))], np.int64), alphabet)

    def text(self, row: int) -> str:
        """Return one row as text."""
        return self.alphabet.decode(self.cells[self.starts[row] : self.starts[row + 1]].tobytes())

    def texts(self) -> list[str]:
        """Return all the rows as text."""
        text = self.alphabet.decode(self.cells.tobytes())
        return [text[start:end] for start, end in pairwise(self.starts.tolist())]

    def longest(self) -> int:
        """Return the number of cells in the longest row."""
        return int((self.starts[1:] - self.starts[:-1]).max(initial=0))

    def sample(self, cells: int) -> "Rows":
        """Return the first so many cells, as rows."""
        cells = min(cells, len(self.cells))
        starts = np.append(self.starts[self.starts < cells], cells)
        return Rows(self.cells[:cells], starts, self.alphabet)

    def in_utf8(self) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """Return the bytes that a file has for these cells, and where each row starts in them."""
        if self.alphabet.letters == ENGLISH.letters:
            return self.cells, self.starts
        sizes = np.ones(256, np.uint8)
        sizes[A : A + len(self.alphabet)] = [len(a.encode()) for a in self.alphabet.letters]
        ends = np.cumsum(np.add.reduceat(sizes.take(self.cells), self.starts[:-1], dtype=np.int64))
        text = self.alphabet.decode(self.cells.tobytes())
        return np.frombuffer(bytearray(text, "utf-8"), np.uint8), np.append(0, ends)


class Fills(NamedTuple):
    """Finished rows that the referee has passed. One with no legal fill stays, and scores 0."""

    rows: Rows
    scores: NDArray[Any]  # whole numbers, or Python objects where the scoring gives others
    is_filled: NDArray[np.bool]
    words: NDArray[Any] | None  # as `BulkReferee.check` lists them, for a kernel's best fills
