"""The dynamic programming engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, repeat

import numpy as np

from rowsolver.engines.base import Vocabulary
from rowsolver.engines.dp.bulk import TableKeeper
from rowsolver.engines.dp.index import kernels
from rowsolver.engines.dp.index.words import Index
from rowsolver.engines.dp.one_row import PerThread
from rowsolver.engines.dp.placed import placed_words, room_for_places, rows_for, take_places
from rowsolver.engines.dp.steps import RowGraph
from rowsolver.engines.dp.top import top_rows
from rowsolver.engines.many import NO_FILL, UNSOLVED, Fills, Patterns, Rows, as_cells, unsolved
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill
from rowsolver.machine.instructions import ints


class DpEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.index = Index(vocabulary)
        # Whether the kernels' totals are the scores themselves.
        self.adds_scores = self.index.adds_exactly and self.index.scale == 1
        self._keeper, self._solvers = TableKeeper(self.index), PerThread()

    def solve(self, pattern: str, *_: object) -> Fill:
        if not self.index.adds_exactly:  # so the kernels only find each span's best word
            return self.vocabulary.as_fill(pattern, self.graph(pattern).best_row())
        return self.solve_compiled(pattern, True)

    def solve_compiled(self, pattern: str, optimal: bool) -> Fill:
        """The best fill, or else greedy's."""
        solver = self._solvers.kept.get(optimal)
        if not solver or solver.size < len(pattern) or solver.table is not self._keeper.table:
            solver = self._solvers.new(self.index, self._keeper.table, len(pattern), optimal)
        fill = solver.solve(pattern)
        if self.index.points_are_scores:
            return fill
        return self.vocabulary.as_fill(pattern, fill.row, optimal)

    def expect(self, cells: float, sample: Patterns) -> None:
        """So many cells of rows like these are coming. The table grows as far as they repay it."""
        self._keeper.expect(cells, sample)

    def solve_all(self, patterns: Patterns) -> Fills:
        """Threads may call this at once."""
        if not self.adds_scores:
            return self.one_by_one(self.solve, patterns)
        return _as_fills(self._solved(patterns), patterns)

    def solve_all_both_ways(self, patterns: Patterns) -> tuple[Fills, Fills]:
        """The best fills and greedy's, if `adds_scores`. The table finds their words only once."""
        greedy = rows_for(patterns)
        best = self._solved(patterns, greedy)
        greedy = self._finished(kernels.solve_rows_greedily, greedy)
        return _as_fills(best, patterns), _as_fills(greedy, patterns)

    def _solved(self, patterns: Patterns, greedy: Rows | None = None) -> Rows:
        rows = rows_for(patterns)
        if table := self._keeper.table:
            table.call(rows, greedy)()
        return self._finished(kernels.solve_rows, rows)

    def _finished(self, search: Callable[..., None], rows: Rows) -> Rows:
        if rows.scores.min(initial=0) == UNSOLVED:
            search(self.index.arrays, rows, self.index.scratch(np.diff(rows.starts).max()))
        return rows

    def one_by_one(self, solve: Callable[[str], Fill], patterns: Patterns) -> Fills:
        rows = unsolved(patterns)
        scores, is_filled = np.zeros(len(rows.scores), object), np.zeros(len(rows.scores), bool)
        for number, (first, pattern) in enumerate(zip(rows.starts, patterns.texts(), strict=False)):
            with suppress(NoLegalFill):
                fill = solve(pattern)
                rows.cells[first : first + len(pattern)] = as_cells(fill.row, patterns.alphabet)
                scores[number], is_filled[number] = fill.score, True
                for word, start, _ in fill.words:
                    rows.words[first + start] = self.index.number_of(word)
        return Fills(patterns._replace(cells=rows.cells), scores, is_filled, rows.words)

    def fills(self, patterns: list[str]) -> Iterator[Fill | None]:
        """As `solve` for each pattern, but faster. None where `solve` has to be asked after all."""
        if not self.index.points_are_scores:
            return repeat(None, len(patterns))
        rows = self._solved(Patterns.of(patterns, alphabet := self.index.alphabet))
        places, counts = np.empty(room_for_places(rows), np.int64), ints(len(patterns))
        places = places[: take_places(rows, self.index.points, places, counts)]
        # Each Fill is made only when it is asked for, so the garbage collector has no work.
        words = placed_words(alphabet.decode(rows.cells.tobytes()), places.tolist())
        texts = Patterns(rows.cells, rows.starts, alphabet).texts()
        results = zip(patterns, texts, rows.scores.tolist(), counts.tolist(), strict=True)
        return (
            None if score == NO_FILL else Fill(pattern, row, score, tuple(islice(words, count)))
            for pattern, row, score, count in results
        )

    def top(self, pattern: str, count: int) -> list[Fill]:
        ranked = top_rows(self.graph(pattern), self.index.fitting, count)
        return [self.vocabulary.as_fill(pattern, row, optimal=loss == 0) for row, loss in ranked]

    def graph(self, pattern: str) -> RowGraph:
        return RowGraph(pattern, self.vocabulary, self.index.best_words)


def _as_fills(rows: Rows, patterns: Patterns) -> Fills:
    is_filled = rows.scores != NO_FILL
    return Fills(
        patterns._replace(cells=rows.cells), rows.scores * is_filled, is_filled, rows.words
    )
