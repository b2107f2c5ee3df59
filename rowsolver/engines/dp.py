"""The dynamic programming engine, and the two that share its index: top-K and greedy."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from rowsolver.bits import Ints
from rowsolver.engines import kernels
from rowsolver.engines.base import Engine
from rowsolver.engines.index import Index, as_cells
from rowsolver.engines.kernels import NO_FILL, Rows
from rowsolver.engines.steps import RowGraph, Step, after, no_legal_fill
from rowsolver.engines.top import top_rows
from rowsolver.errors import NoLegalFill
from rowsolver.fill import Fill
from rowsolver.rules import Rules


class DpEngine(Engine):
    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        super().__init__(words, rules)
        self.index = Index(self.words, rules)

    def solve(self, pattern: str) -> Fill:
        if not self.index.adds_exactly:
            return self.as_fill(pattern, self._graph(pattern).best_row())
        rows = Rows(as_cells(pattern), np.array([0, len(pattern)]), np.empty(1, np.int64))
        scratch = self.index.scratch(len(pattern))
        kernels.solve_rows(self.index.tables, rows, scratch)
        if rows.scores[0] == NO_FILL:
            raise no_legal_fill(pattern, int(np.argmax(scratch.best != NO_FILL)))
        return self.as_fill(pattern, rows.cells.tobytes().decode())

    def solve_joined(self, patterns: str, starts: Ints) -> tuple[str, list[float | None]]:
        """Many patterns, end to end: their fills likewise, and their scores (None: no fill)."""
        if not self.index.adds_exactly or self.index.scale != 1:
            solved = [self._row_and_score(patterns[start:end]) for start, end in pairwise(starts)]
            return "".join(row for row, _ in solved), [score for _, score in solved]
        rows = Rows(as_cells(patterns), starts, np.empty(len(starts) - 1, np.int64))
        kernels.solve_rows(
            self.index.tables, rows, self.index.scratch(np.diff(starts).max(initial=0))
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
        ranked = top_rows(self._graph(pattern), self.index.fitting, count)
        return [self.as_fill(pattern, row, optimal=loss == 0) for row, loss in ranked]

    def greedy(self, pattern: str) -> Fill:
        """From the left, the highest-scoring word at each start, but never into a dead end."""
        graph = self._graph(pattern)
        has_dead_ends = re.search("[a-z]{2}", pattern)
        fillable = graph.best_steps() if has_dead_ends else range(graph.end + 1)

        def highest(start: int) -> str:
            blocks = [block for block in graph.blocks(start) if after(start, block) in fillable]
            return min(Step(graph.cost(block), block) for block in blocks).block

        return self.as_fill(pattern, graph.row(highest), optimal=False)

    def _graph(self, pattern: str) -> RowGraph:
        return RowGraph(pattern, self, self.index.best_words)
