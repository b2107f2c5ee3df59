"""Solving rows one at a time. Making arrays for each would cost more than the search."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rowsolver.engines.dp.index.kernels import solve_rows, solve_rows_greedily
from rowsolver.engines.dp.index.words import Index
from rowsolver.engines.dp.placed import placed_words, room_for_places, take_places
from rowsolver.engines.dp.steps import no_legal_fill
from rowsolver.engines.many import NO_FILL, UNSOLVED, Patterns, unsolved
from rowsolver.fill import Fill
from rowsolver.machine import thresholds
from rowsolver.machine.instructions import ints
from rowsolver.machine.jit import entry_point

if TYPE_CHECKING:
    from rowsolver.engines.dp.lookup.building import Table


class OneRowSolver:
    """One thread's arrays for a row of up to `size` cells, with the kernels bound to them."""

    def __init__(self, index: Index, table: "Table | None", size: int, optimal: bool) -> None:
        self.size, self.table, self._optimal = size, table, optimal
        self._encode, self._decode = index.alphabet.encode, index.alphabet.decode
        rows, self._scratch = unsolved(Patterns.of(["-" * size])), index.scratch(size)
        places = np.empty(room_for_places(rows), np.int64)
        search = solve_rows if optimal else solve_rows_greedily
        self._searches: list[Callable[[], Any]] = [table.call(rows)] if table and optimal else []
        self._searches.append(_bound(search, index.arrays, rows, self._scratch))
        self._take_places = _bound(take_places, rows, index.points, places, ints(1))
        # Python reads and writes these several times as fast as the arrays themselves.
        self._cells, self._starts, self._scores, self._places = (
            array.data for array in (rows.cells, rows.starts, rows.scores, places)
        )

    def solve(self, pattern: str) -> Fill:
        """Its scores are in the index's points."""
        cells = self._cells[: len(pattern)]
        cells[:], self._starts[1], self._scores[0] = self._encode(pattern), len(pattern), UNSOLVED
        for search in self._searches:
            search()
        places = self._places[: self._take_places()].tolist()
        if (score := self._scores[0]) == NO_FILL:
            raise no_legal_fill(pattern, int(np.argmax(self._scratch.best != NO_FILL)))
        row = self._decode(cells.tobytes())
        return Fill(pattern, row, score, tuple(placed_words(row, places)), self._optimal)


class PerThread(threading.local):
    """Each thread's solvers: the optimal one, and greedy."""

    def __init__(self) -> None:
        self.kept: dict[bool, OneRowSolver] = {}

    def new(self, index: Index, table: "Table | None", cells: int, optimal: bool) -> OneRowSolver:
        size = max(1_000, 1 << cells.bit_length())  # doubling, so it seldom grows
        solver = OneRowSolver(index, table, size, optimal)
        if cells <= thresholds.KEPT_ROW_CELLS:
            self.kept[optimal] = solver
        return solver

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return PerThread, ()  # a copy for another process starts empty


def _bound(kernel: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return partial(entry_point(kernel, *arguments), *arguments)
