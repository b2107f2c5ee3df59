"""Cutting a batch into tasks. The cuts never depend on the number of jobs, so no result does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from rowsolver.batch.chunk import Chunk
from rowsolver.batch.draw import Drawer
from rowsolver.engines.dp.engine import DpEngine
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Ints
from rowsolver.patterns import parse_pattern
from rowsolver.seeded import Settings, count_letters

Task = Callable[[], Chunk]

# About 20 ms of work: short enough for Ctrl-C, long enough to hide Python's share.
CHUNK_CELLS = 80_000
CHUNK_ROWS = 4_000


def seeded_tasks(engine: DpEngine, seeds: Iterable[int], settings: Settings) -> Iterator[Task]:
    vocabulary = engine.vocabulary
    drawer = Drawer(count_letters(vocabulary.rules.in_range(vocabulary.word_list)), settings)
    drawer.draw_on(drawer.draw([0], 0)[1], 0)  # compile here, where Ctrl-C is heard
    chunk_rows = min(CHUNK_ROWS, max(1, CHUNK_CELLS // settings.patlen))
    rounds = range(1, settings.rounds + 1)

    def solve(group: Sequence[int], part: range, patterns: str) -> Chunk:
        starts = np.arange(len(group) * len(part) + 1) * settings.patlen
        return _solve(engine, group, part, patterns, starts)

    def draw_and_solve(group: Sequence[int]) -> Chunk:
        return solve(group, rounds, drawer.draw(group, len(rounds))[0])

    def many_seeds_to_a_task() -> Iterator[Task]:
        remaining = iter(seeds)
        while group := list(islice(remaining, chunk_rows // max(1, len(rounds)))):
            yield partial(draw_and_solve, group)

    def many_tasks_to_a_seed() -> Iterator[Task]:
        for seed in seeds:
            _, state = drawer.draw([seed], 0)
            for first in range(0, settings.rounds, chunk_rows):
                part = rounds[first : first + chunk_rows]
                yield partial(solve, [seed], part, drawer.draw_on(state, len(part)))

    return many_seeds_to_a_task() if settings.rounds <= chunk_rows else many_tasks_to_a_seed()


def pattern_tasks(engine: DpEngine, patterns: Iterable[str]) -> Iterator[Task]:
    done = 0
    for group in _groups(map(parse_pattern, patterns)):
        rounds = range(done + 1, done + len(group) + 1)
        starts = np.cumsum([0, *map(len, group)])
        yield partial(_solve, engine, [None], rounds, "".join(group), starts)
        done += len(group)


def _groups(patterns: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    cells = 0
    try:
        for pattern in patterns:
            group.append(pattern)
            cells += len(pattern)
            if cells >= CHUNK_CELLS or len(group) == CHUNK_ROWS:
                yield group
                group, cells = [], 0
    except InputError:
        yield from filter(None, [group])  # the rows before a bad line still count
        raise
    yield from filter(None, [group])


def _solve(
    engine: DpEngine, seeds: Sequence[int | None], rounds: range, patterns: str, starts: Ints
) -> Chunk:
    return Chunk(seeds, rounds, starts.tolist(), patterns, *engine.solve_joined(patterns, starts))
