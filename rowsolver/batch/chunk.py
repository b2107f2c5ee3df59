"""A chunk: the few thousand rows that one task solves."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, repeat
from typing import Any, NamedTuple

from rowsolver.rows import Fills, Rows
from rowsolver.sweeps import Combination

# Each field of a row has a number, which stands for it in the template of a line.
SEED, ROUND, PATTERN, FILL, SCORE, GREEDY = range(1, 7)


class Record(NamedTuple):
    """One row. `round` counts from 1. A pattern with no legal fill has no `fill` or `score`."""

    seed: int | None
    round: int
    pattern: str
    fill: str | None
    score: float | None

    @property
    def swept(self) -> dict[str, int | str]:
        """Its values of the settings that differ within its sweep."""
        return dict(getattr(self, "_swept", {}))

    @property
    def greedy(self) -> float | None:
        """Greedy's score, if the batch was asked for it."""
        return getattr(self, "_greedy", None)

    @property
    def place(self) -> str:
        """Where the row came from, in words."""
        own = f"row {self.round}" if self.seed is None else f"seed {self.seed}, round {self.round}"
        return "".join(f"{name} {value}, " for name, value in self.swept.items()) + own

    def __str__(self) -> str:
        if self.fill is None:
            return f"{self.pattern} has no legal fill  ({self.place})"
        return f"{self.score}  {self.fill}  ({self.place})"


class FullRecord(Record):
    """Programs unpack a Record's five fields, so what else it may have is no sixth."""

    _swept: dict[str, int | str]
    _greedy: float | None

    @classmethod
    def of(cls, record: Record, swept: dict[str, int | str], greedy: float | None) -> Record:
        full = cls(*record)
        full._swept, full._greedy = swept, None if record.fill is None else greedy
        return full

    def __repr__(self) -> str:
        return f"{Record(*self)!r}"[:-1] + f", swept={self.swept}, greedy={self.greedy})"


class Subtotals(NamedTuple):
    """What some seeds scored at one setting. Patterns have None for a seed."""

    swept: dict[str, int | str]
    seeds: Sequence[int | None]
    totals: list[float]
    greedy: list[float] | None

    def pairs(self) -> list[tuple[int | None, float]]:
        return list(zip(self.seeds, self.totals, strict=True))


@dataclass(frozen=True)
class Chunk:
    """The same `rounds` of each of `seeds`. Rows lie end to end in arrays, to keep objects few."""

    seeds: Sequence[int | None]
    rounds: range
    patterns: Rows
    best: Fills
    greedy: Fills | None
    kept: Sequence[Sequence[Any]] = ()  # [row, column] of the input

    def __len__(self) -> int:
        return len(self.best.scores)

    def record(self, row: int, greedy: bool = False) -> Record:
        seed, turn = divmod(row, len(self.rounds))
        fills = self.greedy if greedy and self.greedy else self.best
        place = self.seeds[seed], self.rounds[turn], self.patterns.text(row)
        if not fills.is_filled[row]:
            return Record(*place, None, None)
        return Record(*place, fills.rows.text(row), fills.scores.item(row))

    def records(self) -> Iterator[Record]:
        best, places = self.best, product(self.seeds, self.rounds)
        texts = zip(places, self.patterns.texts(), best.rows.texts(), strict=True)
        results = zip(texts, best.scores.tolist(), best.is_filled.tolist(), strict=True)
        for (place, pattern, fill), score, is_filled in results:
            yield Record(*place, pattern, *((fill, score) if is_filled else (None, None)))

    def full_records(self, swept: dict[str, int | str]) -> Iterator[Record]:
        if not swept and not self.greedy:
            return self.records()
        greedy = self.greedy.scores.tolist() if self.greedy else repeat(None)
        return map(FullRecord.of, self.records(), repeat(swept), greedy)

    def by_seed(self, fills: Fills) -> list[float]:
        """Each seed's total over this chunk's rounds."""
        return list(fills.scores.reshape(len(self.seeds), len(self.rounds)).sum(axis=1).tolist())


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


def as_written(value: Any) -> str | None:
    """Return a kept value as text, or None if it is missing. JSON and Parquet have other types."""
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, default=str, ensure_ascii=False).strip('"')
