"""Branch and bound: how a row with given letters is proved under side rules.

The search begins at the *root*, with good prices for the whole row and a first fill. If the bound
is still above that fill, the fills are split into two *cases* by what one cell holds, and each case
gets prices and a bound of its own. When no case is left that could beat the best fill, that fill is
proved, and the tree of cases is the evidence that a certificate needs.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from rowsolver import limits
from rowsolver.machine.instructions import Floats, Ints
from rowsolver.patterns import BLANK
from rowsolver.side_rules.beam import search_beam
from rowsolver.side_rules.graph import graph_of, split
from rowsolver.side_rules.matcher import Span
from rowsolver.side_rules.prices import STEPS, Relaxation
from rowsolver.side_rules.problem import Problem

Split = tuple[int, int]  # a cell, and a symbol that it holds or does not

_ROOT_ROUNDS = 12
_ROOT_WORDS, _CASE_WORDS = 3_000, 800  # in a core, with a few more for each cell
_ROOT_BEAM, _CASE_BEAM = 64, 32
_SPLITS_TRIED, _CELLS_APART = 8, 8


def relax(problem: Problem, words_for: Callable[[Span], Ints]) -> Relaxation:
    """Return the root, once the problem has its bound and a first fill.

    Past the time limit there is still one round of pricing and one beam, if the grace allows.
    """
    whole, lowest = Relaxation(graph_of(problem, words_for), problem), problem.lowest
    words = _ROOT_WORDS + 3 * len(problem.pattern)
    gap = (abs(whole.bound) + problem.units(problem.matcher.largest)) / 16
    if whole.bound >= lowest:
        whole.improve(STEPS // 2, whole.bound - abs(whole.bound) // 4)
        for _ in range(_ROOT_ROUNDS):
            if not (gap := whole.generate_columns(gap, lowest, words)) or not problem.seconds_left:
                break
    problem.limit(problem.most_points(whole.bound) if whole.bound >= lowest else None)
    if whole.bound >= problem.to_beat:
        search_beam(*whole.core(words, problem.to_beat)[0].polled(), _ROOT_BEAM)
    return whole


class Case:
    """What a certificate needs of one case: its bound, its prices, and any split."""

    def __init__(self, relaxed: Relaxation) -> None:
        priced = np.flatnonzero(relaxed.prices)
        self.bound, self.prices, self.words = (
            relaxed.bound,
            relaxed.prices[priced],
            relaxed.words[priced],
        )
        self.split: Split | None = None
        self.parts: list[Case] = []


class Tree:
    """The cases of one row. Those that could still beat the best fill wait in a heap."""

    def __init__(self, whole: Relaxation) -> None:
        self._problem, self._order, self._bytes = whole.problem, count(), 0
        self._symbols = whole.problem.letters + BLANK
        self._is_given = np.array([cell != BLANK for cell in whole.problem.pattern + BLANK])
        self._waiting: list[tuple[int, int, Case, Relaxation]] = []
        self._root = self._case(whole)

    def grow(self) -> Iterator[None]:
        """Split the case with the highest bound, until none is left or a limit is reached.

        It yields wherever other work can be done.
        """
        problem = self._problem
        while self._waiting and (bound := -self._waiting[0][0]) >= problem.to_beat:
            problem.limit(problem.most_points(bound))
            if not problem.seconds_left or self._bytes > limits.OPEN_CASES_MEGABYTES << 20:
                return
            *_, case, relaxed = heapq.heappop(self._waiting)
            self._bytes -= _size_of(relaxed)
            yield from self._split(case, relaxed)
            yield
        problem.limit()

    def cases(self) -> Iterator[Case]:
        """Yield each case, then all of its first part, then all of its second."""
        waiting = [self._root]
        while waiting:
            yield (case := waiting.pop())
            waiting += reversed(case.parts)

    def _case(self, relaxed: Relaxation) -> Case:
        case = Case(relaxed)
        if case.bound >= self._problem.to_beat:
            heapq.heappush(self._waiting, (-case.bound, next(self._order), case, relaxed))
            self._bytes += _size_of(relaxed)
        return case

    def _split(self, case: Case, relaxed: Relaxation) -> Iterator[None]:
        """Seek a better fill in a case, and then split it unless that has settled it.

        Fills and splits are sought among the `few` best words only, which is much quicker. Their
        bounds hold for the whole case only if no word is left `outside`. What is split is `core`,
        which has every word that could still beat the best fill.
        """
        problem = self._problem
        words = _CASE_WORDS + len(problem.pattern)
        few, outside = relaxed.core(words, problem.to_beat)
        near, shares = few.polled()
        search_beam(near, shares, _CASE_BEAM)
        yield
        if relaxed.bound < (floor := problem.to_beat):
            return
        core = near if outside is None else relaxed.core(len(relaxed.graph.candidates), floor)[0]
        if core.bound < floor:  # Better prices have turned up, which settle the case.
            # A certificate needs a split to carry them. The cell after the row is always blank.
            choice: Split | None = len(problem.pattern), len(problem.letters)
        elif not (choice := self._strongest_split(near, shares)):
            core, shares = (near, shares) if outside is None else core.polled()
            choice = self._any_split(core, shares)
        parts = _parts(core, choice) if choice else []
        for part in parts:
            yield
            gap = np.clip((part.bound - floor) / 2, problem.point, 2 * problem.point)
            if part.bound >= floor and (gap := part.generate_columns(gap, floor, words)):
                part.generate_columns(gap, floor, words)
        case.split, case.parts = choice, [*map(self._case, parts)]

    def _strongest_split(self, relaxed: Relaxation, shares: Floats) -> Split | None:
        """Try the splits that part the best fills most evenly. Return the one that gains most."""
        doubt, gains = np.minimum(shares, 1 - shares), dict[Split, float]()
        doubt[self._is_given] = 0
        doubt[:, -1] += 0.2 * (doubt[:, -1] > 0)  # A blank cuts the row in two.
        by_cell, floor, point = doubt.max(axis=1), self._problem.to_beat, self._problem.point
        while len(gains) < _SPLITS_TRIED and by_cell[cell := int(by_cell.argmax())] > 0:
            by_cell[max(0, cell - _CELLS_APART) : cell + _CELLS_APART + 1] = 0
            choice = cell, int(doubt[cell].argmax())
            gains[choice] = 1.0
            for part in _parts(relaxed, choice):
                part.improve(STEPS, part.bound - 2 * point, floor)
                gains[choice] *= max(0, relaxed.bound - max(part.bound, floor)) + point / 4
        return max(gains, key=gains.__getitem__, default=None)

    def _any_split(self, relaxed: Relaxation, shares: Floats) -> Split | None:
        """Return a split that parts two fills. If only one is left, offer that and return None."""
        row = list(self._problem.pattern)
        for cell in np.flatnonzero(~self._is_given[:-1]).tolist():
            choice = cell, int(shares[cell].argmax())
            if _parts(relaxed, choice)[1].bound >= self._problem.to_beat:
                return choice
            row[cell] = self._symbols[choice[1]]
        self._problem.offer("".join(row))
        return None


def _parts(relaxed: Relaxation, choice: Split) -> list[Relaxation]:
    graphs = split(relaxed.graph, *choice, blank=len(relaxed.problem.letters))
    return [Relaxation(graph, relaxed.problem, relaxed) for graph in graphs]


def _size_of(relaxed: Relaxation) -> int:
    """Return about how many bytes a waiting case takes."""
    arrays = *relaxed.graph[:3], *relaxed.sweep
    return 3_000 + 60 * len(relaxed.prices) + sum(array.nbytes for array in arrays)
