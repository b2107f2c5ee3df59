"""A rack as kernels see it. A set of its tiles is a bit mask.

For example, on the rack ?AAT the tiles showing A are 0b0110. Playing an A from 0b1111 keeps 0b1101.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import RACK_SIZE, TILES
from rowsolver.board.search.leaves import TURN_COST
from rowsolver.board.search.lines import ALL_LETTERS, NONE, WILD_INDEX, GameData
from rowsolver.machine.instructions import Floats, Ints, at, ints
from rowsolver.machine.jit import helper


class Rack(NamedTuple):
    tiles: Ints  # [place on the rack] -> a letter or WILD_INDEX
    showing: Ints  # [letter or WILD_INDEX] -> the set of tiles that show it
    letters_of: Ints  # [set of tiles] -> the letters that they can play
    points_of: Ints  # [set of tiles] -> their points
    leave_values: Floats  # [set of tiles kept] -> what is added to the score, to rank a play


def new_rack() -> Rack:
    sets = 1 << RACK_SIZE
    return Rack(ints(RACK_SIZE), ints(len(TILES)), ints(sets), ints(sets), np.zeros(sets))


@helper
def index_rack(data: GameData, rack: Rack, size: int) -> None:
    """Work out the rest from the first `size` of `tiles`."""
    rack.showing[:] = 0
    for tile in range(size):
        letter = rack.tiles[tile]
        rack.showing[letter] |= 1 << tile
        letters = ALL_LETTERS if letter == WILD_INDEX else 1 << letter
        points = data.values[letter]
        for others in range(1 << tile):
            rack.letters_of[at(others | 1 << tile)] = rack.letters_of[at(others)] | letters
            rack.points_of[at(others | 1 << tile)] = rack.points_of[at(others)] + points


@helper
def read_rack(data: GameData, rack: Rack, symbols: bytes) -> int:
    """Returns the set of all its tiles."""
    for tile, symbol in enumerate(symbols):
        rack.tiles[tile] = WILD_INDEX if symbol == ord("?") else int(symbol) - ord("A")
    index_rack(data, rack, len(symbols))
    return (1 << len(symbols)) - 1


@helper
def take(rack: Rack, kept: int, letter: int, as_wild: int) -> int:
    """The tiles kept after playing a letter, or NONE. Of equal tiles the first goes: no repeats."""
    tiles = kept & rack.showing[at(WILD_INDEX if as_wild else letter)]
    return int(kept ^ (tiles & -tiles)) if tiles else NONE


@helper
def top_tile(data: GameData, rack: Rack, held: int, allowed: int) -> int:
    """The points of the best tile among the letters allowed."""
    points = 0
    for tile in range(RACK_SIZE):
        letter = rack.tiles[tile]
        points = max(points, (held >> tile & allowed >> letter & 1) * data.values[at(letter)])
    return points


@helper
def fill_endgame_values(rack: Rack, size: int) -> None:
    """As `leaves.endgame_values`."""
    for kept in range(1 << size):
        rack.leave_values[kept] = -2 * rack.points_of[kept] - TURN_COST * (kept > 0)
