"""Exact statistics of a batch.

Only how often each score has come is kept, and not the rows' scores one by one. That is enough for
the mean and for any quantile, and takes no more memory for a billion rows than for a million.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import sub
from typing import Any

import numpy as np

from rowsolver.batch.chunk import Chunk, Record, Subtotals
from rowsolver.files.columns import counted
from rowsolver.pages.breakdown import Breakdown
from rowsolver.sweeps import Combination, lists_of

_USUAL_SCORES = 20_000
_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)


class Distribution:
    """How often each score has come. Its statistics are nan while there is none."""

    def __init__(self) -> None:
        self._usual = np.zeros(0, np.int64)  # This counts small whole scores, and is quicker.
        self._others: Counter[float] = Counter()

    def include(self, scores: Any) -> None:
        """Count an array of scores."""
        # Read as unsigned, a negative score is very large.
        if scores.dtype != np.int64 or scores.view(np.uint64).max() >= _USUAL_SCORES:
            self._others.update(scores.tolist())
        else:
            counts = np.bincount(scores, minlength=len(self._usual))
            counts[: len(self._usual)] += self._usual
            self._usual = counts

    @property
    def count(self) -> int:
        return self._counts.total()

    @property
    def _counts(self) -> Counter[float]:
        scores = np.flatnonzero(self._usual)
        return self._others + Counter(
            dict(zip(scores.tolist(), self._usual[scores].tolist(), strict=True))
        )

    @property
    def total(self) -> float:
        return sum(score * rows for score, rows in self._counts.items())

    @property
    def mean(self) -> float:
        return self.total / self.count if self._counts else math.nan

    @property
    def deviation(self) -> float:
        """The standard deviation of these scores as a whole population."""
        mean = self.mean
        squares = sum((score - mean) ** 2 * rows for score, rows in self._counts.items())
        return math.sqrt(squares / self.count) if self._counts else math.nan

    def quantile(self, share: float) -> float:
        """Return the lowest score that at least this share of the rows do not exceed."""
        wanted = round(share * self.count, 6)
        seen = 0
        for score, rows in sorted(self._counts.items()):
            seen += rows
            if seen >= wanted:
                return score
        return math.nan

    def histogram(self, most_bins: int) -> list[tuple[int, int, int]]:
        """Return (lowest score, highest score, rows) for bins of one round width."""
        if not self._counts:
            return []
        low, high = math.floor(min(self._counts)), math.floor(max(self._counts))
        widths = (step * 10**power for power in count() for step in (1, 2, 5))
        width = next(width for width in widths if high // width - low // width < most_bins)
        bins: Counter[int] = Counter()
        for score, rows in self._counts.items():
            bins[math.floor(score) // width] += rows
        return [
            (number * width, (number + 1) * width - 1, bins[number])
            for number in range(low // width, high // width + 1)
        ]

    def _lines(self) -> Iterator[tuple[str, object]]:
        yield "mean", f"{float(self.mean):.2f}"
        yield "deviation", f"{self.deviation:.2f}"
        yield "quantiles", ", ".join(f"{share:.0%}: {self.quantile(share)}" for share in _SHARES)


class Summary(Distribution):
    """The statistics of a batch's rows. Those with no legal fill count only as `unfillable`.

    `best` and `worst` are records, and `totals` has the statistics of the seeds' totals. With
    greedy's scores, `widest_gap` is the most that greedy loses on a seed, and that seed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows = 0
        self.unfillable = 0
        self.checked = 0  # rows that the plain referee has checked too
        self.seconds = 0.0
        self.best: Record | None = None
        self.worst: Record | None = None
        self.greedy_total: float | None = None
        self.totals = Distribution()
        self.widest_gap: tuple[float, int | None] | None = None

    def add(self, chunk: Chunk) -> None:
        """Count a chunk's rows. Of equally good or bad ones, the first is kept."""
        scores, is_filled = chunk.best.scores, chunk.best.is_filled
        rows = None if is_filled.all() else np.flatnonzero(is_filled)
        scores = scores if rows is None else scores[rows]
        self.rows += len(chunk)
        self.unfillable += len(chunk) - len(scores)
        if chunk.greedy:
            greedy = chunk.greedy.scores.sum(keepdims=True).item()
            self.greedy_total = (self.greedy_total or 0) + greedy
        if not len(scores):
            return
        best, worst = scores.argmax(), scores.argmin()
        high, low = scores.item(best), scores.item(worst)
        if not self.best or high > self.best.score:
            self.best = chunk.record(int(best if rows is None else rows[best]))
        if not self.worst or low < self.worst.score:
            self.worst = chunk.record(int(worst if rows is None else rows[worst]))
        self.include(scores)

    def add_seeds(self, finished: Subtotals) -> None:
        """Count the totals of some seeds that have finished."""
        totals = np.array(finished.totals)
        self.totals.include(
            totals if totals.dtype == np.int64 else np.array(finished.totals, object)
        )
        if finished.greedy:
            gap = max(gaps := [*map(sub, finished.totals, finished.greedy)])
            if not self.widest_gap or gap > self.widest_gap[0]:
                self.widest_gap = gap, finished.seeds[gaps.index(gap)]

    @property
    def greedy_mean(self) -> float:
        return float(self.greedy_total or 0) / (self.count or math.nan)

    @property
    def greedy_loss(self) -> float:
        """The share of the optimal total that greedy does not get."""
        return float(1 - (self.greedy_total or 0) / self.total) if self.total else 0.0

    @property
    def rows_per_second(self) -> float:
        return self.rows / self.seconds if self.seconds else 0.0

    def __str__(self) -> str:
        return "\n".join(f"{name:11}{value}".rstrip() for name, value in self._lines())

    def __repr__(self) -> str:
        return f"<Summary of {counted(self.rows, 'row')}, mean {float(self.mean):.2f}>"

    def _lines(self) -> Iterator[tuple[str, object]]:
        yield "rows", f"{self.rows:,}"
        if self.unfillable:
            yield "no fill", f"{self.unfillable:,}, left out of the figures below"
        if self.best and self.worst:
            yield from super()._lines()
            yield "best", self.best
            yield "worst", self.worst
        if self.greedy_total is not None:
            yield "greedy", f"{self.greedy_total} in all, {self.greedy_loss:.1%} below the optimum"
        if self.totals.count > 1:
            yield "", ""
            yield "seeds", f"{self.totals.count:,}, and their totals have"
            yield from self.totals._lines()
            if self.widest_gap:
                yield "widest gap", "greedy loses {} on seed {}".format(*self.widest_gap)


def breakdown_of(parts: Sequence[tuple[Combination, Summary]]) -> Breakdown[Summary]:
    """Return the summaries of a sweep's settings, ready for a table or a chart."""
    groups = [(setting.swept, summary) for setting, summary in parts]
    return Breakdown(groups, lists_of(setting for setting, _ in parts))


# These are the columns of a sweep's table. Each is None for a setting that cannot tell it.
FIGURES: dict[str, Callable[[Summary], object]] = {
    "rows": lambda s: f"{s.rows:,}",
    "no fill": lambda s: s.unfillable or None,
    "mean": lambda s: s.best and f"{float(s.mean):,.2f}",
    "deviation": lambda s: s.best and f"{s.deviation:,.2f}",
    "worst": lambda s: s.worst and s.worst.score,
    "median": lambda s: s.best and s.quantile(0.5),
    "best": lambda s: s.best and s.best.score,
    "mean total": lambda s: f"{float(s.totals.mean):,.1f}" if s.totals.count > 1 else None,
    "its deviation": lambda s: f"{s.totals.deviation:,.1f}" if s.totals.count > 1 else None,
    "greedy loses": lambda s: None if s.greedy_total is None else f"{s.greedy_loss:.1%}",
    "widest gap": lambda s: s.widest_gap and "{} on seed {}".format(*s.widest_gap),
}
