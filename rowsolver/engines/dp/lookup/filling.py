"""The kernels that fill the look-up table. `ordered` has the words again, the longest first."""

from typing import NamedTuple

from rowsolver.engines.dp.lookup.layout import (
    CLASSES,
    ENDS,
    ENTRY,
    FIRST,
    GOES_ON,
    LATE_LETTER,
    PARTS,
    SUFFIX,
    USUAL_GAP,
    WORD_BYTES,
    LookupTable,
    letter_number,
    one_letter_entry,
    signed,
    suffix_field,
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


class Sorting(NamedTuple):
    """Working space for a shape's counting sort."""

    buckets: Ints32  # [word] -> its spelling times CLASSES, plus its class
    places: Ints32  # [bucket] -> how many words, and then the next place for one


@kernel
def add_shapes(
    table: LookupTable,
    ordered: LookupTable,
    longer_than: Ints,
    shapes: Ints,
    place: int,
    work: Sorting,
) -> int:
    """Each is three offsets and its first entry. Their lists begin at `place`: returns the end.

    One call for all: each return waits for Python's lock.
    """
    for n in range(len(shapes)):
        (one, two, last, first), words = shapes[n], ordered.words
        work.places[:] = 0
        for word in range(longer_than[last]):
            spelling = 0
            for offset in (one, two, last):
                spelling = table.letters * spelling + letter_number(
                    words, WORD_BYTES * word + offset
                )
            usual = words[at(WORD_BYTES * word + last + USUAL_GAP)] * (
                last + USUAL_GAP < WORD_BYTES
            )
            work.buckets[at(word)] = bucket = CLASSES * spelling + signed(table.classes, usual)
            work.places[at(bucket)] += word < longer_than[last + 1]
        for end in range(ENDS):
            for word in range(longer_than[last + end + 1], longer_than[last + end]):
                entry = first + ENTRY * (work.buckets[at(word)] // CLASSES)
                offer(table, entry, end, ordered.values[at(word)])
        for spelling in range(table.letters**3):
            place = lay_out_list(
                table, first + ENTRY * spelling, place, work.places[CLASSES * spelling :]
            )
        for word in range(longer_than[last + 1]):
            own, suffix = at(work.buckets[at(word)]), GOES_ON * int(word < longer_than[last + ENDS])
            for gap in range(1, min(SUFFIX + 1, WORD_BYTES - last)):
                letter = words[at(WORD_BYTES * word + last + gap)]
                suffix |= suffix_field(letter, gap) | GOES_ON * int(letter >= LATE_LETTER)
            table.postings[at(work.places[own])] = ordered.values[at(word)]
            table.suffixes[at(work.places[own])] = suffix
            work.places[own] += 1
    return place


@helper
def lay_out_list(table: LookupTable, entry: int, place: int, counts: Ints32) -> int:
    """Turn each class's count into its first place. Returns where the next list begins."""
    shift = total = units = 0
    for part in range(CLASSES):
        total += counts[part]
    while (total >> shift) + CLASSES * (shift > 0) > 255:
        shift += 1
    table.entries[at(entry + FIRST)] = place << 4 | shift
    for part in range(CLASSES):
        counts[part], units = place + (units << shift), units - (-counts[part] >> shift)
        table.entries[at(entry + PARTS + part // 4)] |= units << 8 * (part % 4)
    return place + (units << shift)
