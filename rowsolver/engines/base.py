"""What all engines start from: the kept words, and how a finished row becomes a Fill."""

import re
from collections.abc import Iterable

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.fill import Fill, PlacedWord
from rowsolver.patterns import abbreviate
from rowsolver.rules import Rules
from rowsolver.wordlists.wordlist import as_word_list

_BLOCK = re.compile("[a-z]+")


class Engine:
    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.rules = rules
        self.word_list = as_word_list(words)
        self.words = rules.keep(self.word_list)
        if rules.maxlen > limits.WORD_LETTERS:
            longest = max(self.words, key=len, default="")
            if len(longest) > limits.WORD_LETTERS:
                raise InputError(
                    f"{abbreviate(longest)!r} is past the limit of {limits.WORD_LETTERS} letters: "
                    "lower maxlen to leave it out"
                )

    def is_word(self, block: str) -> bool:
        """Whether a block of a legal fill scores. Only a lone letter may not."""
        return len(block) > 1 or (self.rules.minlen == 1 and block in self.word_list)

    def as_fill(self, pattern: str, row: str, optimal: bool = True) -> Fill:
        words = tuple(
            PlacedWord(block[0], block.start(), self.rules.scoring(block[0]))
            for block in _BLOCK.finditer(row)
            if self.is_word(block[0])
        )
        return Fill(pattern, row, sum(word.score for word in words), words, optimal)
