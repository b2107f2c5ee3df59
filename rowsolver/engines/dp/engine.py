"""The dynamic programming engine."""

from itertools import pairwise

import numpy as np

from rowsolver.engines.base import PLAIN, Request, Vocabulary
from rowsolver.engines.dp import kernels
from rowsolver.engines.dp.index import Index, as_cells
from rowsolver.engines.dp.kernels import NO_FILL, Rows
from rowsolver.engines.dp.steps import RowGraph, Step, no_legal_fill
from rowsolver.engines.dp.top import RankedSteps, top_rows
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill
from rowsolver.machine.instructions import Ints


class DpEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._index = Index(vocabulary.words, vocabulary.rules.score)

    def solve(self, pattern: str, request: Request = PLAIN) -> Fill:
        if not self._index.adds_exactly:
            return self.vocabulary.as_fill(pattern, self.graph(pattern).best_row())
        rows = Rows(as_cells(pattern), np.array([0, len(pattern)]), np.empty(1, np.int64))
        scratch = self._index.scratch(len(pattern))
        kernels.solve_rows(self._index.tables, rows, scratch)
        if rows.scores[0] == NO_FILL:
            raise no_legal_fill(pattern, int(np.argmax(scratch.best != NO_FILL)))
        return self.vocabulary.as_fill(pattern, rows.cells.tobytes().decode())

    def solve_joined(self, patterns: str, starts: Ints) -> tuple[str, list[float | None]]:
        """Many patterns, end to end: their fills likewise, and their scores (None: no fill)."""
        if not self._index.adds_exactly or self._index.scale != 1:
            solved = [self._row_and_score(patterns[start:end]) for start, end in pairwise(starts)]
            return "".join(row for row, _ in solved), [score for _, score in solved]
        rows = Rows(as_cells(patterns), starts, np.empty(len(starts) - 1, np.int64))
        kernels.solve_rows(
            self._index.tables, rows, self._index.scratch(np.diff(starts).max(initial=0))
        )
        scores = np.where(rows.scores == NO_FILL, np.array(None), rows.scores)
        return rows.cells.tobytes().decode(), scores.tolist()

    def _row_and_score(self, pattern: str) -> tuple[str, float | None]:
        try:
            fill = self.solve(pattern)
        except NoLegalFill:
            return pattern, None
        return fill.row, fill.score

    def top(self, pattern: str, count: int) -> list[Fill]:
        ranked = top_rows(self.graph(pattern), self._index.fitting, count)
        return [self.vocabulary.as_fill(pattern, row, optimal=loss == 0) for row, loss in ranked]

    def ranked_steps(self, graph: RowGraph, best: dict[int, Step], start: int) -> RankedSteps:
        return RankedSteps(graph, best, self._index.fitting, start)

    def graph(self, pattern: str) -> RowGraph:
        return RowGraph(pattern, self.vocabulary, self._index.best_words)
