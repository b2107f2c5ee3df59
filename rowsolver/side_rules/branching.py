"""Branch and bound, which is how a row with given letters is proved under side rules.

The search begins at the *root*, with good prices for the whole row and a first fill. If the bound
is still above that fill, the fills are split into two *cases* by what one cell holds, and each case
gets prices and a bound of its own. The case with the highest bound is always split next. When no
case is left that could beat the best fill, that fill is proved, and the tree of cases is the
evidence that a certificate needs.

For example, DP's fills may have a blank in cell 5 half of the time. Then one case has only the
steps that leave cell 5 blank, and the other has only those that put a letter there.

The terms *graph*, *core*, *floor* and *symbol* are those of prices.py.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from rowsolver import limits
from rowsolver.machine.instructions import Floats, Ints
from rowsolver.patterns import BLANK
from rowsolver.side_rules.beam import search_beam
from rowsolver.side_rules.prices import (
    CANDIDATE,
    END,
    GROUP,
    START,
    STEPS,
    Relaxation,
    graph_of,
    part_of,
    starts_of,
)
from rowsolver.side_rules.problem import Problem, Span

Split = tuple[int, int]  # This is a cell, and the symbol that it holds in the first of two cases.

_ROOT_ROUNDS = 12  # The root gets at most this many rounds of column generation.
# A core has this many words, and a few more for each cell.
_ROOT_WORDS = 3_000
_CASE_WORDS = 800
# These are the widths of the beam search.
_ROOT_BEAM = 64
_CASE_BEAM = 32
# Before a split is chosen, this many are tried, at cells that are more than this far apart.
_SPLITS_TRIED = 8
_CELLS_APART = 8


def relax(problem: Problem, words_for: Callable[[Span], Ints]) -> Relaxation:
    """Return the whole row with good prices, and give the problem its bound and a first fill.

    `words_for` gives the words of each span. Past the time limit there is still one round of
    pricing and one beam search, if the grace allows.
    """
    whole = Relaxation(graph_of(problem, words_for), problem)
    words = _ROOT_WORDS + 3 * len(problem.pattern)
    gap = (abs(whole.bound) + problem.units(problem.matcher.largest)) / 16
    if whole.bound >= problem.lowest:
        whole.improve(STEPS // 2, whole.bound - abs(whole.bound) // 4)
        for _ in range(_ROOT_ROUNDS):
            gap = whole.generate_columns(gap, problem.lowest, words)
            if not gap or not problem.seconds_left:
                break
    # A bound that is below every possible score shows that no fill is legal.
    problem.limit(problem.most_points(whole.bound) if whole.bound >= problem.lowest else None)
    if whole.bound >= problem.to_beat:
        core, _ = whole.core(words, problem.to_beat)
        search_beam(*core.sample_nearby(), _ROOT_BEAM)
    return whole


class Case:
    """What a certificate needs of one case: its bound, its prices, and any split into `parts`.

    Only the prices above 0 are kept. `words` says what each is for, as `Relaxation.words` does.
    """

    def __init__(self, relaxed: Relaxation) -> None:
        priced = np.flatnonzero(relaxed.prices)
        self.bound = relaxed.bound
        self.prices = relaxed.prices[priced]
        self.words = relaxed.words[priced]
        self.split: Split | None = None
        self.parts: list[Case] = []


class Tree:
    """The cases of one row, from the root that `relax` returns. `grow` does the search."""

    def __init__(self, whole: Relaxation) -> None:
        self._problem = whole.problem
        # The cases that could still beat the best fill wait in a heap, by bound and then by age.
        self._waiting: list[tuple[int, int, Case, Relaxation]] = []
        self._waiting_bytes = 0
        self._ages = count()
        self._root = self._add_case(whole)

    def grow(self) -> Iterator[None]:
        """Split the case with the highest bound, until none is left or a limit is reached.

        It yields wherever other work can be done.
        """
        problem = self._problem
        while self._waiting and (bound := -self._waiting[0][0]) >= problem.to_beat:
            problem.limit(problem.most_points(bound))
            if not problem.seconds_left or self._waiting_bytes > limits.OPEN_CASES_MEGABYTES << 20:
                return
            *_, case, relaxed = heapq.heappop(self._waiting)
            self._waiting_bytes -= _size_of(relaxed)
            yield from self._split(case, relaxed)
            yield
        problem.limit()

    def cases(self) -> Iterator[Case]:
        """Yield each case, then all of its first part, then all of its second."""
        waiting = [self._root]
        while waiting:
            yield (case := waiting.pop())
            waiting += reversed(case.parts)

    def _add_case(self, relaxed: Relaxation) -> Case:
        """Return a new case. It waits to be split if it could beat the best fill."""
        case = Case(relaxed)
        if case.bound >= self._problem.to_beat:
            heapq.heappush(self._waiting, (-case.bound, next(self._ages), case, relaxed))
            self._waiting_bytes += _size_of(relaxed)
        return case

    def _split(self, case: Case, relaxed: Relaxation) -> Iterator[None]:
        """Seek a better fill in a case, and then split the case unless that has settled it.

        Fills and splits are sought among the `few` best words only, which is much quicker. Their
        bounds hold for the whole case only if no word is left `outside`. What is split is `core`,
        which has every word that could still beat the best fill.
        """
        problem = self._problem
        words = _CASE_WORDS + len(problem.pattern)
        few, outside = relaxed.core(words, problem.to_beat)
        nearby, shares = few.sample_nearby()
        search_beam(nearby, shares, _CASE_BEAM)
        yield
        floor = problem.to_beat
        if relaxed.bound < floor:
            return
        core = nearby if outside is None else relaxed.core(len(relaxed.graph.candidates), floor)[0]
        if core.bound < floor:
            # Better prices have turned up, which settle the case. A certificate needs a split to
            # carry them, so split on the cell after the row, which is always blank.
            split: Split | None = len(problem.pattern), len(problem.letters)
        elif not (split := _strongest_split(nearby, shares)):
            if outside is not None:
                core, shares = core.sample_nearby()
            split = _any_split(core, shares)
        if not split:
            return
        parts = _parts(core, split)
        for part in parts:
            yield
            gap = np.clip((part.bound - floor) / 2, problem.point, 2 * problem.point)
            if part.bound >= floor and (gap := part.generate_columns(gap, floor, words)):
                part.generate_columns(gap, floor, words)
        case.split = split
        case.parts = [*map(self._add_case, parts)]


def _strongest_split(relaxed: Relaxation, shares: Floats) -> Split | None:
    """Return a split that lowers the bounds of both its parts much, or None if DP's fills agree.

    This is strong branching: the splits that part those fills most evenly are each given a trial.
    """
    floor = relaxed.problem.to_beat
    point = relaxed.problem.point
    evenness = np.minimum(shares, 1 - shares)
    evenness[evenness[:, -1] > 0, -1] += 0.2  # A blank is preferred, as it cuts the row in two.
    by_cell = evenness.max(axis=1)
    gains = dict[Split, float]()
    while len(gains) < _SPLITS_TRIED and by_cell.any():
        cell = int(by_cell.argmax())
        by_cell[max(0, cell - _CELLS_APART) : cell + _CELLS_APART + 1] = 0
        split = cell, int(evenness[cell].argmax())
        gains[split] = 1.0
        for part in _parts(relaxed, split):
            part.improve(STEPS, part.bound - 2 * point, floor)
            gains[split] *= max(0, relaxed.bound - max(part.bound, floor)) + point / 4
    return max(gains, key=gains.__getitem__, default=None)


def _any_split(relaxed: Relaxation, shares: Floats) -> Split | None:
    """Return a split that parts two fills. If only one is left, offer that and return None."""
    problem = relaxed.problem
    row = list(problem.pattern)
    for cell, given in enumerate(problem.pattern):
        if given == BLANK:
            symbol = int(shares[cell].argmax())
            if _parts(relaxed, (cell, symbol))[1].bound >= problem.to_beat:
                return cell, symbol
            row[cell] = (problem.letters + BLANK)[symbol]
    problem.offer("".join(row))
    return None


def _parts(relaxed: Relaxation, split: Split) -> list[Relaxation]:
    """Return the case in which a blank cell holds a symbol, and the case in which it does not."""
    graph = relaxed.graph
    cell, symbol = split
    is_over = (graph.spans[:, START] <= cell) & (cell < graph.spans[:, END])
    over = graph.spans[is_over]

    # Each span over the cell gets a copy of its group, since other spans may share that group.
    sizes = np.diff(graph.firsts)[over[:, GROUP]]
    own_firsts = starts_of(sizes)
    offsets = np.repeat(graph.firsts[over[:, GROUP]] - own_firsts[:-1], sizes)
    copies = graph.candidates.take(offsets + np.arange(own_firsts[-1]))

    # Find what each copy puts in the cell. The last cell of a step is the blank after its word.
    starts, ends, _ = np.repeat(over, sizes, axis=0).T
    held = np.full(len(copies), len(relaxed.problem.letters))
    is_letter = ends - 1 > cell
    places = graph.text_starts[copies["word"][is_letter]] + cell - starts[is_letter]
    held[is_letter] = graph.text[places]

    # Add the copies to the graph. Both parts keep all the originals, and each keeps some copies.
    over[:, GROUP] = len(graph.firsts) - 1 + np.arange(len(over))
    spans = np.concatenate([graph.spans[~is_over], over])
    spans = spans[spans[:, START].argsort(kind="stable")]
    originals = np.ones(len(graph.candidates), bool)
    graph = graph._replace(
        firsts=np.append(graph.firsts, len(originals) + own_firsts[1:]),
        candidates=np.concatenate([graph.candidates, copies], dtype=CANDIDATE),
    )
    return [
        Relaxation(part_of(graph, spans, np.append(originals, is_kept)), relaxed.problem, relaxed)
        for is_kept in (held == symbol, held != symbol)
    ]


def _size_of(relaxed: Relaxation) -> int:
    """Return about how many bytes a waiting case takes."""
    arrays = *relaxed.graph[:3], *relaxed.table
    return 3_000 + 32 * len(relaxed.prices) + sum(array.nbytes for array in arrays)
