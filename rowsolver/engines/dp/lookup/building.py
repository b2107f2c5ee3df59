"""Building the look-up table that kernels.py describes, for jobs that repay it."""

from functools import partial
from itertools import accumulate, product

import numpy as np

from rowsolver.engines.dp.index.kernels import MAX_GAP, MIN_GAP
from rowsolver.engines.dp.index.words import Index, aligned_zeros
from rowsolver.engines.dp.lookup import kernels
from rowsolver.engines.dp.lookup.kernels import ENDS, WORD_BYTES, LookupTable, Start, Workspace
from rowsolver.engines.many import Patterns, Rows, unsolved
from rowsolver.machine import thresholds
from rowsolver.machine.instructions import ints

_GAPS = range(MIN_GAP, MAX_GAP + 1)
_OFFSETS = [[*accumulate(gaps)] for n in range(3) for gaps in product(range(ENDS), *[_GAPS] * n)]
_SHAPES = np.array([[len(each), *(each + 2 * each[-1:])[:3]] for each in _OFFSETS])
_NO_ROWS = unsolved(Patterns.of([]))


def build_table(index: Index) -> LookupTable | None:
    """None if the words are too many or too long, or their scores do not fit."""
    lengths, points = np.diff(index.word_starts) - 1, index.points
    rank_bits = (len(points) + 1).bit_length()
    if not len(points) or lengths.max() >= WORD_BYTES or points.max() >> 32 - rank_bits > 0:
        return None
    if (points[lengths == 1] <= 0).any():  # a lone letter would have no way not to score
        return None
    # A word that scores nothing is never better than blanks, so it needs no place.
    order = np.argsort(-lengths.astype(np.int8), kind="stable")
    order = order[points[order] > 0]
    longer_than = len(order) - np.cumsum(np.bincount(lengths[order], minlength=WORD_BYTES))
    places = 64 + sum(int(longer_than[each[2] + MIN_GAP]) for each in _OFFSETS if len(each) == 3)
    if places > thresholds.LOOKUP_LISTED:
        return None

    ranks = (1 << rank_bits) - 2 - np.arange(len(points))
    table = LookupTable(
        entries=aligned_zeros(4 * kernels.ENTRY * kernels.KEYS).view(np.uint32),
        listed=np.zeros(places, np.uint32),
        columns=np.zeros(kernels.GAPS * places, np.uint8),
        words=aligned_zeros(WORD_BYTES * (len(points) + 1)),
        values=(np.maximum(points, 0) << rank_bits | ranks).astype(np.uint32),
        rank_bits=rank_bits,
    )
    kernels.spell_words(index.text, index.word_starts, table.words)
    by_length = table._replace(
        listed=order.astype(np.uint32),
        words=table.words.reshape(-1, WORD_BYTES)[order].ravel(),
        values=table.values[order],
    )
    for length in range(1, ENDS + 1):
        of_length = by_length.values[longer_than[length] : longer_than[length - 1]]
        table.entries[length - 1] = of_length.max(initial=0)
    kernels.add_keys(table, by_length, longer_than, _SHAPES)
    return table


def look_up_call(table: LookupTable, rows: Rows, greedy: Rows | None = None) -> partial[None]:
    """A call that solves those of the rows that the table covers."""
    longest = min(int(np.diff(rows.starts).max(initial=0)), thresholds.LOOKUP_ROW_CELLS)
    cells = kernels.GROUP_CELLS + longest + 2 * WORD_BYTES
    work = Workspace(
        cells=np.zeros(cells, np.uint8),
        givens=ints(2 * cells),
        starts=Start(ints(cells), ints(cells), ints(3 * cells), ints(cells)),
        hits=ints(32 * cells),
        best=ints(cells),
        choices=ints(cells),
        rests=ints(2 * ENDS * cells),
        rows=ints(cells, 4),
    )
    return partial(kernels.solve_rows, table, rows, greedy or _NO_ROWS, work)
