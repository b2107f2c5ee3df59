"""The HTML report of a batch."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.batch.summary import Summary
from rowsolver.engines.base import Vocabulary
from rowsolver.patterns import BLANK
from rowsolver.seeded import Settings

BEST_ROWS = 5
MOST_USED = 24
SEED_RANGES_NAMED = 12


class Report:
    """Tallies chunks, in memory bounded by the word list, and then writes the page."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings | None, summary: Summary) -> None:
        self._vocabulary = vocabulary
        self._settings = settings
        self._summary = summary
        self._seeds = _SeedRanges()
        self._blocks: Counter[str] = Counter()
        self._best: list[Record] = []

    def add(self, chunk: Chunk) -> None:
        if chunk.rounds.start == 1:
            self._seeds.add(chunk.seeds)
        rows = {row: score for row, score in enumerate(chunk.scores) if score is not None}
        fills = [chunk.fills[chunk.starts[row] : chunk.starts[row + 1]] for row in rows]
        self._blocks.update(BLANK.join(fills).split(BLANK))
        best = map(chunk.record, heapq.nlargest(BEST_ROWS, rows, key=rows.__getitem__))
        self._best = heapq.nlargest(BEST_ROWS, [*self._best, *best], key=lambda r: r.score or 0)

    def html(self) -> str:
        from rowsolver.pages import charts, render

        uses = Counter({b: n for b, n in self._blocks.items() if self._vocabulary.is_word(b)})
        means, shares = self._by_length(uses)
        return render(
            "batch.html",
            vocabulary=self._vocabulary,
            settings=self._settings,
            seeds=self._seeds,
            summary=self._summary,
            distribution=charts.histogram(self._summary.histogram(50), "row score", "rows"),
            means=charts.bars(means, "word length", "mean score of a word"),
            shares=charts.bars(shares, "word length", "per cent of all points"),
            most_used=uses.most_common(MOST_USED),
            best=self._best,
        )

    def _by_length(self, uses: Counter[str]) -> tuple[dict[int, float], dict[int, float]]:
        """For each length of word: its mean score, and its per cent of all points."""
        words: Counter[int] = Counter()
        points: defaultdict[int, float] = defaultdict(float)
        scores = self._vocabulary.rules.score.of_each(uses)
        for (word, count), score in zip(uses.items(), scores, strict=True):
            words[len(word)] += count
            points[len(word)] += count * float(score)
        total = sum(points.values()) or 1
        means = {length: points[length] / words[length] for length in sorted(words)}
        return means, {length: 100 * points[length] / total for length in means}


class _SeedRanges:
    """The seeds so far, as `--seeds` would spell them."""

    def __init__(self) -> None:
        self._ranges: list[list[int]] = []
        self._others = 0

    def add(self, seeds: Sequence[int | None]) -> None:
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
