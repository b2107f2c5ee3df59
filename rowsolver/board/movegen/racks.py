"""A rack as kernels see it, and the *subracks* of it that a play could use.

A set of the rack's tiles is a bit mask, so there are only 128 sets, and all that is needed of each
can be worked out once for the rack. For example, on the rack ?AAT the tiles showing A are 0b0110.

The subracks are listed in the generator's working space, so that comes first.
"""

import math
from typing import NamedTuple

import numpy as np

from rowsolver.alphabet import FIRST_CAPITAL_CODE
from rowsolver.board.movegen.anagrams import completions_of, may_spell
from rowsolver.board.movegen.leaves import TURN_COST
from rowsolver.board.movegen.lines import ANY_LETTER, WILD_INDEX, GameData
from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE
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

# The generator's working space

EVERY, BEST, GOING_OUT = range(3)  # These say which plays are wanted.
# These are the fields of `Buffers.control`. The caller sets HELD, the set of the rack's tiles that
# may be played, and WANTED. FOUND counts the plays so far, and LEAST is `floor`, rounded up.
FOUND, HELD, WANTED, LEAST = range(4)
BUCKETS = 96
WIDTH = 40  # This is the most subracks of one size, rounded up for vector instructions.
LIMIT = 1 << 29  # Bounds are clipped to this size, so that their sums fit in 32 bits.


class Buffers(NamedTuple):
    """The arrays in which the generator works.

    control         What is wanted, and how the search stands.
    floor           Its one number is the worth of the best play so far.
    subracks        For each size, the set of distinct subracks.
    subrack_fields  It is indexed by a size, a field and a subrack's number.
    most            For each size and playthrough, the most that a subrack's points and leave give.
    spans           It is indexed by a span's number and a field.
    buckets         The first span of each bucket, with the highest bounds first.
    """

    control: Ints
    floor: Floats
    subracks: Ints
    subrack_fields: Ints32
    most: Ints32
    spans: Ints32
    buckets: Ints


def new_buffers() -> Buffers:
    """Return working space for one thread. Kernels cannot allocate their own."""
    sizes, spans = RACK_SIZE + 1, 2 * LARGEST_BOARD**2 * RACK_SIZE + 2
    return Buffers(
        control=ints(4),
        floor=np.zeros(1),
        subracks=ints(sizes),
        subrack_fields=np.zeros((sizes, 4, WIDTH), np.int32),
        most=np.zeros((sizes, 32), np.int32),
        spans=np.zeros((spans, 8), np.int32),
        buckets=ints(BUCKETS),
    )


# A rack


class Rack(NamedTuple):
    """A rack's tiles, and tables about them.

    tiles         For each place on the rack, a letter or WILD_INDEX.
    showing       For each letter and WILD_INDEX, the set of tiles that show it.
    plays_as      For each place on the rack, the set of letters that its tile can play.
    points_of     For each set of tiles, their points.
    top_of        For each set, the points of its best tile.
    key_of        For each set, its key in the anagram table.
    twins_of      For each set, the tiles that are equal to one of its own and come before it.
    leave_values  For each set that is kept, what is added to a play's score to rank it.
    """

    tiles: Ints
    showing: Ints
    plays_as: Ints32
    points_of: Ints
    top_of: Ints
    key_of: Ints
    twins_of: Ints
    leave_values: Floats


def new_rack() -> Rack:
    """Return an empty rack, for a kernel to fill."""
    sets, plays_as = 1 << RACK_SIZE, np.zeros(8, np.int32)
    points, top, key, twins = ints(4, sets)
    return Rack(
        ints(RACK_SIZE), ints(WILD_INDEX + 1), plays_as, points, top, key, twins, np.zeros(sets)
    )


@helper
def index_rack(data: GameData, rack: Rack, size: int) -> None:
    """Fill in all the tables but `leave_values`, from the first `size` of the rack's `tiles`."""
    rack.showing[:] = 0
    for tile in range(size):
        letter = rack.tiles[tile]
        twins, points, key = rack.showing[letter], data.values[letter], data.anagrams.keys[letter]
        rack.showing[letter] |= 1 << tile
        rack.plays_as[tile] = ANY_LETTER if letter == WILD_INDEX else 1 << letter
        for others in range(1 << tile):
            old, new = at(others), at(others + (1 << tile))
            rack.points_of[new] = rack.points_of[old] + points
            rack.key_of[new] = rack.key_of[old] + key
            rack.top_of[new] = max(rack.top_of[old], points)
            rack.twins_of[new] = rack.twins_of[old] | twins


@helper
def read_rack(data: GameData, rack: Rack, symbols: bytes) -> int:
    """Put the tiles with these codes on the rack, and return the set of them all."""
    for tile, symbol in enumerate(symbols):
        rack.tiles[tile] = WILD_INDEX if symbol == ord("?") else int(symbol) - FIRST_CAPITAL_CODE
    index_rack(data, rack, len(symbols))
    return (1 << len(symbols)) - 1


@helper
def fill_endgame_values(rack: Rack, size: int) -> None:
    """Fill in the leave values for an empty bag, as `leaves.endgame_values` does in Python."""
    for kept in range(1 << size):
        rack.leave_values[kept] = -2 * rack.points_of[kept] - TURN_COST * (kept > 0)


# Subracks: the sets of a rack's tiles that a play could use.
#
# The subracks of one size are numbered, and there are 35 at most. So a set of them is one bit mask.
# A span's *playthrough* is its one tile's letter, or ALONE if it has none, or SEVERAL.
#
# For example, the subracks of two tiles are 0b011, 0b101, 0b110 and so on. Of these three, the
# first and the last hold tile 1, so their bits in `MEETING[0b010, 2]` are 0b101.

LATE_LETTER, ALONE, SEVERAL = 28, 29, 30  # The letters from the 29th on count as one.
# These are the fields of a subrack: the set of playthroughs that it may meet, and then its
# leave plus once, twice and three times its points.
PLAYTHROUGHS, ONCE, _, THRICE = range(4)
TOP_POINTS = 31  # `Buffers.most` has room here for the most points that a subrack has.

_SETS = np.arange(1 << RACK_SIZE)
_BY_SIZE = [_SETS[np.bitwise_count(_SETS) == size] for size in range(RACK_SIZE + 1)]
# SUBRACKS[size, number] is a set of tiles, and _NUMBERS[set of tiles] is its number.
SUBRACKS = np.array([np.pad(subracks, (0, WIDTH - len(subracks))) for subracks in _BY_SIZE])
_NUMBERS = (_SETS[:, None, None] == SUBRACKS).any(axis=1).argmax(axis=1)
# MEETING[set of tiles, size] is the set of subracks that have one of those tiles.
MEETING = (SUBRACKS & _SETS[:, None, None] != 0) @ (1 << np.arange(WIDTH))
_PLAYTHROUGH_BITS = (1 << np.arange(32)).astype(np.int32)


@helper
def rounded_up(worth: float) -> int:
    """Return a worth as a whole number that is no smaller, unless it is beyond LIMIT."""
    return math.ceil(min(max(worth, -LIMIT), LIMIT))


@helper
def playthroughs_of(data: GameData, rack: Rack, subrack: int) -> int:
    """Return the set of playthroughs with which a subrack may make a word."""
    size, key = count_bits(subrack), rack.key_of[at(subrack)]
    wilds = count_bits(subrack & rack.showing[WILD_INDEX])
    letters = completions_of(data.anagrams, size + int(not wilds), key)
    if wilds:
        return (1 << ALONE) - 1 | int(wilds > 1 or letters != 0) << ALONE | 1 << SEVERAL
    letters = letters & (1 << LATE_LETTER) - 1 | int(letters >> LATE_LETTER != 0) << LATE_LETTER
    return letters | may_spell(data.anagrams, size, key) << ALONE | 1 << SEVERAL


@helper
def list_subracks(data: GameData, rack: Rack, buffers: Buffers) -> None:
    """List the subracks of the HELD tiles in the buffers, with the most that each size can add.

    Of equal tiles a subrack has only the first ones, so that no play is found twice.
    """
    subrack = held = buffers.control[HELD]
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
            # This keeps to 32 bits throughout, so that it is done eight at a time.
            for playthrough in range(32):
                meets = np.int32(_PLAYTHROUGH_BITS[playthrough] & np.int32(playthroughs)) != 0
                most[playthrough] = max(most[playthrough], worth if meets else np.int32(-2 * LIMIT))
            most[TOP_POINTS] = max(most[TOP_POINTS], points)
        subrack = subrack - 1 & held if buffers.control[WANTED] != GOING_OUT else 0


@helper
def subracks_for(buffers: Buffers, size: int, playthrough: int, times: int, least: int) -> int:
    """Return the subracks of a size that may meet a playthrough, and may add at least `least`.

    `times` is the span's word multiplier.
    """
    fields, subracks = buffers.subrack_fields[at(size)], 0
    least -= max(0, times - THRICE) * buffers.most[at(size), TOP_POINTS]
    for n in range(0, WIDTH, 8):
        worthy = eight_reaching(fields[at(min(times, THRICE))], n, least)
        subracks |= (worthy & eight_sharing(fields[PLAYTHROUGHS], n, 1 << playthrough)) << n
    return int(subracks & buffers.subracks[at(size)])
