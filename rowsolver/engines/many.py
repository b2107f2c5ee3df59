"""Many rows in a few arrays, as the compiled engines take and give them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BLANK_CODE, A = ord("-"), ord("a")
NO_WORD = -1
NO_FILL = -(2**62)  # below every score, with room to add one
UNSOLVED = NO_FILL - 1


def as_cells(text: str) -> NDArray[np.uint8]:
    """The text as a writable array of bytes."""
    return np.frombuffer(bytearray(text, "ascii"), np.uint8)


class Patterns(NamedTuple):
    """Clean patterns, end to end. `starts` has one more entry, which ends the last."""

    cells: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, patterns: Sequence[str]) -> "Patterns":
        return cls(as_cells("".join(patterns)), np.cumsum([0, *map(len, patterns)]))

    def texts(self) -> list[str]:
        text, starts = self.cells.tobytes().decode(), self.starts.tolist()
        return list(map(text.__getitem__, map(slice, starts, starts[1:])))

    def sample(self, cells: int) -> "Patterns":
        """The first cells, as rows."""
        cells = min(cells, len(self.cells))
        return Patterns(self.cells[:cells], np.append(self.starts[self.starts < cells], cells))

    def text(self, row: int) -> str:
        return self.cells[self.starts[row] : self.starts[row + 1]].tobytes().decode()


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
