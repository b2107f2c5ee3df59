"""A quick way to see that some letters make no word, in whatever order.

A set of letters has a key: the sum of a random number for each. One bit is set for the key of each
word, and one for each word less a letter, which a `?` tile could supply. Keys may share a bit, so
only a "no" is certain.

For example, with keys a = 3, c = 10 and t = 40, cat and act both set bit 53. Bit 83 is clear, so
the letters a, t, t make no word.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from rowsolver.board.search.graph import SPACE, A
from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import helper, kernel


class Anagrams(NamedTuple):
    keys: Ints  # [letter, or 26 for a `?`]
    words: Bytes
    with_wild: Bytes  # apart, so that the others stay in the cache


def build_anagrams(text: Bytes) -> Anagrams:
    """`text` has each word with a space after it."""
    keys = np.array(Random(0).sample(range(1 << 40), 27))
    size = 2 << len(text).bit_length()
    anagrams = Anagrams(keys, np.zeros(max(1, size // 16), np.uint8), np.zeros(size, np.uint8))
    _note_words(text, anagrams)
    return anagrams


@helper
def may_spell(bits: Bytes, key: int) -> bool:
    return bool(bits[np.uint64(key >> 3 & len(bits) - 1)] >> (key & 7) & 1)


@helper
def _note(bits: Bytes, key: int) -> None:
    bits[key >> 3 & len(bits) - 1] |= 1 << (key & 7)


@kernel
def _note_words(text: Bytes, anagrams: Anagrams) -> None:
    start = key = 0
    for end, symbol in enumerate(text):
        if symbol != SPACE:
            key += anagrams.keys[symbol - A]
            continue
        _note(anagrams.words, key)
        for missing in text[start:end]:
            _note(anagrams.with_wild, key - anagrams.keys[missing - A] + anagrams.keys[26])
        start, key = end + 1, 0
