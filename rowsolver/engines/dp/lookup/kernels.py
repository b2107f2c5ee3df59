"""The compiled search for bulk jobs: nearly every span is looked up, not searched for.

It covers rows like the course's, whose given letters are 2 to 6 cells apart. The *key* of a start
is its first one, two or three given letters, with their offsets. A key's *entry* has the best word
that ends 0 to 5 cells after the last of them. For longer spans, a three-letter key lists the words
that go on: one vector comparison tests their fourth given letter, and the few *hits* are checked.

A word's *value* is its score, with its place in the alphabet in the low bits. So the largest value
is the best word under the tie rule too, and 0 stands for no word.

For example, the first start of `-a--e-` has two keys. The entry of (a at 1) holds the best words
like `-a`, `-a-` and `-a--`; that of (a at 1, e at 4), the best like `-a--e` and `-a--e-`. So two
reads give the best word of every span that begins there.

The time goes into waiting for memory. So rows pass in small groups through stages, and each stage
asks for what the next will read.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.engines.dp.index.kernels import ALL, MAX_GAP, MIN_GAP, ONE
from rowsolver.engines.many import BLANK_CODE, A, Rows
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    at,
    clashes,
    equal_bytes,
    lowest_bit,
    prefetch,
)
from rowsolver.machine.jit import helper, kernel
from rowsolver.machine.thresholds import LOOKUP_ROW_CELLS

Values = NDArray[np.uint32]
Offsets = tuple[int, int, int]

WORD_BYTES = 32
GAPS = MAX_GAP - MIN_GAP + 1
ENDS = MAX_GAP  # a word may end 0 to 5 cells after a given letter
FIRST, COUNT, ENTRY = ENDS, ENDS + 1, ENDS + 2  # an entry's other fields, and its size
NEXT_KEYS = GAPS * 26  # how many longer keys each key has
ONE_LETTER = 1  # entry 0 is for spans with no given letter
TWO_LETTERS = ONE_LETTER + ENDS * 26
THREE_LETTERS = TWO_LETTERS + ENDS * 26 * NEXT_KEYS
KEYS = THREE_LETTERS + ENDS * 26 * NEXT_KEYS**2
GROUP_CELLS = 200  # few enough that what a stage asked for is still in the cache
NEVER = -(2**62)
WALL = ord("#")


class LookupTable(NamedTuple):
    entries: Values  # [ENTRY * key + field]
    listed: Values  # the lists of three-letter keys, as word numbers
    columns: Bytes  # [len(listed) * (gap - MIN_GAP) + place] -> the letter so far past the key
    words: Bytes  # [WORD_BYTES * word + offset]: its letters, a blank, and zeros
    values: Values
    rank_bits: int


class Start(NamedTuple):
    """For each start of a group of rows. Its keys are for one, two and three given letters."""

    cell: Ints
    given: Ints  # which given letter is its first
    keys: Ints  # [3 * start + n]
    column: Ints  # where to look for its fourth given letter; -1 if it has none


class Workspace(NamedTuple):
    cells: Bytes  # the group's rows, each followed by a blank and a wall that no word can cross
    givens: Ints  # their cells, and each row's wall
    starts: Start
    hits: Ints  # start << 32 | a place in the lists, and then a word
    best: Ints  # [cell] -> the best score from there on, shifted past the rank bits
    choices: Ints  # [cell] -> the same, with the low bits of that fill's first word
    rests: Ints  # [ENDS * given + n] -> `best` after a word that ends n cells past that letter
    rows: Ints  # [row]: its number, its first cell here, and the range of its given letters


@helper
def key_of(offsets: Offsets, words: Bytes, first: int, letters: int) -> int:
    """Keys with the same offsets lie together, which keeps building in the cache."""
    one, two, three = offsets
    shape, spelling, base = one, int(words[at(first + one)]) - A, ONE_LETTER
    if letters > 1:
        shape = shape * GAPS + two - one - MIN_GAP
        spelling, base = spelling * 26 + int(words[at(first + two)]) - A, TWO_LETTERS
    if letters > 2:
        shape = shape * GAPS + three - two - MIN_GAP
        spelling, base = spelling * 26 + int(words[at(first + three)]) - A, THREE_LETTERS
    return base + shape * (26 if letters == 1 else 26 * 26 if letters == 2 else 26**3) + spelling


@kernel
def spell_words(text: Bytes, word_starts: Ints, words: Bytes) -> None:
    for word in range(len(word_starts) - 1):
        for offset in range(word_starts[word + 1] - word_starts[word]):
            words[WORD_BYTES * word + offset] = text[word_starts[word] + offset]


@kernel
def add_keys(table: LookupTable, by_length: LookupTable, longer_than: Ints, shapes: Ints) -> None:
    """Fill the entries and the lists. `by_length` has the words again, the longest first.

    A shape is how many given letters its keys have, and their offsets, the last one repeated.
    """
    place = 0
    for n in range(len(shapes)):
        offsets = shapes[n, 1], shapes[n, 2], shapes[n, 3]
        add_entries(table, by_length, longer_than, offsets, shapes[n, 0])
        going_on = longer_than[offsets[2] + MIN_GAP]
        if shapes[n, 0] == 3 and going_on:
            add_lists(table, by_length, going_on, offsets, place)
            place += going_on


@helper
def add_entries(
    table: LookupTable, by_length: LookupTable, longer_than: Ints, shape: Offsets, letters: int
) -> None:
    last, entries, words = shape[2], table.entries, by_length.words
    for end in range(ENDS):
        for word in range(longer_than[last + end + 1], longer_than[last + end]):
            field = at(ENTRY * key_of(shape, words, WORD_BYTES * word, letters) + end)
            entries[field] = max(entries[field], by_length.values[word])


@helper
def add_lists(
    table: LookupTable, by_length: LookupTable, going_on: int, shape: Offsets, place: int
) -> None:
    """A counting sort of the first `going_on` words, by key, into the lists from `place` on."""
    last, entries, words = shape[2], table.entries, by_length.words
    for word in range(going_on):
        entries[at(ENTRY * key_of(shape, words, WORD_BYTES * word, 3) + COUNT)] += 1
    lowest = key_of(shape, words, 0, 3)
    lowest -= (lowest - THREE_LETTERS) % 26**3
    for key in range(lowest, lowest + 26**3):
        place += entries[ENTRY * key + COUNT]
        entries[ENTRY * key + FIRST] = place
    for word in range(going_on):
        field = at(ENTRY * key_of(shape, words, WORD_BYTES * word, 3) + FIRST)
        entries[field] -= 1
        table.listed[at(entries[field])] = by_length.listed[word]
        for gap in range(GAPS):
            letter = words[at(WORD_BYTES * word + last + MIN_GAP + gap)]
            table.columns[at(len(table.listed) * gap + int(entries[field]))] = letter


@helper
def read_row(row: Bytes, work: Workspace, first: int, given: int) -> int:
    """Copy a row to cell `first` on. Returns where its given letters end; -1 if not covered."""
    cells, givens, count = work.cells, work.givens, given
    for cell in range(len(row)):
        cells[at(first + cell)] = row[at(cell)]
        givens[at(count)] = first + cell
        count += int(row[at(cell)] != BLANK_CODE)
    end = first + len(row)
    cells[at(end)], cells[at(end + 1)] = BLANK_CODE, WALL
    work.best[at(end + 1)] = 0
    is_covered = count > given and givens[at(given)] - first < ENDS
    is_covered &= end - givens[at(max(given, count - 1))] <= ENDS
    for n in range(given + 1, count):
        is_covered &= MIN_GAP <= givens[at(n)] - givens[at(n - 1)] <= MAX_GAP
    givens[at(count)] = end + 1  # as if a letter stood there: a word needs a blank before it
    return count if is_covered else -1


@helper
def find_keys(
    table: LookupTable, work: Workspace, first: int, givens: tuple[int, int], count: int
) -> int:
    """List a row's starts that have a given letter ahead. Returns how many the group now has."""
    starts, cells, (low, high) = work.starts, work.cells, givens
    for given in range(low, high):
        ahead = high - given
        one = work.givens[at(given)]
        two, three = work.givens[at(min(given + 1, high))], work.givens[at(min(given + 2, high))]
        fourth_gap = work.givens[at(min(given + 3, high))] - three
        column = len(table.listed) * (fourth_gap - MIN_GAP) if ahead > 3 else -1
        offsets = 0, two - one, three - one
        key1 = key_of(offsets, cells, one, 1)
        key2 = key_of(offsets, cells, one, 2) if ahead > 1 else key1
        key3 = key_of(offsets, cells, one, 3) if ahead > 2 else key1
        steps = 26 * NEXT_KEYS * int(ahead > 1), 26 * NEXT_KEYS**2 * int(ahead > 2)
        for cell in range(first, one + 1):
            offset = one - cell
            starts.cell[at(count)], starts.given[at(count)] = cell, given
            starts.column[at(count)] = column
            starts.keys[at(3 * count)] = ENTRY * (key1 + 26 * offset)
            starts.keys[at(3 * count + 1)] = ENTRY * (key2 + steps[0] * offset)
            starts.keys[at(3 * count + 2)] = ENTRY * (key3 + steps[1] * offset)
            prefetch(table.entries, starts.keys[at(3 * count + 1)])
            prefetch(table.entries, starts.keys[at(3 * count + 2)])
            count += 1
        first = one + 2
    return count


@helper
def find_long_words(table: LookupTable, work: Workspace, count: int) -> int:
    """The words that fit spans of four or more given letters, in `hits`. Returns how many."""
    starts, hits, found, kept = work.starts, work.hits, 0, 0
    for start in range(count):
        entry = starts.keys[at(3 * start + 2)]
        place = starts.column[at(start)] + int(table.entries[at(entry + FIRST)])
        size = int(table.entries[at(entry + COUNT)])
        place *= int(starts.column[at(start)] >= 0) & int(size > 0)  # no branch: it is a coin toss
        for line in range(4):
            prefetch(table.columns, place + min(size, 64 * line))
    for start in range(count):
        entry, column = starts.keys[at(3 * start + 2)], starts.column[at(start)]
        place = int(table.entries[at(entry + FIRST)])
        left = int(table.entries[at(entry + COUNT)]) if column >= 0 else 0
        letter = work.cells[at(work.givens[at(starts.given[at(start)] + 3 * int(column >= 0))])]
        while left > 0:
            matches = equal_bytes(table.columns, column + place, letter)
            matches &= ALL >> at(max(0, 64 - left))
            if found + 64 > len(hits):
                return -1
            while matches:
                hit = place + lowest_bit(matches)
                matches &= matches - ONE
                prefetch(table.listed, hit)
                hits[at(found)] = start << 32 | hit
                found += 1
            place, left = place + 64, left - 64
    for n in range(found):
        word = int(table.listed[at(hits[at(n)] & 0xFFFFFFFF)])
        prefetch(table.words, WORD_BYTES * word)
        hits[at(n)] = hits[at(n)] >> 32 << 32 | word
    for n in range(found):
        cell, word = starts.cell[at(hits[at(n)] >> 32)], hits[at(n)] & 0xFFFFFFFF
        hits[at(kept)] = hits[at(n)]
        kept += int(not clashes(table.words, WORD_BYTES * word, work.cells, cell, BLANK_CODE))
    for n in range(kept):
        prefetch(table.values, hits[at(n)] & 0xFFFFFFFF)
    return kept


@helper
def length_of(table: LookupTable, word: int) -> int:
    return lowest_bit(equal_bytes(table.words, WORD_BYTES * word, np.uint8(BLANK_CODE)))


@helper
def best_total(table: LookupTable, entry: int, rests: Ints, given: int) -> int:
    """The most that a word of an entry and the rest of the row can be worth."""
    total = NEVER
    for end in range(ENDS):
        total = max(total, int(table.entries[at(entry + end)]) + rests[at(ENDS * given + end)])
    return total


@helper
def with_blank_spans(table: LookupTable, best: Ints, cell: int, given: int, total: int) -> int:
    """`total`, or more from a word that ends before the given letter at that cell."""
    for length in range(1, given - cell):
        total = max(total, int(table.entries[at(length - 1)]) + best[at(cell + length + 1)])
    return total


@helper
def sweep(
    table: LookupTable, work: Workspace, givens: tuple[int, int], left: tuple[int, int], kept: int
) -> tuple[int, int]:
    """One row's dynamic programming. It uses up the last starts and hits; returns those left.

    `kept` masks a total on its way into `best`. Greedy keeps nothing: to it no rest has any worth.
    """
    starts, best, rests = work.starts, work.best, work.rests
    (low, high), (start, hit) = givens, left
    ranks = (1 << table.rank_bits) - 1  # a step with no word has them all, so it wins ties
    for n in range(ENDS * high, ENDS * (high + 2)):
        rests[at(n)] = NEVER
    wall = work.givens[at(high)]
    for cell in range(wall - 1, work.givens[at(high - 1)] + 1, -1):
        total = with_blank_spans(table, best, cell, wall, best[at(cell + 1)] | ranks)
        best[at(cell)], work.choices[at(cell)] = total & kept, total
    for given in range(high - 1, low - 1, -1):
        letter, following = work.givens[at(given)], work.givens[at(given + 1)]
        for end in range(ENDS):
            rest = letter + end + 2
            rests[at(ENDS * given + end)] = best[at(rest)] if rest <= following else NEVER
        total = best[at(letter + 2)]
        while start and starts.given[at(start - 1)] == given:
            start -= 1
            cell = starts.cell[at(start)]
            total = with_blank_spans(table, best, cell, letter, total & kept | ranks)
            for n in range(3):
                total = max(
                    total, best_total(table, starts.keys[at(3 * start + n)], rests, given + n)
                )
            while hit and work.hits[at(hit - 1)] >> 32 == start:
                hit -= 1
                word = work.hits[at(hit)] & 0xFFFFFFFF
                rest = cell + length_of(table, word) + 1
                total = max(total, int(table.values[at(word)]) + best[at(rest)])
            best[at(cell)], work.choices[at(cell)] = total & kept, total
    return start, hit


@helper
def write_fill(table: LookupTable, work: Workspace, first: int, rows: Rows, number: int) -> None:
    """Follow the choices from the left, and put their words into the row."""
    ranks, offset, score = (1 << table.rank_bits) - 1, rows.starts[number] - first, 0
    cell, end = first, rows.starts[number + 1] - offset
    while cell < end:
        total = work.choices[at(cell)]
        word = ranks - 1 - (total & ranks)
        if word < 0:
            cell += 1 + int(work.cells[at(cell)] != BLANK_CODE)
        else:
            length = length_of(table, word)
            rows.words[at(offset + cell)] = word
            for n in range(length):
                rows.cells[at(offset + cell + n)] = table.words[at(WORD_BYTES * word + n)]
            cell += length + 1
            score += total - work.best[at(cell)] >> table.rank_bits
    rows.scores[number] = score


@kernel
def solve_rows(table: LookupTable, rows: Rows, greedy: Rows, work: Workspace) -> None:
    """Fill the rows that the table covers. The others stay unsolved.

    `greedy` has the same rows, for greedy to fill, or none.
    """
    number = 0
    while number < len(rows.scores):
        size = cell = given = count = 0
        while number < len(rows.scores) and cell < GROUP_CELLS:
            row = rows.cells[rows.starts[number] : rows.starts[number + 1]]
            high = read_row(row, work, cell, given) if len(row) <= LOOKUP_ROW_CELLS else -1
            if high >= 0:
                count = find_keys(table, work, cell, (given, high), count)
                work.rows[size, 0], work.rows[size, 1] = number, cell
                work.rows[size, 2], work.rows[size, 3] = given, high
                size, cell, given = size + 1, cell + len(row) + 2, high + 2
            number += 1
        hits = find_long_words(table, work, count)
        if hits < 0:
            continue
        for is_greedy in range(2 if len(greedy.scores) else 1):
            left, kept = (count, hits), 0 if is_greedy else -1 << table.rank_bits
            for n in range(size - 1, -1, -1):
                left = sweep(table, work, (work.rows[n, 2], work.rows[n, 3]), left, kept)
            filled = greedy if is_greedy else rows
            for n in range(size):
                write_fill(table, work, work.rows[n, 1], filled, work.rows[n, 0])
