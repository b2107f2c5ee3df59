"""Many rows in a few arrays, as the compiled engines take and give them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.alphabet import ENGLISH, FIRST_CODE, Alphabet

BLANK_CODE, A = ord("-"), FIRST_CODE
NO_WORD = -1
NO_FILL = -(2**62)  # below every score, with room to add one
UNSOLVED = NO_FILL - 1


def as_cells(text: str, alphabet: Alphabet) -> NDArray[np.uint8]:
    """The text as a writable array of codes."""
    return np.frombuffer(bytearray(alphabet.encode(text)), np.uint8)


class Patterns(NamedTuple):
    """Clean patterns, end to end. `starts` has one more entry, which ends the last."""

    cells: NDArray[np.uint8]
    starts: NDArray[np.int64]
    alphabet: Alphabet

    @classmethod
    def of(cls, patterns: Sequence[str], alphabet: Alphabet = ENGLISH) -> "Patterns":
        starts = np.cumsum([0, *map(len, patterns)])
        return cls(as_cells("".join(patterns), alphabet), starts, alphabet)

    def in_utf8(self) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """The bytes that a file has, and where each row starts in them."""
        if self.alphabet.letters == ENGLISH.letters:
            return self.cells, self.starts
        sizes = np.ones(256, np.uint8)
        sizes[A : A + len(self.alphabet)] = [len(a.encode()) for a in self.alphabet.letters]
        ends = np.cumsum(np.add.reduceat(sizes.take(self.cells), self.starts[:-1], dtype=np.int64))
        text = self.alphabet.decode(self.cells.tobytes())
        return np.frombuffer(bytearray(text, "utf-8"), np.uint8), np.append(0, ends)

    def texts(self) -> list[str]:
        text, starts = self.alphabet.decode(self.cells.tobytes()), self.starts.tolist()
        return list(map(text.__getitem__, map(slice, starts, starts[1:])))

    def sample(self, cells: int) -> "Patterns":
        """The first cells, as rows."""
        cells = min(cells, len(self.cells))
        return self._replace(
            cells=self.cells[:cells], starts=np.append(self.starts[self.starts < cells], cells)
        )

    def text(self, row: int) -> str:
        return self.alphabet.decode(self.cells[self.starts[row] : self.starts[row + 1]].tobytes())


class Rows(NamedTuple):
    """Rows as kernels work on them. Solving turns `cells` from patterns into fills."""

    cells: NDArray[np.uint8]
    starts: NDArray[np.int64]
    scores: NDArray[np.int64]  # UNSOLVED until then
    words: NDArray[np.int32]  # [cell] -> the number of the word that starts there, or NO_WORD


def unsolved(patterns: Patterns) -> Rows:
    scores = np.full(len(patterns.starts) - 1, UNSOLVED)
    words = np.full(len(patterns.cells), NO_WORD, np.int32)
    return Rows(patterns.cells.copy(), patterns.starts, scores, words)


class Fills(NamedTuple):
    """Finished rows. One with no legal fill stays as it was, and scores 0."""

    rows: Patterns
    scores: NDArray[Any]  # whole numbers, or Python objects where the scoring gives others
    is_filled: NDArray[np.bool]
    words: NDArray[np.int32]  # as in Rows
