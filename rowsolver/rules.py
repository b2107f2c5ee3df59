"""Rules: the lengths that a word may have, and what it scores."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Iterable

from rowsolver.errors import InputError
from rowsolver.limits import require_between

_LETTERS_WORTH = {1: "aeilnorstu", 2: "dg", 3: "bcmp", 4: "fhvwy", 5: "k", 8: "jx", 10: "qz"}
LETTER_VALUES = dict(
    sorted((letter, value) for value, letters in _LETTERS_WORTH.items() for letter in letters)
)


def course_score(word: str) -> int:
    """The word's length squared, plus its Scrabble letter values."""
    return len(word) ** 2 + sum(LETTER_VALUES[letter] for letter in word)


@dataclass(frozen=True)
class Rules:
    """Words have `minlen` to `maxlen` letters. `scoring` may return any finite number."""

    minlen: int = 4
    maxlen: int = 30
    scoring: Callable[[str], float] = course_score

    def __post_init__(self) -> None:
        require_between("minlen", self.minlen, 1)
        require_between("maxlen", self.maxlen, 1)
        if self.minlen > self.maxlen:
            raise InputError(f"minlen ({self.minlen}) is above maxlen ({self.maxlen})")

    def keep(self, words: Iterable[str]) -> list[str]:
        """The words whose length is allowed."""
        minlen, maxlen = self.minlen, self.maxlen
        return [word for word in words if minlen <= len(word) <= maxlen]


COURSE_RULES = Rules()
