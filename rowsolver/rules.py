"""Rules: which words may be played, and what they score."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Callable, Collection, Iterable

from rowsolver.errors import InputError
from rowsolver.limits import require_between
from rowsolver.scoring import LETTER_VALUES, OwnFunction, Scoring, course_score, scoring_named

__all__ = ["COURSE_RULES", "LETTER_VALUES", "Rules"]  # copies of the tester import the values here


@dataclass(frozen=True, init=False)
class Rules:
    """Words have `minlen` to `maxlen` letters, and are not among the `banned` ones.

    `scoring` is "course", "letters", "squares", "FILE.py:FUNCTION", or any function from a word to
    a finite number.
    """

    minlen: int = 4
    maxlen: int = 30
    scoring: Callable[[str], float] = course_score
    banned: frozenset[str] = frozenset()

    def __init__(
        self,
        minlen: int = minlen,
        maxlen: int = maxlen,
        scoring: Callable[[str], float] | str = course_score,
        banned: Collection[str] = (),
    ) -> None:
        require_between("minlen", minlen, 1)
        require_between("maxlen", maxlen, 1)
        if minlen > maxlen:
            raise InputError(f"minlen ({minlen}) is above maxlen ({maxlen})")
        if isinstance(banned, str):
            raise InputError("banned must be a list of words, not one string")
        vars(self).update(
            minlen=minlen,
            maxlen=maxlen,
            scoring=scoring_named(scoring) if isinstance(scoring, str) else scoring,
            banned=frozenset(map(str.lower, banned)),
        )

    @cached_property
    def score(self) -> Scoring:
        """The scoring, in one form however it was given."""
        return self.scoring if isinstance(self.scoring, Scoring) else OwnFunction(self.scoring)

    def in_range(self, words: Iterable[str]) -> list[str]:
        """The words whose length is allowed. Seeded patterns come from these, banned or not."""
        minlen, maxlen = self.minlen, self.maxlen
        return [word for word in words if minlen <= len(word) <= maxlen]

    def keep(self, words: Iterable[str]) -> list[str]:
        """The words that may be played."""
        kept, banned = self.in_range(words), self.banned
        return [word for word in kept if word not in banned] if banned else kept

    def __str__(self) -> str:
        bans = f", {len(self.banned):,} banned" if self.banned else ""
        return f"{self.minlen} to {self.maxlen} letters, {self.score} scoring{bans}"


COURSE_RULES = Rules()
