"""The one place that chooses how rows are filled. All three ways give the very same fills.

    way             to set it up     on its first run    for a row of 40 cells
    plain Python    0.1 s            the same            4,000 us
    the index       0.6 s            4 s more               25 us
    the table       0.3 s more       6 s more                3 us

So the engine counts the cells that it has filled or been told to expect, and takes up the next way
once they would repay it. Until then it imports neither numba nor numpy.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from rowsolver.dp.plain import Recurrence, Shelves, WordFinder
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill
from rowsolver.machine import thresholds
from rowsolver.vocabulary import Vocabulary

if TYPE_CHECKING:
    from rowsolver.dp.compiled import CompiledDp
    from rowsolver.rows import Fills, Rows

_GROWING = threading.RLock()


class DpEngine:
    """Fills rows that have no side rules, optimally or greedily. Threads may share it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._cells = vocabulary, 0.0
        self.compiled: CompiledDp | None = None

    def expect(self, cells: float, sample: Rows | None = None) -> None:
        """Get ready for so many more cells. The table needs a `sample` of the rows."""
        self._cells += cells
        is_long_list = len(self.vocabulary.word_list.codes) > thresholds.PLAIN_LETTERS
        if self._cells <= thresholds.PLAIN_CELLS and not is_long_list:
            return
        compiled, enough = self.compile(), thresholds.LOOKUP_AFTER_CELLS
        # A run that had to compile the index leaves the table to the next, unless it is very long.
        if compiled.is_first_run:
            enough *= thresholds.FIRST_RUN_FACTOR
        if cells and sample and self._cells > enough:
            with _GROWING:
                compiled.grow_table(cells, sample)

    def compile(self) -> CompiledDp:
        """Take up the compiled ways, however small the job is."""
        from rowsolver.dp.compiled import CompiledDp

        with _GROWING:
            self.compiled = self.compiled or CompiledDp(self.vocabulary)
        return self.compiled

    def solve(self, pattern: str, greedy: bool = False) -> Fill:
        """Return the best fill of a clean pattern, or greedy's. Raises NoLegalFill."""
        if not self.compiled:
            self.expect(len(pattern))
        return self._fill(pattern, greedy)

    def _fill(self, pattern: str, greedy: bool) -> Fill:
        """Fill a row with the kernels if they are loaded and can add its scores."""
        if self.compiled and self.compiled.index.adds_points:
            return self.compiled.solve(pattern, greedy)
        row = Recurrence(pattern, self.vocabulary, self._finder, greedy).row()
        return self.vocabulary.as_fill(pattern, row, not greedy)

    def recurrence(self, pattern: str) -> Recurrence:
        """Work the recurrence out in plain Python, to look into its steps."""
        self.expect(len(pattern))
        return Recurrence(pattern, self.vocabulary, self._finder)

    @property
    def _finder(self) -> WordFinder:
        return self.compiled.index if self.compiled else self._shelves

    @cached_property
    def _shelves(self) -> Shelves:
        return Shelves(self.vocabulary)

    def solve_all(self, patterns: Rows, with_greedy: bool) -> list[Fills]:
        """Return the best fills of expected rows as arrays, and then greedy's if wanted."""
        ways = [False, True] if with_greedy else [False]
        if self.compiled and self.vocabulary.has_whole_scores:
            return self.compiled.solve_all(patterns, ways)
        return [self._one_by_one(patterns, greedy) for greedy in ways]

    def _one_by_one(self, patterns: Rows, greedy: bool) -> Fills:
        """Do as `solve_all` does, for a job that the kernels cannot or need not do."""
        import numpy as np

        from rowsolver.rows import Fills

        texts, kind = patterns.texts(), np.int64 if self.vocabulary.has_whole_scores else object
        scores, is_filled = np.zeros(len(texts), kind), np.zeros(len(texts), bool)
        for row, pattern in enumerate(texts):
            with suppress(NoLegalFill):
                fill = self._fill(pattern, greedy)
                texts[row], scores[row], is_filled[row] = fill.row, fill.score, True
        return Fills(patterns.of(texts, patterns.alphabet), scores, is_filled, None)
