"""A word list: distinct words of one alphabet, in that alphabet's order.

The words are kept as one run of bytes, such as b"cat-dog-", with a byte for each letter. That is
how the compiled code wants them, and it takes far less memory than a string for each word. The
strings, and a set of them, are made only when they are needed.
"""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, compress, islice
from pathlib import PurePath
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.columns import counted

# Putting words with this many letters into a set takes as long as one binary search.
_LETTERS_FOR_A_SEARCH = 1_000


class WordList:
    """An unchanging list of `words`, which it puts in lower case and in order, each word once.

    `name` is what reports call it. `alphabet` is an Alphabet, or its name or file, and must have
    all the letters of the words. `codes` has the words as bytes, each with a `-` after it.
    """

    _questions = 0  # This counts how often it has been asked whether it has a word.

    def __init__(
        self, words: Iterable[str], name: str = "custom", alphabet: Alphabet | str = ENGLISH
    ) -> None:
        alphabet = load_alphabet(alphabet)
        listed = list(islice(many_words(words), limits.LIST_WORDS + 1))
        if len(listed) > limits.LIST_WORDS:
            raise InputError(f"the list has more than the limit of {limits.LIST_WORDS:,} words")

        # Each step takes all the words at once, which is many times as fast as a loop over them.
        text = "-".join([*listed, ""])
        lower = alphabet.lower(text)
        try:
            codes = alphabet.encode(lower)
        except UnicodeError:
            codes = b"?"  # This fails the next check, which finds the word at fault.
        if codes.translate(None, alphabet.encode(alphabet.letters)) != b"-" * len(listed):
            stray = next(w for w in listed if w and not alphabet.is_word(alphabet.lower(w)))
            raise InputError(f"the word {stray!r} has a character outside {alphabet}")

        # Most lists are in order already, with no word twice.
        sorts_as_text = lower == text and [*alphabet.letters] == sorted(alphabet.letters)
        if sorts_as_text and all(map(operator.lt, chain([""], listed), listed)):
            self._words = tuple(listed)
        else:
            del listed, text, lower  # Sorting needs the memory.
            ordered = sorted(codes.split(b"-"))
            distinct = compress(ordered, map(operator.ne, ordered, chain([b""], ordered)))
            codes = b"-".join([*distinct, b""])
        self.codes, self.name, self.alphabet = codes, name, alphabet

    @classmethod
    def of_codes(cls, codes: bytes, name: str, alphabet: Alphabet) -> WordList:
        """Return the list that has these `codes`. They are trusted to be a WordList's."""
        words = cls.__new__(cls)
        words.codes, words.name, words.alphabet = codes, name, alphabet
        return words

    @cached_property
    def _words(self) -> tuple[str, ...]:
        return tuple(self.alphabet.decode(self.codes).split("-")[:-1])

    @cached_property
    def _set(self) -> frozenset[str]:
        return frozenset(self._words)

    @cached_property
    def _count(self) -> int:
        return self.codes.count(b"-")

    @cached_property
    def sha256(self) -> str:
        """The checksum by which stored results name the words, whatever file they came from."""
        return hashlib.sha256("\n".join(sorted(self._words)).encode()).hexdigest()

    def place_of(self, word: str) -> int | None:
        """Return where a word begins in `codes`, or None if it is not in the list."""
        if not self.alphabet.is_word(word):
            return None
        codes, wanted = self.codes, self.alphabet.encode(word)
        low, high = 0, len(codes)
        # This is a binary search, which goes back from the middle byte to the start of its word.
        while low < high:
            start = codes.rfind(b"-", 0, (low + high) // 2) + 1
            found = codes[start : codes.index(b"-", start)]
            if found == wanted:
                return start
            low, high = (start + len(found) + 1, high) if found < wanted else (low, start)
        return None

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, word: Any) -> bool:
        """A set answers sooner than a binary search, but only many questions repay building it."""
        self._questions += 1
        if self._questions * _LETTERS_FOR_A_SEARCH > len(self.codes):
            return word in self._set
        return self.place_of(word) is not None

    def __repr__(self) -> str:
        return f"<WordList {self}>"

    def __str__(self) -> str:
        return f"{self.name} ({counted(len(self), 'word')})"


def many_words(words: Iterable[str]) -> Iterable[str]:
    """Return the words, unless they are one string or a path, which is a common slip."""
    if isinstance(words, (str, bytes, PurePath)):
        raise InputError("words must be a list of words; load_words() takes a name or a path")
    return words
