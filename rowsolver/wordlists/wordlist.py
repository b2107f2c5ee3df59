"""A word list: distinct words of a-z, in alphabetical order."""

from __future__ import annotations

import hashlib
import operator
import re
from bisect import bisect_left
from functools import cached_property
from itertools import chain, compress, islice
from pathlib import PurePath
from typing import AbstractSet, Iterable, Iterator

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.scoring import OwnFunction


class WordList:
    """An unchanging list of words, kept in lower case, and the name that reports give it."""

    def __init__(self, words: Iterable[str], name: str = "custom") -> None:
        ordered = list(islice(_many(words), limits.LIST_WORDS + 1))
        if len(ordered) > limits.LIST_WORDS:
            raise InputError(f"the list has more than the limit of {limits.LIST_WORDS:,} words")
        letters = "".join(ordered).encode(errors="replace")
        if letters and not letters.isalpha():
            stray = next(word for word in ordered if re.search("[^a-zA-Z]", word))
            raise InputError(f"the word {stray!r} has a character outside a-z")
        if not letters.islower():
            ordered = [word.lower() for word in ordered]
        if not all(map(operator.lt, chain([""], ordered), ordered)):  # most lists come in order
            ordered.sort()
            ordered = list(compress(ordered, map(operator.ne, ordered, ["", *ordered])))
        self._words = tuple(ordered)
        self.name = name

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256("\n".join(self._words).encode()).hexdigest()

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
        return f"{self.name} ({counted(len(self), 'word')})"


def as_word_list(words: Iterable[str], rules: Rules = COURSE_RULES) -> WordList:
    """The words that a constructor was given, for an engine to place."""
    if isinstance(words, WordList):
        return words
    if _takes_words_as_spelt(rules):
        words = list(islice(_many(words), limits.LIST_WORDS + 1))
        if _has_capitals(words):
            stray = next(word for word in words if word != word.lower())
            raise InputError(
                f"the word {stray!r} has capitals, but your scoring function would be asked about "
                "it in lower case: if that is right, pass WordList(words)"
            )
    return WordList(words)


def as_word_set(words: Iterable[str], rules: Rules = COURSE_RULES) -> AbstractSet[str]:
    """The same words, for a referee to look up. It places none, so any alphabet will do."""
    listed = words if isinstance(words, (set, frozenset)) else frozenset(_many(words))
    if isinstance(words, WordList) or _takes_words_as_spelt(rules) or not _has_capitals(listed):
        return listed
    return frozenset(map(str.lower, listed))


def _takes_words_as_spelt(rules: Rules) -> bool:
    """A Python function may look its words up. Hand-ins rely on this when they hand over."""
    return isinstance(rules.score, OwnFunction)


def _has_capitals(words: Iterable[str]) -> bool:
    text = "".join(words)
    return text != text.lower()


def _many(words: Iterable[str]) -> Iterable[str]:
    if isinstance(words, (str, bytes, PurePath)):
        raise InputError("words must be a list of words; load_words() takes a name or a path")
    return words
