"""The bound on a graph's fills at some prices, and the search for prices that lower it.

What DP's best fill uses too much of gets dearer, and what it leaves over gets cheaper: that is the
subgradient method. A *reduced cost* is how far the bound falls if some step has to be used. The
steps with the lowest are the graph's *core*. Prices are mostly sought on a core, which is quicker,
and a step whose reduced cost takes the bound below the best fill can be dropped for good.

All numbers here are in units, as problem.py describes.
"""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rowsolver.machine.instructions import Floats, Ints, at, ints
from rowsolver.machine.jit import helper, kernel, routine
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.graph import END, GROUP, Graph, part_of
from rowsolver.side_rules.problem import KERNEL_WORK, Problem

IMPOSSIBLE = -(2**60)
HIGHEST_PRICE = 2.0**44
STEPS = 40  # towards one level
_NO_VOTES = ints(0, 0)


class Sweep(NamedTuple):
    """What a pass of dynamic programming leaves behind."""

    rest: Ints  # [cell] -> the most that the row from there on is worth, less its prices
    choices: Ints  # [cell] -> the span that begins that best rest
    tops: Ints  # [group] -> its best net value
    leaders: Ints  # [group] -> the candidate that has it


class _Descent(NamedTuple):
    """The resources, and working space for finding their prices."""

    supply: Ints
    forfeits: Ints  # [letter] -> what a `?` tile loses there
    trial: Ints  # the prices being tried
    exact: Floats  # the same, unrounded
    slope: Floats
    direction: Floats
    progress: Ints  # the steps taken, and the best bound so far


class Relaxation:
    """A graph with prices. `bound` is IMPOSSIBLE if the graph has no fill at any price.

    If the graph is a part of that of `within`, it begins with the prices that were found there.
    The graph must be this relaxation's own, since its resources are numbered anew in place.
    """

    def __init__(self, graph: Graph, problem: Problem, within: "Relaxation | None" = None) -> None:
        tiles, once = problem.tile_counts, graph.candidates["once"]
        # Only the words that the graph has stay resources, so they are numbered anew.
        is_kept = np.arange(once.max(initial=len(tiles)) + 1) < len(tiles)
        is_kept[once] = True
        self._resources = kept = np.flatnonzero(is_kept)  # as `within` numbers them
        once[:] = (np.cumsum(is_kept) - 1)[once]
        self.graph, self.problem = graph, problem
        self.prices: Ints = within.prices[kept] if within else ints(len(kept))
        # [resource] -> its word's number. The tiles come before word 0, so the `?` tiles are -1.
        self.words: Ints = within.words[kept] if within else kept - len(tiles)
        supply = np.append(tiles, np.ones(len(kept) - len(tiles), np.int64))
        work: Any = ints(len(kept)), *np.zeros((3, len(kept))), ints(2)
        self._descent = _Descent(supply, problem.forfeit_units, *work)
        self.sweep = Sweep(*ints(2, len(problem.pattern) + 2), *ints(2, len(graph.firsts) - 1))
        self.evaluate()

    def improve(
        self, steps: int, level: int, floor: int = IMPOSSIBLE, votes: Ints = _NO_VOTES
    ) -> bool:
        """Take subgradient steps towards a level, until the bound is below `floor`.

        Returns False if it gave up, because the graph is large and the time is over.
        """
        graph, descent = self.graph, self._descent
        size = 8 * (len(graph.candidates) + len(self.prices)) + 4 * len(graph.spans) + 1
        aim, descent.progress[:] = (steps, floor, level, 1 + KERNEL_WORK // size), (0, -IMPOSSIBLE)
        self.problem.check_the_time()
        while not _improve_prices(graph, descent, self.prices, self.sweep, aim, votes):
            if not self.problem.seconds_left:
                self.evaluate()
                return False
        self.bound = int(descent.progress[1])
        vars(self).pop("_reduced_costs", None)
        return True

    def evaluate(self) -> None:
        """Work out the bound at the present prices."""
        self.improve(0, 0)

    def descend(self, gap: float, floor: int) -> None:
        """Aim a `gap` below the best bound, and narrow it whenever that proves out of reach."""
        for _ in range(200):
            before = self.bound
            if not self.improve(STEPS, before - int(gap), floor):
                return
            gain = before - self.bound
            gap *= 0.6 if gain < gap / 8 else 1.3 if gain >= gap else 1
            if gap < self.problem.point / 8 or self.bound < floor:
                return

    def generate_columns(self, gap: float, floor: int, count: int) -> float:
        """Find prices on a core of `count` words. Return what the other words add at those prices.

        That is 0 if another round would not be worth its time.
        """
        if len(self.graph.candidates) <= count * 3 // 2:
            self.descend(gap, floor)
            return 0
        core, _ = self.core(count, IMPOSSIBLE)
        core.descend(gap, floor)
        before, prices, self.prices = self.bound, self.prices, ints(len(self.prices))
        self.prices[core._resources] = core.prices
        self.evaluate()
        if (gap := self.bound - core.bound) and self.bound > before:  # The core lacked too much.
            self.prices = prices
            self.improve(STEPS // 2, core.bound, floor)
        return gap if gap > self.problem.point / 4 and self.bound >= floor else 0

    def polled(self) -> tuple["Relaxation", Floats]:
        """Try prices near these. Return a copy with the best of them, and what their fills hold.

        The latter has, for each cell and symbol, the share of the fills with that symbol there.
        """
        near, votes = copy(self), ints(len(self.sweep.rest) - 1, len(self.problem.tile_counts))
        near.prices, near.sweep = self.prices.copy(), Sweep(*map(np.copy, self.sweep))
        near.improve(100, self.bound - self.problem.point, votes=votes)
        return near, votes / max(1, votes[-1, -1])

    @cached_property
    def _reduced_costs(self) -> tuple[Ints, Ints]:
        """Those of the spans, and those of the candidates."""
        costs = ints(len(self.graph.spans)), ints(len(self.graph.candidates))
        _find_reduced_costs(self.graph, self.prices, self.sweep, *costs)
        return costs

    def core(self, count: int, floor: int) -> tuple["Relaxation", int | None]:
        """Return the steps that can reach `floor`, or about the `count` best of them.

        With them comes a bound on the fills that need a step left out, or None if none of those
        can reach `floor`. Steps with no word are always kept, so that there is a fill.
        """
        graph, (of_spans, of_words) = self.graph, self._reduced_costs
        gap = widest = min(self.bound - floor, -IMPOSSIBLE // 2)
        if count < len(of_words):
            gap = min(gap, int(np.partition(of_words, count)[count]))
        is_wordless = graph.candidates["word"] == NO_WORD
        spans = (of_spans <= gap) | is_wordless[graph.firsts[graph.spans[:, GROUP]]]
        chosen = (of_words <= gap) | is_wordless
        least = int(np.append(of_spans[~spans], of_words[~chosen]).min(initial=-IMPOSSIBLE))
        part = Relaxation(part_of(graph, graph.spans[spans], chosen), self.problem, self)
        return part, self.bound - least if least <= widest else None


@helper
def net_value(graph: Graph, prices: Ints, candidate: Any) -> int:
    """Return a candidate's value, less the prices of what it uses."""
    value = candidate.value - (prices[at(candidate.once)] if candidate.once else 0)
    for tile in range(candidate.first_tile, candidate.end_tile):
        value -= prices[graph.tiles[at(tile)]]
    return int(value)


@routine
def _sweep_back(graph: Graph, prices: Ints, sweep: Sweep) -> int:
    """Work out the plain recurrence at these prices, and return its optimum."""
    rest, choices, tops, leaders = sweep
    rest[:], rest[-1], leaders[:] = IMPOSSIBLE, 0, -1
    for span in range(len(graph.spans) - 1, -1, -1):
        start, end, group = graph.spans[span]
        if leaders[group] < 0:
            top = leader = IMPOSSIBLE
            for number in range(graph.firsts[group], graph.firsts[group + 1]):
                value = net_value(graph, prices, graph.candidates[at(number)])
                if value > top:
                    top, leader = value, number
            tops[group], leaders[group] = top, leader
        if rest[end] != IMPOSSIBLE and tops[group] + rest[end] > rest[start]:
            rest[start], choices[start] = tops[group] + rest[end], span
    return int(rest[0])


@helper
def _bound_and_slope(graph: Graph, descent: _Descent, sweep: Sweep, votes: Ints) -> int:
    """Return the bound at the trial prices. Its slope is the supply less what DP's fill uses."""
    supply, forfeits, prices, _, slope, _, _ = descent
    wild = len(forfeits)  # the resource of the `?` tiles, and also the symbol of a blank cell
    # A `?` tile is priced as the letter for which it would gain the most.
    stands_for, prices[wild] = wild, 0
    for letter in range(wild):
        if prices[letter] - forfeits[letter] > prices[wild]:
            stands_for, prices[wild] = letter, prices[letter] - forfeits[letter]
    bound, cell = _sweep_back(graph, prices, sweep), 0
    if bound == IMPOSSIBLE:
        return bound
    for resource in range(len(supply)):
        bound, slope[resource] = bound + supply[resource] * prices[resource], supply[resource]
    slope[stands_for] += supply[wild]
    while cell < len(sweep.rest) - 1:
        span = graph.spans[sweep.choices[cell]]
        chosen = graph.candidates[sweep.leaders[span[GROUP]]]
        slope[chosen.once] -= chosen.once > 0
        for tile in graph.tiles[chosen.first_tile : chosen.end_tile]:
            slope[tile] -= 1
        if len(votes):
            votes[span[END] - 1, wild] += 1
            for n in range(0 if chosen.word == NO_WORD else span[END] - 1 - cell):
                votes[cell + n, graph.text[graph.text_starts[chosen.word] + n]] += 1
        cell = span[END]
    slope[wild] = 0
    return bound


@kernel
def _improve_prices(
    graph: Graph, descent: _Descent, prices: Ints, sweep: Sweep, aim: tuple[int, ...], votes: Ints
) -> bool:
    """Improve the prices, and leave their sweep. Return False if it has only paused.

    Steps are Polyak's, deflected by the last direction where they would turn back on it.
    `votes`, if it is not empty, counts how often the best fills have each symbol in each cell.
    """
    _, _, trial, exact, slope, direction, progress = descent
    (steps, floor, level, steps_to_a_call), (first, best) = aim, progress
    resources, last_norm = range(len(prices)), 0.0
    for resource in resources:
        if not first:
            trial[resource], exact[resource], direction[resource] = (
                prices[resource],
                prices[resource],
                0,
            )
        last_norm += direction[resource] ** 2
    for step in range(first, steps + 1):
        if step == first + steps_to_a_call:
            progress[0] = step
            return False
        bound = _bound_and_slope(graph, descent, sweep, votes)
        if bound < best:
            progress[1] = best = bound
            for resource in resources:
                prices[resource] = trial[resource]
        if bound < floor or bound <= level or step == steps:
            break
        overlap = norm = 0.0
        for resource in resources:
            if exact[resource] <= 0:  # No price may fall below zero.
                slope[resource] = min(0, slope[resource])
            overlap += slope[resource] * direction[resource]
        deflection = -overlap / last_norm if overlap < 0 else 0.0
        for resource in resources:
            move = slope[resource] + deflection * direction[resource]
            direction[resource] = min(0, move) if exact[resource] <= 0 else move
            norm += direction[resource] ** 2
        if norm < 1e-9:
            break
        for resource in resources:
            moved = exact[resource] - (bound - level) / norm * direction[resource]
            exact[resource] = min(max(0, moved), HIGHEST_PRICE)
            trial[resource] = int(exact[resource] + 0.5)
        last_norm = norm
    if bound != best:
        _sweep_back(graph, prices, sweep)
    return True


@kernel
def _find_reduced_costs(
    graph: Graph, prices: Ints, sweep: Sweep, of_spans: Ints, of_words: Ints
) -> None:
    """Sweep from the left too. The best fill through a span is then known from both its sides."""
    rest, before, tops, least = sweep  # `choices` and `leaders` are free once a sweep is over.
    before[:], before[0], least[:], of_spans[:] = IMPOSSIBLE, 0, -IMPOSSIBLE, -IMPOSSIBLE
    for span in range(len(graph.spans)):
        start, end, group = graph.spans[span]
        if before[start] != IMPOSSIBLE and rest[end] != IMPOSSIBLE:
            before[end] = max(before[end], before[start] + tops[group])
            of_spans[span] = rest[0] - before[start] - tops[group] - rest[end]
            least[group] = min(least[group], of_spans[span])
    for group in range(len(least)):
        for number in range(graph.firsts[group], graph.firsts[group + 1]):
            below = tops[group] - net_value(graph, prices, graph.candidates[number])
            of_words[number] = min(least[group] + below, -IMPOSSIBLE)
