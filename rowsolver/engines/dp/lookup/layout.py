"""The look-up table's arrays.

The *key* of a start is its first given letters, none to three of them, and its *shape* is their
offsets. A key's *entry* has the best word for each place where one can end after the last of them.
Every key of up to two letters has an entry. A key of three has one only if its shape is common in
the job. It has room for five ends, and a *posting list* of the words that go on. A posting is a
word's value and its *suffix*: its next six letters. Most often the next given letter is two cells
on, so a list is in eight parts, by the class of the letter there.

A word's *value* is its score, with its place in the alphabet in the low bits. So the largest value
is the best word under the tie rule too, and 0 stands for no word.

For example, the first start of `-a--e-` has the entry of (a at 1), with the best words like `-a`
and `-a-`, and that of (a at 1, e at 4), with the best like `-a--e` and `-a--e-`. So two reads give
the best word of every span that begins there.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.engines.many import BLANK_CODE, A
from rowsolver.machine.instructions import Bytes, Ints32, at
from rowsolver.machine.jit import helper

Values = NDArray[np.uint32]

WORD_BYTES = 32
REACH = WORD_BYTES + 2  # the offsets that a start can see, and one for "no more letters"
ENTRY = 8  # ends to an entry, which is one vector
ENDS = 5  # in an entry of three letters. Its other fields tell where its posting list lies:
FIRST = ENDS  # its first place, above four bits for the log of a unit of places
PARTS = ENDS + 1  # two fields: a byte for each class, with the units up to the end of its part
CLASSES, USUAL_GAP = 8, 2
SUFFIX = 6  # letters
GOES_ON = 1 << 5 * SUFFIX  # the word is too long for its entry, or its suffix does not tell all
LATE_LETTER = A + 30
ONE_LETTER = 1  # entry 0 is for spans with no given letter
MOST_LETTERS = 32  # the entries grow with the cube of the alphabet


class LookupTable(NamedTuple):
    entries: Values
    shapes: Ints32  # [shape_number] -> where its entries begin, or 0
    postings: Values  # [place] -> a word's value
    suffixes: Values  # [place] -> its next letters in five bits each, and GOES_ON
    classes: Bytes  # [code] -> its class. They are about equally common
    lengths: Bytes
    words: Bytes  # [WORD_BYTES * word + offset]: its letters, a blank, and zeros
    values: Values
    letters: int  # of the alphabet
    plane: int  # later ends of short keys lie so far on
    rank_bits: int
    shortest: int
    longest: int
    has_every_word: bool  # those that score nothing are left out


@helper
def signed(array: NDArray[Any], place: int) -> int:
    """numba turns the sum of a signed and an unsigned number into a float."""
    return int(np.int64(array[at(place)]))


@helper
def letter_number(cells: Bytes, cell: int) -> int:
    """Its place in the alphabet, and 0 for what is no letter."""
    return max(0, signed(cells, cell) - A)


@helper
def suffix_field(letter: int, gap: int) -> int:
    """A letter so far past a key, as a suffix has it. A word's blank is 31, and past that is 0.

    The 31st and 32nd letters share those codes, so a suffix that has one does not tell all.
    """
    code = int(np.int64(letter))
    return (31 if code == BLANK_CODE else code & 31) << 5 * (gap - 1)


@helper
def shape_number(one: int, two: int, three: int) -> int:
    return (one * REACH + two) * REACH + three


@helper
def one_letter_entry(table: LookupTable, offset: int, letter: int) -> int:
    return ENTRY * (ONE_LETTER + table.letters * offset + letter)


@helper
def two_letter_entry(table: LookupTable, one: int, two: int, spelling: int) -> int:
    letters, shape = table.letters, (two * (two + 1) >> 1) + one
    return ENTRY * (ONE_LETTER + (REACH + shape * letters) * letters + spelling)


def plane_for(letters: int) -> int:
    """The room for the first eight ends of all keys of up to two letters."""
    return ENTRY * (ONE_LETTER + REACH * letters + REACH * (REACH + 1) // 2 * letters**2)
