"""A word list: distinct words of a-z, in alphabetical order."""

from __future__ import annotations

import operator
import re
from bisect import bisect_left
from itertools import compress, islice
from typing import Iterable, Iterator

from rowsolver import limits
from rowsolver.errors import InputError


class WordList:
    """An unchanging list of words, and the name that reports give it."""

    def __init__(self, words: Iterable[str], name: str = "custom") -> None:
        if isinstance(words, str):
            raise InputError("words must be a list of words; load_words() takes a name or a path")
        ordered = list(islice(words, limits.LIST_WORDS + 1))
        if len(ordered) > limits.LIST_WORDS:
            raise InputError(f"the list has more than the limit of {limits.LIST_WORDS:,} words")
        letters = "".join(ordered).encode(errors="replace")
        if letters and not (letters.isalpha() and letters.islower()):
            stray = next(word for word in ordered if re.search("[^a-z]", word))
            raise InputError(f"the word {stray!r} has a character outside a-z")
        ordered.sort()
        self._words = tuple(compress(ordered, map(operator.ne, ordered, ["", *ordered])))
        self.name = name

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __contains__(self, word: str) -> bool:
        place = bisect_left(self._words, word)
        return self._words[place : place + 1] == (word,)

    def __repr__(self) -> str:
        return f"<WordList {self}>"

    def __str__(self) -> str:
        return f"{self.name} ({len(self):,} words)"


def as_word_list(words: Iterable[str]) -> WordList:
    """The words as a WordList, without checking one again."""
    return words if isinstance(words, WordList) else WordList(words)
