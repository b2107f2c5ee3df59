"""Solving rows one at a time. Making arrays for each would cost more than the search."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rowsolver.engines.dp.index import Index
from rowsolver.engines.dp.kernels import (
    NO_FILL,
    UNSOLVED,
    solve_rows,
    solve_rows_greedily,
    unsolved,
)
from rowsolver.engines.dp.placed import placed_words, room_for_places, take_places
from rowsolver.engines.dp.steps import no_legal_fill
from rowsolver.engines.many import Patterns
from rowsolver.fill import Fill
from rowsolver.machine.instructions import ints
from rowsolver.machine.jit import entry_point

if TYPE_CHECKING:
    from rowsolver.engines.dp.table_kernels import Table


class Desk:
    """One thread's arrays for a row of up to `size` cells, with the kernels bound to them."""

    def __init__(self, index: Index, table: "Table | None", size: int, optimal: bool) -> None:
        self.size, self._optimal = size, optimal
        rows, self._scratch = unsolved(Patterns.of(["-" * size])), index.scratch(size)
        places = np.empty(room_for_places(rows), np.int64)
        search = solve_rows if optimal else solve_rows_greedily
        self._searches = [_bound(search, index.tables, rows, self._scratch)]
        if table and optimal:
            from rowsolver.engines.dp.table import look_up_call

            call = look_up_call(table, rows)
            self._searches.insert(0, _bound(call.func, *call.args))
        self._take_places = _bound(take_places, rows, index.points, places, ints(1))
        # Python reads and writes these several times as fast as the arrays themselves.
        self._cells, self._starts, self._scores, self._places = (
            array.data for array in (rows.cells, rows.starts, rows.scores, places)
        )

    def solve(self, pattern: str) -> Fill:
        """Its scores are in the index's points."""
        cells = self._cells[: len(pattern)]
        cells[:], self._starts[1], self._scores[0] = pattern.encode(), len(pattern), UNSOLVED
        for search in self._searches:
            search()
        places = self._places[: self._take_places()].tolist()
        if (score := self._scores[0]) == NO_FILL:
            raise no_legal_fill(pattern, int(np.argmax(self._scratch.best != NO_FILL)))
        row = str(cells, "ascii")
        return Fill(pattern, row, score, tuple(placed_words(row, places)), self._optimal)


def _bound(kernel: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return partial(entry_point(kernel, *arguments), *arguments)
