"""A chunk is the few thousand rows that one task solves, with their fills.

Its rows lie end to end in arrays, since an object for each would take longer to make than its fill
takes to find. A `Record` is made only for a row that somebody asks for, and `Subtotals` add the
scores up by seed.
"""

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
    """One row of a batch. A pattern with no legal fill has no `fill` or `score`.

    `round` counts from 1. `greedy` is greedy's score, if the batch was asked for it. `swept` has
    the row's values of the settings that differ within its sweep.
    """

    seed: int | None
    round: int
    pattern: str
    fill: str | None
    score: float | None
    greedy: float | None = None
    swept: dict[str, int | str] = {}  # noqa: RUF012 (a tuple's default, which is never changed)

    @property
    def place(self) -> str:
        """The row's seed and round, in words."""
        own = f"row {self.round}" if self.seed is None else f"seed {self.seed}, round {self.round}"
        return "".join(f"{name} {value}, " for name, value in self.swept.items()) + own

    def __str__(self) -> str:
        if self.fill is None:
            return f"{self.pattern} has no legal fill  ({self.place})"
        return f"{self.score}  {self.fill}  ({self.place})"


class Subtotals(NamedTuple):
    """The totals of some seeds at one setting. Given patterns have None for a seed."""

    swept: dict[str, int | str]
    seeds: Sequence[int | None]
    totals: list[float]
    greedy: list[float] | None

    def pairs(self) -> list[tuple[int | None, float]]:
        """Return each seed with its total."""
        return list(zip(self.seeds, self.totals, strict=True))


@dataclass(frozen=True)
class Chunk:
    """The same `rounds` of each of `seeds`, solved. `greedy` has greedy's fills, if wanted."""

    seeds: Sequence[int | None]
    rounds: range
    patterns: Rows
    best: Fills
    greedy: Fills | None
    kept: Sequence[Sequence[Any]] = ()  # [row, column] of the input

    def __len__(self) -> int:
        return len(self.best.scores)

    def record(self, row: int, greedy: bool = False) -> Record:
        """Return one row with its best fill, or else with greedy's."""
        seed, turn = divmod(row, len(self.rounds))
        fills = self.greedy if greedy and self.greedy else self.best
        place = self.seeds[seed], self.rounds[turn], self.patterns.text(row)
        if not fills.is_filled[row]:
            return Record(*place, None, None)
        return Record(*place, fills.rows.text(row), fills.scores.item(row))

    def records(self, swept: dict[str, int | str]) -> Iterator[Record]:
        """Yield all the rows. `swept` has their values of the settings that a sweep varies."""
        best, places = self.best, product(self.seeds, self.rounds)
        greedy = self.greedy.scores.tolist() if self.greedy else repeat(None)
        results = zip(best.rows.texts(), best.scores.tolist(), greedy, strict=False)
        rows = zip(places, self.patterns.texts(), results, best.is_filled.tolist(), strict=True)
        for (seed, turn), pattern, result, is_filled in rows:
            fill, score, greedy_score = result if is_filled else (None, None, None)
            yield Record(seed, turn, pattern, fill, score, greedy_score, swept)

    def by_seed(self, fills: Fills) -> list[float]:
        """Return each seed's total over this chunk's rounds."""
        return list(fills.scores.reshape(len(self.seeds), len(self.rounds)).sum(axis=1).tolist())


def subtotals_of(
    chunks: Iterable[tuple[Combination, Chunk]], is_seeded: bool
) -> Iterator[Subtotals]:
    """Yield the totals that each chunk finishes.

    A seed with many rounds takes several chunks, and so do given patterns. Until the last of those,
    the sum is carried on and the subtotals are empty.
    """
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
