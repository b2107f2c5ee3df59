"""A rack as kernels see it. A set of its tiles is a bit mask.

For example, on the rack ?AAT the tiles showing A are 0b0110, and the twins of 0b0100 are 0b0010.
"""

import math
from typing import NamedTuple

import numpy as np

from rowsolver.alphabet import FIRST_CAPITAL_CODE
from rowsolver.board.movegen.anagrams import completions_of, may_spell
from rowsolver.board.movegen.buffers import GOING_OUT, HELD, LIMIT, WANTED, WIDTH, Buffers
from rowsolver.board.movegen.leaves import TURN_COST
from rowsolver.board.movegen.lines import ANY_LETTER, WILD_INDEX, GameData
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import (
    Floats,
    Ints,
    Ints32,
    at,
    count_bits,
    eight_reaching,
    eight_sharing,
    ints,
)
from rowsolver.machine.jit import helper


class Rack(NamedTuple):
    tiles: Ints  # [place on the rack] -> a letter or WILD_INDEX
    showing: Ints  # [letter or WILD_INDEX] -> the set of tiles that show it
    plays_as: Ints32  # [place on the rack] -> the set of letters that it can play
    points_of: Ints  # [set of tiles] -> their points
    top_of: Ints  # [set of tiles] -> the points of the best
    key_of: Ints  # [set of tiles] -> their key among the anagrams
    twins_of: Ints  # [set of tiles] -> the tiles that are equal to one of them, and come before it
    leave_values: Floats  # [set of tiles kept] -> what is added to the score, to rank a play


def new_rack() -> Rack:
    sets, plays_as = 1 << RACK_SIZE, np.zeros(8, np.int32)
    points, top, key, twins = ints(4, sets)
    return Rack(
        ints(RACK_SIZE), ints(WILD_INDEX + 1), plays_as, points, top, key, twins, np.zeros(sets)
    )


@helper
def index_rack(data: GameData, rack: Rack, size: int) -> None:
    """Work out the rest from the first `size` of `tiles`."""
    rack.showing[:] = 0
    for tile in range(size):
        letter = rack.tiles[tile]
        twins, points, key = rack.showing[letter], data.values[letter], data.anagrams.keys[letter]
        rack.showing[letter] |= 1 << tile
        rack.plays_as[tile] = ANY_LETTER if letter == WILD_INDEX else 1 << letter
        for others in range(1 << tile):
            old, new = at(others), at(others + (1 << tile))
            rack.points_of[new], rack.key_of[new] = (
                rack.points_of[old] + points,
                rack.key_of[old] + key,
            )
            rack.top_of[new], rack.twins_of[new] = (
                max(rack.top_of[old], points),
                rack.twins_of[old] | twins,
            )


@helper
def read_rack(data: GameData, rack: Rack, symbols: bytes) -> int:
    """Returns the set of all its tiles."""
    for tile, symbol in enumerate(symbols):
        rack.tiles[tile] = WILD_INDEX if symbol == ord("?") else int(symbol) - FIRST_CAPITAL_CODE
    index_rack(data, rack, len(symbols))
    return (1 << len(symbols)) - 1


@helper
def fill_endgame_values(rack: Rack, size: int) -> None:
    """As `leaves.endgame_values`."""
    for kept in range(1 << size):
        rack.leave_values[kept] = -2 * rack.points_of[kept] - TURN_COST * (kept > 0)


# Subracks: the sets of a rack's tiles that a play could use.
#
# The subracks of one size are numbered, and there are 35 at most. So a set of them is one bit mask.
# A span's *playthrough* is its one tile's letter, or ALONE if it has none, or SEVERAL.
#
# For example, the subracks of two tiles are 0b011, 0b101, 0b110 and so on. Of these three, the
# first and the last hold tile 1, so their bits in `MEETING[0b010, 2]` are 0b101.

LATE_LETTER, ALONE, SEVERAL = 28, 29, 30  # letters from the 29th on count as one
# The fields of a subrack: the set of playthroughs that it may meet, and then its leave plus
# once, twice and three times its points.
PLAYTHROUGHS, ONCE, _, THRICE = range(4)
TOP_POINTS = 31  # `Buffers.most` has room here for the most points that a subrack has

_SETS = np.arange(1 << RACK_SIZE)
_BY_SIZE = [_SETS[np.bitwise_count(_SETS) == size] for size in range(RACK_SIZE + 1)]
SUBRACKS = np.array(
    [np.pad(subracks, (0, WIDTH - len(subracks))) for subracks in _BY_SIZE]
)  # [size, number]
_NUMBERS = (_SETS[:, None, None] == SUBRACKS).any(axis=1).argmax(axis=1)
# [set of tiles, size] -> the subracks that have one of them
MEETING = (SUBRACKS & _SETS[:, None, None] != 0) @ (1 << np.arange(WIDTH))
_PLAYTHROUGH_BITS = (1 << np.arange(32)).astype(np.int32)


@helper
def rounded_up(worth: float) -> int:
    return math.ceil(min(max(worth, -LIMIT), LIMIT))


@helper
def playthroughs_of(data: GameData, rack: Rack, subrack: int) -> int:
    size, key = count_bits(subrack), rack.key_of[at(subrack)]
    wilds = count_bits(subrack & rack.showing[WILD_INDEX])
    letters = completions_of(data.anagrams, size + int(not wilds), key)
    if wilds:
        return (1 << ALONE) - 1 | int(wilds > 1 or letters != 0) << ALONE | 1 << SEVERAL
    letters = letters & (1 << LATE_LETTER) - 1 | int(letters >> LATE_LETTER != 0) << LATE_LETTER
    return letters | may_spell(data.anagrams, size, key) << ALONE | 1 << SEVERAL


@helper
def list_subracks(data: GameData, rack: Rack, buffers: Buffers) -> None:
    """Of equal tiles a subrack has the first, so that no play is found twice."""
    subrack = held = buffers.notes[HELD]
    buffers.subracks[:] = 0
    for row in range(1, count_bits(held) + 1):
        for playthrough in range(32):
            buffers.most[row, playthrough] = -2 * LIMIT * (playthrough != TOP_POINTS)
    while subrack:
        if not rack.twins_of[at(subrack)] & (held ^ subrack):
            size, number = at(count_bits(subrack)), _NUMBERS[at(subrack)]
            points, playthroughs = rack.points_of[at(subrack)], playthroughs_of(data, rack, subrack)
            leave = rounded_up(rack.leave_values[at(held ^ subrack)])
            buffers.subracks[size] |= 1 << number
            buffers.subrack_fields[size, PLAYTHROUGHS, at(number)] = playthroughs
            for times in range(ONCE, THRICE + 1):
                buffers.subrack_fields[size, times, at(number)] = leave + times * points
            most, worth = buffers.most[size], np.int32(leave + points)
            for playthrough in range(
                32
            ):  # in 32 bits throughout, so that it is done eight at a time
                meets = np.int32(_PLAYTHROUGH_BITS[playthrough] & np.int32(playthroughs)) != 0
                most[playthrough] = max(most[playthrough], worth if meets else np.int32(-2 * LIMIT))
            most[TOP_POINTS] = max(most[TOP_POINTS], points)
        subrack = subrack - 1 & held if buffers.notes[WANTED] != GOING_OUT else 0


@helper
def subracks_for(buffers: Buffers, size: int, playthrough: int, times: int, least: int) -> int:
    """Those that may meet a playthrough, and add `least` under a word multiplier."""
    fields, subracks = buffers.subrack_fields[at(size)], 0
    least -= max(0, times - THRICE) * buffers.most[at(size), TOP_POINTS]
    for n in range(0, WIDTH, 8):
        worthy = eight_reaching(fields[at(min(times, THRICE))], n, least)
        subracks |= (worthy & eight_sharing(fields[PLAYTHROUGHS], n, 1 << playthrough)) << n
    return int(subracks & buffers.subracks[at(size)])
