"""The dynamic programming engine."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat
from typing import TYPE_CHECKING

import numpy as np

from rowsolver.engines.base import PLAIN, Request, Vocabulary
from rowsolver.engines.dp import kernels
from rowsolver.engines.dp.desk import Desk
from rowsolver.engines.dp.index import Index, as_cells
from rowsolver.engines.dp.kernels import (
    NO_FILL,
    TABLE_ROW_CELLS,
    UNSOLVED,
    Rows,
    Scratch,
    Tables,
    unsolved,
)
from rowsolver.engines.dp.placed import placed_words, room_for_places, take_places
from rowsolver.engines.dp.steps import RowGraph, Step
from rowsolver.engines.dp.top import RankedSteps, top_rows
from rowsolver.engines.many import Fills, Patterns, Scores
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill
from rowsolver.machine.instructions import ints
from rowsolver.patterns import is_like_the_courses

if TYPE_CHECKING:
    from rowsolver.engines.dp.table_kernels import Table

# Solving this many cells without the table takes about as long as building it.
TABLE_AFTER_CELLS = 2_000_000
_LONGEST_KEPT = 20_000  # cells; a longer row's desk is not kept, and costs little beside the search

Search = Callable[[Tables, Rows, Scratch], None]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.desks: dict[bool, Desk] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _PerThread, ()  # a copy for another process starts empty


class DpEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._index = Index(vocabulary.words, vocabulary.rules.score)
        # Whether a kernel can add the scores. If not, it only finds each span's best word.
        self.is_compiled = self._index.adds_exactly
        # Whether its totals are then the scores themselves.
        self.adds_scores = self.is_compiled and self._index.scale == 1
        self._thread = _PerThread()
        self._table: Table | None = None
        self._cells_expected = 0

    def solve(self, pattern: str, request: Request = PLAIN) -> Fill:
        if not self.is_compiled:
            return self.vocabulary.as_fill(pattern, self.graph(pattern).best_row())
        return self.solve_compiled(pattern, True)

    def solve_compiled(self, pattern: str, optimal: bool) -> Fill:
        """The best fill, or else greedy's."""
        desk = self._thread.desks.get(optimal)
        if not desk or desk.size < len(pattern):
            size = max(1_000, 1 << len(pattern).bit_length())  # doubling, so it seldom grows
            desk = Desk(self._index, self._table, size, optimal)
            if len(pattern) <= _LONGEST_KEPT:
                self._thread.desks[optimal] = desk
        fill = desk.solve(pattern)
        if self._index.points_are_scores:
            return fill
        return self.vocabulary.as_fill(pattern, fill.row, optimal)

    def expect(self, rows: int, sample: Sequence[str]) -> None:
        """So many rows like these are coming. Once they would repay the table, it is built."""
        covered = [
            row for row in sample if len(row) <= TABLE_ROW_CELLS and is_like_the_courses(row)
        ]
        before = self._cells_expected
        self._cells_expected += rows * sum(map(len, covered)) // len(sample)
        if before <= TABLE_AFTER_CELLS < self._cells_expected and self.adds_scores:
            from rowsolver.engines.dp.table import build_table

            self._table, self._thread = build_table(self._index), _PerThread()
            self.solve_all(Patterns.of(["-"]))  # compile here, where Ctrl-C is heard

    def drop_table(self) -> None:
        """Give its memory back."""
        self._table, self._thread, self._cells_expected = None, _PerThread(), 0

    def solve_all(self, patterns: Patterns) -> Fills:
        """Threads may call this at once."""
        if not self.adds_scores:
            return self.one_by_one(self.solve, patterns)
        return _as_fills(self._solved(patterns))

    def solve_all_both_ways(self, patterns: Patterns) -> tuple[Fills, Fills]:
        """The best fills and greedy's, if `adds_scores`. The table finds their words only once."""
        greedy = unsolved(patterns)
        best = self._solved(patterns, greedy)
        self._finish(kernels.solve_rows_greedily, greedy)
        return _as_fills(best), _as_fills(greedy)

    def _solved(self, patterns: Patterns, greedy: Rows | None = None) -> Rows:
        rows = unsolved(patterns)
        if self._table:
            from rowsolver.engines.dp.table import look_up_call

            look_up_call(self._table, rows, greedy)()
        self._finish(kernels.solve_rows, rows)
        return rows

    def _finish(self, search: Search, rows: Rows) -> None:
        if UNSOLVED in rows.scores:
            search(self._index.tables, rows, self._index.scratch(np.diff(rows.starts).max()))

    def one_by_one(self, solve: Callable[[str], Fill], patterns: Patterns) -> Fills:
        rows = unsolved(patterns)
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
            return repeat(None, len(patterns))
        rows = self._solved(Patterns.of(patterns))
        places, counts = np.empty(room_for_places(rows), np.int64), ints(len(patterns))
        places = places[: take_places(rows, self._index.points, places, counts)]
        # Each Fill is made only when it is asked for, so the garbage collector has no work.
        words = placed_words(rows.cells.tobytes().decode(), places.tolist())
        texts = Patterns(rows.cells, rows.starts).texts()
        results = zip(patterns, texts, rows.scores.tolist(), counts.tolist(), strict=True)
        return (
            None if score == NO_FILL else Fill(pattern, row, score, tuple(islice(words, count)))
            for pattern, row, score, count in results
        )

    def word_scores(self, numbers: np.ndarray) -> Scores:
        """The scores of some of the vocabulary's words."""
        if self.adds_scores:
            return np.asarray(self._index.points[numbers])
        words = map(self.vocabulary.words.__getitem__, numbers.tolist())
        return np.array(self.vocabulary.rules.score.of_each(words), object)

    def word_lengths(self, numbers: np.ndarray) -> np.ndarray:
        return np.asarray(np.diff(self._index.word_starts)[numbers] - 1)

    def top(self, pattern: str, count: int) -> list[Fill]:
        ranked = top_rows(self.graph(pattern), self._index.fitting, count)
        return [self.vocabulary.as_fill(pattern, row, optimal=loss == 0) for row, loss in ranked]

    def ranked_steps(self, graph: RowGraph, best: dict[int, Step], start: int) -> RankedSteps:
        return RankedSteps(graph, best, self._index.fitting, start)

    def graph(self, pattern: str) -> RowGraph:
        return RowGraph(pattern, self.vocabulary, self._index.best_words)


def _as_fills(rows: Rows) -> Fills:
    is_filled = rows.scores != NO_FILL
    return Fills(Patterns(rows.cells, rows.starts), rows.scores * is_filled, is_filled, rows.words)
