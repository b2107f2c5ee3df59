"""The kernels that fill the look-up table. `ordered` has the words again, the longest first."""

from rowsolver.engines.dp.lookup.layout import (
    COUNT,
    ENDS,
    ENTRY,
    FIRST,
    GOES_ON,
    WORD_BYTES,
    LookupTable,
    letter_number,
    one_letter_entry,
    tail_field,
    two_letter_entry,
)
from rowsolver.machine.instructions import Bytes, Ints, Ints32, at
from rowsolver.machine.jit import helper, kernel


@kernel
def spell_words(text: Bytes, starts: Ints, lengths: Ints, words: Bytes) -> None:
    for word in range(len(starts)):
        for offset in range(lengths[word] + 1):
            words[at(WORD_BYTES * word + offset)] = text[at(starts[word] + offset)]


@helper
def offer(table: LookupTable, entry: int, end: int, value: int) -> None:
    field = at(entry + table.plane * (end >> 3) + (end & 7))
    table.entries[field] = max(table.entries[field], value)


@kernel
def add_short_keys(table: LookupTable, ordered: LookupTable, longer_than: Ints) -> None:
    for length in range(1, WORD_BYTES):
        for word in range(longer_than[length], longer_than[length - 1]):
            offer(table, 0, length - 1, ordered.values[at(word)])
        for two in range(length):  # this order keeps the writes in the cache
            for word in range(longer_than[length], longer_than[length - 1]):
                value, end = ordered.values[at(word)], length - 1 - two
                last = letter_number(ordered.words, WORD_BYTES * word + two)
                offer(table, one_letter_entry(table, two, last), end, value)
                for one in range(two):
                    spelling = (
                        table.letters * letter_number(ordered.words, WORD_BYTES * word + one) + last
                    )
                    offer(table, two_letter_entry(table, one, two, spelling), end, value)


@kernel
def add_shapes(
    table: LookupTable, ordered: LookupTable, longer_than: Ints, shapes: Ints, keys: Ints32
) -> None:
    """Each is three offsets and its room. One call for all: each return waits for Python's lock."""
    for n in range(len(shapes)):
        shape, room = (shapes[n, 0], shapes[n, 1], shapes[n, 2]), (shapes[n, 3], shapes[n, 4])
        add_shape(table, ordered, longer_than, shape, room, keys)


@helper
def add_shape(
    table: LookupTable,
    ordered: LookupTable,
    longer_than: Ints,
    shape: tuple[int, int, int],
    room: tuple[int, int],
    keys: Ints32,
) -> None:
    """Its entries and its lists, which begin where `room` says. The lists are a counting sort."""
    (first, place), last, entries, words = room, shape[2], table.entries, ordered.words
    for word in range(longer_than[last]):
        spelling = 0
        for offset in shape:
            spelling = table.letters * spelling + letter_number(words, WORD_BYTES * word + offset)
        keys[at(word)] = first + ENTRY * spelling
    for end in range(ENDS):
        for word in range(longer_than[last + end + 1], longer_than[last + end]):
            offer(table, keys[at(word)], end, ordered.values[at(word)])
    going_on = longer_than[last + 1]
    for word in range(going_on):
        entries[at(keys[at(word)] + COUNT)] += 1
    for entry in range(first, first + ENTRY * table.letters**3, ENTRY):
        place += entries[at(entry + COUNT)]
        entries[at(entry + FIRST)] = place
    for word in range(going_on):
        field = at(keys[at(word)] + FIRST)
        entries[field] -= 1
        place = entries[field]
        table.listed[at(place)] = ordered.listed[at(word)]
        tail = GOES_ON * int(word < longer_than[last + ENDS])
        for gap in range(1, ENDS + 1):
            tail |= (
                tail_field(words[at(WORD_BYTES * word + last + gap)], gap)
                if last + gap < WORD_BYTES
                else 0
            )
        table.tails[at(place)] = tail
