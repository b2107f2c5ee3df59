"""The recurrence compiled over the look-up table, for long jobs. Read table.py first.

A start's entries answer its spans of up to three given letters. For longer spans, vector
comparisons test the suffixes in its posting list, and the few *hits* are checked. What the table
lacks is left to the index, which then has fewer words to try, and a score to beat.

Each of these steps has to wait for memory that the step before named. So starts pass through a
pipeline, from right to left and a small *window* at a time. Each stage asks for what the next will
read, and that arrives while the other stages work on other windows:

    1. _find_starts   From the given letters, work out which entries each start has.
    2. _find_strides  Cut the part of its posting list that can fit into *strides* of 16.
    3. _find_hits     Test the suffixes of each stride.
    4. _read_values   Read the values of the hits.
    5. _sweep         The recurrence: the best step at each start.

To keep the pipeline full, rows lie end to end in a *strip*. Each has a blank after it, and between
them is a *sentinel*, a mark that no word can cross. Most tests in here are coin tosses, which the
processor would guess wrongly, so arithmetic often stands in for `if`.

A *total* here is a sum of values. So it has its points above the rank bits, and in those it has
the rank of its first word.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rowsolver.dp.index import ALL, MIN_GAP, Index, IndexArrays, pair_number
from rowsolver.dp.table import (
    BLANK_IN_SUFFIX,
    ENDS,
    ENTRY,
    REACH,
    SUFFIX_LETTERS,
    UNSURE,
    USUAL_GAP,
    WORD_BYTES,
    Table,
    TableArrays,
    in_suffix,
    letter_number,
    letters_in,
    one_letter_entry,
    part_of_list,
    suffix_code,
    top_rank,
    two_letter_entry,
    word_of,
)
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    Records,
    at,
    best_sum,
    bytes_between,
    differing_bytes,
    equal_bytes,
    highest_bit,
    ints,
    lowest_bit,
    prefetch,
    read,
    record,
    sixteen_either,
    wide,
)
from rowsolver.machine.jit import helper, kernel, routine, with_fixed_types
from rowsolver.rows import BLANK_CODE, NO_FILL, A

STRIP_CELLS = 4_000
STAGES, WINDOW = 5, 24  # Each stage holds one window, of so many starts.
STRIDE = 16  # postings that one instruction tests, whose suffixes fill one line of the cache
HITS = 1 << 14  # the most postings for one window
SENTINEL = ord("#")

START = record(
    "cell "
    "one two three four room "  # the offsets of its first four given letters, and of the sentinel
    "one_entry two_entry three_entry "  # of its keys of one, two and three letters, or 0
    "part "  # of its posting list
    "mask short_suffix long_suffix "  # Under the mask, a suffix must be one of these two.
    "sure_below "  # A suffix below this that passes has all the given letters that it reaches.
    "search_above "  # The index must search for words longer than this, unless it is 0.
    "pair_12 pair_23 pair_13"  # For that search: `_blocks_with_pair` for its first given letters.
)
# Some postings of one start, from a place on: how many, or a bit for each that may fit.
POSTINGS = record("start place count fitting", np.uint32)
HIT = record("start place length value", np.uint32)  # Its length is 0 if its suffix does not tell.
CHOSEN = record("cell word")

# The cells of the next six given letters, and of the sentinel, which stands in for those missing.
Givens = tuple[int, int, int, int, int, int, int]


class Workspace(NamedTuple):
    """One thread's working space."""

    cells: Bytes  # the strip
    firsts: Ints  # [row of the strip] -> its first cell
    starts: Records  # [window, n]
    parts: Records  # [n] -> the postings that a start of one window has to test
    strides: Records  # [window, n]
    hits: Records  # [window, n]
    counts: Ints  # [window] -> how many starts it has, and how many strides or hits
    best: Ints  # [is greedy, cell] -> the best total from there on, without its rank
    choices: Ints  # the same, with its rank
    chosen: Records  # the words of the strip's fills


class TableSearch(Table):
    """A look-up table that fills rows."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        # A search of no rows compiles the kernel here, where Ctrl-C is heard.
        self.search(ints(1), 0, np.zeros((1, 0), np.uint8), ints(1, 0))()

    def search(self, starts: Ints, longest: int, cells: Bytes, totals: Ints) -> Callable[[], None]:
        """Return a call that fills the rows of `cells[0]` optimally, and sets `totals[0]`.

        If there is a `cells[1]`, it is filled greedily, with the words that were found anyway.
        `longest` is the length of the longest row. A row may be left unsolved.
        """
        size = STRIP_CELLS + longest + 128
        best, choices = np.empty((2, len(cells), size), np.int64)
        work = Workspace(
            cells=np.zeros(size, np.uint8),
            firsts=np.empty(STRIP_CELLS, np.int64),
            starts=np.empty((STAGES, WINDOW + 1), START),
            parts=np.empty(WINDOW + 1, POSTINGS),
            strides=np.empty((STAGES, HITS // STRIDE + 2 * WINDOW), POSTINGS),
            # An odd size keeps the windows' hits apart in the cache.
            hits=np.empty((STAGES, HITS + 24), HIT),
            counts=np.empty((STAGES, 2), np.int64),
            best=best,
            choices=choices,
            chosen=np.empty(size // 2, CHOSEN),
        )
        return partial(_fill_rows, self.arrays, self.index.arrays, cells, starts, totals, work)


# Stage 1


@helper
def _suffix_test(table: TableArrays, cells: Bytes, givens: Givens) -> tuple[int, ...]:
    """Return a start's fields from `part` to `sure_below`.

    A posting must have the fourth given letter, and the fifth too unless it has ended by then. If
    the fourth is too far for a suffix to reach, the words to check are the UNSURE ones.

    Take `a-b-c-d-e`, whose key ends at c. The mask picks a suffix's 2nd and 4th letters. They must
    be d and nothing (the short suffix), or d and e (the long one). Only d's part need be read.
    """
    _, _, three, four, five, six, end = givens
    gap, next_gap = (
        min(max(1, four - three), SUFFIX_LETTERS),
        min(max(1, five - three), SUFFIX_LETTERS),
    )
    is_far = four - three > SUFFIX_LETTERS
    has_fifth = int(five < end) & int(five - three <= SUFFIX_LETTERS)
    mask = in_suffix(BLANK_IN_SUFFIX * int(four < end), gap)
    mask |= in_suffix(BLANK_IN_SUFFIX * has_fifth, next_gap)
    short = UNSURE if is_far else in_suffix(suffix_code(cells, four), gap)
    return (
        read(table.classes, read(cells, four)) | -int(four - three != USUAL_GAP),
        UNSURE if is_far else mask,
        short,
        short | in_suffix(suffix_code(cells, five) * has_fifth, next_gap),
        UNSURE * (int(six - three >= SUFFIX_LETTERS) | int(six == end)),
    )


@helper
def _find_starts(
    table: TableArrays, cells: Bytes, starts: Records, cell: int, givens: Givens
) -> tuple[int, int, Givens]:
    """Fill a window with the starts from `cell` leftward. Return how many, and where to go on."""
    count = 0
    while cell > 0 and count < WINDOW:
        if cells[at(cell)] == SENTINEL:
            givens = cell, cell, cell, cell, cell, cell, cell
        elif cells[at(cell)] != BLANK_CODE:
            givens = cell, givens[0], givens[1], givens[2], givens[3], givens[4], givens[6]
        test, first = _suffix_test(table, cells, givens), letter_number(cells, givens[0])
        pair = table.letters * first + letter_number(cells, givens[1])
        triple = table.letters * pair + letter_number(cells, givens[2])
        while cells[at(cell - 1)] < A:  # These starts all see the same given letters.
            start = starts[at(count)]
            start.cell = cell
            start.room = room = min(givens[6] - cell, REACH - 1)
            start.one = one = min(givens[0] - cell, room)
            start.two = two = min(givens[1] - cell, room)
            start.three = three = min(givens[2] - cell, room)
            start.four = min(givens[3] - cell, room)
            shape = wide(table.shapes.flat[at((one * REACH + two) * REACH + three)]) * int(
                three < room
            )
            start.one_entry = one_letter_entry(table, one, first)
            start.two_entry = two_letter_entry(table, one, two, pair) * int(two < room)
            start.three_entry = (shape + ENTRY * triple) * int(shape > 0)
            start.part, start.mask, start.short_suffix, start.long_suffix, start.sure_below = test
            start.search_above = three * (int(three < min(room, table.longest)) & int(shape == 0))
            prefetch(table.entries, start.two_entry)
            prefetch(table.entries, start.two_entry + table.plane * int(three - two > ENTRY + 1))
            prefetch(table.entries, start.three_entry)
            count, cell = count + 1, cell - 1
            if cells[at(cell)] == SENTINEL or count == WINDOW:
                break
        else:
            cell -= 1
    return count, cell, givens


# Stages 2 to 4. Each loop is flat, since the processor cannot guess where a start's postings end.


@helper
def _find_strides(table: TableArrays, index: IndexArrays, work: Workspace, window: int) -> None:
    """Cut the postings that are to be tested into strides, and prepare any search of the index.

    A stride begins where a line of the cache does, so it may hold other starts' postings too.
    """
    queued = total = 0
    for number in range(work.counts[window, 0]):
        start, part = work.starts[window, at(number)], work.parts[at(queued)]
        place, size = part_of_list(table, start.three_entry, int(start.part))
        size *= int(start.mask > 0) & int(start.three_entry > 0)
        if total + size > HITS:  # There may be no room for its hits, so the index takes over.
            size, start.search_above = 0, start.three
        if start.search_above:
            start.pair_12 = _blocks_with_pair(index, work.cells, start, start.one, start.two)
            start.pair_23 = _blocks_with_pair(index, work.cells, start, start.two, start.three)
            start.pair_13 = _blocks_with_pair(index, work.cells, start, start.one, start.three)
        part.start, part.place, part.count = number, place, size
        prefetch(table.suffixes, place * int(size > 0))
        queued, total = queued + int(size > 0), total + size
    found = done = n = 0
    while n < queued:
        part, stride = work.parts[at(n)], work.strides[window, at(found)]
        place = (wide(part.place) & -STRIDE) + done
        first, left = max(0, wide(part.place) - place), wide(part.place) + wide(part.count) - place
        prefetch(table.suffixes, place)
        stride.start, stride.place = part.start, place
        stride.fitting = (1 << min(left, STRIDE)) - (1 << first)
        is_last = int(left <= STRIDE)
        found, n, done = found + 1, n + is_last, (done + STRIDE) * (1 - is_last)
    work.counts[window, 1] = found


@helper
def _find_hits(table: TableArrays, work: Workspace, window: int) -> None:
    """List the postings whose suffixes fit."""
    starts, strides, queued = work.starts[window], work.strides[window], 0
    for n in range(work.counts[window, 1]):
        stride, kept = strides[at(n)], strides[at(queued)]
        start, place = starts[at(stride.start)], stride.place
        fits = sixteen_either(
            table.suffixes, place, start.mask, start.short_suffix, start.long_suffix
        )
        fits &= stride.fitting
        kept.start, kept.place, kept.fitting = stride.start, place, fits
        queued += int(fits != 0)
    found = done = n = 0
    while n < queued:
        stride, hit = strides[at(n)], work.hits[window, at(found)]
        start, fits = starts[at(stride.start)], wide(stride.fitting) & ~done
        place, is_last = wide(stride.place) + lowest_bit(fits), int(fits & fits - 1 == 0)
        n, done = n + is_last, (done | fits & -fits) * (1 - is_last)
        # If the suffix tells all, only the cell of the word's blank is left to test.
        suffix = read(table.suffixes, place)
        is_sure, length = int(suffix < start.sure_below), start.three + 1 + letters_in(suffix)
        ends_well = int(work.cells[at(start.cell + length)] == BLANK_CODE) & int(
            length < start.room
        )
        prefetch(table.postings, place)
        hit.start, hit.place, hit.length = stride.start, place, length * is_sure
        found += ends_well | 1 - is_sure
    work.counts[window, 1] = found


@helper
def _read_values(table: TableArrays, work: Workspace, window: int) -> None:
    """Read each hit's value, and ask for its word if that has to be checked. End the list."""
    hits, count = work.hits[window], work.counts[window, 1]
    for n in range(count):
        hit = hits[at(n)]
        hit.value = read(table.postings, hit.place)
        prefetch(table.words, WORD_BYTES * word_of(table, wide(hit.value)) * int(hit.length == 0))
    hits[count].start = WINDOW


# Stage 5


@helper
def _sweep(
    table: TableArrays, index: IndexArrays, work: Workspace, window: int, greedy: int
) -> None:
    """Work out the recurrence for a window's starts."""
    best, hits, no_word, n = work.best[greedy], work.hits[window], top_rank(table), 0
    for number in range(work.counts[window, 0]):
        start = work.starts[window, at(number)]
        cell, is_given = start.cell, int(start.one == 0)
        total = best[at(cell + 1 + is_given)] | no_word
        total = NO_FILL if start.two == 1 and is_given else total
        total = no_word if work.cells[at(cell)] == SENTINEL else total
        total = max(total, _best_in_entries(table, best, start))
        while hits[at(n)].start == number:
            total, n = max(total, _total_with(table, work.cells, best, cell, hits[at(n)])), n + 1
        if start.search_above:
            total = _search_index(table, index, work.cells, start, best, total)
        work.choices[greedy, at(cell)] = total
        prefetch(table.lengths, word_of(table, total))  # for `_write_fills`
        best[at(cell)] = total & (0 if greedy else ~no_word) if total >= 0 else NO_FILL


@helper
def _best_in_entries(table: TableArrays, best: Ints, start: Any) -> int:
    """Return the best total that begins with a word from the start's entries.

    A *run* is an entry, the cell after its first end, and how many of its ends come before the
    next given letter. One vector holds four ends, and most starts need no more.
    """
    one, two, three, rest = start.one, start.two, start.three, start.cell + 2
    # A processor is slow to read a vector that it has just written to, so skip what is too short.
    # If no word can end before the second letter, the first run is empty, and is moved away.
    is_long, ends = int(two > table.shortest), min(start.four - three - 1, ENDS)
    none = wide(0), rest, (one - 1) * int(one > table.shortest)
    first = start.one_entry, rest + max(one, ENTRY * (1 - is_long)), (two - one - 1) * is_long
    second = start.two_entry, rest + two, three - two - 1
    third = start.three_entry, rest + three, ends * int(start.three_entry > 0)
    total = best_sum(table.entries, best, (first, second, third))
    most = max(none[2], first[2], second[2])
    if max(most, third[2]) > 4 or none[2]:
        halves = _on(none, 4, 4), _on(first, 4, 4), _on(second, 4, 4), _on(third, 4, 4)
        total = max(total, best_sum(table.entries, best, (none, *halves)))
        for plane in range(1, min(most + ENTRY - 1, WORD_BYTES) // ENTRY):
            far, end = plane * table.plane, plane * ENTRY
            lower = _on(none, far, end), _on(first, far, end), _on(second, far, end)
            upper = _on(lower[0], 4, 4), _on(lower[1], 4, 4), _on(lower[2], 4, 4)
            total = max(total, best_sum(table.entries, best, lower + upper))
    return total


@helper
def _on(run: tuple[int, int, int], fields: int, ends: int) -> tuple[int, int, int]:
    """Return the rest of a run after so many ends, which lies so many fields further on."""
    return run[0] + fields, run[1] + ends, run[2] - ends


@helper
def _total_with(table: TableArrays, cells: Bytes, best: Ints, cell: int, hit: Any) -> int:
    """Return the best total that begins with a hit's word, or NO_FILL if that does not fit."""
    length = wide(hit.length)
    if not length:
        word = WORD_BYTES * word_of(table, wide(hit.value))
        zeros = len(table.words) - WORD_BYTES  # The blank is the last byte that differs from these.
        length = highest_bit(differing_bytes(table.words, word, table.words, zeros))
        givens = ~wide(equal_bytes(cells, cell, BLANK_CODE)) & (2 << length) - 1
        if givens & differing_bytes(table.words, word, cells, cell):
            return NO_FILL
    return int(wide(hit.value) + read(best, cell + length + 1))


@helper
def _blocks_with_pair(index: IndexArrays, cells: Bytes, start: Any, left: int, right: int) -> int:
    """Ask for the index's groups for the letters at two offsets. Return where they lie, or -1."""
    if not MIN_GAP <= right - left <= index.max_gap:
        return -1
    pair = pair_number(index, right - left, cells[start.cell + left], cells[start.cell + right])
    place = pair * index.pair_blocks.shape[1] + read(index.group_starts, right)
    for group in range(0, index.blocks_above[at(start.three)] + 512 >> 6, 8):
        prefetch(index.pair_blocks, place + group)
    return int(place)


@routine
def _search_index(
    table: TableArrays, index: IndexArrays, cells: Bytes, start: Any, best: Ints, total: int
) -> int:
    """Return `total`, or a better one that begins with a word that the table does not know.

    It searches as index.py does, but sieves by just three pairs, and only the groups that it
    reaches.
    """
    cell, pairs = start.cell, index.pair_blocks.flat
    givens = wide(bytes_between(cells, cell, A, 255))
    block = index.blocks_above[at(min(start.room - 1, table.longest))]
    last = index.blocks_above[at(start.search_above)]
    while block < last:
        group, alive = block >> 6, -1 << (block & 63)
        for place in (start.pair_12, start.pair_23, start.pair_13):
            alive &= wide(pairs[at(max(0, place) + group)]) | -int(place < 0)
        block = 64 * group + 64
        while alive and 64 * group + lowest_bit(alive) < last:
            found = 64 * group + lowest_bit(alive)
            alive, length = alive & alive - 1, index.block_lengths[at(found)]
            rest = read(best, cell + length + 1)
            most = (index.block_highs[at(found)] + 1 << table.rank_bits) + rest
            ends_at_a_blank = (~givens >> length) & 1
            if ends_at_a_blank & int(most > total):
                words, letters = ALL, givens & (1 << length) - 1
                while letters:
                    offset, letters = lowest_bit(letters), letters & letters - 1
                    column = index.block_starts[at(found)] + 64 * offset
                    words &= equal_bytes(index.columns, column, cells[at(cell + offset)])
                if not words:
                    continue
                word = read(index.slot_words, 64 * found + lowest_bit(words))
                total = max(total, read(table.values, word) + rest)
            block, alive = index.blocks_above[at(length - 1)], 0  # None of this length is better.
    return total


# Rows in, and fills out


@with_fixed_types
@kernel
def _fill_rows(
    table: TableArrays,
    index: IndexArrays,
    cells: Bytes,
    starts: Ints,
    totals: Ints,
    work: Workspace,
) -> None:
    """Copy rows into a strip, run the pipeline over it, and write their fills; and so on."""
    done, work.cells[0] = 0, SENTINEL
    while done < len(starts) - 1:
        rows = end = 0
        while done + rows < len(starts) - 1 and end < STRIP_CELLS - 2:
            first, size = starts[done + rows], starts[done + rows + 1] - starts[done + rows]
            for n in range(size):
                work.cells[at(end + 1 + n)] = cells[0, at(first + n)]
            work.firsts[rows], rows, end = end + 1, rows + 1, end + size + 2
            work.cells[at(end - 1)], work.cells[at(end)] = BLANK_CODE, SENTINEL
        work.firsts[rows] = end + 1
        _run_pipeline(table, index, work, end)
        for greedy in range(len(cells)):
            own_totals = totals[greedy, done : done + rows]
            _write_fills(table, work, greedy, cells[greedy], starts[done:], own_totals)
        done += rows


@helper
def _run_pipeline(table: TableArrays, index: IndexArrays, work: Workspace, cell: int) -> None:
    """In each turn a new window enters, and every other moves on by one stage."""
    work.counts[:], turn, last_turn = 0, 0, STAGES
    givens = cell, cell, cell, cell, cell, cell, cell
    while turn < last_turn:
        count, cell, givens = _find_starts(
            table, work.cells, work.starts[_window(turn)], cell, givens
        )
        work.counts[_window(turn), 0], last_turn = count, turn + STAGES if count else last_turn
        _find_strides(table, index, work, _window(turn - 1))
        _find_hits(table, work, _window(turn - 2))
        _read_values(table, work, _window(turn - 3))
        for greedy in range(len(work.best)):
            _sweep(table, index, work, _window(turn - 4), greedy)
        turn += 1


@helper
def _window(turn: int) -> Any:
    """Return the place of the window that entered in this turn."""
    return at(turn % STAGES)


@helper
def _write_fills(
    table: TableArrays, work: Workspace, greedy: int, cells: Bytes, starts: Ints, totals: Ints
) -> None:
    """Follow each row's choices from the left. All words are asked for before any is copied."""
    best, found = work.best[greedy], 0
    for row in range(len(totals)):
        cell, end, total = work.firsts[row], work.firsts[row + 1] - 2, 0
        offset = starts[row] - cell
        if not table.has_every_word and _may_need_any_word(work.cells, cell, end):
            continue
        if best[cell] < 0:
            cell, total = end, NO_FILL
        while cell < end:
            choice = work.choices[greedy, at(cell)]
            word, chosen = word_of(table, choice), work.chosen[at(found)]
            if word < 0:
                cell += 1 + int(work.cells[at(cell)] != BLANK_CODE)
            else:
                prefetch(table.words, WORD_BYTES * word)
                chosen.cell, chosen.word = offset + cell, word
                cell, found = cell + read(table.lengths, word) + 1, found + 1
                total += choice - best[at(cell)] >> table.rank_bits
        totals[row] = total
    for chosen in work.chosen[:found]:
        for n in range(read(table.lengths, chosen.word)):
            cells[at(chosen.cell + n)] = table.words[at(WORD_BYTES * chosen.word + n)]


@helper
def _may_need_any_word(cells: Bytes, first: int, end: int) -> bool:
    """Tell whether given letters stand side by side, so that even a word with no score may help."""
    for cell in range(first, end):  # noqa: SIM110 (numba has no generators)
        if cells[at(cell)] >= A and cells[at(cell + 1)] >= A:
            return True
    return False
