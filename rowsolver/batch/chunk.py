"""A chunk: the few thousand rows that one task solves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from rowsolver.engines.many import Fills, Patterns
from rowsolver.sweep import Combination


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


class Subtotals(NamedTuple):
    """What some seeds scored at one setting. Patterns have None for a seed."""

    swept: dict[str, int]
    seeds: Sequence[int | None]
    totals: list[float]
    greedy: list[float] | None


@dataclass(frozen=True)
class Chunk:
    """The same `rounds` of each of `seeds`. Rows lie end to end in arrays, to keep objects few."""

    seeds: Sequence[int | None]
    rounds: range
    patterns: Patterns
    best: Fills
    greedy: Fills | None

    def __len__(self) -> int:
        return len(self.best.scores)

    def record(self, row: int, greedy: bool = False) -> Record:
        seed, turn = divmod(row, len(self.rounds))
        fills = self.greedy if greedy and self.greedy else self.best
        result = (
            (fills.rows.text(row), fills.scores.item(row)) if fills.is_filled[row] else (None, None)
        )
        return Record(self.seeds[seed], self.rounds[turn], self.patterns.text(row), *result)

    def records(self) -> Iterator[Record]:
        best = self.best
        results = zip(best.rows.texts(), best.scores.tolist(), best.is_filled.tolist(), strict=True)
        places = product(self.seeds, self.rounds)
        for place, pattern, (fill, score, is_filled) in zip(
            places, self.patterns.texts(), results, strict=True
        ):
            yield (
                Record(*place, pattern, fill, score)
                if is_filled
                else Record(*place, pattern, None, None)
            )

    def by_seed(self, fills: Fills) -> list[float]:
        """Each seed's total over this chunk's rounds."""
        totals: list[float] = (
            fills.scores.reshape(len(self.seeds), len(self.rounds)).sum(axis=1).tolist()
        )
        return totals


def subtotals_of(
    chunks: Iterable[tuple[Combination, Chunk]], is_seeded: bool
) -> Iterator[Subtotals]:
    """One for each chunk. It is empty while a seed, or a setting's patterns, are unfinished."""
    carried: Subtotals | None = None
    for setting, chunk in chunks:
        greedy = chunk.by_seed(chunk.greedy) if chunk.greedy else None
        sums = Subtotals(setting.swept, chunk.seeds, chunk.by_seed(chunk.best), greedy)
        if carried and chunk.rounds.start == 1:
            yield carried
        elif carried:
            sums.totals[0] += carried.totals[0]
            if greedy and carried.greedy:
                greedy[0] += carried.greedy[0]
        is_whole = is_seeded and chunk.rounds.stop - 1 == setting.settings.rounds
        carried = None if is_whole else sums
        yield sums if is_whole else Subtotals(setting.swept, [], [], None)
    if not is_seeded:
        yield carried or Subtotals({}, [None], [0], None)
