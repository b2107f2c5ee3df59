"""A chunk: the few thousand rows that one task solves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple


class Record(NamedTuple):
    """One row. `round` counts from 1. A pattern with no legal fill has no `fill` or `score`."""

    seed: int | None
    round: int
    pattern: str
    fill: str | None
    score: float | None

    @property
    def place(self) -> str:
        """Where the row came from, in words."""
        return f"row {self.round}" if self.seed is None else f"seed {self.seed}, round {self.round}"

    def __str__(self) -> str:
        result = (
            f"{self.pattern} has no legal fill"
            if self.fill is None
            else f"{self.score}  {self.fill}"
        )
        return f"{result}  ({self.place})"


@dataclass(frozen=True)
class Chunk:
    """The same `rounds` of each of `seeds`. Rows lie end to end, to keep objects few."""

    seeds: Sequence[int | None]
    rounds: range
    starts: Sequence[int]
    patterns: str
    fills: str
    scores: list[float | None]

    def record(self, row: int) -> Record:
        seed, turn = divmod(row, len(self.rounds))
        return self._record(row, self.seeds[seed], self.rounds[turn])

    def records(self) -> Iterator[Record]:
        for row, (seed, turn) in enumerate(product(self.seeds, self.rounds)):
            yield self._record(row, seed, turn)

    def _record(self, row: int, seed: int | None, turn: int) -> Record:
        cells, score = slice(self.starts[row], self.starts[row + 1]), self.scores[row]
        fill = None if score is None else self.fills[cells]
        return Record(seed, turn, self.patterns[cells], fill, score)

    def subtotals(self) -> list[float]:
        """Each seed's total over this chunk's rounds."""
        each = len(self.rounds)
        return [
            sum(filter(None, self.scores[seed * each : (seed + 1) * each]))
            for seed in range(len(self.seeds))
        ]
