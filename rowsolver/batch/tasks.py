"""Cutting a batch into tasks. The cuts never depend on the number of jobs, so no result does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from rowsolver.batch.chunk import Chunk
from rowsolver.batch.draw import Drawer
from rowsolver.engines import Engines
from rowsolver.engines.many import Patterns
from rowsolver.errors import InputError
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.instructions import Bytes
from rowsolver.patterns import is_like_the_courses, parse_pattern
from rowsolver.seeded import Settings, count_letters

Task = Callable[[], Chunk]

# Short enough for Ctrl-C, and long enough to hide Python's share.
CHUNK_CELLS = 320_000
CHUNK_ROWS = 8_000
_SKIM_AFTER = 64  # rows read one by one, before the rest of a file is skimmed again


@dataclass(frozen=True)
class Cutter:
    engines: Engines
    greedy: bool

    def seeded(self, seeds: Iterable[int], settings: Settings, seed_count: int) -> Iterator[Task]:
        """`seed_count` is how many seeds there are at least."""
        vocabulary = self.engines.vocabulary
        drawer = Drawer(count_letters(vocabulary.rules.in_range(vocabulary.word_list)), settings)
        drawer.draw_on(drawer.draw([0], 0)[1], 0)  # compile here, where Ctrl-C is heard
        chunk_rows = min(CHUNK_ROWS, max(1, CHUNK_CELLS // settings.patlen))
        rounds = range(1, settings.rounds + 1)

        def expect(rows: int) -> None:
            """Count the cells of the rows that are likely to have no run of six blanks."""
            six = (settings.bp / 100) ** 5 * (settings.mb > 5)
            self.engines.dp.expect(
                rows * round(settings.patlen * (1 - six) ** (settings.patlen / 2))
            )

        def solve(group: Sequence[int], part: range, cells: Bytes) -> Chunk:
            starts = np.arange(len(group) * len(part) + 1) * settings.patlen
            return self._solve(group, part, Patterns(cells, starts))

        def draw_and_solve(group: Sequence[int]) -> Chunk:
            return solve(group, rounds, drawer.draw(group, len(rounds))[0])

        def tasks() -> Iterator[Task]:
            expect(seed_count * settings.rounds)
            remaining = iter(seeds)
            while group := list(islice(remaining, max(1, chunk_rows // max(1, settings.rounds)))):
                expect(0 if seed_count else len(group) * settings.rounds)
                if settings.rounds <= chunk_rows:
                    yield partial(draw_and_solve, group)
                    continue
                _, state = drawer.draw(group, 0)
                for first in range(0, settings.rounds, chunk_rows):
                    part = rounds[first : first + chunk_rows]
                    yield partial(solve, group, part, drawer.draw_on(state, len(part)))

        return tasks()

    def given(self, patterns: Iterable[str]) -> Iterator[Task]:
        done = 0
        for group in _groups(iter(patterns)):
            rounds = range(done + 1, done + len(group.starts))
            self.engines.dp.expect(len(group.cells) * is_like_the_courses(group.text(0)))
            yield partial(self._solve, [None], rounds, group)
            done += len(rounds)

    def _solve(self, seeds: Sequence[int | None], rounds: range, patterns: Patterns) -> Chunk:
        greedy = self.engines.greedy.solve_all(patterns) if self.greedy else None
        return Chunk(seeds, rounds, patterns, self.engines.dp.solve_all(patterns), greedy)


def _groups(patterns: Iterator[str]) -> Iterator[Patterns]:
    group: list[str] = []
    cells, most = 0, CHUNK_ROWS
    try:
        for pattern in map(parse_pattern, patterns):
            group.append(pattern)
            cells += len(pattern)
            if cells >= CHUNK_CELLS or len(group) >= most:
                yield Patterns.of(group)
                group, cells, most = [], 0, min(2 * most, CHUNK_ROWS)
                if isinstance(patterns, PatternFile):  # it is a long one
                    from rowsolver.batch.skimming import skim

                    for skimmed in skim(patterns):
                        yield skimmed
                        most = _SKIM_AFTER if len(skimmed.starts) > _SKIM_AFTER else most
    except InputError:
        yield from map(Patterns.of, filter(None, [group]))  # the rows before a bad line still count
        raise
    yield from map(Patterns.of, filter(None, [group]))
