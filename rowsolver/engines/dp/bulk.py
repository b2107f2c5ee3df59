"""When the look-up table is built, and how far it grows. It may be shared by threads."""

import logging
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from rowsolver.engines.dp.index.words import Index
from rowsolver.engines.many import Patterns
from rowsolver.machine import thresholds

if TYPE_CHECKING:
    from rowsolver.engines.dp.lookup.building import Table

log = logging.getLogger(__name__)

_GROWING = threading.Lock()


class TableKeeper:
    """`table` is None until a job is long enough to repay one."""

    def __init__(self, index: Index) -> None:
        self._index, self._cells_expected = index, 0.0
        self.table: Table | None = None

    def expect(self, cells: float, sample: Patterns) -> None:
        """So many cells of rows like these are coming."""
        self._cells_expected += cells
        if cells and self._cells_expected > thresholds.LOOKUP_AFTER_CELLS:
            with _GROWING:
                if self._built:
                    self._built.expect(sample, cells / len(sample.cells))
                self.table = self._built

    @cached_property
    def _built(self) -> "Table | None":
        from rowsolver.engines.dp.lookup.building import Table, why_no_table

        if reason := why_no_table(self._index):
            log.warning(f"The look-up table cannot be used, so this is slower: {reason}.")
        return None if reason else Table(self._index)
