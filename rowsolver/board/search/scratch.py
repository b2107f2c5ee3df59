"""The play generator's working space, in which its caller also says what is wanted."""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE
from rowsolver.machine.instructions import Floats, Ints, ints

EVERY, BEST, GOING_OUT = range(3)  # which plays are wanted
# The fields of `Scratch.notes`. RACK_KEY is the rack's key among the anagrams.
FOUND, HELD, WANTED, PLACE, BEST_PLACE, WILDS, RACK_KEY, IS_TOO_SMALL = range(8)
PLACE_BITS = 14


class Scratch(NamedTuple):
    notes: Ints
    floor: Floats  # [0]: the value of the best play so far
    top_points: Ints  # [n] -> the most points that n tiles of the rack have
    own_points: Ints  # [n] -> the same, of n that make a word by themselves; or NONE
    top_leave: Floats  # [n] -> the best leave's value after playing n tiles
    parts: Ints  # [part, field], shortest first
    part_starts: Ints  # [length] -> its first part
    places: Ints
    stack: Ints


def new_scratch(parts: int = 1 << 15) -> Scratch:
    """Kernels cannot allocate. If one notes that this IS_TOO_SMALL, try again with more `parts`."""
    return Scratch(
        notes=ints(8),
        floor=np.zeros(1),
        top_points=ints(RACK_SIZE + 1),
        own_points=ints(RACK_SIZE + 1),
        top_leave=np.zeros(RACK_SIZE + 1),
        parts=ints(parts, 4),
        part_starts=ints(RACK_SIZE + 1),
        places=ints(2 * LARGEST_BOARD**2),
        stack=ints(2 * 26 * RACK_SIZE + 1, 4),
    )
