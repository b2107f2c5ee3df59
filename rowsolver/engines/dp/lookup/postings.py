"""The pipeline's middle stages: from a start's posting list to the words that fit it."""

import numpy as np

from rowsolver.engines.dp.lookup.layout import (
    CLASSES,
    FIRST,
    PARTS,
    WORD_BYTES,
    LookupTable,
    signed,
)
from rowsolver.engines.dp.lookup.starts import (
    ABOVE,
    CELL,
    FIFTH,
    FOURTH,
    MASK,
    PART,
    ROOM,
    TESTED,
    THREE_AT,
    THREE_ENTRY,
)
from rowsolver.engines.many import BLANK_CODE, NO_FILL
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    at,
    clashes,
    equal_bytes,
    highest_bit,
    lowest_bit,
    prefetch,
    sixteen_either,
)
from rowsolver.machine.jit import helper

STRIDE = 16  # postings that one instruction tests
HITS = 1 << 14  # the most postings for one window
LOW_32 = 0xFFFFFFFF


@helper
def find_strides(table: LookupTable, starts: Ints, count: int, parts: Ints, strides: Ints) -> int:
    """Cut the postings to test into strides. Returns how many."""
    queued = total = 0
    for start in range(count):
        fields = starts[at(start)]
        entry, part = fields[THREE_ENTRY], int(fields[PART])
        first, ends = signed(table.entries, entry + FIRST), signed(table.entries, entry + PARTS)
        ends |= signed(table.entries, entry + PARTS + 1) << 32
        low, high = ends << 8 >> 8 * max(0, part) & 255, ends >> 8 * (part & CLASSES - 1) & 255
        size = (high - low << (first & 15)) * (int(fields[MASK] > 0) & int(entry > 0))
        if total + size > HITS:
            size, fields[ABOVE] = 0, fields[THREE_AT]
        parts[at(queued)] = start << 52 | size << 32 | (first >> 4) + (low << (first & 15))
        queued, total = queued + int(size > 0), total + size
    found = done = n = 0
    while n < queued:  # one flat loop, since the processor cannot guess where a list ends
        part = parts[at(n)]
        left, place = (part >> 32 & 0xFFFFF) - done, (part & LOW_32) + done
        prefetch(table.suffixes, place)
        prefetch(table.suffixes, place + STRIDE - 1)
        strides[at(found)] = part >> 52 << 52 | min(left, STRIDE) << 32 | place
        is_last = int(left <= STRIDE)
        found, n, done = found + 1, n + is_last, (done + STRIDE) * (1 - is_last)
    return found


@helper
def find_hits(
    table: LookupTable, cells: Bytes, starts: Ints, strides: Ints, count: int, hits: Ints
) -> int:
    """The postings whose suffixes fit. Returns how many."""
    queued = 0
    for n in range(count):
        stride = strides[at(n)]
        fields, place = starts[at(stride >> 52)], stride & LOW_32
        found = sixteen_either(table.suffixes, place, fields[MASK], fields[FOURTH], fields[FIFTH])
        found &= (1 << (stride >> 32 & 31)) - 1
        strides[at(queued)] = stride >> 52 << 52 | found << 32 | place
        queued += int(found != 0)
    kept = n = done = 0
    while n < queued:
        stride = strides[at(n)]
        start, found = stride >> 52, stride >> 32 & 0xFFFF & ~done
        place, is_last = (stride & LOW_32) + lowest_bit(found), int(found & found - 1 == 0)
        n, done = n + is_last, (done | found & -found) * (1 - is_last)
        suffix, fields = signed(table.suffixes, place), starts[at(start)]
        # If the word ends within its suffix, only the cell of its blank is left to test.
        is_known = int(suffix < fields[TESTED])
        length = fields[THREE_AT] + (highest_bit(suffix) * 13 >> 6) + 1
        ends_well = int(cells[at(fields[CELL] + length)] == BLANK_CODE) & int(length < fields[ROOM])
        prefetch(table.postings, place)
        hits[at(kept)] = start << 40 | length * is_known << 32 | place
        kept += ends_well | 1 - is_known
    return kept


@helper
def word_of(table: LookupTable, value: int) -> int:
    """-1 for the value of a step with no word."""
    ranks = (1 << table.rank_bits) - 1
    return ranks - 1 - (value & ranks)


@helper
def read_values(table: LookupTable, hits: Ints, count: int) -> None:
    for n in range(count):
        hit = hits[at(n)]
        value = signed(table.postings, hit & LOW_32)
        hits[at(n)] = hit >> 32 << 32 | value
        prefetch(table.words, WORD_BYTES * word_of(table, value) * int(hit >> 32 & 255 == 0))


@helper
def total_with(table: LookupTable, cells: Bytes, best: Ints, cell: int, hit: int) -> int:
    length = hit >> 32 & 255
    if not length:
        word = WORD_BYTES * word_of(table, hit)
        length = lowest_bit(equal_bytes(table.words, word, np.uint8(BLANK_CODE)))
        clash = clashes(table.words, word, cells, cell, BLANK_CODE)
        return NO_FILL if clash else (hit & LOW_32) + signed(best, cell + length + 1)
    return (hit & LOW_32) + signed(best, cell + length + 1)
