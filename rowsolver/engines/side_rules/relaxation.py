"""The relaxed row at one set of prices: its bound, and which steps could still beat a fill."""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rowsolver.engines.deadline import KERNEL_WORK
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.many import NO_WORD
from rowsolver.engines.side_rules import kernels
from rowsolver.engines.side_rules.graph import part_of
from rowsolver.engines.side_rules.kernels import GROUP, IMPOSSIBLE, Aim, Dual, Graph, Sweep
from rowsolver.engines.side_rules.units import Units
from rowsolver.machine.instructions import Floats, Ints, ints

STEPS = 40  # towards one level
_NO_VOTES = ints(0, 0)


class Relaxation:
    """`bound` is in units, and IMPOSSIBLE if the graph has no fill at any price."""

    def __init__(self, graph: Graph, units: Units, within: "Relaxation | None" = None) -> None:
        """The graph is a part of that of `within`, whose prices are the first to be tried."""
        self._resources = kept = np.arange(units.kinds)  # as `within` numbers them
        if graph.uses.max(initial=0) >= units.kinds:  # number just the words that it has
            ends, has_word = graph.use_starts[1:] - 1, graph.words != NO_WORD
            words = graph.uses[ends := ends[has_word]]  # a candidate's last use is that of its word
            is_kept = np.zeros(words.max() + 1, bool)
            is_kept[words] = is_kept[kept] = True
            self._resources = kept = np.flatnonzero(is_kept)
            graph = graph._replace(uses=graph.uses.copy())
            graph.uses[ends] = (np.cumsum(is_kept, dtype=np.int32) - 1)[words]
        self.graph, self.units, groups = graph, units, len(graph.firsts) - 1
        self.prices: Ints = within.prices[kept] if within else ints(len(kept))
        self.words: Ints = within.words[kept] if within else kept - units.kinds  # [resource]
        supply = np.concatenate([units.tiles, np.ones(len(kept) - units.kinds, np.int64)])
        point, slope, direction = np.zeros((3, len(kept)))
        self._dual = Dual(supply, units.forfeits, ints(len(kept)), point, slope, direction, ints(2))
        self.sweep = Sweep(*ints(2, units.cells + 2), *ints(2, groups))
        self.improve(0, 0)

    def improve(
        self, steps: int, level: int, floor: int = IMPOSSIBLE, votes: Ints = _NO_VOTES
    ) -> bool:
        """Take subgradient steps towards a level, until the bound is below `floor`.

        Returns False if it gave up, because the graph is large and the time is over.
        """
        graph, dual = self.graph, self._dual
        size = len(graph.uses) + len(graph.words) + 4 * len(graph.spans) + 8 * len(self.prices)
        aim, dual.progress[:] = Aim(steps, floor, level, 1 + KERNEL_WORK // size), (0, -IMPOSSIBLE)
        self.units.deadline.check()
        while not kernels.improve_prices(graph, dual, self.prices, self.sweep, aim, votes):
            if not self.units.deadline.seconds_left:
                return not self.improve(0, 0)
        self.bound = int(dual.progress[1])
        vars(self).pop("reduced_costs", None)
        return True

    def descend(self, gap: float, floor: int) -> None:
        """Aim a `gap` below the best bound, and narrow it whenever that proves out of reach."""
        for _ in range(200):
            before = self.bound
            if not self.improve(STEPS, self.bound - int(gap), floor):
                return
            gain = before - self.bound
            gap *= 0.6 if gain < gap / 8 else 1.3 if gain >= gap else 1
            if gap < self.units.point / 8 or self.bound < floor:
                return

    def generate_columns(self, gap: float, floor: int, count: int) -> float:
        """One round: find prices on just the best words. Returns what the others add at them."""
        if len(self.graph.words) <= count * 3 // 2:
            self.descend(gap, floor)
            return 0
        core, _ = self.core(count, IMPOSSIBLE)
        core.descend(gap, floor)
        before, prices = self.bound, self.prices.copy()
        self.prices[:] = 0
        self.prices[core._resources] = core.prices
        self.improve(0, 0)
        if (gap := self.bound - core.bound) and self.bound > before:  # the core lacked too much
            self.prices[:] = prices
            self.improve(STEPS // 2, core.bound, floor)
        return gap if gap > self.units.point / 4 and self.bound >= floor else 0

    def polled(self) -> "Poll":
        """Try prices near these. This relaxation stays as it is."""
        near, votes = copy(self), ints(self.units.cells + 1, self.units.kinds)
        near.prices, near.sweep = self.prices.copy(), Sweep(*map(np.copy, self.sweep))
        near.improve(100, self.bound - self.units.point, votes=votes)
        return Poll(near, votes / max(1, votes[-1, -1]))

    @cached_property
    def reduced_costs(self) -> tuple[Ints, Ints]:
        """How far the bound falls if a span has to be used; and likewise for a candidate."""
        costs = ints(len(self.graph.spans)), ints(len(self.graph.words))
        kernels.reduced_costs(self.graph, self.prices, self.sweep, *costs)
        return costs

    def core(self, count: int, floor: int) -> tuple["Relaxation", int | None]:
        """Reduced-cost fixing: the steps that can reach `floor`, or about the `count` best of them.

        Also a bound on the fills that need a step left out, if any of those can reach `floor`.
        Steps with no word are always kept, so that there is a fill.
        """
        graph, (of_spans, of_words) = self.graph, self.reduced_costs
        self.units.deadline.check()
        gap = widest = min(self.bound - floor, -IMPOSSIBLE // 2)
        if count < len(of_words):
            gap = min(gap, int(np.partition(of_words, count)[count]))
        is_wordless = graph.words == NO_WORD
        spans = (of_spans <= gap) | is_wordless[graph.firsts[graph.spans[:, GROUP]]]
        chosen = (of_words <= gap) | is_wordless
        least = min(
            costs.min(initial=-IMPOSSIBLE) for costs in (of_spans[~spans], of_words[~chosen])
        )
        part = Relaxation(part_of(graph, spans, np.flatnonzero(chosen)), self.units, self)
        return part, self.bound - int(least) if least <= widest else None


class Poll(NamedTuple):
    relaxed: Relaxation  # at the best of the prices tried
    shares: Floats  # [cell, symbol] -> the share of their best fills that have it there


def to_beat(best: Incumbent, units: Units) -> int:
    """The least units that a better fill has."""
    return units.lowest if best.points is None else units.of(best.points + 1)
