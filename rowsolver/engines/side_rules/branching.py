"""Branch and bound. Each *case* has prices, and DP at those prices bounds all its fills.

A case whose bound could beat the best fill is split in two, by what one cell holds. When no case is
left, that fill is proved, and the tree of cases is the evidence that a certificate needs.
"""

import heapq
from collections.abc import Generator, Iterator
from itertools import count

import numpy as np

from rowsolver import limits
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.side_rules.beam import search_beam
from rowsolver.engines.side_rules.graph import split
from rowsolver.engines.side_rules.relaxation import STEPS, Poll, Relaxation, to_beat
from rowsolver.machine.instructions import Floats
from rowsolver.patterns import BLANK

Split = tuple[int, str]  # a cell, and a symbol that it holds or does not

_BEST_WORDS = 800  # and one for each cell
_BEAM_WIDTH = 32
_SPLITS_TRIED, _CELLS_APART = 8, 8


class Case:
    def __init__(self, relaxed: Relaxation) -> None:
        self.bound, self.letter_prices = (
            relaxed.bound,
            relaxed.prices[: relaxed.units.letters].copy(),
        )
        priced = relaxed.units.kinds + np.flatnonzero(relaxed.prices[relaxed.units.kinds :])
        self.word_prices = np.array([relaxed.words[priced], relaxed.prices[priced]]).T
        self.split: Split | None = None
        self.parts: list[Case] = []


class Tree:
    def __init__(self, best: Incumbent, whole: Relaxation) -> None:
        self._best, self.units = best, whole.units
        self._symbols = best.problem.letters + BLANK
        self._order, self._bytes = count(), 0
        self._waiting: list[tuple[int, int, Case, Relaxation]] = []
        self._root = self._case(whole)

    @property
    def _floor(self) -> int:
        return to_beat(self._best, self.units)

    def grow(self) -> Iterator[None]:
        """Split the case with the highest bound, until none is left or a limit is reached.

        It yields wherever other work can be done.
        """
        while self._waiting and -self._waiting[0][0] >= self._floor:
            self._best.limit(self.units.as_points(-self._waiting[0][0]))
            if not self._best.seconds_left or self._bytes > limits.OPEN_CASES_MEGABYTES << 20:
                return
            *_, case, relaxed = heapq.heappop(self._waiting)
            self._bytes -= _size_of(relaxed)
            if choice := (yield from self._split(relaxed)):
                case.split, case.parts = choice[0], [*map(self._case, choice[1])]
            yield
        self._best.limit()

    def cases(self) -> Iterator[Case]:
        """Each case, then all of its first part, then all of its second."""
        waiting = [self._root]
        while waiting:
            yield (case := waiting.pop())
            waiting += reversed(case.parts)

    def _case(self, relaxed: Relaxation) -> Case:
        if (case := Case(relaxed)).bound >= self._floor:
            heapq.heappush(self._waiting, (-case.bound, next(self._order), case, relaxed))
            self._bytes += _size_of(relaxed)
        return case

    def _split(
        self, relaxed: Relaxation
    ) -> Generator[None, None, tuple[Split, list[Relaxation]] | None]:
        """Fills and splits are sought among the best words only, which is much quicker."""
        best_words = _BEST_WORDS + self.units.cells
        few, outside = relaxed.core(best_words, self._floor)
        search_beam(self._best, poll := few.polled(), _BEAM_WIDTH)
        yield
        if relaxed.bound < (floor := self._floor):
            return None
        core = poll.relaxed if outside is None else relaxed.core(len(relaxed.graph.words), floor)[0]
        # If better prices have turned up, any split passes them on.
        choice = (self.units.cells, BLANK) if core.bound < floor else self._strongest_split(poll)
        if not choice:
            core, shares = poll if outside is None else core.polled()
            if not (choice := self._any_split(core, shares)):
                return None
        parts = _parts(core, choice)
        for part in parts:
            yield
            gap = np.clip((part.bound - floor) / 2, self.units.point, 2 * self.units.point)
            if part.bound >= floor and (gap := part.generate_columns(gap, floor, best_words)):
                part.generate_columns(gap, floor, best_words)
        return choice, parts

    def _strongest_split(self, poll: Poll) -> Split | None:
        """Strong branching, on what about half of the best fills near these prices have."""
        relaxed, doubt = poll.relaxed, np.minimum(poll.shares, 1 - poll.shares)
        doubt[self._best.problem.is_given] = 0
        doubt[:, -1] += 0.2 * (doubt[:, -1] > 0)  # a blank cuts the row in two
        gains: dict[Split, float] = {}
        by_cell, floor, point = doubt.max(axis=1), self._floor, self.units.point
        while len(gains) < _SPLITS_TRIED and by_cell[cell := int(by_cell.argmax())] > 0:
            by_cell[max(0, cell - _CELLS_APART) : cell + _CELLS_APART + 1] = 0
            choice = cell, self._symbols[doubt[cell].argmax()]
            gains[choice] = 1.0
            for part in _parts(relaxed, choice):
                part.improve(STEPS, part.bound - 2 * point, floor)
                gains[choice] *= max(0, relaxed.bound - max(part.bound, floor)) + point / 4
        return max(gains, key=gains.__getitem__, default=None)

    def _any_split(self, relaxed: Relaxation, shares: Floats) -> Split | None:
        """Failing that, one that parts two fills. If only one is left, it is judged as it is."""
        problem, symbols = self._best.problem, shares.argmax(axis=1)
        cells = zip(problem.pattern, symbols, strict=False)
        row = "".join(self._symbols[symbol] if cell == BLANK else cell for cell, symbol in cells)
        for choice in enumerate(row):
            if not problem.is_given[choice[0]] and _parts(relaxed, choice)[1].bound >= self._floor:
                return choice
        self._best.offer(row if problem.obeys(row) else None)
        return None


def _parts(relaxed: Relaxation, choice: Split) -> list[Relaxation]:
    return [Relaxation(graph, relaxed.units, relaxed) for graph in split(relaxed.graph, *choice)]


def _size_of(relaxed: Relaxation) -> int:
    arrays = *relaxed.graph[:-2], *relaxed.sweep
    return 3_000 + 60 * len(relaxed.prices) + sum(array.nbytes for array in arrays)
