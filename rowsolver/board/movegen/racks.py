"""A rack as kernels see it. A set of its tiles is a bit mask.

For example, on the rack ?AAT the tiles showing A are 0b0110, and the twins of 0b0100 are 0b0010.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.alphabet import FIRST_CAPITAL_CODE
from rowsolver.board.movegen.leaves import TURN_COST
from rowsolver.board.movegen.lines import ANY_LETTER, WILD_INDEX, GameData
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import Floats, Ints, Ints32, at, ints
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
