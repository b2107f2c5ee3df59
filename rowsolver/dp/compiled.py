"""Calling the kernels, and turning their answers into Fills.

They fill every row whose points they can add: with the look-up table if there is one, and otherwise
with the index. Whatever a kernel has filled goes through the compiled referee, and the words of a
Fill are those that the referee found.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rowsolver.bulk_referee import PADDING, BulkReferee
from rowsolver.dp.index import UNSOLVED, Index, fill_rows
from rowsolver.dp.plain import no_legal_fill
from rowsolver.fill import Fill, PlacedWord
from rowsolver.machine.instructions import ints
from rowsolver.machine.jit import COMPILED_MODULES
from rowsolver.rows import NO_FILL, Fills, Rows
from rowsolver.vocabulary import Vocabulary

if TYPE_CHECKING:
    from rowsolver.dp.table_search import TableSearch

log = logging.getLogger(__name__)

_KEPT_CELLS = 500


class _Job:
    """Some rows, with arrays for their fills, and the kernels' calls made ready for those.

    `ways` says how the rows are filled: False is optimally and True is greedily. `results` has the
    cells and the totals for each.
    """

    def __init__(
        self, index: Index, table: "TableSearch | None", patterns: Rows, ways: list[bool]
    ) -> None:
        starts, longest = patterns.starts, patterns.longest()
        self.patterns, self.scratch = patterns, index.scratch(longest)
        cells = np.zeros((len(ways), len(patterns.cells) + PADDING), np.uint8)
        self._cells, self._totals = cells[:, :-PADDING], ints(len(ways), len(starts) - 1)
        self.results = list(zip(cells, self._totals, ways, strict=True))
        self._calls = (
            [table.search(starts, longest, cells, self._totals)] if table and not ways[0] else []
        )
        for result in self.results:
            self._calls.append(partial(fill_rows, index.arrays, starts, *result, self.scratch))

    def run(self) -> None:
        """Fill the rows. The table goes first if there is one, and the index does what is left."""
        self._cells[:], self._totals[:] = self.patterns.cells, UNSOLVED
        for call in self._calls:
            call()


class CompiledDp:
    """The index, the table and the referee for one vocabulary. Threads may share it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.index = vocabulary, Index(vocabulary)
        self.referee = BulkReferee(vocabulary)
        self.table: TableSearch | None = None
        self._kept = threading.local()
        # This compiles the kernels now, and not on a worker's thread, where Ctrl-C is not heard.
        self.solve_all(Rows.of([], vocabulary.alphabet), [False])
        self.is_first_run = Index.__module__ in COMPILED_MODULES

    def solve(self, pattern: str, greedy: bool = False) -> Fill:
        """Return the best fill of a clean pattern, or greedy's. It needs `index.adds_points`."""
        job = self._job_for(pattern, greedy)
        if fill := next(self._fills(job, [pattern])):
            return fill
        # Only the index leaves behind which part of the row can be filled.
        job = _Job(self.index, None, Rows.of([pattern], self.index.alphabet), [False])
        job.run()
        raise no_legal_fill(pattern, int(np.argmax(job.scratch.best != NO_FILL)))

    def _job_for(self, pattern: str, greedy: bool) -> "_Job":
        """Return a job for one row. Making one is slow, so each thread reuses its own."""
        kept: dict[Any, _Job] = vars(self._kept)
        alphabet = self.index.alphabet
        if len(pattern) > _KEPT_CELLS:
            return _Job(self.index, self.table, Rows.of([pattern], alphabet), [greedy])
        if (key := (greedy, self.table)) not in kept:
            kept[key] = _Job(
                self.index, self.table, Rows.of(["-" * _KEPT_CELLS], alphabet), [greedy]
            )
        job = kept[key]
        job.patterns.cells.data[: len(pattern)] = alphabet.encode(pattern)
        job.patterns.starts[1] = len(pattern)
        return job

    def solve_many(self, patterns: Sequence[str]) -> Iterator[Fill | None]:
        """Yield each clean pattern's best fill, or None if it has none. It needs `adds_points`."""
        rows = Rows.of(patterns, self.index.alphabet)
        return self._fills(_Job(self.index, self.table, rows, [False]), patterns)

    def _fills(self, job: "_Job", patterns: Sequence[str]) -> Iterator[Fill | None]:
        """Run a job. Each Fill is made only when it is asked for, so no garbage piles up."""
        job.run()
        [(cells, totals, greedy)], start = job.results, 0
        blocks = iter(self.referee.check(job.patterns, cells, totals).tolist())
        text, block = self.index.alphabet.decode(cells.tobytes()), next(blocks, None)
        for number, total in enumerate(totals.tolist()):
            pattern, words = patterns[number], []
            while block and block[0] == number:
                _, first, length, _, points = block
                word = text[first : first + length], first - start, points
                words.append(tuple.__new__(PlacedWord, word))  # Calling the class is slower.
                block = next(blocks, None)
            row = text[start : (start := start + len(pattern))]
            if total == NO_FILL:
                yield None
            elif self.index.points_are_scores:
                yield Fill(pattern, row, total, tuple(words), not greedy)
            else:
                yield self.vocabulary.as_fill(pattern, row, not greedy)

    def solve_all(self, patterns: Rows, ways: list[bool]) -> list[Fills]:
        """Return the fills as arrays, for each of a `_Job`'s ways. Points must be the scores."""
        job = _Job(self.index, self.table, patterns, ways)
        job.run()
        results = []
        for cells, totals, greedy in job.results:
            rows, is_filled = patterns._replace(cells=cells[:-PADDING]), totals != NO_FILL
            words = self.referee.check(patterns, cells, totals)
            results.append(Fills(rows, totals * is_filled, is_filled, None if greedy else words))
        return results

    def grow_table(self, cells: float, sample: Rows) -> None:
        """Let the table grow as far as so many more cells of rows like these would repay it."""
        if table := self._new_table:
            table.expect(sample, cells / len(sample.cells))
        self.table = table

    @cached_property
    def _new_table(self) -> "TableSearch | None":
        """The look-up table, still without shapes, or None if these words allow none."""
        from rowsolver.dp.table import why_no_table
        from rowsolver.dp.table_search import TableSearch

        if reason := why_no_table(self.index):
            log.warning(f"The look-up table cannot be used, so this is slower: {reason}.")
            return None
        return TableSearch(self.index)
