"""The look-up table, grown one shape at a time as a job's rows repay it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rowsolver.alphabet import ENGLISH
from rowsolver.engines.dp.index.kernels import MAX_GAP, WIDE_GAP
from rowsolver.engines.dp.index.words import Index, aligned_zeros
from rowsolver.engines.dp.lookup import filling, kernels
from rowsolver.engines.dp.lookup.layout import (
    CLASSES,
    ENTRY,
    MOST_LETTERS,
    REACH,
    WORD_BYTES,
    LookupTable,
    plane_for,
)
from rowsolver.engines.dp.lookup.postings import HITS, STRIDE
from rowsolver.engines.dp.lookup.starts import FIELDS, WINDOW, WINDOWS, Workspace
from rowsolver.engines.many import BLANK_CODE, Patterns, Rows, unsolved
from rowsolver.machine import thresholds
from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import entry_point

_NO_ROWS = unsolved(Patterns.of([]))
_POSTING_BYTES = 8.6  # with the most that rounding up to units can add
_SOLVERS: dict[object, Callable[..., None]] = {}
_CUBE = (REACH,) * 3
_WIDEST_GAPS = np.diff(np.indices(_CUBE).reshape(3, -1), axis=0).max(axis=0)  # [shape]


def why_no_table(index: Index) -> str:
    points = index.points
    if len(index.alphabet) > MOST_LETTERS:
        return f"the alphabet has more than {MOST_LETTERS} letters"
    if not len(points) or index.longest >= WORD_BYTES:
        return f"it needs words of up to {WORD_BYTES - 1} letters"
    most = (1 << 32 - (len(points) + 1).bit_length()) - 1  # a score must fit beside its rank
    if not index.adds_exactly or index.scale > 1 or points.max() > most:
        return f"on this list, scores must be whole numbers up to {most:,}"
    # A lone letter cannot avoid its score.
    return "" if (points[index.lengths == 1] > 0).all() else "a word of one letter scores nothing"


class Table:
    """Its arrays are as large as it may grow. The system gives memory only as that is used."""

    def __init__(self, index: Index) -> None:
        lengths, points, self._index = index.lengths, index.points, index
        letters, plane = len(index.alphabet), plane_for(len(index.alphabet))
        self._entry, self._shape = plane * (WORD_BYTES // ENTRY), ENTRY * letters**3
        room = int(thresholds.LOOKUP_BYTES * max(1, (letters / len(ENGLISH)) ** 2)) // 64 * 64
        order = np.argsort(-lengths.astype(np.int8), kind="stable")
        order, rank_bits = order[points[order] > 0], (len(points) + 1).bit_length()
        self._longer_than = len(order) - np.cumsum(np.bincount(lengths[order], minlength=2 * REACH))
        self._free = max(room, thresholds.LOOKUP_WORD_BYTES * len(points))
        places = min(self._free // 8, REACH**3 // 5 * len(order)) + 64
        ranks = (1 << rank_bits) - 2 - np.arange(len(points))
        self.arrays = table = LookupTable(
            entries=aligned_zeros(4 * self._entry + room).view(np.uint32),
            shapes=np.zeros(REACH**3, np.int32),
            postings=np.zeros(places, np.uint32),
            suffixes=np.zeros(places, np.uint32),
            classes=_classes_of(index.text),
            lengths=lengths.astype(np.uint8),
            words=aligned_zeros(WORD_BYTES * (len(points) + 2)),
            values=(np.maximum(points, 0) << rank_bits | ranks).astype(np.uint32),
            letters=letters,
            plane=plane,
            rank_bits=rank_bits,
            longest=index.longest,
            shortest=int(lengths.min()),
            has_every_word=len(order) == len(points),
        )
        filling.spell_words(index.text, index.starts, lengths, table.words)
        self._ordered = table._replace(
            words=table.words.reshape(-1, WORD_BYTES).take(np.append(order, -1), axis=0).ravel(),
            values=table.values[order],
        )
        filling.add_short_keys(table, self._ordered, self._longer_than)
        self._place, self._demand = 0, np.zeros(REACH**3)
        self.call(_NO_ROWS)  # compile here, where Ctrl-C is heard

    def expect(self, sample: Patterns, times: float) -> None:
        """Add the shapes that such rows would repay, the best for their size first."""
        self._demand += times * np.bincount(_shapes_in(sample), minlength=REACH**3)
        is_narrow = self._index.arrays.max_gap < WIDE_GAP
        is_worth_it = self._demand[_WIDEST_GAPS > MAX_GAP].sum() > self._demand.sum() / 20
        if is_narrow and is_worth_it and len(self.arrays.values) <= thresholds.WIDENED_WORDS:
            self._index.widen()
        wanted = np.flatnonzero(self._demand * (self.arrays.shapes == 0))
        last = wanted % REACH
        words, listed = self._longer_than[last], self._longer_than[last + 1]
        sizes, saved = (
            4 * self._shape + _POSTING_BYTES * listed,
            self._demand[wanted] * np.sqrt(words),
        )
        added = {}
        for n in np.argsort(-saved / sizes, kind="stable"):
            if saved[n] <= thresholds.LOOKUP_SAVING * sizes[n]:
                break
            if sizes[n] <= self._free and self._entry + self._shape <= len(self.arrays.entries):
                added[wanted[n]] = *np.unravel_index(wanted[n], _CUBE), self._entry
                self._entry += self._shape
                self._free -= sizes[n]
        if added:
            shapes, ordered = np.array([*added.values()]), self._ordered
            room = len(ordered.values), CLASSES * ordered.letters**3
            work = filling.Sorting(*(np.empty(size, np.int32) for size in room))
            known = self.arrays, ordered, self._longer_than
            self._place = filling.add_shapes(*known, shapes, self._place, work)
            self.arrays.shapes[[*added]] = shapes[:, 3]  # only now may other threads read them

    def call(self, rows: Rows, greedy: Rows | None = None) -> partial[None]:
        """A call that solves these rows, and the same ones greedily."""
        cells = kernels.STRIP_CELLS + int((rows.starts[1:] - rows.starts[:-1]).max(initial=0)) + 128
        best, choices = np.empty((2, 2 if greedy else 1, cells), np.int64)
        windows = WINDOWS
        work = Workspace(
            cells=np.zeros(cells, np.uint8),
            firsts=np.empty(kernels.STRIP_CELLS, np.int64),
            starts=np.empty((windows, WINDOW + 1, FIELDS), np.int64),
            strides=np.empty((windows, HITS // STRIDE + WINDOW), np.int64),
            hits=np.empty((windows, HITS + 24), np.int64),  # odd, so they share no cache set
            places=np.empty(cells, np.int64),
            counts=np.empty((windows, 2), np.int64),
            best=best,
            choices=choices,
        )
        arguments = self.arrays, self._index.arrays, rows, greedy or _NO_ROWS, work
        return partial(_solver_for(arguments), *arguments)


def _solver_for(arguments: tuple[Any, ...]) -> Callable[..., None]:
    """Their types are always the same, and numba would take longer to tell them than all else."""
    if kernels.solve_rows not in _SOLVERS:
        _SOLVERS[kernels.solve_rows] = entry_point(kernels.solve_rows, *arguments)
    return _SOLVERS[kernels.solve_rows]


def _classes_of(text: Bytes) -> Bytes:
    """The commonest letter first, each goes to the class that has least so far."""
    counts = np.bincount(text[:: len(text) // 50_000 + 1], minlength=256)
    classes, sizes = np.zeros(256, np.uint8), np.zeros(CLASSES)
    for code in np.argsort(-counts)[: np.count_nonzero(counts)]:
        classes[code] = sizes.argmin()
        sizes[classes[code]] += counts[code]
    return classes


def _shapes_in(rows: Patterns) -> Ints:
    """The number of each start's shape, where it sees three given letters."""
    is_given = rows.cells != BLANK_CODE
    is_start = np.append(True, ~is_given)
    is_start[rows.starts] = True
    starts = np.flatnonzero(is_start[:-1])
    givens = np.append(np.flatnonzero(is_given), [len(is_given)] * 3)
    offsets = givens[np.searchsorted(givens, starts) + np.arange(3)[:, None]] - starts
    ends = rows.starts[np.searchsorted(rows.starts, starts, "right")]
    seen = offsets[:, offsets[2] < np.minimum(ends - starts, WORD_BYTES)]
    return np.asarray(np.ravel_multi_index(tuple(seen), _CUBE))
