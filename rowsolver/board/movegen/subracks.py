"""Subracks: the sets of a rack's tiles that a play could use.

The subracks of one size are numbered, and there are 35 at most. So a set of them is one bit mask. A
span's *playthrough* is its one tile's letter, or ALONE if it has none, or SEVERAL.

For example, the subracks of two tiles are 0b011, 0b101, 0b110 and so on. Of these three, the first
and the last hold tile 1, so their bits in `MEETING[0b010, 2]` are 0b101.
"""

import math

import numpy as np

from rowsolver.board.movegen.anagrams import completions_of, may_spell
from rowsolver.board.movegen.buffers import GOING_OUT, HELD, LIMIT, WANTED, WIDTH, Buffers
from rowsolver.board.movegen.lines import WILD_INDEX, GameData
from rowsolver.board.movegen.racks import Rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import at, count_bits, eight_reaching, eight_sharing
from rowsolver.machine.jit import helper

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
