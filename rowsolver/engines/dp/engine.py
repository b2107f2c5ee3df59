"""The dynamic programming engine."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from rowsolver.engines.base import PLAIN, Request, Vocabulary
from rowsolver.engines.dp import kernels
from rowsolver.engines.dp.index import Index, as_cells
from rowsolver.engines.dp.kernels import NO_FILL, NO_WORD, UNSOLVED, Rows, Scratch, Tables
from rowsolver.engines.dp.steps import RowGraph, Step, no_legal_fill
from rowsolver.engines.dp.top import RankedSteps, top_rows
from rowsolver.engines.many import Fills, Patterns, Scores
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill, PlacedWord

if TYPE_CHECKING:
    from rowsolver.engines.dp.table_kernels import Table

# Solving this many cells without the table takes about as long as building it.
TABLE_AFTER_CELLS = 2_000_000
_KEPT_SCRATCH = 1_000  # cells

Kernel = Callable[[Tables, Rows, Scratch], None]


class _PerThread(threading.local):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _PerThread, ()  # a copy for another process starts empty


class DpEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._index = Index(vocabulary.words, vocabulary.rules.score)
        self._thread = _PerThread()
        self._table: Table | None = None
        self._cells_expected = 0

    @property
    def is_compiled(self) -> bool:
        """Whether a kernel can add the scores. If not, it only finds each span's best word."""
        return self._index.adds_exactly

    def solve(self, pattern: str, request: Request = PLAIN) -> Fill:
        if not self.is_compiled:
            return self.vocabulary.as_fill(pattern, self.graph(pattern).best_row())
        return self.solve_with(kernels.solve_rows, pattern, optimal=True)

    def solve_with(self, kernel: Kernel, pattern: str, optimal: bool) -> Fill:
        index = self._index
        rows, scratch = self._room_for(len(pattern))
        rows.cells[: len(pattern)] = as_cells(pattern)
        rows.starts[1], rows.scores[0] = len(pattern), UNSOLVED
        numbers = rows.words[: len(pattern)]
        numbers.fill(NO_WORD)
        kernel(index.tables, rows, scratch)
        if (score := rows.scores.item()) == NO_FILL:
            raise no_legal_fill(pattern, int(np.argmax(scratch.best != NO_FILL)))
        row = rows.cells[: len(pattern)].tobytes().decode()
        if not index.points_are_scores:
            return self.vocabulary.as_fill(pattern, row, optimal)
        words = [
            PlacedWord(self.vocabulary.words[number], start, index.points.item(number))
            for start, number in enumerate(numbers.tolist())
            if number != NO_WORD
        ]
        return Fill(pattern, row, score, tuple(words), optimal)

    def _room_for(self, cells: int) -> tuple[Rows, Scratch]:
        """Each thread keeps one for short rows: making it would cost as much as solving."""
        is_short = cells <= _KEPT_SCRATCH
        room: tuple[Rows, Scratch] | None = vars(self._thread).get("room") if is_short else None
        if room is None:
            size = max(cells, _KEPT_SCRATCH)
            room = _unsolved(Patterns.of(["-" * size])), self._index.scratch(size)
            if is_short:
                self._thread.room = room
        return room

    def expect(self, cells: int) -> None:
        """So many cells of patterns like the course's are coming. Enough of them get the table."""
        before, self._cells_expected = self._cells_expected, self._cells_expected + cells
        if before <= TABLE_AFTER_CELLS < self._cells_expected and self.adds_scores:
            from rowsolver.engines.dp.table import build_table

            self._table = build_table(self._index)
            self.solve_all(Patterns.of(["-"]))  # compile here, where Ctrl-C is heard

    def solve_all(self, patterns: Patterns) -> Fills:
        """Threads may call this at once."""
        if not self.adds_scores:
            return self.one_by_one(self.solve, patterns)
        rows = _unsolved(patterns)
        if self._table:
            from rowsolver.engines.dp.table import look_up

            look_up(self._table, rows, int(np.diff(rows.starts).max(initial=0)))
        return self._finished(kernels.solve_rows, rows)

    @property
    def adds_scores(self) -> bool:
        """Whether a kernel's totals are the scores themselves."""
        return self._index.adds_exactly and self._index.scale == 1

    def solve_all_with(self, kernel: Kernel, patterns: Patterns) -> Fills:
        return self._finished(kernel, _unsolved(patterns))

    def _finished(self, kernel: Kernel, rows: Rows) -> Fills:
        kernel(self._index.tables, rows, self._index.scratch(np.diff(rows.starts).max(initial=0)))
        is_filled = rows.scores != NO_FILL
        return Fills(
            Patterns(rows.cells, rows.starts), rows.scores * is_filled, is_filled, rows.words
        )

    def one_by_one(self, solve: Callable[[str], Fill], patterns: Patterns) -> Fills:
        rows = _unsolved(patterns)
        scores, is_filled = np.zeros(len(rows.scores), object), np.zeros(len(rows.scores), bool)
        for number, (first, pattern) in enumerate(zip(rows.starts, patterns.texts(), strict=False)):
            with suppress(NoLegalFill):
                fill = solve(pattern)
                rows.cells[first : first + len(pattern)] = as_cells(fill.row)
                scores[number], is_filled[number] = fill.score, True
                for word, start, _ in fill.words:
                    rows.words[first + start] = bisect_left(self.vocabulary.words, word)
        return Fills(Patterns(rows.cells, rows.starts), scores, is_filled, rows.words)

    def fills(self, patterns: list[str]) -> Iterator[Fill | None]:
        """As `solve` for each pattern, but faster. None where `solve` has to be asked after all."""
        if not self._index.points_are_scores:
            return iter([None] * len(patterns))
        solved = self.solve_all(Patterns.of(patterns))
        cells, starts = np.flatnonzero(solved.words != NO_WORD), solved.rows.starts
        numbers, cuts = solved.words[cells], np.searchsorted(cells, starts)
        offsets = cells - np.repeat(starts[:-1], np.diff(cuts))
        spelt = map(self.vocabulary.words.__getitem__, numbers.tolist())
        words = tuple(
            map(PlacedWord, spelt, offsets.tolist(), self._index.points[numbers].tolist())
        )
        by_row = map(words.__getitem__, map(slice, cuts.tolist(), cuts[1:].tolist()))
        fills = map(Fill, patterns, solved.rows.texts(), solved.scores.tolist(), by_row)
        return (
            fill if ok else None for fill, ok in zip(fills, solved.is_filled.tolist(), strict=True)
        )

    def word_scores(self, numbers: np.ndarray) -> Scores:
        """The scores of some of the vocabulary's words."""
        if self.adds_scores:
            return np.asarray(self._index.points[numbers])
        words = map(self.vocabulary.words.__getitem__, numbers.tolist())
        return np.array(self.vocabulary.rules.score.of_each(words), object)

    def top(self, pattern: str, count: int) -> list[Fill]:
        ranked = top_rows(self.graph(pattern), self._index.fitting, count)
        return [self.vocabulary.as_fill(pattern, row, optimal=loss == 0) for row, loss in ranked]

    def ranked_steps(self, graph: RowGraph, best: dict[int, Step], start: int) -> RankedSteps:
        return RankedSteps(graph, best, self._index.fitting, start)

    def graph(self, pattern: str) -> RowGraph:
        return RowGraph(pattern, self.vocabulary, self._index.best_words)


def _unsolved(patterns: Patterns) -> Rows:
    scores = np.full(len(patterns.starts) - 1, UNSOLVED)
    words = np.full(len(patterns.cells), NO_WORD, np.int32)
    return Rows(patterns.cells.copy(), patterns.starts, scores, words)
