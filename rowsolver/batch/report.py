"""The report of a batch: what is tallied for it as the rows go by, and its page."""

import heapq
import threading
from collections import Counter, defaultdict
from importlib import import_module
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.batch.summary import FIGURES, Summary, breakdown_of
from rowsolver.dp.engine import DpEngine
from rowsolver.files.columns import Estimate
from rowsolver.pages import write_report
from rowsolver.sweeps import Combination, lists_of

if TYPE_CHECKING:
    from rowsolver.bulk_referee import BulkReferee

BEST_ROWS = 5
MOST_USED = 24


class Report:
    """Tallies chunks, in memory bounded by the word list, and then writes the page."""

    def __init__(self) -> None:
        self._best: list[tuple[float, Record, str]] = []
        self._referee: BulkReferee | None = None
        self._lock = threading.Lock()  # guards the counts, which the workers add to
        self._uses: Counter[str] = Counter()
        self._points: defaultdict[int, float] = defaultdict(float)  # by length

    def load_charts(self) -> None:
        """Importing matplotlib takes as long as 100,000 rows, so a run may want to begin early."""
        import_module("rowsolver.pages.charts")

    def count_words(self, dp: DpEngine, chunk: Chunk) -> None:
        """Count the words that this engine put in a chunk. Threads may call this at once."""
        with self._lock:
            if chunk.best.words is None or not dp.compiled:
                rows = compress(chunk.best.rows.texts(), chunk.best.is_filled)
                uses = Counter(filter(dp.vocabulary.is_word, "-".join(rows).split("-")))
                self._uses.update(uses)
                for word, count in uses.items():
                    self._points[len(word)] += count * float(dp.vocabulary.rules.score(word))
                return
            from rowsolver.batch.text_kernels import tally

            if (referee := dp.compiled.referee) is not self._referee:
                self._fold_counts()
                self._referee, self._counts = referee, np.zeros(len(referee.slots), np.int64)
            tally(chunk.best.words, self._counts)

    def add(self, setting: Combination, chunk: Chunk) -> None:
        """Keep the chunk's rows that are among the best so far."""
        scores, worthy = chunk.best.scores, chunk.best.is_filled
        if len(self._best) == BEST_ROWS:
            if scores.max() <= self._best[-1][0]:
                return
            worthy = worthy & (scores > self._best[-1][0])
        rows = heapq.nlargest(BEST_ROWS, np.flatnonzero(worthy).tolist(), key=scores.item)
        best = [(scores.item(row), chunk.record(row), str(setting)) for row in rows]
        self._best = heapq.nlargest(BEST_ROWS, [*self._best, *best], key=itemgetter(0))

    def write(
        self, path: Path, summary: Summary, parts: list[tuple[Combination, Summary]], seeds: object
    ) -> None:
        """Write the page, or its main chart. `seeds` are None for given patterns."""
        from rowsolver.pages.charts import histogram

        breakdown = breakdown_of(parts)
        measures = {
            "optimal": lambda s: s.best and Estimate(float(s.mean)),
            "greedy": lambda s: (
                s.best and Estimate(s.greedy_mean) if s.greedy_total is not None else None
            ),
        }
        means = breakdown.chart("mean score of a row", measures, ["optimal", "cpsat", "greedy"])
        if not isinstance(seeds, str | None):
            seeds = f"{parts[0][1].totals.count:,} in all"
        self._fold_counts(is_all=not self._uses)
        total = sum(self._points.values()) or 1
        least = min(heapq.nlargest(MOST_USED, self._uses.values()), default=0)
        most_used = sorted((-count, word) for word, count in self._uses.items() if count >= least)
        write_report(
            path,
            means or histogram(summary.histogram(50), "row score", "rows"),
            "batch.html",
            alphabet=parts[0][0].rules.alphabet,
            lists=lists_of(setting for setting, _ in parts),
            parts=parts,
            seeds=seeds,
            summary=summary,
            means=means,
            table=breakdown.table(FIGURES),
            shares={n: 100 * self._points[n] / total for n in sorted(self._points)},
            most_used=[(word, -count) for count, word in most_used[:MOST_USED]],
            best=self._best,
        )

    def _fold_counts(self, is_all: bool = False) -> None:
        """Add one list's counts to the totals. With `is_all`, spell only the most used."""
        if self._referee:
            uses, slots = self._counts, np.flatnonzero(self._counts)
            counts, lengths = uses[slots], self._referee.slots["length"][slots]
            least = np.sort(counts)[-MOST_USED:][0] if is_all and len(counts) else 0
            words = self._referee.words_in(slots[counts >= least])
            self._uses.update(dict(zip(words, counts[counts >= least].tolist(), strict=True)))
            points = np.bincount(
                lengths, counts * self._referee.slots["points"][slots].astype(float)
            )
            for length in np.unique(lengths).tolist():
                self._points[length] += points[length]
