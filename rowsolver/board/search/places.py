"""Where a play could go, and the most that it could be worth there.

A *place* is an anchor and a length of left part. When only the best play is wanted, places are
tried in the order of these bounds, until none can do better.

For example, if two places have bounds of 40 and 25, and the first yields a play of 31, then the
second is never searched.
"""

import numpy as np

from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.anagrams import may_spell
from rowsolver.board.search.lines import (
    ALLOWED,
    CROSS_POINTS,
    IS_ANCHOR,
    LETTER,
    LETTER_TIMES,
    NONE,
    POINTS,
    TOP_POINTS,
    WORD_TIMES,
    GameData,
    first_tile,
)
from rowsolver.board.search.racks import Rack, top_tile
from rowsolver.board.search.scratch import (
    BEST,
    GOING_OUT,
    HELD,
    PLACE_BITS,
    RACK_KEY,
    WANTED,
    WILDS,
    Scratch,
)
from rowsolver.machine.instructions import Ints32, at, count_bits, lowest_bit
from rowsolver.machine.jit import helper


@helper
def prepare_bounds(rack: Rack, held: int, scratch: Scratch) -> None:
    scratch.top_points[:] = 0
    scratch.top_leave[:] = -np.inf
    for played in range(held + 1):
        if played & held == played:
            n = at(count_bits(played))
            scratch.top_points[n] = max(scratch.top_points[n], rack.points_of[at(played)])
            scratch.top_leave[n] = max(scratch.top_leave[n], rack.leave_values[at(held ^ played)])


@helper
def possible_ends(
    data: GameData, line: Ints32, span: tuple[int, int], letters: int, scratch: Scratch
) -> tuple[int, float]:
    """Where a wanted play from a start through an anchor could end, and its highest worth."""
    start, anchor = span
    notes, floor, best_tile = scratch.notes, scratch.floor[0], scratch.top_points[1]
    wanted, rack_size, key = notes[WANTED], count_bits(notes[HELD]), notes[RACK_KEY]
    anagrams = data.anagrams.with_wild if notes[WILDS] else data.anagrams.words
    ends = placed = points = cross_points = 0
    times, most = 1, -np.inf
    for square in range(start, anchor):
        here = line[at(square)]
        if here[LETTER] != NONE:
            points += here[POINTS]
            key += data.anagrams.keys[at(here[LETTER])]
        else:
            placed, times = placed + 1, times * here[WORD_TIMES]
            points += (here[LETTER_TIMES] - 1) * best_tile
    square = anchor
    while placed < rack_size and line[at(square), ALLOWED] & letters:
        here = line[at(square)]
        crosses = here[CROSS_POINTS] != NONE
        tile = here[TOP_POINTS] if crosses else best_tile
        placed, times = placed + 1, times * here[WORD_TIMES]
        points += (here[LETTER_TIMES] - 1) * tile
        cross_points += (
            crosses * here[WORD_TIMES] * (here[CROSS_POINTS] + here[LETTER_TIMES] * tile)
        )
        square += 1
        while line[at(square), LETTER] != NONE:
            points += line[at(square), POINTS]
            key += data.anagrams.keys[at(line[at(square), LETTER])]
            square += 1
        is_alone = placed == square - start
        tiles = scratch.own_points[at(placed)] if is_alone else scratch.top_points[at(placed)]
        can_end = (tiles != NONE) & ((placed == rack_size) | (wanted != GOING_OUT))
        if placed == rack_size and notes[WILDS] < 2:
            can_end &= may_spell(anagrams, key)
        score = (points + tiles) * times + cross_points + data.bingo * (placed == RACK_SIZE)
        worth = score + scratch.top_leave[at(placed)] if can_end else -np.inf
        ends |= int(can_end & (worth >= floor)) << square
        most = max(most, worth)
    return ends, most


@helper
def list_places(data: GameData, lines: Ints32, rack: Rack, scratch: Scratch) -> int:
    """Each as its bound, above its position. The first on the board compares greatest."""
    count, is_ranked, held = 0, scratch.notes[WANTED] == BEST, scratch.notes[HELD]
    letters = rack.letters_of[held]
    for number, line in enumerate(lines):
        anchors = 0
        for square in range(len(line) - 1):
            here = line[at(square)]
            anchors |= (here[IS_ANCHOR] & (here[ALLOWED] & letters != 0)) << square
        rest = anchors if is_ranked else 0
        while rest:
            here = line[at(lowest_bit(rest))]
            here[TOP_POINTS] = top_tile(data, rack, held, here[ALLOWED])
            rest &= rest - 1
        while anchors:
            anchor = lowest_bit(anchors)
            anchors &= anchors - 1
            start = first_tile(line, anchor)
            for length in range(
                min(count_bits(scratch.notes[HELD]), anchor + 1) if start == anchor else 1
            ):
                if length and line[at(anchor - length), IS_ANCHOR]:
                    break
                ends, most = 1, 0.0
                if is_ranked:
                    ends, most = possible_ends(
                        data, line, (start - length, anchor), letters, scratch
                    )
                if ends:
                    bound = int(np.ceil(min(max(most, -1e14), 1e14)))
                    scratch.places[at(count)] = (
                        (bound + 1 << PLACE_BITS) - 1 - (number << 8 | anchor << 3 | length)
                    )
                    count += 1
    return count
