"""The row as a graph in plain Python, with exact numbers and no pruning.

A fill is a chain of *steps*. Each puts down a block and the blank after it: a word, a given letter
left alone, or nothing. This serves whatever the compiled sweep cannot: scores that are not small
whole numbers, the K best fills, and the greedy baseline.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rowsolver.engines.base import Engine
from rowsolver.engines.points import Exact, exact_score
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK, abbreviate

BestWords = Callable[[str, int], list[str]]


class Step(NamedTuple):
    """Steps sort best first, and then alphabetically: the tie rule."""

    cost: Exact  # minus the score
    block: str


class RowGraph:
    """The steps of one pattern. `best_words` gives the best word of each span at a start."""

    def __init__(self, pattern: str, engine: Engine, best_words: BestWords) -> None:
        self.pattern = pattern
        self.end = len(pattern) + 1
        self._engine = engine
        self._best_words = best_words
        self.cost = lru_cache(maxsize=1 << 16)(self._cost)

    def _cost(self, block: str) -> Exact:
        scores = block and self._engine.is_word(block)
        return -exact_score(block, self._engine.rules.scoring) if scores else 0

    def _is_blank(self, cell: int) -> bool:
        return cell == len(self.pattern) or self.pattern[cell] == BLANK

    def blocks(self, start: int) -> list[str]:
        """For each length that can stand at `start`, the best block."""
        blocks = self._best_words(self.pattern, start)
        if self._is_blank(start):
            blocks.append("")
        elif self._is_blank(start + 1) and self.pattern[start] not in blocks:
            blocks.append(self.pattern[start])
        return blocks

    def best_steps(self) -> dict[int, Step]:
        """For each start with a legal fill: its first block, and the cost of all that fill."""
        best = {self.end: Step(0, "")}
        for start in reversed(range(self.end)):
            if start == 0 or self._is_blank(start - 1):
                steps = [
                    Step(self.cost(block) + best[after(start, block)].cost, block)
                    for block in self.blocks(start)
                    if after(start, block) in best
                ]
                if steps:
                    best[start] = min(steps)
        if 0 not in best:
            raise no_legal_fill(self.pattern, min(best))
        return best

    def walk(self, block_at: Callable[[int], str]) -> Iterator[tuple[int, str]]:
        """The starts and blocks of the fill that `block_at` chooses."""
        start = 0
        while start < self.end:
            block = block_at(start)
            yield start, block
            start = after(start, block)

    def row(self, block_at: Callable[[int], str]) -> str:
        return BLANK.join(block for _, block in self.walk(block_at))

    def best_row(self) -> str:
        best = self.best_steps()
        return self.row(lambda start: best[start].block)


def after(start: int, block: str) -> int:
    """Where the next step starts."""
    return start + len(block) + 1


def no_legal_fill(pattern: str, first_fillable: int) -> NoLegalFill:
    """The trouble is the run of given letters just left of the part that can be filled."""
    end = first_fillable - 1
    start = pattern.rfind(BLANK, 0, end) + 1
    return NoLegalFill(
        f"no legal fill: no word covers the given letters {abbreviate(pattern[start:end])!r} "
        f"at positions {start + 1}-{end} and leaves the rest of the row legal"
    )
