"""The compiled search: the index's layout, and dynamic programming over it.

Words stand in *slots*: longest first, then by falling score, then alphabetically. So the first
word of a length that fits a span is the best. 64 slots of one length make a *block*, stored by
*columns*, so one instruction tests a letter of all 64. 64 blocks make a *group*, whose blocks are
the bits of one integer. A search first *sieves* the blocks by pairs of given letters, and then
reads only the few that are left alive.

For example, jazz (45), quiz (38) and cats (22) share a block, whose columns are `jqc`, `aua`, `zit`
and `zzs`. For the span `-a-s`, column 1 has an a in slots {0, 2}, and column 3 an s in slot {2}.
The lowest slot in both sets is the best word that fits: cats.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.engines.many import BLANK_CODE, NO_FILL, NO_WORD, UNSOLVED, A, Rows
from rowsolver.machine.instructions import (
    Bits,
    Bytes,
    Ints,
    Ints32,
    at,
    equal_bytes,
    intersect_eight,
    lowest_bit,
    prefetch,
    wide,
)
from rowsolver.machine.jit import helper, inlined, kernel

MIN_GAP, MAX_GAP = 2, 6  # how far apart the given letters of the course's patterns are
WIDE_GAP = 13
PAIR_LETTERS = 32  # further letters share with these, which only makes the sieve coarser
ONE, ALL = np.uint64(1), ~np.uint64(0)


class IndexArrays(NamedTuple):
    """The index as kernels see it. A length's last block is padded with its last word."""

    columns: Bytes  # [block_starts[block] + 64 * offset + slot % 64] -> letter
    slot_points: Ints  # [slot] -> score
    slot_words: Ints32  # [slot] -> the word's number in the alphabetical list
    block_starts: Ints
    block_lengths: Ints  # [block] -> the length of its words
    block_highs: Ints  # [block] -> its best score
    block_lows: Ints  # [block] -> its worst score
    blocks_above: Ints  # [n] -> how many blocks have words of more than n letters
    group_starts: Ints  # [offset] -> where its groups begin in `pair_blocks`; multiples of 8
    pair_blocks: Bits  # [pair, group_starts[offset] + group] -> blocks with the pair ending there
    pair_letters: int
    max_gap: int  # between the letters of a pair


class Scratch(NamedTuple):
    """Working space for one row at a time."""

    best: Ints  # [cell] -> the best score from there on; NO_FILL after a given letter
    choices: Ints  # [cell] -> the slot of the word that starts that best fill
    givens: Ints  # the cells that have given letters
    givens_before: Ints  # [cell] -> how many given letters are left of it
    alive: Bits  # [group] -> the blocks that passed the sieve


@inlined
def letter_at(index: IndexArrays, slot: int, offset: int) -> int:
    return int(index.columns[index.block_starts[slot >> 6] + 64 * offset + (slot & 63)])


@inlined
def pair_number(index: IndexArrays, gap: int, first: int, second: int) -> int:
    one, two = wide(first) - A & PAIR_LETTERS - 1, wide(second) - A & PAIR_LETTERS - 1
    return ((gap - MIN_GAP) * index.pair_letters + one) * index.pair_letters + two


@kernel
def fill_columns(index: IndexArrays, text: Bytes, slot_starts: Ints) -> None:
    """Copy each slot's word from `text` to the columns."""
    for slot, start in enumerate(slot_starts):
        prefetch(text, slot_starts[min(slot + 16, len(slot_starts) - 1)])
        column = index.block_starts[slot >> 6] + (slot & 63)
        for offset in range(index.block_lengths[slot >> 6]):
            index.columns[at(column + 64 * offset)] = text[at(start + offset)]


@kernel
def fill_pairs(index: IndexArrays) -> None:
    for offset, blocks in enumerate(index.blocks_above):  # this order keeps the writes in cache
        for gap in range(MIN_GAP, min(offset, index.max_gap) + 1):
            for block in range(blocks):
                group, bit = index.group_starts[offset] + (block >> 6), ONE << np.uint64(block & 63)
                column = index.block_starts[block] + 64 * offset
                for slot in range(64):
                    first = index.columns[at(column + slot - 64 * gap)]
                    pair = pair_number(index, gap, first, index.columns[at(column + slot)])
                    index.pair_blocks[at(pair), at(group)] |= bit


@inlined
def find_givens(pattern: Bytes, scratch: Scratch) -> None:
    count = 0
    for cell in range(len(pattern)):
        scratch.givens_before[cell] = count
        scratch.givens[count] = cell
        count += int(pattern[cell] != BLANK_CODE)
    scratch.givens_before[len(pattern)] = count


@helper
def sieve(index: IndexArrays, pattern: Bytes, start: int, scratch: Scratch) -> int:
    """Leave alive the blocks that have each pair of neighbouring given letters that they cover.

    Returns the first of them that is short enough for the row.
    """
    reach = min(len(pattern) - start, len(index.blocks_above) - 1)
    scratch.alive[:] = ALL
    for given in range(scratch.givens_before[start] + 1, scratch.givens_before[start + reach]):
        left, right = scratch.givens[given - 1], scratch.givens[given]
        if MIN_GAP <= right - left <= index.max_gap:
            pair = pair_number(index, right - left, pattern[left], pattern[right])
            offset = right - start
            first, last = index.group_starts[offset], index.group_starts[offset + 1]
            groups = index.pair_blocks[pair][first:]
            for group in range(0, last - first, 8):
                intersect_eight(scratch.alive, groups, group)
                prefetch(groups, group + 2 * (last - first))  # for the start two cells to the left
    return next_alive(scratch.alive, index.blocks_above[reach])


@helper
def next_alive(alive: Bits, block: int) -> int:
    """The first live block from `block` on. A spare group is always alive, so there is one."""
    group = block >> 6
    blocks = alive[group] & (ALL << np.uint64(block & 63))
    while not blocks:
        group += 1
        blocks = alive[group]
    return 64 * group + lowest_bit(blocks)


@helper
def first_fit(index: IndexArrays, pattern: Bytes, start: int, block: int, scratch: Scratch) -> int:
    """The slot of the block's first word that keeps the given letters from `start` on."""
    words = ALL
    end = start + index.block_lengths[block]
    for given in range(scratch.givens_before[start], scratch.givens_before[end]):
        cell = scratch.givens[given]
        column = index.block_starts[block] + 64 * (cell - start)
        words &= equal_bytes(index.columns, column, pattern[cell])
    return 64 * block + lowest_bit(words) if words else NO_WORD


@inlined
def points(index: IndexArrays, slot: int) -> int:
    """The word's score. Most blocks have only one, which saves a trip to main memory."""
    high, low = index.block_highs[slot >> 6], index.block_lows[slot >> 6]
    return int(high if high == low else index.slot_points[slot])


@inlined
def precedes(index: IndexArrays, shorter: int, longer: int) -> bool:
    """Whether one slot's word comes before a longer one in alphabetical order."""
    for offset in range(index.block_lengths[shorter >> 6]):
        if letter_at(index, shorter, offset) != letter_at(index, longer, offset):
            return letter_at(index, shorter, offset) < letter_at(index, longer, offset)
    return True


@helper
def is_word(index: IndexArrays, pattern: Bytes, cell: int, scratch: Scratch) -> bool:
    """Whether a given letter is a word by itself. Left alone it then scores, even below zero."""
    block = len(index.block_lengths) - 1
    if block < 0 or index.block_lengths[block] != 1:
        return False
    return first_fit(index, pattern, cell, block, scratch) != NO_WORD


@inlined
def choose(index: IndexArrays, pattern: Bytes, start: int, scratch: Scratch) -> None:
    """Set `best[start]` and `choices[start]`, from the best scores further right."""
    score, choice = NO_FILL, NO_WORD
    if pattern[start] == BLANK_CODE:
        score = scratch.best[start + 1]
    elif not is_word(index, pattern, start, scratch):
        score = scratch.best[start + 2]

    block = sieve(index, pattern, start, scratch)
    while block < len(index.block_lengths):
        length = index.block_lengths[block]
        rest = scratch.best[start + length + 1]
        if rest != NO_FILL and index.block_highs[block] + rest >= score:
            slot = first_fit(index, pattern, start, block, scratch)
            if slot == NO_WORD:
                block = next_alive(scratch.alive, block + 1)
                continue
            total = points(index, slot) + rest
            if total > score or (
                total == score and choice != NO_WORD and precedes(index, slot, choice)
            ):
                score, choice = total, slot
        block = next_alive(scratch.alive, index.blocks_above[length - 1])
    scratch.best[start], scratch.choices[start] = score, choice


@inlined
def take_step(index: IndexArrays, row: Bytes, words: Ints32, start: int, slot: int) -> int:
    """Put the slot's word, if there is one, into the row. Returns the next start."""
    if slot == NO_WORD:
        return start + (1 if row[start] == BLANK_CODE else 2)
    length = index.block_lengths[slot >> 6]
    words[start] = index.slot_words[slot]
    for offset in range(length):
        row[start + offset] = letter_at(index, slot, offset)
    return int(start + length + 1)


@inlined
def sweep(index: IndexArrays, row: Bytes, scratch: Scratch) -> None:
    """The dynamic programming: the best score and choice at each start, from right to left."""
    scratch.best[len(row) + 1] = 0
    for start in range(len(row), -1, -1):
        if start > 0 and row[start - 1] != BLANK_CODE:
            scratch.best[start] = NO_FILL
        elif start == len(row):
            scratch.best[start] = 0
        else:
            choose(index, row, start, scratch)


@kernel
def solve_rows(index: IndexArrays, rows: Rows, scratch: Scratch) -> None:
    """Fill each unsolved row optimally. One with no legal fill stays, and scores NO_FILL."""
    for number in range(len(rows.scores)):
        if rows.scores[number] == UNSOLVED:
            first, last = rows.starts[number], rows.starts[number + 1]
            row, words = rows.cells[first:last], rows.words[first:last]
            find_givens(row, scratch)
            sweep(index, row, scratch)
            rows.scores[number] = scratch.best[0]
            start = 0 if scratch.best[0] != NO_FILL else len(row)
            while start < len(row):
                start = take_step(index, row, words, start, scratch.choices[start])


@kernel
def solve_rows_greedily(index: IndexArrays, rows: Rows, scratch: Scratch) -> None:
    """Greedy chooses as the sweep does, but as if the rest of the row were worth nothing."""
    for number in range(len(rows.scores)):
        if rows.scores[number] != UNSOLVED:
            continue
        first, last = rows.starts[number], rows.starts[number + 1]
        row, words = rows.cells[first:last], rows.words[first:last]
        find_givens(row, scratch)
        scratch.best[0], has_dead_ends = 0, False
        for cell in range(len(row) + 1):
            is_given = cell < len(row) and row[cell] != BLANK_CODE
            has_dead_ends |= is_given and scratch.best[cell] == NO_FILL
            scratch.best[cell + 1] = NO_FILL if is_given else 0
        if has_dead_ends:
            sweep(index, row, scratch)
            for cell in range(len(row) + 1):
                scratch.best[cell] = NO_FILL if scratch.best[cell] == NO_FILL else 0
        rows.scores[number] = scratch.best[0]
        start = 0 if scratch.best[0] != NO_FILL else len(row)
        while start < len(row):
            choose(index, row, start, scratch)
            rows.scores[number] += scratch.best[start]
            start = take_step(index, row, words, start, scratch.choices[start])


@kernel
def best_slots(index: IndexArrays, pattern: Bytes, scratch: Scratch) -> int:
    """Put the best word of each span at cell 0 in `scratch.choices`. Returns how many there are."""
    find_givens(pattern, scratch)
    count = 0
    block = sieve(index, pattern, 0, scratch)
    while block < len(index.block_lengths):
        length = index.block_lengths[block]
        if length == len(pattern) or pattern[length] == BLANK_CODE:
            slot = first_fit(index, pattern, 0, block, scratch)
            if slot == NO_WORD:
                block = next_alive(scratch.alive, block + 1)
                continue
            scratch.choices[count] = slot
            count += 1
        block = next_alive(scratch.alive, index.blocks_above[length - 1])
    return count


@kernel
def letter_sums(text: Bytes, letter_values: Ints, sums: Ints) -> None:
    """Add up the letter values of each word. A loop for each would often guess its end wrongly."""
    total = word = 0
    for cell in range(len(text)):
        total += letter_values[at(text[cell])]
        sums[at(word)] = total
        is_end = int(text[cell] == BLANK_CODE)
        word, total = word + is_end, total * (1 - is_end)
