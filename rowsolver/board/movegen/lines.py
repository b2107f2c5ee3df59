"""The board as kernels see it, with anchors and cross-checks kept up to date as tiles come and go.

A *line* is a row or a column. The search treats both alike, so the rows and then the columns lie
end to end, with an *edge* between them, and each square has two *places*. A *gap* is a place with
no tile, and an *anchor* is a gap beside a tile. A square's *cross-check* is the set of letters that
make a word there with the tiles of the crossing line.

A play's new tiles are packed six bits each, the last lowest: a letter, plus WILD_BIT for a `?`.

For example, with AT across, the square before the A is an anchor. For a play down through it, its
cross-check is {b, c, e, f, ...}: the letters that make a word of _AT.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.alphabet import FIRST_CAPITAL_CODE, FIRST_CODE
from rowsolver.board.movegen.anagrams import (
    AFTER,
    BEFORE,
    CONTEXT,
    Anagrams,
    completions_of,
    longer,
    slot_of,
    start_of,
)
from rowsolver.board.rules import RuleSet
from rowsolver.limits import BOARD_LETTERS
from rowsolver.machine.instructions import Bytes, Ints, Ints32, at, eight_holding, lowest_bit, wide
from rowsolver.machine.jit import helper, routine

WILD_INDEX = WILD_BIT = BOARD_LETTERS
NONE = -1
ANY_LETTER = -1  # This is a set with all 32 bits on.
CHUNK = 32  # One vector instruction reads so many places.

# The array `lines` is indexed by one of these fields, and then by a place.
(
    ALLOWED,  # A gap has its cross-check, a tile has its own letter, and an edge has nothing.
    EXTENDING,  # These letters may stand beside the tiles of the gap's own line.
    IS_ANCHOR,
    LETTER,  # It is NONE on a gap.
    POINTS,
    CROSS_POINTS,  # The crossing word's tiles have so many. It is NONE if there are no such tiles.
    LETTER_TIMES,
    WORD_TIMES,
    CROSSING,  # This is the same square's other place. It is 0 on an edge.
    PREVIOUS_GAP,
    NEXT_GAP,
    RUN_POINTS,  # The tiles from here to the next gap have so many points.
    RUN_KEY,  # They have this key in the anagram table.
) = range(_FIELDS := 13)
# These are the fields of a play. It runs from the place START to just before END. A pass or an
# exchange has a START of 0. PLACED are its new tiles, and LEAVE is the set of the rack's tiles that
# it keeps. ORDER settles ties.
START, END, PLACED, LEAVE, SCORE, ORDER = range(PLAY_FIELDS := 6)


class GameData(NamedTuple):
    """The words and the rules, which stay the same from turn to turn.

    `values` has the points of each letter, and of WILD_INDEX. The alphabet has so many `letters`.
    `start` is the place, in its row, that the first play must cover.
    """

    anagrams: Anagrams
    extensions: Ints32
    values: Ints
    letters: int
    bingo: int
    size: int
    start: int


def place_of(size: int, line: int, square: int) -> int:
    """Return the place of a square along a line. The columns are numbered on from the rows."""
    return line * (size + 1) + 1 + square


def empty_lines(rules: RuleSet) -> Ints32:
    """Return the array `lines` for an empty board."""
    size = rules.size
    lines = np.zeros((_FIELDS, (place_of(size, 2 * size, 8) // CHUNK + 1) * CHUNK), np.int32)
    places = np.arange(lines.shape[1])
    lines[[LETTER, CROSS_POINTS]], lines[EXTENDING] = NONE, ANY_LETTER
    lines[[PREVIOUS_GAP, NEXT_GAP]] = places - 1, places + 1
    for row, column in np.ndindex(size, size):
        both = [place_of(size, row, column), place_of(size, size + column, row)]
        lines[ALLOWED, both], lines[CROSSING, both] = ANY_LETTER, both[::-1]
        lines[LETTER_TIMES, both], lines[WORD_TIMES, both] = rules.multipliers(row, column)
        lines[IS_ANCHOR, both] = (row, column) == rules.start
    return lines


@helper
def nearest_gap(lines: Ints32, place: int, step: int) -> int:
    """Return the nearest gap before a place, for a `step` of -1, or after it, for 1."""
    place += step
    while lines[LETTER, at(place)] != NONE:
        place += step
    return place


@helper
def misfits(anagrams: Anagrams, lines: Ints32, start: int, end: int, word: int) -> int:
    """Return the set of a word's letters that are not allowed where they would lie.

    The word begins at index `word` of the anagram table, and would run from `start` to `end`.
    """
    allowed = eight_holding(lines[ALLOWED], start, anagrams.letters, word)
    for n in range(8, end - start, 8):
        allowed |= eight_holding(lines[ALLOWED], start + n, anagrams.letters, word + n) << n
    return ~allowed & (1 << end - start) - 1


@helper
def link(anagrams: Anagrams, lines: Ints32, gap: int, next_gap: int) -> None:
    """Make two gaps neighbours, and note the points and the key of the tiles between them."""
    points = key = 0
    for place in range(gap + 1, next_gap):
        points += lines[POINTS, at(place)]
        key += anagrams.keys[at(lines[LETTER, at(place)])]
    lines[NEXT_GAP, at(gap)], lines[PREVIOUS_GAP, at(next_gap)] = next_gap, gap
    lines[RUN_POINTS, at(gap)], lines[RUN_KEY, at(gap)] = points, key


@helper
def code_of_run(data: GameData, lines: Ints32, gap: int, step: int, length: int) -> int:
    """Return the code of the run of tiles on one side of a gap, for looking up its extensions."""
    code = 0
    for far in range(min(length, CONTEXT)):
        code = longer(code, lines[LETTER, at(gap + step * (far + 1))], data.letters)
    return code


@helper
def check_gap(data: GameData, lines: Ints32, gap: int) -> None:
    """Work out what this line's tiles allow on a gap, in this line and in the crossing one."""
    other, before = at(lines[CROSSING, at(gap)]), lines[PREVIOUS_GAP, at(gap)]
    if not other:
        return
    anagrams, start, end = data.anagrams, before + 1, lines[NEXT_GAP, at(gap)]
    lines[EXTENDING, at(gap)] = (
        data.extensions[AFTER, at(code_of_run(data, lines, gap, -1, gap - start))]
        & data.extensions[BEFORE, at(code_of_run(data, lines, gap, 1, end - gap - 1))]
    )
    allowed, points = ANY_LETTER, NONE
    if end - start > 1:
        allowed, points = 0, lines[RUN_POINTS, at(before)] + lines[RUN_POINTS, at(gap)]
        key = lines[RUN_KEY, at(before)] + lines[RUN_KEY, at(gap)]
        letters = completions_of(anagrams, end - start, key)
        while letters:
            slot = slot_of(anagrams, end - start, key + anagrams.keys[at(lowest_bit(letters))])
            letters &= letters - 1
            word, stop = start_of(anagrams, slot), start_of(anagrams, slot + 1)
            while word < stop:
                fits = misfits(anagrams, lines, start, end, word) & ~(1 << gap - start) == 0
                allowed |= int(fits) << int(anagrams.letters[at(word + gap - start)])
                word += end - start
    lines[ALLOWED, other], lines[CROSS_POINTS, other] = allowed, points
    is_anchor = points != NONE or lines[CROSS_POINTS, at(gap)] != NONE
    lines[IS_ANCHOR, other] = lines[IS_ANCHOR, at(gap)] = is_anchor


@routine
def check_around(data: GameData, lines: Ints32, place: int) -> None:
    """Update the gaps at the ends of the runs that touch a changed place. No others change."""
    gap = nearest_gap(lines, place, -1)
    while gap <= place:
        link(data.anagrams, lines, gap, nearest_gap(lines, gap, 1))
        check_gap(data, lines, gap)
        gap = wide(lines[NEXT_GAP, at(gap)])
    check_gap(data, lines, gap)


@helper
def set_square(lines: Ints32, place: int, letter: int, points: int) -> None:
    """Put a letter, or NONE, on both places of a square."""
    for here in (at(place), at(lines[CROSSING, at(place)])):
        lines[LETTER, here], lines[POINTS, here] = letter, points
        lines[ALLOWED, here], lines[IS_ANCHOR, here] = int(letter >= 0) << letter % 32, False


@routine
def make_play(data: GameData, lines: Ints32, play: Ints) -> None:
    """Put a play's tiles on the board, and update the gaps around them."""
    tiles = play[PLACED]
    for place in range(play[END] - 1, play[START] - 1, -1):
        if lines[LETTER, at(place)] == NONE:
            set_square(lines, place, tiles & 31, 0 if tiles & WILD_BIT else data.values[tiles & 31])
            check_around(data, lines, wide(lines[CROSSING, at(place)]))
            tiles >>= 6
    check_around(data, lines, play[START])


@helper
def copy_lines(source: Ints32, target: Ints32) -> None:
    """Copy one board's lines over another's."""
    for n in range(source.size):
        target.flat[at(n)] = source.flat[at(n)]


@helper
def update(data: GameData, lines: Ints32, shown: Bytes, board: bytes) -> None:
    """Bring the lines from the board `shown` to `board`. Both are codes, row by row."""
    tiles = 0
    for square in range(len(board)):
        symbol = int(board[square])
        tiles += int(symbol != ord("."))
        if symbol != shown[at(square)]:
            letter = NONE if symbol == ord(".") else symbol - FIRST_CAPITAL_CODE & 31
            points = data.values[letter] if FIRST_CAPITAL_CODE <= symbol < FIRST_CODE else 0
            set_square(lines, 1 + square + square // data.size, letter, points)
    for square in range(len(board)):
        if board[square] != shown[at(square)]:
            place, shown[square] = 1 + square + square // data.size, board[square]
            check_around(data, lines, place)
            check_around(data, lines, wide(lines[CROSSING, place]))
    both = data.start, wide(lines[CROSSING, data.start])
    is_beside_a_tile = max(lines[CROSS_POINTS, both[0]], lines[CROSS_POINTS, both[1]]) != NONE
    for place in both:
        lines[IS_ANCHOR, place] = lines[LETTER, place] == NONE and (is_beside_a_tile or not tiles)
