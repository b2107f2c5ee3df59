"""What all engines share: their interface, the words in play, and how a row becomes a Fill."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Iterable, Protocol

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.fill import Fill, PlacedWord
from rowsolver.options import SolveOptions
from rowsolver.patterns import abbreviate
from rowsolver.rules import Rules
from rowsolver.side_rules import SideRules
from rowsolver.wordlists.wordlist import as_word_list

_BLOCK = re.compile("[^-]+")


@dataclass
class Effort:
    """What CP-SAT needed for a row: the size of its last model, and all its work, in CPU time."""

    variables: int = 0
    constraints: int = 0
    branches: int = 0
    conflicts: int = 0
    building_seconds: float = 0.0
    solving_seconds: float = 0.0

    def __str__(self) -> str:
        return (
            f"{self.variables:,} variables, {self.constraints:,} constraints, "
            f"{self.branches:,} branches, {self.conflicts:,} conflicts"
        )


class Engine(Protocol):
    def solve(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> Fill:
        """A fill of a clean pattern. Raises NoLegalFill or OutOfTime if it has none to give."""


class Vocabulary:
    """A word list under a set of rules."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.rules, self.alphabet = rules, rules.alphabet
        self.word_list = as_word_list(words, rules)

    @cached_property
    def words(self) -> list[str]:
        """The words that may be played, in alphabetical order."""
        words = self.rules.keep(self.word_list)
        if self.rules.maxlen > limits.WORD_LETTERS:
            longest = max(words, key=len, default="")
            if len(longest) > limits.WORD_LETTERS:
                raise InputError(
                    f"{abbreviate(longest)!r} is past the limit of {limits.WORD_LETTERS} letters: "
                    "lower maxlen to leave it out"
                )
        return words

    def is_word(self, block: str) -> bool:
        """Whether a block of a legal fill scores. Only a lone letter may not."""
        if len(block) != 1:
            return len(block) > 1
        return self.rules.minlen == 1 and block in self.word_list and block not in self.rules.banned

    def as_fill(self, pattern: str, row: str, optimal: bool = True) -> Fill:
        words = tuple(
            PlacedWord(block[0], block.start(), self.rules.score(block[0]))
            for block in _BLOCK.finditer(row)
            if self.is_word(block[0])
        )
        return Fill(pattern, row, sum(word.score for word in words), words, optimal)
