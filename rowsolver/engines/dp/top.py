"""The best fills in order: K shortest paths through the row's graph, by Lawler's method.

A fill is written as its *detours*: the starts where it takes a step other than the best one.
Each fill has one parent that is no worse, so a heap gives them in order with no repeats.
"""

import heapq
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from rowsolver.engines.dp.steps import RowGraph, Step, after
from rowsolver.engines.points import Exact

Fitting = Callable[[str], Iterator[str]]


class _Detour(NamedTuple):
    """Chains of these compare as their rows do, alphabetically."""

    side: int  # -1 or 1: the letters come before or after the best ones
    order: int  # the earlier detour decides
    codes: bytes
    letters: str
    start: int
    rank: int


_NO_MORE_DETOURS = _Detour(0, 0, b"", "", -1, 0)


class RankedSteps:
    """The steps at one start, best first, found only as they are asked for."""

    def __init__(self, graph: RowGraph, best: dict[int, Step], fitting: Fitting, start: int):
        def steps_like(letters: str) -> Iterator[Step]:
            rest = best[after(start, letters)].cost
            yield graph.step(letters, rest)
            if letters:
                for word in islice(fitting(graph.pattern[start : start + len(letters)]), 1, None):
                    yield graph.step(word, rest)

        openings = [letters for letters in graph.openings(start) if after(start, letters) in best]
        self._more = heapq.merge(*map(steps_like, openings))
        self._found: list[Step] = []

    def first(self, count: int) -> list[Step]:
        """At least the first `count` steps, or all that there are."""
        self._found += islice(self._more, max(0, count - len(self._found)))
        return self._found


def top_rows(graph: RowGraph, fitting: Fitting, count: int) -> list[tuple[str, Exact]]:
    """The `count` best rows, each with its loss against the first. Ties are alphabetical."""
    best = graph.best_steps()
    steps_at = cache(lambda start: RankedSteps(graph, best, fitting, start))
    heap: list[tuple[Exact, tuple[_Detour, ...]]] = [(0, (_NO_MORE_DETOURS,))]

    def offer(loss: Exact, earlier: tuple[_Detour, ...], start: int, rank: int) -> None:
        steps = steps_at(start).first(rank + 1)
        if rank < len(steps):
            step = steps[rank]
            side = -1 if step.codes < best[start].codes else 1
            detour = _Detour(side, -side * start, step.codes, step.letters, start, rank)
            loss += step.cost - steps[rank - 1].cost
            heapq.heappush(heap, (loss, (*earlier, detour, _NO_MORE_DETOURS)))

    rows: list[tuple[str, Exact]] = []
    while heap and len(rows) < count:
        loss, chain = heapq.heappop(heap)
        detours = chain[:-1]
        taken = {detour.start: detour.letters for detour in detours}
        path = list(graph.walk(lambda start: taken.get(start, best[start].letters)))  # noqa: B023
        rows.append(("-".join(letters for _, letters in path), loss))

        last = detours[-1] if detours else _NO_MORE_DETOURS
        if detours:
            offer(loss, detours[:-1], last.start, last.rank + 1)
        for start, _ in path:
            if start > last.start:
                offer(loss, detours, start, 1)
        if len(heap) > 2 * count:
            heap[:] = heapq.nsmallest(count, heap)
    return rows
