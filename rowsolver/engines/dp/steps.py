"""The row as a graph in plain Python, with exact numbers and no pruning.

A fill is a chain of *steps*. Each puts down some letters and the blank after them: a word, a given
letter left alone, or nothing. This serves whatever the compiled sweep cannot, such as scores that
are not small whole numbers, and the K best fills.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rowsolver.engines.base import Vocabulary
from rowsolver.engines.points import Exact, exact_score
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK, abbreviate

BestWords = Callable[[str, int], list[str]]


class Step(NamedTuple):
    """Steps sort best first, and then alphabetically: the tie rule."""

    cost: Exact  # minus the score
    codes: bytes
    letters: str


class RowGraph:
    """The steps of one pattern. `best_words` gives the best word of each span at a start."""

    def __init__(self, pattern: str, vocabulary: Vocabulary, best_words: BestWords) -> None:
        self.pattern = pattern
        self.end = len(pattern) + 1
        self._vocabulary = vocabulary
        self._best_words = best_words
        self.cost = lru_cache(maxsize=1 << 16)(self._cost)

    def _cost(self, letters: str) -> Exact:
        scores = self._vocabulary.is_word(letters)
        return -exact_score(letters, self._vocabulary.rules.score) if scores else 0

    def step(self, letters: str, rest: Exact) -> Step:
        """`rest` is the cost of what follows."""
        return Step(self.cost(letters) + rest, self._vocabulary.alphabet.encode(letters), letters)

    def _is_blank(self, cell: int) -> bool:
        return cell == len(self.pattern) or self.pattern[cell] == BLANK

    def openings(self, start: int) -> list[str]:
        """For each length that can stand at `start`, the best letters to put there."""
        openings = self._best_words(self.pattern, start)
        if self._is_blank(start):
            openings.append("")
        elif self._is_blank(start + 1) and self.pattern[start] not in openings:
            openings.append(self.pattern[start])
        return openings

    def best_steps(self) -> dict[int, Step]:
        """For each start with a legal fill: its first step, and the cost of all that fill."""
        best = {self.end: Step(0, b"", "")}
        for start in reversed(range(self.end)):
            if start == 0 or self._is_blank(start - 1):
                steps = [
                    self.step(letters, best[after(start, letters)].cost)
                    for letters in self.openings(start)
                    if after(start, letters) in best
                ]
                if steps:
                    best[start] = min(steps)
        if 0 not in best:
            raise no_legal_fill(self.pattern, min(best))
        return best

    def walk(self, letters_at: Callable[[int], str]) -> Iterator[tuple[int, str]]:
        """The starts and openings of the fill that `letters_at` chooses."""
        start = 0
        while start < self.end:
            letters = letters_at(start)
            yield start, letters
            start = after(start, letters)

    def row(self, letters_at: Callable[[int], str]) -> str:
        return BLANK.join(letters for _, letters in self.walk(letters_at))

    def best_row(self) -> str:
        best = self.best_steps()
        return self.row(lambda start: best[start].letters)


def after(start: int, letters: str) -> int:
    """Where the next step starts."""
    return start + len(letters) + 1


def no_legal_fill(pattern: str, first_fillable: int) -> NoLegalFill:
    """The trouble is the run of given letters just left of the part that can be filled."""
    end = first_fillable - 1
    start = pattern.rfind(BLANK, 0, end) + 1
    return NoLegalFill(
        f"no legal fill: no word covers the given letters {abbreviate(pattern[start:end])!r} "
        f"at positions {start + 1}-{end} and leaves the rest of the row legal"
    )
