"""The look-up table: the best word of nearly every span, worked out before any row is seen.

The *key* of a start is its first given letters, none to three of them, and its *shape* is their
offsets. A key's *entry* has the best word for each *end*: each place where a word could stop after
the last of those letters. For example, the first start of `-a--e-` has the entry of (a at 1), with
the best words like `-a` and `-a-`, and that of (a at 1, e at 4), with the best like `-a--e` and
`-a--e-`. So two reads give the best word of every span that begins there.

Every key of up to two letters has an entry. A key of three has one only if its shape is common in
the job. That entry has room for five ends, and a *posting list* of all the words that go on, for
spans with more given letters. A *posting* is a word's value and its *suffix*: its next six letters.
Most often the next given letter is two cells on. So letters are sorted into eight *classes*, and a
list is in eight *parts*, by the class of its words' letter there.

Four kinds of number are packed. Only the helpers under "The packed numbers" know their bits.

    value    | the word's points | its rank, in `rank_bits` |
             The alphabetically first word has the highest rank. So the largest value is the best
             word under the tie rule too. 0 stands for no word.
    suffix   | UNSURE | 6th | 5th | 4th | 3rd | 2nd | 1st |   five bits to a letter
             Letters are 1 to 30, the blank after the word is 31, and all past that is 0. Late
             letters of a large alphabet share 30. UNSURE is set if the word has one of those, or
             is too long for its entry: then only the word itself can tell whether it fits.
    LIST     | the place of the list's first posting | log2 of its unit, in four bits |
    PARTS    | part 7 | ... | part 0 |   a byte each, in two fields: the units up to that part's end
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.alphabet import ENGLISH
from rowsolver.dp.index import MAX_GAP, WIDE_GAP, Index, falling_order
from rowsolver.machine import thresholds
from rowsolver.machine.instructions import Bytes, Ints, Ints32, aligned_zeros, at, highest_bit, read
from rowsolver.machine.jit import helper, kernel
from rowsolver.rows import BLANK_CODE, A, Rows

Values = NDArray[np.uint32]

MOST_LETTERS = 32  # The entries grow with the cube of the alphabet.
WORD_BYTES = 32
REACH = WORD_BYTES + 2  # the offsets that a start can see, and one for "no more letters"
ENTRY = 8  # ends to an entry, which is one vector
ENDS, LIST, PARTS = 5, 5, 6  # An entry of three letters has five ends, and then these fields.
CLASSES, USUAL_GAP = 8, 2
SUFFIX_LETTERS, SHARED_CODE, BLANK_IN_SUFFIX, UNSURE = 6, 30, 31, 1 << 30

_POSTING_BYTES = 8.6  # with the most that rounding up to units can add
_SHAPES = (REACH,) * 3
_WIDEST_GAPS = np.diff(np.indices(_SHAPES).reshape(3, -1), axis=0).max(axis=0)  # [shape]


class TableArrays(NamedTuple):
    """The table as kernels see it. Words have the index's numbers."""

    entries: Values  # The first is for spans with no given letter.
    shapes: Ints32  # [the three offsets] -> where that shape's entries begin, or 0
    postings: Values  # [place] -> a word's value
    suffixes: Values  # [place] -> its suffix
    classes: Bytes  # [a letter's code] -> its class. The classes are about equally common.
    lengths: Bytes
    words: Bytes  # [WORD_BYTES * word + offset] -> its letters, a blank, and zeros. Zeros end it.
    values: Values
    letters: int  # of the alphabet
    plane: int  # A short key has its next eight ends this far on in `entries`, and so on.
    rank_bits: int
    shortest: int
    longest: int
    has_every_word: bool  # Words that score nothing are left out.


class _ByLength(NamedTuple):
    """The words that score, the longest first, so that filling the table reads them in order."""

    words: Bytes
    values: Values
    longer_than: Ints  # [n] -> how many have more than n letters


def why_no_table(index: Index) -> str:
    """Return what keeps these words from having a table, or "" if nothing does."""
    points = index.points
    if len(index.alphabet) > MOST_LETTERS:
        return f"the alphabet has more than {MOST_LETTERS} letters"
    if not 0 < index.longest < WORD_BYTES:
        return f"it needs words of up to {WORD_BYTES - 1} letters"
    most = (1 << 32 - _rank_bits(points)) - 1
    if not index.adds_points or index.scale > 1 or points.max() > most:
        return f"on this list, scores must be whole numbers up to {most:,}"
    # The table would leave such a word out, but a lone letter cannot avoid its score.
    return "" if (points[index.lengths == 1] > 0).all() else "a word of one letter scores nothing"


class Table:
    """Builds the table, and adds shapes to it as a job's rows repay them.

    Its arrays are as large as it may grow. The system gives memory only as that is used.
    """

    def __init__(self, index: Index) -> None:
        self.index, lengths, points = index, index.lengths, index.points
        letters = len(index.alphabet)
        plane = ENTRY * (1 + REACH * letters + REACH * (REACH + 1) // 2 * letters**2)
        room = int(thresholds.LOOKUP_BYTES * max(1, (letters / len(ENGLISH)) ** 2)) // 64 * 64
        order = falling_order(lengths)
        order = order[points[order] > 0]
        self._demand = np.zeros(REACH**3)  # [shape] -> how many starts are expected to have it
        self._free_bytes = max(room, thresholds.LOOKUP_WORD_BYTES * len(points))
        self._next_entry, self._next_place = plane * WORD_BYTES // ENTRY, 0
        places = min(self._free_bytes // 8, REACH**3 // 5 * len(order)) + 64
        self.arrays = table = TableArrays(
            entries=aligned_zeros(4 * self._next_entry + room + 64).view(np.uint32),
            shapes=np.zeros(_SHAPES, np.int32),
            postings=np.zeros(places, np.uint32),
            suffixes=aligned_zeros(4 * places).view(np.uint32),
            classes=_classes_of(index.text),
            lengths=lengths.astype(np.uint8),
            words=aligned_zeros(WORD_BYTES * (len(points) + 2)),
            values=_values_of(points),
            letters=letters,
            plane=plane,
            rank_bits=_rank_bits(points),
            shortest=int(lengths.min()),
            longest=index.longest,
            has_every_word=len(order) == len(points),
        )
        _spell_words(index.text, index.starts, lengths, table.words)
        self._by_length = _ByLength(
            table.words.reshape(-1, WORD_BYTES).take(np.append(order, -1), axis=0).ravel(),
            table.values[order],
            len(order) - np.cumsum(np.bincount(lengths[order], minlength=2 * REACH)),
        )
        _add_short_keys(table, self._by_length)

    def expect(self, sample: Rows, times: float) -> None:
        """Add the shapes that so many times these rows would repay, the most gainful first."""
        table, demand = self.arrays, self._demand
        demand += times * np.bincount(_shapes_in(sample), minlength=REACH**3)
        is_sparse = demand[_WIDEST_GAPS > MAX_GAP].sum() > demand.sum() / 20
        may_widen = len(table.values) <= thresholds.WIDENED_WORDS
        if is_sparse and may_widen and self.index.arrays.max_gap < WIDE_GAP:
            self.index.sieve_by_pairs(WIDE_GAP)

        wanted = np.flatnonzero(demand * (table.shapes.ravel() == 0))
        longer_than, entries = self._by_length.longer_than, ENTRY * table.letters**3
        sizes = 4 * entries + _POSTING_BYTES * longer_than[wanted % REACH + 1]
        gains = demand[wanted] * np.sqrt(longer_than[wanted % REACH]) / sizes
        chosen = []
        for n in np.argsort(-gains, kind="stable")[: (gains > thresholds.LOOKUP_SAVING).sum()]:
            if sizes[n] <= self._free_bytes and self._next_entry + entries < len(table.entries):
                chosen.append((*np.unravel_index(wanted[n], _SHAPES), self._next_entry))
                self._next_entry += entries
                self._free_bytes -= sizes[n]
        if chosen:
            shapes = np.array(sorted(chosen, key=lambda shape: shape[2]))
            work = *np.empty((2, len(table.values)), np.int32), np.empty(entries, np.int32)
            self._next_place = _add_shapes(table, self._by_length, shapes, self._next_place, *work)
            table.shapes[*shapes.T[:3]] = shapes[:, 3]  # Only now may other threads read them.


def _classes_of(text: Bytes) -> Bytes:
    """Put each letter, the commonest first, into the class that has the least so far."""
    counts = np.bincount(text[:: len(text) // 50_000 + 1], minlength=256)
    classes, sizes = np.zeros(256, np.uint8), np.zeros(CLASSES)
    for code in np.argsort(-counts)[: np.count_nonzero(counts)]:
        classes[code] = sizes.argmin()
        sizes[classes[code]] += counts[code]
    return classes


def _shapes_in(rows: Rows) -> Ints:
    """Return the shape of each start that sees three given letters, as one number."""
    is_given = rows.cells != BLANK_CODE
    is_start = np.append(True, ~is_given)
    is_start[rows.starts] = True
    starts = np.flatnonzero(is_start[:-1])
    givens = np.append(np.flatnonzero(is_given), [len(is_given)] * 3)
    offsets = givens[np.searchsorted(givens, starts) + np.arange(3)[:, None]] - starts
    ends = rows.starts[np.searchsorted(rows.starts, starts, "right")]
    seen = offsets[:, offsets[2] < np.minimum(ends - starts, WORD_BYTES)]
    return np.asarray(np.ravel_multi_index(tuple(seen), _SHAPES))


# The packed numbers


def _rank_bits(points: Ints) -> int:
    """Return how many bits it takes to give each word a rank, and no word one too."""
    return (len(points) + 1).bit_length()


def _values_of(points: Ints) -> Any:
    """Return each word's value. The highest rank is for no word, which so wins every tie."""
    return np.uint32((points.clip(0) + 1 << _rank_bits(points)) - 2 - np.arange(len(points)))


@helper
def top_rank(table: TableArrays) -> int:
    """Return the value of a step with no word. It is also the mask of the bits of a rank."""
    return (1 << table.rank_bits) - 1


@helper
def word_of(table: TableArrays, value: int) -> int:
    """Return the number of a value's word, which is -1 for a step with no word."""
    return (~value & top_rank(table)) - 1


@helper
def in_suffix(code: int, gap: int) -> int:
    """Return five bits in their place in a suffix: for the cell that is `gap` past the key."""
    return code << 5 * (gap - 1)


@helper
def suffix_code(cells: Bytes, cell: int) -> int:
    """Return the five bits that a suffix has for what is in this cell."""
    code = read(cells, cell)
    return BLANK_IN_SUFFIX if code == BLANK_CODE else min(max(0, code - A + 1), SHARED_CODE)


@helper
def letters_in(suffix: int) -> int:
    """Return how many letters come before the blank, in a suffix that is not UNSURE."""
    return highest_bit(suffix) * 13 >> 6  # For these numbers that is a quick way to divide by 5.


@helper
def _lay_out_list(table: TableArrays, entry: int, place: int, counts: Ints32) -> int:
    """Write an entry's LIST and PARTS, and turn each part's count into its first place.

    Returns where the next list begins. The room that is left over in a part stays 0. That fits no
    search, because a given letter's code is never 0.
    """
    shift = total = units = 0
    for part in range(CLASSES):
        total += read(counts, part)
    while (total >> shift) + CLASSES * (shift > 0) > 255:
        shift += 1
    table.entries[at(entry + LIST)] = place << 4 | shift
    for part in range(CLASSES):
        counts[part], units = place + (units << shift), units - (-read(counts, part) >> shift)
        table.entries[at(entry + PARTS + part // 4)] |= units << 8 * (part % 4)
    return place + (units << shift)


@helper
def part_of_list(table: TableArrays, entry: int, part: int) -> tuple[int, int]:
    """Return the first place and the size of one part of an entry's list. Part -1 is all of it."""
    place, shift = read(table.entries, entry + LIST) >> 4, read(table.entries, entry + LIST) & 15
    ends = read(table.entries, entry + PARTS) | read(table.entries, entry + PARTS + 1) << 32
    low = ((ends << 8) >> 8 * max(0, part)) & 255  # where the part before ends, or 0
    high = (ends >> 8 * (part & CLASSES - 1)) & 255  # For part -1 this is the last part's end.
    return place + (low << shift), (high - low) << shift


# Where a key's entry is. Its *spelling* is its letters, read as a number.


@helper
def letter_number(cells: Bytes, cell: int) -> int:
    """Return the place in the alphabet of a cell's letter, and 0 for what is no letter."""
    return max(0, read(cells, cell) - A)


@helper
def one_letter_entry(table: TableArrays, offset: int, spelling: int) -> int:
    """Return where the entry lies for one given letter at this offset."""
    return ENTRY * (1 + table.letters * offset + spelling)


@helper
def two_letter_entry(table: TableArrays, one: int, two: int, spelling: int) -> int:
    """Return where the entry lies for two given letters at these offsets."""
    shape = (two * (two + 1) >> 1) + one
    return one_letter_entry(table, REACH + shape * table.letters, spelling)


# Filling the table


@kernel
def _spell_words(text: Bytes, starts: Ints, lengths: Ints, words: Bytes) -> None:
    """Copy each word and its blank into its own WORD_BYTES of `words`."""
    for word in range(len(starts)):
        for offset in range(lengths[word] + 1):
            words[at(WORD_BYTES * word + offset)] = text[at(starts[word] + offset)]


@helper
def _offer(table: TableArrays, entry: int, end: int, value: int) -> None:
    """Keep the value for this end of an entry, if it is the best so far."""
    field = at(entry + table.plane * (end >> 3) + (end & 7))
    table.entries[field] = max(table.entries[field], value)


@kernel
def _add_short_keys(table: TableArrays, by_length: _ByLength) -> None:
    """Offer each word to all the keys of up to two letters that it fits."""
    words, values, longer_than = by_length
    for length in range(1, WORD_BYTES):
        for two in range(length):  # This order keeps the writes in the cache.
            for word in range(longer_than[length], longer_than[length - 1]):
                value, end, first = values[at(word)], length - 1 - two, WORD_BYTES * word
                last = letter_number(words, first + two)
                _offer(table, 0, length - 1, value)
                _offer(table, one_letter_entry(table, two, last), end, value)
                for one in range(two):
                    spelling = table.letters * letter_number(words, first + one) + last
                    _offer(table, two_letter_entry(table, one, two, spelling), end, value)


@kernel
def _add_shapes(
    table: TableArrays,
    by_length: _ByLength,
    shapes: Ints,
    place: int,
    parts: Ints32,
    suffixes: Ints32,
    places: Ints32,
) -> int:
    """Fill the entries and lists of some shapes, from `place` on. Return where the lists end.

    A shape is given as its three offsets and its first entry. Its words are put into its lists by
    a counting sort: `parts` gets each word's part, counted over all the lists, and `places` gets
    each part's size and then its next free place. Shapes that end at one offset stand together,
    since they have the same `suffixes`.
    """
    words, values, longer_than = by_length
    for n in range(len(shapes)):
        one, two, last, first_entry = shapes[n]
        places[:] = 0
        for word in range(longer_than[last]):
            spelling, first = 0, WORD_BYTES * word
            for offset in (one, two, last):
                spelling = table.letters * spelling + letter_number(words, first + offset)
            usual = read(words, first + last + USUAL_GAP) * (last + USUAL_GAP < WORD_BYTES)
            parts[at(word)] = part = CLASSES * spelling + read(table.classes, usual)
            places[at(part)] += word < longer_than[last + 1]
        for end in range(ENDS):
            for word in range(longer_than[last + end + 1], longer_than[last + end]):
                entry = first_entry + ENTRY * (read(parts, word) // CLASSES)
                _offer(table, entry, end, values[at(word)])
        for spelling in range(table.letters**3):
            entry = first_entry + ENTRY * spelling
            place = _lay_out_list(table, entry, place, places[CLASSES * spelling :])
        is_new_offset = n == 0 or last != shapes[n - 1, 2]
        for word in range(longer_than[last + 1] if is_new_offset else 0):
            suffix = UNSURE * int(word < longer_than[last + ENDS])
            for gap in range(1, min(SUFFIX_LETTERS + 1, WORD_BYTES - last)):
                code = suffix_code(words, WORD_BYTES * word + last + gap)
                suffix |= in_suffix(code, gap) | UNSURE * int(code == SHARED_CODE)
            suffixes[at(word)] = suffix
        for word in range(longer_than[last + 1]):
            own = at(places[at(parts[at(word)])])
            table.postings[own], table.suffixes[own] = values[at(word)], suffixes[at(word)]
            places[at(parts[at(word)])] += 1
    return place
