"""Rows of blanks, in which words can stand in any order: only their lengths need add up."""

import sys
from collections.abc import Callable, Generator, Iterator
from itertools import accumulate

import numpy as np

from rowsolver.engines.candidates import Span
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.engines.side_rules import blank_kernel as kernel
from rowsolver.engines.side_rules.blank_kernel import COUNTS, VECTORS, Stack, Words
from rowsolver.engines.side_rules.kernels import IMPOSSIBLE
from rowsolver.engines.side_rules.relaxation import Relaxation, to_beat
from rowsolver.engines.side_rules.units import Units
from rowsolver.machine.instructions import Ints, ints
from rowsolver.patterns import BLANK

_WORK = 5_000_000  # between looks at the clock: about a fiftieth of a second
_FIRST_TURNS = 10


def solve_knapsack(best: Incumbent) -> None:
    """With no repeats and any tiles, each length gives its few best words: a 0/1 knapsack."""
    problem, room = best.problem, len(best.problem.pattern) + 1
    totals, choices = np.zeros(room + 1, problem.matcher.exact_points.dtype), []
    for length in (length for length in problem.matcher.best_by_length if length < room):
        words, before, taken = (
            problem.fitting(Span(BLANK * length, [], -1)),
            totals.copy(),
            ints(room + 1),
        )
        for count, gain in enumerate(accumulate(problem.matcher.exact_points[words]), 1):
            problem.deadline.check()
            width = count * (length + 1)
            is_better = before[:-width] + gain > totals[width:]
            totals[width:][is_better] = before[:-width][is_better] + gain
            taken[width:][is_better] = count
        choices.append((length, words, taken))
    chosen: list[int] = []
    for length, words, taken in reversed(choices):
        chosen += words[: taken[room]].tolist()
        room -= taken[room] * (length + 1)
    best.offer(_row_of(problem, chosen))
    best.limit()


def usable_room(problem: Problem) -> int:
    """The cells that the tiles can take, with a blank after each word."""
    tiles = problem.supply.total() if problem.supply else 0
    return min(len(problem.pattern) + 1, tiles + tiles // problem.vocabulary.rules.minlen)


def solve_blanks(best: Incumbent, root: Callable[[], Relaxation]) -> Iterator[None]:
    """The letters' own values are often good prices, so they are tried before any are sought."""
    search = _WordSets(best)
    values = np.maximum(search.units.forfeits, 0)
    vectors = [0 * values, values, np.maximum(values - search.units.point, 0), values // 2]
    search.set_prices(vectors)
    if (yield from search.run(to_beat(best, search.units), _FIRST_TURNS)):
        best.limit()
    elif best.seconds_left:
        prices = root().prices[: search.units.letters]
        search.set_prices([*vectors, prices, (prices + values) // 2, np.minimum(prices, values)])
    while not best.is_proved and best.bound is not None and best.seconds_left:
        gap = best.bound - (best.points or 0)  # ruling out a high total is quick, so halve this
        aim = best.bound - (gap // 2 if gap > max(1, best.bound // 100) else gap)
        if (yield from search.run(search.units.of(aim + 1), sys.maxsize)):
            best.limit(aim)


class _WordSets:
    def __init__(self, best: Incumbent) -> None:
        self._best, self.units = best, Units(best.problem)
        problem, self._room = best.problem, usable_room(best.problem)
        self._tiles = min(self._room, int(self.units.tiles.sum()))
        lengths = [n for n in problem.matcher.best_by_length if n < self._room and n <= self._tiles]
        longest = max(lengths, default=0)
        groups = [ints(0)] * (longest + 1)
        for length in lengths:
            groups[length] = problem.fitting(Span(BLANK * length, [], -1))
        self._numbers, self._sizes = np.concatenate(groups[::-1]), np.array([*map(len, groups)])
        row = -self.units.letters // COUNTS * -COUNTS
        counts = np.zeros((len(self._numbers), row), np.uint8)
        counts[:, : self.units.letters] = problem.matcher.letter_counts[self._numbers]
        self._words = Words(
            counts=counts.ravel(),
            values=self.units.of_words(self._numbers),
            nets=ints(len(counts), VECTORS),
            firsts=len(counts) - np.cumsum(self._sizes),
            tops=ints(longest + 1, VECTORS),
            most=ints(longest + 1, self._room + 1, self._tiles + 1, VECTORS),
            wild_losses=ints(self.units.letters, VECTORS),
            forfeits=self.units.forfeits,
            row=row,
            no_repeats=int(problem.side_rules.no_repeats),
        )

    def set_prices(self, vectors: list[Ints]) -> None:
        words, prices = self._words, np.column_stack((VECTORS * vectors)[:VECTORS])
        wild = np.maximum(prices - words.forfeits[:, None], 0).max(axis=0)
        words.wild_losses[:] = wild + words.forfeits[:, None] - prices
        self._assets = self.units.tiles @ np.vstack([prices, wild])
        kernel.price_words(words, prices)
        for length in range(1, len(self._sizes)):  # an unbounded knapsack, in room and in tiles
            nets = words.nets[words.firsts[length] :][: self._sizes[length]]
            words.tops[length] = nets.max(axis=0, initial=IMPOSSIBLE)
            self.units.deadline.check()
            most = words.most[length]
            most[:] = words.most[length - 1]
            for room in range(length + 1, self._room + 1):
                with_one = most[room - length - 1, :-length] + words.tops[length]
                np.maximum(most[room, length:], with_one, out=most[room, length:])

    def run(self, floor: int, turns: int) -> Generator[None, None, bool]:
        """Whether it met every set that reaches `floor`, and could beat the best fill."""
        best, words, longest = self._best, self._words, len(self._sizes) - 1
        depths = self._room // (best.problem.vocabulary.rules.minlen + 1) + 2
        stack = Stack(
            frames=ints(depths, 8),
            tiles=np.zeros(depths * words.row, np.uint8),
            assets=ints(depths, VECTORS),
            lists=np.empty((depths, len(words.values)), np.int32),
            sizes=ints(depths, longest + 1),
            depth=ints(1),
        )
        *letters, wilds = np.minimum(self.units.tiles, 255)
        stack.frames[0, : kernel.SCORE] = longest + 1, 0, 0, self._room, self._tiles, wilds
        stack.tiles[: self.units.letters] = letters
        stack.assets[0], stack.sizes[0] = self._assets, self._sizes
        stack.lists[0] = np.arange(len(words.values))
        spent = 0.0  # the first turn is taken however short the time
        while spent < 1 or (spent < turns and best.seconds_left):
            state = kernel.search(words, stack, max(floor, to_beat(best, self.units)), _WORK)
            if state == kernel.FINISHED:
                return True
            if state == kernel.FOUND:
                chosen = self._numbers[stack.frames[1 : stack.depth[0] + 1, kernel.WORD]]
                best.offer(_row_of(best.problem, chosen.tolist()))
            spent += 1 if state == kernel.PAUSED else 1 / 500
            yield
        return False


def _row_of(problem: Problem, words: list[int]) -> str:
    row = BLANK.join(problem.matcher.words[word] for word in words)
    return row.ljust(len(problem.pattern), BLANK)
