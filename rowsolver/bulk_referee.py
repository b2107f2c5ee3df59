"""The referee again, compiled, so that it can check every fill that a kernel makes.

It is given only the patterns, the fills and their totals, and shares nothing with the index or the
look-up table that it judges. It passes a fill if the given letters are kept, each block of two or
more letters is a word that may be played, and the total is the sum of the words' points.

It looks words up in a hash table of its own. A number made from a block's letters tells at which
*slot* to begin. If another word is there, the next slot is tried, until the word or an empty slot
is met. Waiting for memory is most of the work, so a slot holds all that is needed: its word's
points, and its first 16 letters as two integers. Only a longer word is read from the list too.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rowsolver.fill import Fill
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    Records,
    aligned_zeros,
    at,
    eight_bytes,
    equal_bytes,
    ints,
    lowest_bit,
    prefetch,
    read,
    wide,
)
from rowsolver.machine.jit import helper, kernel, with_fixed_types
from rowsolver.referee import rejection
from rowsolver.rows import BLANK_CODE, NO_FILL, A, Rows
from rowsolver.scoring import Formula
from rowsolver.vocabulary import Vocabulary

# A block of letters in one of the rows. Its `slot` is first where to look, and then where it is.
_PLACE = [("row", "i4"), ("first", "i4"), ("length", "i4"), ("slot", "i4")]
BLOCK = np.dtype((np.record, [*_PLACE, ("points", "i8")]))
# An empty slot is all zeros. `first` is where the word is in the list.
_WORD = [("head", "i8"), ("tail", "i8"), ("points", "i8"), ("first", "i4"), ("length", "i4")]
_SLOT = np.dtype((np.record, _WORD))
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)] + [-1])
_AHEAD = 16  # Memory that is asked for arrives in about the time that so many blocks take.
PADDING = 64  # cells after the last row, so that a vector can be read from any cell


class _Words(NamedTuple):
    text: Bytes  # the list's words, each with a blank after it
    slots: Records
    letters: int  # of the alphabet
    shortest: int  # Shorter blocks are lone letters that cannot be words.


class BulkReferee:
    """Checks many fills at once. Threads may share it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, rules, alphabet = vocabulary, vocabulary.rules, vocabulary.alphabet
        scoring, codes, values, squares = rules.score, vocabulary.word_list.codes, ints(256), 0
        if rules.banned or not isinstance(scoring, Formula):
            codes = alphabet.encode("-".join([*vocabulary.words, ""]))
        text = np.frombuffer(codes + PADDING * b"-", np.uint8)
        blocks = np.zeros(np.count_nonzero(text == BLANK_CODE), BLOCK)
        if isinstance(scoring, Formula):
            value_of, squares = scoring.letter_values, scoring.squares
            values[A : A + len(alphabet)] = [value_of.get(letter, 0) for letter in alphabet.letters]
        else:
            with suppress(OverflowError):  # Then no kernel can add them, so none is asked to.
                points, _ = vocabulary.points
                blocks["points"][: len(points)] = points
        self.slots = aligned_zeros(2 * len(blocks) * _SLOT.itemsize).view(_SLOT)
        self._words = _Words(text, self.slots, len(alphabet), min(rules.minlen, 2))
        lengths = min(rules.minlen, len(text)), min(rules.maxlen, len(text))
        _enter(self._words._replace(shortest=1), blocks, values, squares, *lengths)

    def words_in(self, slots: Ints) -> list[str]:
        """Return the words that are in these slots."""
        text, decode = self._words.text.tobytes(), self._vocabulary.alphabet.decode
        return [decode(text[n : text.index(b"-", n)]) for n in self.slots["first"][slots].tolist()]

    def check(self, patterns: Rows, fills: Bytes, totals: Ints) -> Records:
        """Return the words of all the fills as blocks, in order, or raise RefereeDisagrees.

        `fills` has cells like those of the patterns, and then PADDING. A row whose total is NO_FILL
        has no fill.
        """
        blocks = np.empty(len(fills) // (self._words.shortest + 1) + len(totals), BLOCK)
        count, row = _judge(self._words, patterns.cells, patterns.starts, fills, totals, blocks)
        if row == len(totals):
            return blocks[:count]
        is_legible = (fills == BLANK_CODE) | (fills >= A) & (fills < A + len(patterns.alphabet))
        text = patterns._replace(cells=np.where(is_legible, fills, np.uint8(ord("?")))).text(row)
        fill = Fill(patterns.text(row), text, totals.item(row), ())
        ruling = self._vocabulary.referee.check(fill.pattern, text)
        raise rejection(fill, ruling.reason or f"it scores {ruling.score}")


@helper
def _eight_letters(cells: Bytes, block: Any, offset: int) -> int:
    """Return a block's letters from `offset` on as one integer: eight, or all that are left."""
    left = min(max(0, block.length - offset), 8)
    return eight_bytes(cells, block.first + offset) & read(_LOW_BYTES, left)


@helper
def _mixed(number: int, letters: int) -> int:
    """Mix eight letters into a number of 31 bits, so that words that are alike lie far apart."""
    low, high = letters & 0xFFFFFFFF, letters >> 32 & 0xFFFFFFFF
    return int(number * 0x1B873593 + low * 0x2545F491 + high * 0x27D4EB2F) >> 13 & 0x7FFFFFFF


@helper
def _find_blocks(
    words: _Words, cells: Bytes, cell: int, end: int, row: int, blocks: Records
) -> int:
    """List the blocks from `cell` up to `end` that could be words, and return their count."""
    count = 0
    while cell < end:
        block, stop = blocks[at(count)], cell
        while stop < end and not equal_bytes(cells, stop, BLANK_CODE):
            stop += 64
        if stop < end:
            stop += lowest_bit(equal_bytes(cells, stop, BLANK_CODE))
        block.row, block.first, block.length = row, cell, min(stop, end) - cell
        number = _mixed(_mixed(0, _eight_letters(cells, block, 0)), _eight_letters(cells, block, 8))
        for offset in range(16, block.length, 8):
            number = _mixed(number, _eight_letters(cells, block, offset))
        block.slot = number * len(words.slots) >> 31
        cell, count = stop + 1, count + int(block.length >= words.shortest)
    return count


@helper
def _slot_for(words: _Words, cells: Bytes, block: Any) -> Any:
    """Move `block.slot` on to where its word is, or else to an empty slot. Return that slot."""
    head, tail = _eight_letters(cells, block, 0), _eight_letters(cells, block, 8)
    while True:
        slot = words.slots[at(block.slot)]
        is_same = (slot.head == head) & (slot.tail == tail) & (slot.length == block.length)
        for offset in range(16, block.length):
            is_same = is_same and words.text[slot.first + offset] == cells[block.first + offset]
        if is_same or not slot.head:
            return slot
        block.slot = (block.slot or len(words.slots)) - 1


@kernel
def _enter(
    words: _Words, blocks: Records, letter_values: Ints, squares: int, minlen: int, maxlen: int
) -> None:
    """Put the words of an allowed length into the table. The formula adds to their `points`."""
    for n in range(_find_blocks(words, words.text, 0, len(words.text) - PADDING, 0, blocks)):
        prefetch(words.slots, blocks[n + _AHEAD].slot)
        block = blocks[n]
        if minlen <= block.length <= maxlen:
            slot, points = _slot_for(words, words.text, block), squares * wide(block.length) ** 2
            for code in words.text[block.first : block.first + block.length]:
                points += letter_values[code]
            slot.head = _eight_letters(words.text, block, 0)
            slot.tail = _eight_letters(words.text, block, 8)
            slot.points, slot.first, slot.length = block.points + points, block.first, block.length


@with_fixed_types
@kernel
def _judge(
    words: _Words,
    patterns: Bytes,
    starts: Ints,
    fills: Bytes,
    totals: Ints,
    blocks: Records,
) -> tuple[int, int]:
    """Leave the fills' words in `blocks`. Return their count, and how many rows passed."""
    count = seen = kept = 0
    for row in range(len(totals)):
        if totals[row] != NO_FILL:
            count += _find_blocks(words, fills, starts[row], starts[row + 1], row, blocks[count:])
    blocks[count].row = -1
    for row in range(len(totals)):
        is_wrong, total = False, 0
        for cell in range(starts[row], starts[row + 1]):
            given, code = patterns[at(cell)], fills[at(cell)]
            is_no_letter = (code < A) | (code >= A + words.letters)
            is_wrong |= (code != given) & ((given != BLANK_CODE) | is_no_letter)
        while blocks[at(seen)].row == row:
            prefetch(words.slots, blocks[at(seen + _AHEAD)].slot)
            prefetch(words.slots, blocks[at(seen + _AHEAD)].slot - 2)  # if that one is taken
            block, seen = blocks[at(seen)], seen + 1
            slot = _slot_for(words, fills, block)
            if slot.head:
                block.points, total = slot.points, total + slot.points
                blocks[at(kept)], kept = block, kept + 1
            elif block.length > 1:
                is_wrong = True
        if is_wrong or totals[row] not in (total, NO_FILL):
            return kept, row
    return kept, len(totals)
