"""Cutting a batch into tasks. The cuts never depend on the number of jobs, so no result does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from operator import length_hint

import numpy as np

from rowsolver.batch.chunk import Chunk
from rowsolver.batch.draw import Drawer
from rowsolver.engines import Engines
from rowsolver.engines.many import Patterns
from rowsolver.errors import InputError
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.instructions import Bytes
from rowsolver.patterns import parse_pattern
from rowsolver.seeded import Settings, count_letters

Task = Callable[[], Chunk]

# Short enough for Ctrl-C, and long enough to hide Python's share.
CHUNK_CELLS = 320_000
CHUNK_ROWS = 8_000
_SAMPLE_ROWS = 32  # that tell whether the table would cover a job's rows
_SKIM_AFTER = 64  # rows read one by one, before the rest of a file is skimmed again


@dataclass(frozen=True)
class Cutter:
    engines: Engines
    greedy: bool

    def compile(self) -> None:
        """Now, and not on the first task's thread, where Ctrl-C would not be heard."""
        self._solve([None], range(1, 2), Patterns.of(["-"]))

    @cached_property
    def _letter_counts(self) -> list[int]:
        """As `count_letters`, which may not use numpy, and so takes as long as 20,000 rows."""
        vocabulary = self.engines.vocabulary
        text = "".join(vocabulary.rules.in_range(vocabulary.word_list)).encode()
        counts = np.bincount(np.frombuffer(text, np.uint8), minlength=ord("z") + 1)[ord("a") :]
        return counts.tolist() if text else count_letters([])  # which says what is wrong

    def seeded(self, seeds: Iterable[int], settings: Settings, seed_count: int) -> Iterator[Task]:
        """`seed_count` is how many seeds there are at least."""
        drawer = Drawer(self._letter_counts, settings)
        chunk_rows = min(CHUNK_ROWS, max(1, CHUNK_CELLS // settings.patlen))
        rounds = range(1, settings.rounds + 1)
        # This also compiles the kernels here, where Ctrl-C is heard.
        drawn = drawer.draw_on(drawer.draw([0], 0)[1], min(chunk_rows, _SAMPLE_ROWS))
        sample = Patterns(drawn, np.arange(0, len(drawn) + 1, settings.patlen)).texts()

        def solve(group: Sequence[int], part: range, cells: Bytes) -> Chunk:
            starts = np.arange(len(group) * len(part) + 1) * settings.patlen
            return self._solve(group, part, Patterns(cells, starts))

        def draw_and_solve(group: Sequence[int]) -> Chunk:
            return solve(group, rounds, drawer.draw(group, len(rounds))[0])

        def tasks() -> Iterator[Task]:
            self.engines.dp.expect(seed_count * settings.rounds, sample)
            remaining = iter(seeds)
            while group := list(islice(remaining, max(1, chunk_rows // max(1, settings.rounds)))):
                if not seed_count:
                    self.engines.dp.expect(len(group) * settings.rounds, sample)
                if settings.rounds <= chunk_rows:
                    yield partial(draw_and_solve, group)
                    continue
                _, state = drawer.draw(group, 0)
                for first in range(0, settings.rounds, chunk_rows):
                    part = rounds[first : first + chunk_rows]
                    yield partial(solve, group, part, drawer.draw_on(state, len(part)))

        return tasks()

    def given(self, patterns: Iterable[str]) -> Iterator[Task]:
        remaining, done, expected = iter(patterns), 0, 0
        for group in _groups(remaining):
            rows = len(group.starts) - 1
            unexpected = max(0, done + rows + length_hint(remaining) - expected)
            sample = [*map(group.text, range(0, rows, -(-rows // _SAMPLE_ROWS)))]
            self.engines.dp.expect(unexpected, sample)
            yield partial(self._solve, [None], range(done + 1, done + rows + 1), group)
            done, expected = done + rows, expected + unexpected

    def _solve(self, seeds: Sequence[int | None], rounds: range, patterns: Patterns) -> Chunk:
        if self.greedy:
            return Chunk(
                seeds, rounds, patterns, *self.engines.greedy.solve_all_beside_dp(patterns)
            )
        return Chunk(seeds, rounds, patterns, self.engines.dp.solve_all(patterns), None)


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
