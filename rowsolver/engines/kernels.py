"""The compiled search: the index's layout, and dynamic programming over it.

Words stand in *slots*: longest first, then by falling score, then alphabetically. So the first
word of a length that fits a span is the best. 64 slots of one length make a *block*, stored by
*columns*, so one instruction tests a letter of all 64. 64 blocks make a *lane*, whose blocks are
the bits of one integer. A search first *sieves* the blocks by pairs of given letters, and then
reads only the few that are left alive.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.bits import Bits, Bytes, Ints, equal_bytes, intersect_eight, lowest_bit, prefetch
from rowsolver.jit import helper, kernel

BLANK, A = ord("-"), ord("a")
MIN_GAP, MAX_GAP = 2, 6  # how far apart the given letters of the course's patterns are
PAIRS = (MAX_GAP - MIN_GAP + 1) * 26 * 26
NO_WORD = -1
NO_FILL = -(2**62)  # below every score, with room to add one
ONE, ALL = np.uint64(1), ~np.uint64(0)


class Tables(NamedTuple):
    """The index as kernels see it. A length's last block is padded with its last word."""

    columns: Bytes  # [block_starts[block] + 64 * offset + slot % 64] -> letter
    slot_points: Ints  # [slot] -> score
    block_starts: Ints
    block_lengths: Ints  # [block] -> the length of its words
    block_highs: Ints  # [block] -> its best score
    block_lows: Ints  # [block] -> its worst score
    blocks_above: Ints  # [n] -> how many blocks have words of more than n letters
    lane_starts: Ints  # [offset] -> where its lanes begin in `pair_blocks`; multiples of 8
    pair_blocks: Bits  # [pair, lane_starts[offset] + lane] -> blocks with the pair ending there


class Rows(NamedTuple):
    """Many rows, end to end. Solving turns `cells` from patterns into fills."""

    cells: Bytes
    starts: Ints  # [row] -> its first cell; one more entry ends the last row
    scores: Ints


class Scratch(NamedTuple):
    """Working space for one row at a time."""

    best: Ints  # [cell] -> the best score from there on; NO_FILL after a given letter
    choices: Ints  # [cell] -> the slot of the word that starts that best fill
    givens: Ints  # the cells that have given letters
    givens_before: Ints  # [cell] -> how many given letters are left of it
    alive: Bits  # [lane] -> the blocks that passed the sieve


@helper
def letter_at(tables: Tables, slot: int, offset: int) -> int:
    return int(tables.columns[tables.block_starts[slot >> 6] + 64 * offset + (slot & 63)])


@helper
def pair_number(gap: int, first: int, second: int) -> int:
    return ((gap - MIN_GAP) * 26 + int(first) - A) * 26 + int(second) - A


@kernel
def fill_tables(tables: Tables, text: Bytes, slot_starts: Ints) -> None:
    """Copy each slot's word from `text` to the columns, and note the pairs that each block has."""
    for slot, start in enumerate(slot_starts):
        column = tables.block_starts[slot >> 6] + (slot & 63)
        for offset in range(tables.block_lengths[slot >> 6]):
            tables.columns[column + 64 * offset] = text[start + offset]
    for offset, blocks in enumerate(tables.blocks_above):  # this order keeps the writes in cache
        for gap in range(MIN_GAP, min(offset, MAX_GAP) + 1):
            for block in range(blocks):
                lane, bit = tables.lane_starts[offset] + (block >> 6), ONE << np.uint64(block & 63)
                firsts = tables.columns[tables.block_starts[block] + 64 * (offset - gap) :]
                for slot in range(64):
                    pair = pair_number(gap, firsts[slot], firsts[slot + 64 * gap])
                    tables.pair_blocks[np.uint64(pair), np.uint64(lane)] |= bit


@helper
def find_givens(pattern: Bytes, scratch: Scratch) -> None:
    count = 0
    for cell in range(len(pattern)):
        scratch.givens_before[cell] = count
        scratch.givens[count] = cell
        count += int(pattern[cell] != BLANK)
    scratch.givens_before[len(pattern)] = count


@helper
def sieve(tables: Tables, pattern: Bytes, start: int, scratch: Scratch) -> int:
    """Leave alive the blocks that have each pair of neighbouring given letters that they cover.

    Returns the first of them that is short enough for the row.
    """
    reach = min(len(pattern) - start, len(tables.blocks_above) - 1)
    scratch.alive[:] = ALL
    for given in range(scratch.givens_before[start] + 1, scratch.givens_before[start + reach]):
        left, right = scratch.givens[given - 1], scratch.givens[given]
        if MIN_GAP <= right - left <= MAX_GAP:
            pair, offset = pair_number(right - left, pattern[left], pattern[right]), right - start
            first, last = tables.lane_starts[offset], tables.lane_starts[offset + 1]
            lanes = tables.pair_blocks[pair][first:]
            for lane in range(0, last - first, 8):
                intersect_eight(scratch.alive, lanes, lane)
                prefetch(lanes, lane + 2 * (last - first))  # for the start two cells to the left
    return next_alive(scratch.alive, tables.blocks_above[reach])


@helper
def next_alive(alive: Bits, block: int) -> int:
    """The first live block from `block` on. A spare lane is always alive, so there is one."""
    lane = block >> 6
    blocks = alive[lane] & (ALL << np.uint64(block & 63))
    while not blocks:
        lane += 1
        blocks = alive[lane]
    return 64 * lane + lowest_bit(blocks)


@helper
def first_fit(tables: Tables, pattern: Bytes, start: int, block: int, scratch: Scratch) -> int:
    """The slot of the block's first word that keeps the given letters from `start` on."""
    words = ALL
    end = start + tables.block_lengths[block]
    for given in range(scratch.givens_before[start], scratch.givens_before[end]):
        cell = scratch.givens[given]
        column = tables.block_starts[block] + 64 * (cell - start)
        words &= equal_bytes(tables.columns, column, pattern[cell])
    return 64 * block + lowest_bit(words) if words else NO_WORD


@helper
def points(tables: Tables, slot: int) -> int:
    """The word's score. Most blocks have only one, which saves a trip to main memory."""
    high, low = tables.block_highs[slot >> 6], tables.block_lows[slot >> 6]
    return int(high if high == low else tables.slot_points[slot])


@helper
def precedes(tables: Tables, shorter: int, longer: int) -> bool:
    """Whether one slot's word comes before a longer one in alphabetical order."""
    for offset in range(tables.block_lengths[shorter >> 6]):
        if letter_at(tables, shorter, offset) != letter_at(tables, longer, offset):
            return letter_at(tables, shorter, offset) < letter_at(tables, longer, offset)
    return True


@helper
def is_word(tables: Tables, pattern: Bytes, cell: int, scratch: Scratch) -> bool:
    """Whether a given letter is a word by itself. Left alone it then scores, even below zero."""
    block = len(tables.block_lengths) - 1
    if block < 0 or tables.block_lengths[block] != 1:
        return False
    return first_fit(tables, pattern, cell, block, scratch) != NO_WORD


@helper
def choose(tables: Tables, pattern: Bytes, start: int, scratch: Scratch) -> None:
    """Set `best[start]` and `choices[start]`, from the best scores further right."""
    score, choice = NO_FILL, NO_WORD
    if pattern[start] == BLANK:
        score = scratch.best[start + 1]
    elif not is_word(tables, pattern, start, scratch):
        score = scratch.best[start + 2]

    block = sieve(tables, pattern, start, scratch)
    while block < len(tables.block_lengths):
        length = tables.block_lengths[block]
        rest = scratch.best[start + length + 1]
        if rest != NO_FILL and tables.block_highs[block] + rest >= score:
            slot = first_fit(tables, pattern, start, block, scratch)
            if slot == NO_WORD:
                block = next_alive(scratch.alive, block + 1)
                continue
            total = points(tables, slot) + rest
            if total > score or (
                total == score and choice != NO_WORD and precedes(tables, slot, choice)
            ):
                score, choice = total, slot
        block = next_alive(scratch.alive, tables.blocks_above[length - 1])
    scratch.best[start], scratch.choices[start] = score, choice


@helper
def write_fill(tables: Tables, row: Bytes, scratch: Scratch) -> None:
    """Follow the choices from the left, and put their words into the row."""
    cell = 0
    while cell < len(row):
        slot = scratch.choices[cell]
        if slot == NO_WORD:
            cell += 1 if row[cell] == BLANK else 2
        else:
            length = tables.block_lengths[slot >> 6]
            for offset in range(length):
                row[cell + offset] = letter_at(tables, slot, offset)
            cell += length + 1


@kernel
def solve_rows(tables: Tables, rows: Rows, scratch: Scratch) -> None:
    """Fill each row optimally. One with no legal fill stays as it is, and scores NO_FILL."""
    for number in range(len(rows.scores)):
        row = rows.cells[rows.starts[number] : rows.starts[number + 1]]
        find_givens(row, scratch)
        scratch.best[len(row) + 1] = 0
        for start in range(len(row), -1, -1):
            if start > 0 and row[start - 1] != BLANK:
                scratch.best[start] = NO_FILL
            elif start == len(row):
                scratch.best[start] = 0
            else:
                choose(tables, row, start, scratch)
        rows.scores[number] = scratch.best[0]
        if scratch.best[0] != NO_FILL:
            write_fill(tables, row, scratch)


@kernel
def best_slots(tables: Tables, pattern: Bytes, scratch: Scratch) -> int:
    """Put the best word of each span at cell 0 in `scratch.choices`. Returns how many there are."""
    find_givens(pattern, scratch)
    count = 0
    block = sieve(tables, pattern, 0, scratch)
    while block < len(tables.block_lengths):
        length = tables.block_lengths[block]
        if length == len(pattern) or pattern[length] == BLANK:
            slot = first_fit(tables, pattern, 0, block, scratch)
            if slot == NO_WORD:
                block = next_alive(scratch.alive, block + 1)
                continue
            scratch.choices[count] = slot
            count += 1
        block = next_alive(scratch.alive, tables.blocks_above[length - 1])
    return count


@kernel
def course_points(text: Bytes, letter_values: Ints, word_starts: Ints, scores: Ints) -> None:
    """`course_score` for all words at once."""
    for word in range(len(scores)):
        letters = text[word_starts[word] : word_starts[word + 1] - 1]
        score = len(letters) ** 2
        for letter in letters:
            score += letter_values[letter - A]
        scores[word] = score
