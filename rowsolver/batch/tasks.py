"""Cutting a batch into tasks. The cuts never depend on the number of jobs, so no result does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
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
from rowsolver.seeded import Settings, count_letters, seeded_patterns

Task = Callable[[], Chunk]

# Short enough for Ctrl-C and for many threads' memory, and long enough to hide Python's share.
CHUNK_CELLS = 160_000
CHUNK_ROWS = 4_000
_SMALL_JOB = 10_000  # cells, which plain Python draws sooner than a kernel loads
_SAMPLE_ROWS = 16  # that tell whether the table would cover a job's rows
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
        return self._seeded(iter(seeds), settings, seed_count, self._letter_counts)

    def _seeded(
        self, seeds: Iterator[int], settings: Settings, seed_count: int, letter_counts: list[int]
    ) -> Iterator[Task]:
        chunk_rows = min(CHUNK_ROWS, max(1, CHUNK_CELLS // settings.patlen))
        rounds, group_size = range(1, settings.rounds + 1), chunk_rows // max(1, settings.rounds)
        groups = iter(lambda: list(islice(seeds, max(1, group_size))), [])
        if not (first := next(groups, None)):
            return
        if len(first) < group_size and len(first) * len(rounds) * settings.patlen <= _SMALL_JOB:
            rows = [row for seed in first for row in seeded_patterns(seed, letter_counts, settings)]
            yield partial(self._solve, first, rounds, Patterns.of(rows))
            return

        def as_rows(cells: Bytes) -> Patterns:
            return Patterns(cells, np.arange(0, len(cells) + 1, settings.patlen))

        def draw_and_solve(group: Sequence[int]) -> Chunk:
            return self._solve(group, rounds, as_rows(drawer.draw(group, len(rounds))[0]))

        drawer = Drawer(letter_counts, settings)
        # This also compiles the kernel here, where Ctrl-C is heard.
        sample = as_rows(drawer.draw([0], min(chunk_rows, _SAMPLE_ROWS))[0]).texts()
        self.engines.dp.expect(seed_count * len(rounds), sample)
        for group in chain([first], groups):
            if not seed_count:
                self.engines.dp.expect(len(group) * len(rounds), sample)
            if group_size:
                yield partial(draw_and_solve, group)
                continue
            _, twister = drawer.draw(group, 0)
            for done in range(0, len(rounds), chunk_rows):
                part = rounds[done : done + chunk_rows]
                yield partial(self._solve, group, part, as_rows(drawer.draw_on(twister, len(part))))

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

                    for skimmed in skim(patterns, CHUNK_CELLS):
                        yield skimmed
                        most = _SKIM_AFTER if len(skimmed.starts) > _SKIM_AFTER else most
    except InputError:
        yield from map(Patterns.of, filter(None, [group]))  # the rows before a bad line still count
        raise
    yield from map(Patterns.of, filter(None, [group]))
