"""The word list as two tables: which words some letters make in any order, and what may extend a
run.

The *key* of some letters is the sum of a random number for each. The key picks a *slot* among those
for words of that length. A slot says where its words start, and has a small Bloom filter of their
keys, so most letters that make no word are turned away by one read. Each key also has
*completions*: the letters that, added to these, may make a word.

For example, with keys a = 3, c = 10 and t = 40, cat and act both have the key 53. They lie side by
side, perhaps with a word of another key that picked the same slot.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import LARGEST_BOARD
from rowsolver.limits import BOARD_LETTERS
from rowsolver.machine.instructions import Bytes, Ints, Ints32, at, ints, wide
from rowsolver.machine.jit import helper, kernel

ALL_LETTERS = (1 << BOARD_LETTERS) - 1  # This set of letters is -1 in an array of 32 bits.
_FILTER_BITS = 32
_KEY_BITS = 26  # The key of a whole word then fits in 32 bits.
_PADDING = 8  # Vector instructions read past the last word.


class Anagrams(NamedTuple):
    """The anagram table.

    keys         The random number of each letter, and last a 0 for `?`.
    first_slots  The first slot for each length of word. Each length has a power of two of them.
    slots        Where each slot's words start in `letters`, in the bits above its filter.
    letters      All the words, end to end. The first letter of the alphabet is 0.
    completions  Sets of letters, eight for each slot.
    """

    keys: Ints
    first_slots: Ints
    slots: Ints
    letters: Bytes
    completions: Ints32


def build_anagrams(text: Bytes, lengths: Ints) -> Anagrams:
    """Build the table from distinct words that fit a board. They lie end to end in `text`."""
    counts = np.bincount(lengths, minlength=LARGEST_BOARD + 1).tolist()
    first_slots = np.cumsum([0, *(1 << (count // 2).bit_length() for count in counts)])
    anagrams = Anagrams(
        keys=np.array([*map(Random(0).getrandbits, [_KEY_BITS] * BOARD_LETTERS), 0]),
        first_slots=first_slots,
        slots=ints(first_slots[-1] + 1),
        letters=np.zeros(len(text) + _PADDING, np.uint8),
        completions=np.zeros(8 * first_slots[-1], np.int32),
    )
    _fill_anagrams(anagrams, text, lengths)
    return anagrams


@helper
def slot_of(anagrams: Anagrams, length: int, key: int) -> int:
    """Return the slot for words of this length and key."""
    first = anagrams.first_slots[at(length)]
    return int(first + (key >> 10 & anagrams.first_slots[at(length + 1)] - first - 1))


@helper
def start_of(anagrams: Anagrams, slot: int) -> int:
    """Return where a slot's words start in `letters`. They end where the next slot's start."""
    return int(anagrams.slots[at(slot)] >> _FILTER_BITS)


@helper
def may_spell(anagrams: Anagrams, length: int, key: int) -> int:
    """Return 0 if the letters with this key make no word. A 1 is not certain."""
    bits = anagrams.slots[at(slot_of(anagrams, length, key))]
    return int(bits >> (key & 31) & bits >> (key >> 5 & 31) & 1)


@helper
def _completions_at(anagrams: Anagrams, length: int, key: int) -> int:
    """Return where this key's set is in `completions`."""
    return int(slot_of(anagrams, length, key) * 8 + (key & 7))


@helper
def completions_of(anagrams: Anagrams, length: int, key: int) -> int:
    """Return the set of letters that may make a word of `length`, when added to this key's."""
    return wide(anagrams.completions[at(_completions_at(anagrams, length, key))]) & ALL_LETTERS


@kernel
def _fill_anagrams(anagrams: Anagrams, text: Bytes, lengths: Ints) -> None:
    """Sort the words into their slots, in two passes.

    The first finds where each slot's words end. The second fills each slot from the back.
    """
    slots = anagrams.slots
    for is_placing in range(2):
        end = 0
        for length in lengths:
            word, key = text[end : end + length], 0
            for letter in word:
                key += anagrams.keys[letter]
            slot, end = slot_of(anagrams, length, key), end + length
            slots[slot] |= 1 << (key & 31) | 1 << (key >> 5 & 31)
            slots[slot] += (-length if is_placing else length) << _FILTER_BITS
            for place in range(length * is_placing):
                anagrams.letters[start_of(anagrams, slot) + place] = word[place]
                rest = _completions_at(anagrams, length, key - anagrams.keys[word[place]])
                anagrams.completions[rest] |= 1 << int(word[place])
        for slot in range(1, 0 if is_placing else len(slots)):
            slots[slot] += start_of(anagrams, slot - 1) << _FILTER_BITS


# Extension sets: the letters that some word has right before, or right after, a run of letters.
#
# Only a run's nearest four letters count. They are the digits of its *code*, the nearest highest.
#
# For example, no word has a letter after `quoth` but the a of `quotha`. So a rack with no A need
# not try any play across the gap after QUOTH.

BEFORE, AFTER = range(2)
CONTEXT = 4


def build_extensions(text: Bytes, lengths: Ints, letters: int) -> Ints32:
    """Build the sets, indexed by BEFORE or AFTER and then by a run's code.

    The words lie end to end in `text`, and the alphabet has so many `letters`.
    """
    extensions = np.zeros((2, (letters + 1) ** CONTEXT), np.int32)
    _fill_extensions(extensions, text, lengths, letters)
    return extensions


@helper
def longer(code: int, letter: int, letters: int) -> int:
    """Return the code of a run with one more letter at its far end. An empty run has the code 0."""
    return code * (letters + 1) + letter + 1


@kernel
def _fill_extensions(extensions: Ints32, text: Bytes, lengths: Ints, letters: int) -> None:
    """Add each letter of each word to the sets of the runs on its two sides."""
    start = 0
    for length in lengths:
        for side, step in ((BEFORE, 1), (AFTER, -1)):
            for place in range(length):
                code, bit = 0, 1 << wide(text[at(start + place)])
                for far in range(min(CONTEXT, place if side == AFTER else length - 1 - place)):
                    code = longer(code, wide(text[at(start + place + step * (far + 1))]), letters)
                    extensions[side, at(code)] |= bit
        start += length
    extensions[:, 0] = -1
