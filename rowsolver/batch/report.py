"""The HTML report of a batch."""

import heapq
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib import import_module
from operator import itemgetter
from statistics import fmean

import numpy as np

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.batch.summary import Summary
from rowsolver.bulk_referee import BLOCK, BulkReferee
from rowsolver.files.wordlist import WordList
from rowsolver.machine.instructions import Ints, Records, at, ints
from rowsolver.machine.jit import kernel
from rowsolver.sweeps import Combination

BEST_ROWS = 5
MOST_USED = 24
SEED_RANGES_NAMED = 12


@kernel
def _tally(words: Records, counts: Ints) -> None:
    for word in words:
        counts[at(word.slot)] += 1


class Report:
    """Tallies chunks, in memory bounded by the word list, and then writes the page."""

    def __init__(self) -> None:
        self._seeds = _SeedRanges()
        self._best: list[tuple[float, Record, str]] = []
        self._settings: list[Combination] = []
        self._referee: BulkReferee | None = None
        self._lock = threading.Lock()  # guards the counts, which the workers add to
        self._uses: Counter[str] = Counter()
        self._points: defaultdict[int, float] = defaultdict(float)  # by length

    def load_charts(self) -> None:
        """Importing matplotlib takes as long as 100,000 rows, so a run may want to begin early."""
        import_module("rowsolver.pages.charts")

    def begin(self, setting: Combination, referee: BulkReferee) -> None:
        self._settings.append(setting)
        if referee is not self._referee:
            self._fold_counts()
            self._referee, self._counts = referee, ints(len(referee.slots))
            _tally(np.zeros(0, BLOCK), self._counts)  # compile

    def count_words(self, chunk: Chunk) -> None:
        """Threads may call this at once."""
        with self._lock:
            _tally(chunk.best.words, self._counts)

    def add(self, chunk: Chunk) -> None:
        setting = self._settings[-1]
        if chunk.rounds.start == 1 and len(self._settings) == 1:
            self._seeds.add(chunk.seeds)
        scores, worthy = chunk.best.scores, chunk.best.is_filled
        if len(self._best) == BEST_ROWS:
            if scores.max() <= self._best[-1][0]:
                return
            worthy = worthy & (scores > self._best[-1][0])
        rows = heapq.nlargest(BEST_ROWS, np.flatnonzero(worthy).tolist(), key=scores.item)
        best = [(scores.item(row), chunk.record(row), str(setting)) for row in rows]
        self._best = heapq.nlargest(BEST_ROWS, [*self._best, *best], key=itemgetter(0))

    def html(
        self,
        words: WordList,
        summary: Summary,
        parts: list[tuple[Combination, Summary]],
        is_seeded: bool,
    ) -> str:
        from rowsolver.pages import render

        self._fold_counts(is_all=not self._uses)
        total = sum(self._points.values()) or 1
        least = min(heapq.nlargest(MOST_USED, self._uses.values()), default=0)
        most_used = sorted((-count, word) for word, count in self._uses.items() if count >= least)
        return render(
            "batch.html",
            parts[0][0].rules.alphabet,
            words=words,
            parts=parts,
            seeds=self._seeds if is_seeded else None,
            summary=summary,
            sweeps={name: _means_by(name, parts) for name in parts[0][0].swept},
            shares={n: 100 * self._points[n] / total for n in sorted(self._points)},
            most_used=[(word, -count) for count, word in most_used[:MOST_USED]],
            best=self._best,
        )

    def _fold_counts(self, is_all: bool = False) -> None:
        """Add up the counts of one list. If they are all there is, spell only the highest."""
        if self._referee:
            uses, slots = self._counts, np.flatnonzero(self._counts)
            slots = slots[
                self._referee.slots["first"][slots].argsort()
            ]  # Floats add in this order.
            counts, lengths = uses[slots], self._referee.slots["length"][slots]
            least = np.sort(counts)[-MOST_USED:][0] if is_all and len(counts) else 0
            words = self._referee.words_in(slots[counts >= least])
            self._uses.update(dict(zip(words, counts[counts >= least].tolist(), strict=True)))
            points = np.bincount(lengths, counts * self._referee.scores_in(slots).astype(float))
            for length in np.unique(lengths).tolist():
                self._points[length] += points[length]


def _means_by(name: str, parts: list[tuple[Combination, Summary]]) -> dict[str, dict[int, float]]:
    """The mean score at each value of one setting, over all values of the others."""
    groups = defaultdict(list)
    for setting, summary in parts:
        if summary.best:
            groups[setting.swept[name]].append(summary)
    lines = {"optimal": "mean"}
    if parts[0][1].greedy_total is not None:
        lines["greedy"] = "greedy_mean"
    return {
        line: {value: fmean(getattr(s, figure) for s in groups[value]) for value in sorted(groups)}
        for line, figure in lines.items()
    }


class _SeedRanges:
    """The seeds so far, as `--seeds` would spell them."""

    def __init__(self) -> None:
        self._ranges: list[list[int]] = []
        self._others = 0

    def add(self, seeds: Sequence[int | None]) -> None:
        first = seeds[0]
        if self._ranges and not self._others and first == self._ranges[-1][1] + 1:
            end = self._ranges[-1][1] + len(seeds)
            if seeds == [*range(end - len(seeds) + 1, end + 1)]:
                self._ranges[-1][1] = end
                return
        for seed in seeds:
            if seed is None:
                continue
            if self._ranges and not self._others and seed == self._ranges[-1][1] + 1:
                self._ranges[-1][1] = seed
            elif len(self._ranges) < SEED_RANGES_NAMED:
                self._ranges.append([seed, seed])
            else:
                self._others += 1

    def __str__(self) -> str:
        named = ", ".join(f"{a}" if a == b else f"{a}-{b}" for a, b in self._ranges)
        return named + (f" and {self._others:,} more" if self._others else "")
