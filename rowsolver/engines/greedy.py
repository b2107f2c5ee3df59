"""The greedy engine: the baseline that shows what looking ahead is worth."""

import re

from rowsolver.engines.dp.engine import DpEngine
from rowsolver.engines.dp.steps import after
from rowsolver.engines.many import Fills, Patterns
from rowsolver.fill import Fill


class GreedyEngine:
    """From the left, the highest-scoring word at each start, but never into a dead end."""

    def __init__(self, dp: DpEngine) -> None:
        self._dp = dp  # for its index

    def solve_all_beside_dp(self, patterns: Patterns) -> tuple[Fills, Fills]:
        """The best fills, and greedy's."""
        if self._dp.adds_scores:
            return self._dp.solve_all_both_ways(patterns)
        return self._dp.solve_all(patterns), self._dp.one_by_one(self.solve, patterns)

    def solve(self, pattern: str, *_: object) -> Fill:
        if self._dp.index.adds_exactly:
            return self._dp.solve_compiled(pattern, optimal=False)
        graph = self._dp.graph(pattern)
        has_dead_ends = re.search("[^-]{2}", pattern)
        fillable = graph.best_steps() if has_dead_ends else range(graph.end + 1)

        def highest(start: int) -> str:
            openings = [each for each in graph.openings(start) if after(start, each) in fillable]
            return min(graph.step(letters, 0) for letters in openings).letters

        return self._dp.vocabulary.as_fill(pattern, graph.row(highest), optimal=False)
