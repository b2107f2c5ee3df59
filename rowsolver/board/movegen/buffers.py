"""The play generator's working space, in which its caller also says what is wanted."""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE
from rowsolver.machine.instructions import Floats, Ints, Ints32, ints

EVERY, BEST, GOING_OUT = range(3)  # which plays are wanted
FOUND, HELD, WANTED, LEAST = range(4)  # the fields of `Buffers.notes`; LEAST is `floor`, rounded up
BUCKETS = 96
WIDTH = 40  # the most subracks of one size, rounded up for vector instructions
LIMIT = 1 << 29  # bounds are clipped to this size, so that their sums fit in 32 bits


class Buffers(NamedTuple):
    notes: Ints
    floor: Floats  # [0]: the worth of the best play so far
    subracks: Ints  # [size] -> the set of distinct subracks
    subrack_fields: Ints32  # [size, field, subrack]
    most: Ints32  # [size, playthrough] -> the most that such a subrack's points and leave give
    spans: Ints32  # [span, field]
    buckets: Ints  # the first span of each, the highest bounds first


def new_buffers() -> Buffers:
    """Kernels cannot allocate."""
    sizes, spans = RACK_SIZE + 1, 2 * LARGEST_BOARD**2 * RACK_SIZE + 2
    return Buffers(
        notes=ints(4),
        floor=np.zeros(1),
        subracks=ints(sizes),
        subrack_fields=np.zeros((sizes, 4, WIDTH), np.int32),
        most=np.zeros((sizes, 32), np.int32),
        spans=np.zeros((spans, 8), np.int32),
        buckets=ints(BUCKETS),
    )
