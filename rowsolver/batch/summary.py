"""Exact statistics of a batch. Rows are counted by score, so memory does not grow with them."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.files.columns import counted

_USUAL_SCORES = 20_000


class Summary:
    """The statistics cover rows that have a legal fill, and are nan while there are none."""

    def __init__(self) -> None:
        self.rows = 0
        self.unfillable = 0
        self.checked = 0  # by the referee
        self.seconds = 0.0
        self.best: Record | None = None
        self.worst: Record | None = None
        self.greedy_total: float | None = None
        self._usual = np.zeros(0, np.int64)  # [score] -> rows, for small whole scores
        self._others: Counter[float] = Counter()

    def add(self, chunk: Chunk) -> None:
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
        if scores.dtype == object or low < 0 or high >= _USUAL_SCORES:
            self._others.update(scores.tolist())
        else:
            counts = np.bincount(scores, minlength=len(self._usual))
            counts[: len(self._usual)] += self._usual
            self._usual = counts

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
        return self.total / self._counts.total() if self._counts else math.nan

    @property
    def deviation(self) -> float:
        """The standard deviation of these rows (divided by n)."""
        mean = self.mean
        squares = sum((score - mean) ** 2 * rows for score, rows in self._counts.items())
        return math.sqrt(squares / self._counts.total()) if self._counts else math.nan

    @property
    def greedy_mean(self) -> float:
        return float(self.greedy_total or 0) / (self._counts.total() or math.nan)

    @property
    def greedy_loss(self) -> float:
        return float(1 - (self.greedy_total or 0) / self.total) if self.total else 0.0

    @property
    def rows_per_second(self) -> float:
        return self.rows / self.seconds if self.seconds else 0.0

    def quantile(self, share: float) -> float:
        """The lowest score that at least this share of the rows do not exceed."""
        wanted = round(share * self._counts.total(), 6)
        seen = 0
        for score, rows in sorted(self._counts.items()):
            seen += rows
            if seen >= wanted:
                return score
        return math.nan

    def __str__(self) -> str:
        return "\n".join(f"{name:11}{value}" for name, value in self._lines())

    def __repr__(self) -> str:
        return f"<Summary of {counted(self.rows, 'row')}, mean {float(self.mean):.2f}>"

    def _lines(self) -> Iterator[tuple[str, object]]:
        yield "rows", f"{self.rows:,}"
        if self.unfillable:
            yield "no fill", f"{self.unfillable:,}, left out of the figures below"
        if self.best and self.worst:
            yield "mean", f"{float(self.mean):.2f}"
            yield "deviation", f"{self.deviation:.2f}"
            shares = (0.05, 0.25, 0.5, 0.75, 0.95)
            yield "quantiles", ", ".join(f"{share:.0%}: {self.quantile(share)}" for share in shares)
            yield "best", self.best
            yield "worst", self.worst
        if self.greedy_total is not None:
            yield "greedy", f"{self.greedy_total} in all, {self.greedy_loss:.1%} below the optimum"

    def histogram(self, most_bins: int) -> list[tuple[int, int, int]]:
        """(lowest score, highest score, rows) for bins of one round width."""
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
