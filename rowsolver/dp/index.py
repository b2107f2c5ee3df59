"""The index, which finds the best word for a span, and the recurrence compiled over it.

Words stand in *slots*: the longest first, then by falling score, then alphabetically. So the first
word of a length that fits a span is its best. 64 slots of one length make a *block*, which is
stored by *columns*, so that one instruction tests a letter of all 64.

For example, jazz (45), quiz (38) and cats (22) share a block, whose columns are `jqc`, `aua`, `zit`
and `zzs`. For the span `-a-s`, column 1 has an a in slots {0, 2}, and column 3 an s in slot {2}.
The lowest slot in both sets is the best word that fits: cats.

Most blocks are never read. For each *pair* of letters a few cells apart, the index has a bit for
each block, set if any of its words has that pair. A search first *sieves* the blocks by the pairs
of given letters, and then reads only the few that are left *alive*. The bits of 64 blocks make one
integer, a *group*.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.machine.instructions import (
    Bits,
    Bytes,
    Ints,
    Ints32,
    aligned_zeros,
    at,
    equal_bytes,
    intersect_eight,
    ints,
    lowest_bit,
    prefetch,
    wide,
)
from rowsolver.machine.jit import helper, inlined, kernel, with_fixed_types
from rowsolver.rows import BLANK_CODE, NO_FILL, NO_WORD, A, Rows
from rowsolver.scoring import Formula
from rowsolver.vocabulary import MOST_POINTS, Vocabulary

UNSOLVED = NO_FILL - 1  # the total of a row that is still to be filled
MIN_GAP, MAX_GAP = 2, 6  # how far apart the given letters of the course's patterns are
WIDE_GAP = 13
PAIR_LETTERS = 32  # Further letters share with these, which only makes the sieve coarser.
ONE, ALL = np.uint64(1), ~np.uint64(0)


class IndexArrays(NamedTuple):
    """The index as kernels see it. A length's last block is filled up with its last word."""

    columns: Bytes  # [block_starts[block] + 64 * offset + slot % 64] -> a letter
    slot_points: Ints  # [slot] -> its word's points
    slot_words: Ints32  # [slot] -> its word's number in alphabetical order
    block_starts: Ints
    block_lengths: Ints  # [block] -> the length of its words
    block_highs: Ints  # [block] -> the points of its best word
    block_lows: Ints  # [block] -> those of its worst
    blocks_above: Ints  # [n] -> how many blocks have words of more than n letters
    group_starts: Ints  # [offset] -> where its groups begin in `pair_blocks`; multiples of 8
    pair_blocks: Bits  # [pair, group_starts[offset] + group] -> blocks with the pair ending there
    pair_letters: int
    max_gap: int  # between the letters of a pair


class Scratch(NamedTuple):
    """Working space for one row at a time."""

    best: Ints  # [cell] -> the best score from there on, or NO_FILL
    choices: Ints  # [cell] -> the slot of the word that begins that best fill, or NO_WORD
    givens: Ints  # the cells that have given letters
    givens_before: Ints  # [cell] -> how many given letters are left of it
    alive: Bits  # [group] -> the blocks that passed the sieve


class Index:
    """The words that may be played, numbered in alphabetical order, and laid out for searching.

    `adds_points` tells whether `points` are the words' own. Those that are too large for a kernel
    to add are replaced by their ranks, which still tell the best word of a span.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        rules, listed = vocabulary.rules, vocabulary.word_list
        self.alphabet, scoring = rules.alphabet, rules.score
        # It reads the list's codes, since making millions of strings would be slow.
        self._codes, self.text = listed.codes, np.frombuffer(listed.codes, np.uint8)
        ends = np.flatnonzero(self.text == BLANK_CODE)
        lengths = np.diff(ends, prepend=-1) - 1
        starts, is_kept = ends - lengths, (lengths >= rules.minlen) & (lengths <= rules.maxlen)
        banned = [place for place in map(listed.place_of, rules.banned) if place is not None]
        is_kept[np.searchsorted(starts, banned)] = False
        self.starts, self.lengths = starts[is_kept], lengths[is_kept]
        self.longest = int(self.lengths.max(initial=0))
        self.scale, self.adds_points, self.points_are_scores = 1, True, True
        if isinstance(scoring, Formula) and self.longest <= limits.WORD_LETTERS:
            sums, values, value_of = np.empty_like(ends), ints(256), scoring.alphabet.value_of.get
            values[A : A + len(self.alphabet)] = [*map(value_of, self.alphabet.letters, repeat(0))]
            _add_up_letters(self.text, values, sums)
            self.points: Ints = scoring.combine(self.lengths, sums[is_kept])
        else:
            whole, self.scale = vocabulary.points
            self.adds_points = max(map(abs, whole), default=0) <= MOST_POINTS
            self.points_are_scores = self.adds_points and whole is vocabulary.scores
            if not self.adds_points:
                ranks = {points: rank for rank, points in enumerate(sorted(set(whole)))}
                whole = [ranks[points] for points in whole]
            self.points = np.array(whole, np.int64)
        self.arrays = self._laid_out()
        self.sieve_by_pairs(MAX_GAP)

    def _laid_out(self) -> IndexArrays:
        """Return the arrays, all but the pairs."""
        by_points = falling_order(self.points)
        order = by_points[falling_order(self.lengths[by_points])]
        counts = np.bincount(self.lengths)[::-1]
        last_words = np.repeat(np.cumsum(counts) - 1, -counts % 64)
        words = np.insert(order, last_words, order[last_words])
        block_lengths, points = self.lengths[words[::64]], self.points[words]
        blocks_above = len(block_lengths) - np.cumsum(np.bincount(block_lengths, minlength=1))
        arrays = IndexArrays(
            columns=aligned_zeros(64 * block_lengths.sum()),
            slot_points=points,
            slot_words=words.astype(np.int32),
            block_starts=np.append(0, 64 * np.cumsum(block_lengths)),
            block_lengths=block_lengths,
            block_highs=points[::64].copy(),
            block_lows=points[63::64].copy(),
            blocks_above=blocks_above,
            group_starts=np.append(0, np.cumsum(8 * -(-blocks_above // 512))),
            pair_blocks=np.zeros((0, 0), np.uint64),
            pair_letters=min(len(self.alphabet), PAIR_LETTERS),
            max_gap=0,
        )
        _fill_columns(arrays, self.text, self.starts[words])
        return arrays

    def sieve_by_pairs(self, max_gap: int) -> None:
        """Note which blocks have each pair of letters that are up to `max_gap` cells apart."""
        index = self.arrays
        starts, pairs = index.group_starts, (max_gap - MIN_GAP + 1) * index.pair_letters**2
        # An offset's last groups also hold blocks too short to reach it. No pair rules those out.
        too_short = np.zeros(64 * starts[-1], bool)
        for offset, blocks in enumerate(index.blocks_above):
            too_short[64 * starts[offset] + blocks : 64 * starts[offset + 1]] = True
        bits = aligned_zeros(8 * pairs * starts[-1]).view(np.uint64).reshape(pairs, starts[-1])
        bits[:] = np.packbits(too_short, bitorder="little").view("<u8")
        _fill_pairs(index := index._replace(pair_blocks=bits, max_gap=max_gap))
        self.arrays = index  # Only now may other threads read it.

    def best_words(self, pattern: str, start: int) -> list[str]:
        """Return the best word of each span that begins at `start`."""
        window = Rows.of([pattern[start : start + self.longest + 1]], self.alphabet).cells
        scratch = self.scratch(len(window))
        return [*self._words_in(scratch.choices[: _best_slots(self.arrays, window, scratch)])]

    def fitting(self, cells: str) -> Iterator[str]:
        """Yield every word that fits a span's cells, the best first."""
        if len(cells) <= self.longest:
            index = self.arrays
            first, last = index.blocks_above[len(cells)], index.blocks_above[len(cells) - 1]
            columns = index.columns[index.block_starts[first] : index.block_starts[last]]
            fits = np.diff(index.slot_words[64 * first : 64 * last], prepend=NO_WORD) != 0
            for offset, letter in enumerate(self.alphabet.encode(cells)):
                if letter != BLANK_CODE:
                    fits &= (columns.reshape(-1, len(cells), 64)[:, offset] == letter).ravel()
            yield from self._words_in(64 * first + np.flatnonzero(fits))

    def _words_in(self, slots: Ints) -> Iterator[str]:
        for start in self.starts[self.arrays.slot_words[slots]].tolist():
            yield self.alphabet.decode(self._codes[start : self._codes.index(b"-", start)])

    def scratch(self, cells: int) -> Scratch:
        """Return working space for rows of up to `cells` cells. Each thread needs its own."""
        best, choices, givens, givens_before = np.empty((4, cells + 2), np.int64)
        alive = np.empty(self.arrays.group_starts[1] + 1, np.uint64)  # with a spare group
        return Scratch(best, choices, givens, givens_before, alive)


def falling_order(keys: Ints) -> Ints:
    """Return a stable order by falling key. Narrow keys let numpy sort by radix."""
    distances = keys.max(initial=0) - keys
    return np.argsort(distances.astype(np.min_scalar_type(distances.max(initial=0))), kind="stable")


# Building the index. In kernels, `n >> 6` and `n & 63` stand for the slower `n // 64` and `n % 64`.


@kernel
def _add_up_letters(text: Bytes, letter_values: Ints, sums: Ints) -> None:
    """Add up the letter values of each word. A loop for each would often guess its end wrongly."""
    total = word = 0
    for code in text:
        total += letter_values[code]
        sums[at(word)] = total
        is_end = int(code == BLANK_CODE)
        word, total = word + is_end, total * (1 - is_end)


@kernel
def _fill_columns(index: IndexArrays, text: Bytes, slot_starts: Ints) -> None:
    """Copy each slot's word from `text` to the columns."""
    for slot, start in enumerate(slot_starts):
        prefetch(text, slot_starts[min(slot + 16, len(slot_starts) - 1)])
        column = index.block_starts[slot >> 6] + (slot & 63)
        for offset in range(index.block_lengths[slot >> 6]):
            index.columns[at(column + 64 * offset)] = text[at(start + offset)]


@inlined
def pair_number(index: IndexArrays, gap: int, first: int, second: int) -> int:
    """Return the line of `pair_blocks` for two letters that are `gap` cells apart."""
    one, two = wide(first) - A & PAIR_LETTERS - 1, wide(second) - A & PAIR_LETTERS - 1
    return ((gap - MIN_GAP) * index.pair_letters + one) * index.pair_letters + two


@kernel
def _fill_pairs(index: IndexArrays) -> None:
    """Set each block's bit for every pair of letters that one of its words has."""
    for offset, blocks in enumerate(index.blocks_above):  # This order keeps the writes in cache.
        for gap in range(MIN_GAP, min(offset, index.max_gap) + 1):
            for block in range(blocks):
                group, bit = index.group_starts[offset] + (block >> 6), ONE << np.uint64(block & 63)
                column = index.block_starts[block] + 64 * offset
                for place in range(column, column + 64):
                    first, second = index.columns[at(place - 64 * gap)], index.columns[at(place)]
                    index.pair_blocks[at(pair_number(index, gap, first, second)), at(group)] |= bit


# Searching it


@inlined
def _find_givens(row: Bytes, scratch: Scratch) -> bool:
    """List the row's given letters. Return whether any two of them stand side by side."""
    count, are_side_by_side = 0, False
    for cell in range(len(row)):
        scratch.givens_before[cell], scratch.givens[count] = count, cell
        count += int(row[cell] != BLANK_CODE)
        are_side_by_side |= count - scratch.givens_before[max(0, cell - 1)] == 2
    scratch.givens_before[len(row)] = count
    return are_side_by_side


@helper
def _sieve(index: IndexArrays, row: Bytes, start: int, scratch: Scratch) -> int:
    """Leave alive the blocks that have each pair of neighbouring given letters that they cover.

    Returns the first of them that is short enough for the row.
    """
    reach = min(len(row) - start, len(index.blocks_above) - 1)
    scratch.alive[:] = ALL
    for given in range(scratch.givens_before[start] + 1, scratch.givens_before[start + reach]):
        left, right = scratch.givens[given - 1], scratch.givens[given]
        if MIN_GAP <= right - left <= index.max_gap:
            pair = pair_number(index, right - left, row[left], row[right])
            first, last = index.group_starts[right - start], index.group_starts[right - start + 1]
            groups = index.pair_blocks[pair][first:]
            for group in range(0, last - first, 8):
                intersect_eight(scratch.alive, groups, group)
                prefetch(groups, group + 2 * (last - first))  # for the start two cells to the left
    return _next_alive(scratch.alive, index.blocks_above[reach])


@helper
def _next_alive(alive: Bits, block: int) -> int:
    """Return the first live block from `block` on. The spare group is always alive."""
    group = block >> 6
    blocks = alive[group] & (ALL << np.uint64(block & 63))
    while not blocks:
        group += 1
        blocks = alive[group]
    return 64 * group + lowest_bit(blocks)


@helper
def _first_fit(index: IndexArrays, row: Bytes, start: int, block: int, scratch: Scratch) -> int:
    """Return the slot of the block's first word that keeps the given letters, or NO_WORD."""
    words, end = ALL, start + index.block_lengths[block]
    for given in range(scratch.givens_before[start], scratch.givens_before[end]):
        cell = scratch.givens[given]
        column = index.block_starts[block] + 64 * (cell - start)
        words &= equal_bytes(index.columns, column, row[cell])
    return 64 * block + lowest_bit(words) if words else NO_WORD


@helper
def _choose(index: IndexArrays, row: Bytes, start: int, scratch: Scratch) -> int:
    """Apply the recurrence: set `choices[start]`, and return the best score from there."""
    score, choice, last_block = NO_FILL, NO_WORD, len(index.block_lengths) - 1
    if row[start] == BLANK_CODE:
        score = scratch.best[start + 1]
    elif (  # A given letter may stay alone. But if it is a word then it scores, even below zero.
        last_block < 0
        or index.block_lengths[last_block] > 1
        or _first_fit(index, row, start, last_block, scratch) == NO_WORD
    ):
        score = scratch.best[start + 2]

    block = _sieve(index, row, start, scratch)
    while block <= last_block:
        length = index.block_lengths[block]
        rest = scratch.best[start + length + 1]
        if rest != NO_FILL and index.block_highs[block] + rest >= score:
            slot = _first_fit(index, row, start, block, scratch)
            if slot == NO_WORD:
                block = _next_alive(scratch.alive, block + 1)
                continue
            # Most blocks have words of only one score, which saves a trip to main memory.
            high, low = index.block_highs[block], index.block_lows[block]
            total = rest + (high if high == low else index.slot_points[slot])
            if total > score or (
                total == score
                and choice != NO_WORD
                and index.slot_words[slot] < index.slot_words[choice]
            ):
                score, choice = total, slot
        block = _next_alive(scratch.alive, index.blocks_above[length - 1])  # the next length
    scratch.choices[start] = choice
    return score


@with_fixed_types
@kernel
def fill_rows(
    index: IndexArrays, starts: Ints, cells: Bytes, totals: Ints, greedy: bool, scratch: Scratch
) -> None:
    """Fill each row whose total is UNSOLVED, and set its total.

    It finds the best step at each start, from right to left, and then follows them from the left.
    Greedy needs to know only which starts have a legal rest, and chooses as it goes. Unless given
    letters stand side by side, they all have one.
    """
    best = scratch.best
    for number in range(len(totals)):
        if totals[number] != UNSOLVED:
            continue
        row = cells[starts[number] : starts[number + 1]]
        has_dead_ends = _find_givens(row, scratch)
        best[len(row) + 1] = 0
        for start in range(len(row), -1, -1):
            best[start] = NO_FILL if start and row[start - 1] != BLANK_CODE else 0
            if best[start] == 0 and start < len(row) and (has_dead_ends or not greedy):
                score = _choose(index, row, start, scratch)
                best[start] = 0 if greedy and score != NO_FILL else score

        totals[number], start = best[0], 0
        while start < len(row) and best[0] != NO_FILL:
            if greedy:
                totals[number] += _choose(index, row, start, scratch)
            slot, length = scratch.choices[start], int(row[start] != BLANK_CODE)
            if slot != NO_WORD:
                length, column = index.block_lengths[slot >> 6], index.block_starts[slot >> 6]
                for offset in range(length):
                    row[start + offset] = index.columns[column + 64 * offset + (slot & 63)]
            start += length + 1


@with_fixed_types
@kernel
def _best_slots(index: IndexArrays, row: Bytes, scratch: Scratch) -> int:
    """Put the best word of each span at cell 0 in `scratch.choices`, and return their count."""
    _find_givens(row, scratch)
    count, block = 0, _sieve(index, row, 0, scratch)
    while block < len(index.block_lengths):
        length = index.block_lengths[block]
        if length == len(row) or row[length] == BLANK_CODE:
            slot = _first_fit(index, row, 0, block, scratch)
            if slot == NO_WORD:
                block = _next_alive(scratch.alive, block + 1)
                continue
            scratch.choices[count], count = slot, count + 1
        block = _next_alive(scratch.alive, index.blocks_above[length - 1])
    return count
