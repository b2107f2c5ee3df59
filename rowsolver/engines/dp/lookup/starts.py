"""The pipeline's first stage: what each start needs to know, from the given letters after it."""

from typing import NamedTuple

from rowsolver.engines.dp.lookup.layout import (
    ENTRY,
    GOES_ON,
    REACH,
    SUFFIX,
    USUAL_GAP,
    LookupTable,
    letter_number,
    one_letter_entry,
    shape_number,
    signed,
    suffix_field,
    two_letter_entry,
)
from rowsolver.engines.many import BLANK_CODE, A
from rowsolver.machine.instructions import Bytes, Ints, at, prefetch
from rowsolver.machine.jit import helper

WINDOW, WINDOWS = 24, 8  # starts in one, and windows that there is room for
SENTINEL = ord("#")  # between rows
(  # The fields of a start.
    CELL,
    ONE_AT,  # the offsets of its first four given letters
    TWO_AT,
    THREE_AT,
    FOUR_AT,
    ROOM,  # the sentinel's offset
    ONE_ENTRY,  # of its keys of one, two and three letters
    TWO_ENTRY,
    THREE_ENTRY,
    MASK,  # under this, a suffix must be FOURTH or FIFTH
    FOURTH,
    FIFTH,
    TESTED,  # a suffix below this that passes has all the given letters that it reaches
    PART,  # of its posting list; -1 for all
    ABOVE,  # the length above which the index must search
) = range(FIELDS := 15)


# The cells of the next six given letters, and of the sentinel, which stands in for those missing.
Givens = tuple[int, int, int, int, int, int, int]


class Workspace(NamedTuple):
    cells: Bytes  # a strip of rows, each between sentinels and with a blank after it
    firsts: Ints  # [row of the strip] -> its first cell here
    starts: Ints  # [window, start, field]
    strides: Ints  # [window, n] -> a start << 52, a size << 32, and the place of a posting
    hits: Ints  # [window, n] -> a start << 40, a length << 32 if known, and a place or its value
    places: Ints  # the cells where the strip's chosen words begin
    counts: Ints  # [window] -> how many starts, and how many strides or hits
    best: Ints  # [is greedy, cell] -> the best score from there on, shifted past the rank bits
    choices: Ints  # the same, with the low bits of that fill's first word


@helper
def suffix_test(table: LookupTable, cells: Bytes, givens: Givens) -> tuple[int, int, int, int, int]:
    """The fields from MASK to PART. A posting must have the fourth letter, and the fifth unless it
    has ended by then. No branch: each is a coin toss.
    """
    _, _, three, four, five, six, end = givens
    has_fifth, is_far = int(five < end) & int(five - three <= SUFFIX), four - three > SUFFIX
    gap, next_gap = min(max(1, four - three), SUFFIX), min(max(1, five - three), SUFFIX)
    fourth = GOES_ON if is_far else suffix_field(cells[at(four)], gap)
    mask = GOES_ON if is_far else 31 << 5 * (gap - 1) | has_fifth * 31 << 5 * (next_gap - 1)
    return (
        mask * (int(four < end) | int(is_far)),
        fourth,
        fourth | has_fifth * suffix_field(cells[at(five)], next_gap),
        GOES_ON * (int(six - three >= SUFFIX) | int(six == end)),
        signed(table.classes, cells[at(four)]) | -int(four - three != USUAL_GAP),
    )


@helper
def find_starts(
    table: LookupTable, cells: Bytes, starts: Ints, cell: int, givens: Givens
) -> tuple[int, int, Givens]:
    """A window of starts from `cell` leftward. Returns how many, and where to go on."""
    count, letters = 0, table.letters
    while cell > 0 and count < WINDOW:
        if cells[at(cell)] == SENTINEL:
            givens = cell, cell, cell, cell, cell, cell, cell
        elif cells[at(cell)] != BLANK_CODE:
            givens = cell, givens[0], givens[1], givens[2], givens[3], givens[4], givens[6]
        test, first = suffix_test(table, cells, givens), letter_number(cells, givens[0])
        pair = letters * first + letter_number(cells, givens[1])
        triple = letters * pair + letter_number(cells, givens[2])
        while cells[at(cell - 1)] < A:  # these starts see the same given letters
            fields, room = starts[at(count)], min(givens[6] - cell, REACH - 1)
            one, two = min(givens[0] - cell, room), min(givens[1] - cell, room)
            three, four = min(givens[2] - cell, room), min(givens[3] - cell, room)
            shape = signed(table.shapes, shape_number(one, two, three)) * int(three < room)
            fields[CELL], fields[ONE_AT], fields[TWO_AT], fields[THREE_AT] = cell, one, two, three
            fields[FOUR_AT], fields[ROOM] = four, room
            fields[ONE_ENTRY] = one_letter_entry(table, one, first)
            fields[TWO_ENTRY] = second = two_letter_entry(table, one, two, pair) * int(two < room)
            fields[THREE_ENTRY] = third = (shape + ENTRY * triple) * int(shape > 0)
            fields[MASK], fields[FOURTH], fields[FIFTH], fields[TESTED], fields[PART] = test
            fields[ABOVE] = three * (int(three < min(room, table.longest)) & int(shape == 0))
            prefetch(table.entries, second)
            prefetch(table.entries, second + table.plane * int(three - two > ENTRY + 1))
            prefetch(table.entries, third)
            count, cell = count + 1, cell - 1
            if cells[at(cell)] == SENTINEL or count == WINDOW:
                break
        else:
            cell -= 1
    return count, cell, givens
