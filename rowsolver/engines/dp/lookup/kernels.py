"""The compiled search for bulk jobs: nearly every span is looked up, not searched for.

A start's entries answer its spans of up to three given letters. For longer spans, vector
comparisons test the next two letters of the key's listed words, and the few *hits* are checked.
What the table lacks is left to the index, which then has fewer words to try, and a score to beat.

The time goes into waiting for memory. So starts pass in small windows through stages, from right to
left, and each stage asks for what the next will read.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.engines.dp.index import kernels as search
from rowsolver.engines.dp.index.kernels import ALL, ONE, IndexArrays, Scratch
from rowsolver.engines.dp.lookup.layout import (
    COUNT,
    ENDS,
    ENTRY,
    FIRST,
    GOES_ON,
    REACH,
    WORD_BYTES,
    LookupTable,
    letter_number,
    one_letter_entry,
    shape_number,
    signed,
    tail_field,
    two_letter_entry,
)
from rowsolver.engines.many import BLANK_CODE, NO_FILL, NO_WORD, A, Rows
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    at,
    best_sum,
    bytes_between,
    clashes,
    either_under,
    equal_bytes,
    lowest_bit,
    prefetch,
)
from rowsolver.machine.jit import helper, kernel, routine

GROUP_CELLS = 400
WINDOW = 160  # starts; few enough that what a stage asked for is still in the cache
HITS = 1 << 16
WALL = ord("#")
# Of a start: its cell, the offsets of four given letters, three entries, what its listed words'
# tails must have, and the length above which the index must search.
CELL, OFFSETS, ENTRIES, MASK, FOURTH, FIFTH, ABOVE, FIELDS = 0, 1, 5, 8, 9, 10, 11, 12


class Workspace(NamedTuple):
    cells: Bytes  # a group's rows, each between walls and with a blank after it
    firsts: Ints  # [row of the group] -> its first cell here
    starts: Ints  # [start of the window, field]
    hits: Ints  # start << 32 | a place in the lists, and then a word
    best: Ints  # [is greedy, cell] -> the best score from there on, shifted past the rank bits
    choices: Ints  # the same, with the low bits of that fill's first word
    scratch: Scratch


@helper
def find_starts(work: Workspace, cell: int) -> tuple[int, int]:
    """A window of starts from `cell` leftward. Returns how many, and the next cell."""
    count = 0
    while cell > 0 and count < WINDOW:
        work.starts[at(count), CELL] = cell
        cell -= 1
        count += int(work.cells[at(cell)] < A)
    return count, cell


@helper
def find_entries(table: LookupTable, work: Workspace, start: int) -> None:
    """A letter that is not there has the offset of the wall. No branch: each is a coin toss."""
    cells, fields = work.cells, work.starts[at(start)]
    cell = fields[CELL]
    wall = lowest_bit(equal_bytes(cells, cell, np.uint8(WALL)) | ONE << at(REACH - 1))
    givens = bytes_between(cells, cell, np.uint8(A), np.uint8(255)) | ALL << at(wall)
    for n in range(4):
        fields[OFFSETS + n] = min(lowest_bit(givens), wall)
        givens &= givens - ONE
    one, two, three, four = fields[1], fields[2], fields[3], fields[4]
    spelling = letter_number(cells, cell + one)
    fields[ENTRIES] = one_letter_entry(table, one, spelling)
    spelling = table.letters * spelling + letter_number(cells, cell + two)
    fields[ENTRIES + 1] = two_letter_entry(table, one, two, spelling) * int(two < wall)
    spelling = table.letters * spelling + letter_number(cells, cell + three)
    shape = table.shapes[at(shape_number(one, two, three))] * int(three < wall)
    fields[ENTRIES + 2] = (shape + ENTRY * spelling) * int(shape > 0)
    prefetch(table.entries, fields[ENTRIES + 1])
    prefetch(table.entries, fields[ENTRIES + 2])
    fields[ABOVE] = three * (int(three < wall) & int(shape == 0))
    # A listed word must have the fourth letter, and the fifth unless it has ended by then.
    five = min(lowest_bit(givens), wall)
    has_fourth, has_fifth = int(four < wall), int(five < wall) & int(five - three <= ENDS)
    gap, next_gap = min(max(1, four - three), ENDS), min(max(1, five - three), ENDS)
    is_far = four - three > ENDS
    fourth = GOES_ON if is_far else tail_field(cells[at(cell + four)], gap)
    mask = GOES_ON if is_far else 31 << 5 * (gap - 1) | has_fifth * 31 << 5 * (next_gap - 1)
    fields[MASK] = mask * (int(shape > 0) & (has_fourth | int(is_far)))
    fields[FOURTH] = fourth
    fields[FIFTH] = fourth | has_fifth * tail_field(cells[at(cell + five)], next_gap)


@helper
def find_long_words(table: LookupTable, work: Workspace, count: int) -> int:
    """The words that fit spans past their entries' ends, in `hits`. Returns how many."""
    starts, hits, found, kept = work.starts, work.hits, 0, 0
    for start in range(count):
        entry = starts[at(start), ENTRIES + 2]
        size = signed(table.entries, entry + COUNT) * int(starts[at(start), MASK] > 0)
        place = signed(table.entries, entry + FIRST) * int(size > 0)
        for ahead in range(0, size + 16, 64):
            for line in range(4):
                prefetch(table.tails, place + min(size, ahead + 16 * line))
    for start in range(count):
        fields = starts[at(start)]
        place = signed(table.entries, fields[ENTRIES + 2] + FIRST)
        left = signed(table.entries, fields[ENTRIES + 2] + COUNT) * int(fields[MASK] > 0)
        if found + left > HITS:
            left, fields[ABOVE] = 0, fields[OFFSETS + 2]
        while left > 0:
            matches = either_under(table.tails, place, fields[MASK], fields[FOURTH], fields[FIFTH])
            matches &= ALL >> at(max(32, 64 - left))
            while matches:
                hit = place + lowest_bit(matches)
                matches &= matches - ONE
                prefetch(table.listed, hit)
                hits[at(found)] = start << 32 | hit
                found += 1
            place, left = place + 32, left - 32
    for n in range(found):
        word = signed(table.listed, hits[at(n)] & 0xFFFFFFFF)
        prefetch(table.words, WORD_BYTES * word)
        hits[at(n)] = hits[at(n)] >> 32 << 32 | word
    for n in range(found):
        cell, word = starts[at(hits[at(n)] >> 32), CELL], hits[at(n)] & 0xFFFFFFFF
        hits[at(kept)] = hits[at(n)]
        kept += int(not clashes(table.words, WORD_BYTES * word, work.cells, cell, BLANK_CODE))
    for n in range(kept):
        prefetch(table.values, hits[at(n)] & 0xFFFFFFFF)
        prefetch(table.lengths, hits[at(n)] & 0xFFFFFFFF)
    return kept


@routine
def search_index(
    table: LookupTable, index: IndexArrays, work: Workspace, start: int, best: Ints, total: int
) -> int:
    """`total`, or more from a word that is too long for the table to know."""
    cell, above = work.starts[at(start), CELL], work.starts[at(start), ABOVE]
    if above >= len(index.trays_above) - 1:
        return total
    wall = lowest_bit(equal_bytes(work.cells, cell, np.uint8(WALL)) | ONE << at(REACH - 1))
    pattern, scratch = work.cells[cell : cell + wall - 1], work.scratch
    search.find_givens(pattern, scratch)
    tray = search.sieve(index, pattern, 0, scratch)
    while tray < index.trays_above[above]:
        length = index.tray_lengths[tray]
        rest = best[at(cell + length + 1)] if work.cells[cell + length] == BLANK_CODE else NO_FILL
        if rest >= 0 and (index.tray_highs[tray] + 1 << table.rank_bits) + rest > total:
            slot = search.first_fit(index, pattern, 0, tray, scratch)
            if slot == NO_WORD:
                tray = search.next_alive(scratch.alive, tray + 1)
                continue
            total = max(total, signed(table.values, index.slot_words[slot]) + rest)
        tray = search.next_alive(scratch.alive, index.trays_above[length - 1])
    return total


@helper
def with_later_ends(
    table: LookupTable, entry: int, best: Ints, rest: int, ends: int, total: int
) -> int:
    for end in range(ENTRY, min(ends, WORD_BYTES), ENTRY):
        entry += table.plane
        total = max(total, best_sum(table.entries, entry, best, rest + end, ends - end))
    return total


@helper
def sweep(
    table: LookupTable, index: IndexArrays, work: Workspace, size: tuple[int, int], is_greedy: int
) -> None:
    """A window's dynamic programming. To greedy, a rest that can be filled is worth nothing."""
    best, choices, entries = work.best[is_greedy], work.choices[is_greedy], table.entries
    ranks, hit = (1 << table.rank_bits) - 1, 0  # a step with no word has them all, and wins ties
    kept, (count, hits) = 0 if is_greedy else ~ranks, size
    for start in range(count):
        fields = work.starts[at(start)]
        cell, one, two, three, four = fields[CELL], fields[1], fields[2], fields[3], fields[4]
        total = best[at(cell + 1 + int(one == 0))] | ranks
        total = NO_FILL if two == 1 and one == 0 else total
        total = ranks if work.cells[at(cell)] == WALL else total
        rest, ends = cell + 2, min(four - three - 1, ENDS) * int(fields[ENTRIES + 2] > 0)
        total = max(
            total,
            best_sum(entries, fields[ENTRIES], best, rest + one, two - one - 1),
            best_sum(entries, fields[ENTRIES + 1], best, rest + two, three - two - 1),
            best_sum(entries, fields[ENTRIES + 2], best, rest + three, ends),
        )
        if one > table.shortest:
            total = max(total, best_sum(entries, 0, best, rest, one - 1))
        if max(one, two - one, three - two) > ENTRY + 1:
            total = with_later_ends(table, 0, best, rest, one - 1, total)
            total = with_later_ends(table, fields[ENTRIES], best, rest + one, two - one - 1, total)
            ends = three - two - 1
            total = with_later_ends(table, fields[ENTRIES + 1], best, rest + two, ends, total)
        while hit < hits and work.hits[at(hit)] >> 32 == start:
            word = work.hits[at(hit)] & 0xFFFFFFFF
            rest = best[at(cell + signed(table.lengths, word) + 1)]
            total, hit = max(total, signed(table.values, word) + rest), hit + 1
        if fields[ABOVE]:
            total = search_index(table, index, work, start, best, total)
        best[at(cell)], choices[at(cell)] = total & kept if total >= 0 else NO_FILL, total


@helper
def write_fill(
    table: LookupTable, work: Workspace, is_greedy: int, first: int, rows: Rows, number: int
) -> None:
    """Follow the choices from the left, and put their words into the row."""
    ranks, offset, score = (1 << table.rank_bits) - 1, rows.starts[number] - first, 0
    cell, end = first, rows.starts[number + 1] - offset
    if work.best[is_greedy, first] < 0:  # for one row, the index will tell why
        rows.scores[number] = NO_FILL if len(rows.scores) > 1 else rows.scores[number]
        return
    while cell < end:
        total = work.choices[is_greedy, at(cell)]
        word = ranks - 1 - (total & ranks)
        if word < 0:
            cell += 1 + int(work.cells[at(cell)] != BLANK_CODE)
        else:
            length = signed(table.lengths, word)
            rows.words[at(offset + cell)] = word
            for n in range(length):
                rows.cells[at(offset + cell + n)] = table.words[at(WORD_BYTES * word + n)]
            cell += length + 1
            score += total - work.best[is_greedy, at(cell)] >> table.rank_bits
    rows.scores[number] = score


@helper
def needs_a_word(cells: Bytes, first: int, end: int) -> bool:
    """Whether given letters stand side by side, so that even a word that scores nothing helps."""
    for cell in range(first, end):  # noqa: SIM110 (numba has no generators)
        if cells[at(cell)] >= A and cells[at(cell + 1)] >= A:
            return True
    return False


@kernel
def solve_rows(
    table: LookupTable, index: IndexArrays, rows: Rows, greedy: Rows, work: Workspace
) -> None:
    """`greedy` has the same rows, for greedy to fill, or none. A row may stay unsolved."""
    number, ways, work.cells[0] = 0, len(work.best), WALL
    while number < len(rows.scores):
        size, cell = 0, 0
        while number + size < len(rows.scores) and cell < GROUP_CELLS - 2:
            first, last = rows.starts[number + size], rows.starts[number + size + 1]
            for n in range(last - first):
                work.cells[at(cell + 1 + n)] = rows.cells[at(first + n)]
            work.firsts[size] = cell + 1
            size, cell = size + 1, cell + last - first + 2
            work.cells[at(cell - 1)], work.cells[at(cell)] = BLANK_CODE, WALL
        work.firsts[size] = cell + 1
        while cell:
            count, cell = find_starts(work, cell)
            for start in range(count):
                find_entries(table, work, start)
            hits = find_long_words(table, work, count)
            for is_greedy in range(ways):
                sweep(table, index, work, (count, hits), is_greedy)
        for n in range(size):
            first = work.firsts[n]
            if table.has_every_word or not needs_a_word(work.cells, first, work.firsts[n + 1] - 2):
                for is_greedy in range(ways):
                    filled = greedy if is_greedy else rows
                    write_fill(table, work, is_greedy, first, filled, number + n)
        number += size
