"""Hands: the sets of a rack's tiles that a play could use.

The hands of one size are numbered, and there are 35 at most. So a set of them is one bit mask. A
span has a *need*: to make a word with its one tile, or ALONE, or with SEVERAL tiles.

For example, the hands of two tiles are 0b011, 0b101, 0b110 and so on. Of these three, the first
and the last hold tile 1, so their bits in `MEETING[0b010, 2]` are 0b101.
"""

import math

import numpy as np

from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.anagrams import completions_of, may_spell
from rowsolver.board.search.lines import ALL_LETTERS, WILD_INDEX, GameData
from rowsolver.board.search.racks import Rack
from rowsolver.board.search.scratch import GOING_OUT, HELD, LIMIT, WANTED, WIDTH, Scratch
from rowsolver.machine.instructions import at, count_bits, eight_reaching, eight_sharing
from rowsolver.machine.jit import helper

ALONE, SEVERAL = 26, 27
# The fields of a hand: the set of needs that it may meet, and then its leave plus once, twice and
# three times its points.
NEEDS, ONCE, _, THRICE = range(4)
TOP_POINTS = 31  # `Scratch.most` has room here for the most points that a hand has

_SETS = np.arange(1 << RACK_SIZE)
_BY_SIZE = [_SETS[np.bitwise_count(_SETS) == size] for size in range(RACK_SIZE + 1)]
HANDS = np.array([np.pad(hands, (0, WIDTH - len(hands))) for hands in _BY_SIZE])  # [size, number]
_NUMBERS = (_SETS[:, None, None] == HANDS).any(axis=1).argmax(axis=1)
# [set of tiles, size] -> the hands that have one of them
MEETING = (HANDS & _SETS[:, None, None] != 0) @ (1 << np.arange(WIDTH))
_NEED_BITS = (1 << np.arange(32)).astype(np.int32)


@helper
def rounded_up(worth: float) -> int:
    return math.ceil(min(max(worth, -LIMIT), LIMIT))


@helper
def needs_met(data: GameData, rack: Rack, hand: int) -> int:
    size, key = count_bits(hand), rack.key_of[at(hand)]
    wilds = count_bits(hand & rack.showing[WILD_INDEX])
    letters = completions_of(data.anagrams, size + int(not wilds), key)
    if wilds:
        return ALL_LETTERS | int(wilds > 1 or letters != 0) << ALONE | 1 << SEVERAL
    return letters | may_spell(data.anagrams, size, key) << ALONE | 1 << SEVERAL


@helper
def list_hands(data: GameData, rack: Rack, scratch: Scratch) -> None:
    """Of equal tiles a hand has the first, so that no play is found twice."""
    hand = held = scratch.notes[HELD]
    scratch.hands[:] = 0
    for row in range(1, count_bits(held) + 1):
        for need in range(32):
            scratch.most[row, need] = -2 * LIMIT * (need != TOP_POINTS)
    while hand:
        if not rack.twins_of[at(hand)] & (held ^ hand):
            size, number = at(count_bits(hand)), _NUMBERS[at(hand)]
            points, needs = rack.points_of[at(hand)], needs_met(data, rack, hand)
            leave = rounded_up(rack.leave_values[at(held ^ hand)])
            scratch.hands[size] |= 1 << number
            scratch.hand_fields[size, NEEDS, at(number)] = needs
            for times in range(ONCE, THRICE + 1):
                scratch.hand_fields[size, times, at(number)] = leave + times * points
            most, worth = scratch.most[size], np.int32(leave + points)
            for need in range(32):  # in 32 bits throughout, so that it is done eight at a time
                meets = np.int32(_NEED_BITS[need] & np.int32(needs)) != 0
                most[need] = max(most[need], worth if meets else np.int32(-2 * LIMIT))
            most[TOP_POINTS] = max(most[TOP_POINTS], points)
        hand = hand - 1 & held if scratch.notes[WANTED] != GOING_OUT else 0


@helper
def hands_for(scratch: Scratch, size: int, need: int, times: int, least: int) -> int:
    """Those that may meet a need, and add `least` under a word multiplier."""
    fields, hands = scratch.hand_fields[at(size)], 0
    least -= max(0, times - THRICE) * scratch.most[at(size), TOP_POINTS]
    for n in range(0, WIDTH, 8):
        worthy = eight_reaching(fields[at(min(times, THRICE))], n, least)
        hands |= (worthy & eight_sharing(fields[NEEDS], n, 1 << need)) << n
    return int(hands & scratch.hands[at(size)])
