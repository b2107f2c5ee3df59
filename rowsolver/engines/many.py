"""Many rows in a few arrays, as the compiled engines take and give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[Any]  # whole numbers, or Python objects where the scoring gives others


class Patterns(NamedTuple):
    """Clean patterns, end to end. `starts` has one more entry, which ends the last."""

    cells: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, patterns: Sequence[str]) -> "Patterns":
        cells = np.frombuffer(bytearray("".join(patterns), "ascii"), np.uint8)
        return cls(cells, np.cumsum([0, *map(len, patterns)]))

    def texts(self) -> list[str]:
        text, starts = self.cells.tobytes().decode(), self.starts.tolist()
        return list(map(text.__getitem__, map(slice, starts, starts[1:])))

    def text(self, row: int) -> str:
        return self.cells[self.starts[row] : self.starts[row + 1]].tobytes().decode()


@dataclass(frozen=True)
class Fills:
    """A row with no legal fill stays as it was, and scores 0."""

    rows: Patterns
    scores: Scores
    is_filled: NDArray[np.bool]
    words: NDArray[
        np.int32
    ]  # [cell] -> the vocabulary's number for the word that starts there, or -1
