"""Cutting a batch into tasks. A task is a call that solves one chunk, and any thread may make it.

The cuts never depend on the number of threads, so no result does. Before the first task, the engine
is told how many cells to expect, so that it can choose a way that suits the size of the job.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import index, length_hint
from typing import Any

import numpy as np

from rowsolver.alphabet import FIRST_CODE, Alphabet
from rowsolver.batch.chunk import Chunk
from rowsolver.dp.engine import DpEngine
from rowsolver.errors import InputError
from rowsolver.files.pattern_files import PatternFile, pattern_in
from rowsolver.files.wordlist import WordList
from rowsolver.machine.thresholds import CAREFUL_ROWS, PYTHON_DRAWS_CELLS
from rowsolver.rows import BLANK_CODE, Rows
from rowsolver.rules import Rules
from rowsolver.scoring import FileFunction
from rowsolver.seeded import Settings, count_letters, parse_seeds, seeded_patterns
from rowsolver.vocabulary import Vocabulary

Task = Callable[[], Chunk]
Seeds = str | Iterable[int]

# A chunk is short enough for Ctrl-C and for many threads' memory, and long enough that Python's
# share of the time is small.
CHUNK_CELLS = 320_000
CHUNK_ROWS = 8_000
_SAMPLE_CELLS = 50_000  # that tell which shapes a job's rows have


def letter_counts(words: WordList, rules: Rules) -> list[int]:
    """Return what `count_letters` does, but sooner: that one must work without numpy."""
    codes = np.frombuffer(words.codes, np.uint8)
    sizes = np.diff(np.flatnonzero(codes == BLANK_CODE), prepend=-1)
    in_range = (sizes > rules.minlen) & (sizes <= rules.maxlen + 1)
    counts = np.bincount(codes[np.repeat(in_range, sizes)], minlength=256)[FIRST_CODE:]
    if not counts.any():
        count_letters([])  # This says what is wrong.
    return list(counts[: len(rules.alphabet)].tolist())


class TaskMaker:
    """Makes the tasks for one word list and one set of rules, and owns their engine."""

    def __init__(self, words: WordList, rules: Rules, greedy: bool) -> None:
        self.rules, self.greedy, self._alphabet = rules, greedy, rules.alphabet
        self.words, self.dp = words, DpEngine(Vocabulary(words, rules))
        self._fills_to_a_row = 2 if greedy else 1  # Each takes its own time and memory.
        self._chunk_cells = CHUNK_CELLS // self._fills_to_a_row

    def ready_for_threads(self) -> bool:
        """Get ready for tasks to run side by side, and return whether they may.

        A scoring from a file diverts standard output while it runs, and all threads share that. So
        they may only if the kernels add its scores, and no task has to call it.
        """
        if not isinstance(self.rules.score, FileFunction):
            return True
        if self.dp.vocabulary.has_whole_scores:
            self.dp.compile()
        return self.dp.vocabulary.has_whole_scores

    def seeded(self, seeds: Seeds, settings: Settings, counts: list[int]) -> Iterator[Task]:
        """Return the tasks for the rounds of these seeds. `counts` weigh the given letters."""
        if isinstance(seeds, str):
            ranges = parse_seeds(seeds)
            seeds, count = chain(*ranges), sum(each.stop - each.start for each in ranges)
        else:  # There may be more than this, and for a generator it is 0.
            count = length_hint(seeds[: 1 << 30] if isinstance(seeds, range) else seeds)
        return self._seeded(map(index, seeds), settings, count, counts)

    def _seeded(
        self, seeds: Iterator[int], settings: Settings, seed_count: int, letter_counts: list[int]
    ) -> Iterator[Task]:
        """Yield a task for each group of seeds, or several for a seed with many rounds.

        A very small job is drawn in plain Python, so that it need not load numba.
        """
        most_rows = CHUNK_ROWS // self._fills_to_a_row
        chunk_rows = max(1, min(most_rows, self._chunk_cells // settings.patlen))
        rounds, group_size = range(1, settings.rounds + 1), chunk_rows // max(1, settings.rounds)
        groups = iter(lambda: list(islice(seeds, max(1, group_size))), [])
        if not (first := next(groups, None)):
            return
        cells = len(first) * len(rounds) * settings.patlen
        if len(first) < group_size and cells <= PYTHON_DRAWS_CELLS:
            rows = [
                row
                for seed in first
                for row in seeded_patterns(seed, letter_counts, settings, self._alphabet)
            ]
            self.dp.expect(cells * self._fills_to_a_row)
            yield partial(self._solve, first, rounds, Rows.of(rows, self._alphabet))
            return

        def as_rows(cells: Any) -> Rows:
            return Rows(cells, np.arange(0, len(cells) + 1, settings.patlen), self._alphabet)

        def draw_and_solve(group: Sequence[int]) -> Chunk:
            return self._solve(group, rounds, as_rows(drawer.draw(group, len(rounds))[0]))

        from rowsolver.batch.draw import Drawer

        drawer = Drawer(letter_counts, settings)
        # This also compiles the kernel here, where Ctrl-C is heard.
        sample = as_rows(drawer.draw([0], chunk_rows)[0]).sample(_SAMPLE_CELLS)
        self.dp.expect(min(seed_count, 1 << 40) * len(rounds) * settings.patlen, sample)
        for group in chain([first], groups):
            if not seed_count:
                self.dp.expect(len(group) * len(rounds) * settings.patlen, sample.sample(4_000))
            if group_size:
                yield partial(draw_and_solve, group)
                continue
            _, twister = drawer.draw(group, 0)
            for done in range(0, len(rounds), chunk_rows):
                part = rounds[done : done + chunk_rows]
                yield partial(self._solve, group, part, as_rows(drawer.draw_on(twister, len(part))))

    def given(self, patterns: Iterable[str], kept: Iterator[Sequence[Any]]) -> Iterator[Task]:
        """Yield the tasks for these patterns.

        `kept` has a row of the input's other columns for each pattern, or is empty.
        """
        remaining, done, expected = iter(patterns), 0, 0
        for group in _groups(remaining, self._alphabet, self._chunk_cells):
            rows = len(group.starts) - 1
            unexpected = max(0, done + rows + length_hint(remaining) - expected)
            if unexpected:
                sample = group.sample(min(_SAMPLE_CELLS, max(4_000, unexpected)))
                self.dp.expect(unexpected * len(group.cells) / rows, sample)
            yield partial(
                self._solve, [None], range(done + 1, done + rows + 1), group, [*islice(kept, rows)]
            )
            done, expected = done + rows, expected + unexpected

    def _solve(
        self,
        seeds: Sequence[int | None],
        rounds: range,
        patterns: Rows,
        kept: Sequence[Sequence[Any]] = (),
    ) -> Chunk:
        fills = self.dp.solve_all(patterns, self.greedy)
        return Chunk(seeds, rounds, patterns, fills[0], fills[1] if self.greedy else None, kept)


def _groups(patterns: Iterator[str], alphabet: Alphabet, most_cells: int) -> Iterator[Rows]:
    """Yield the patterns, cleaned, in groups of about so many cells at most.

    Once a file's first lines have shown its form, a kernel reads on for as long as the lines fit
    that.
    """
    group: list[str] = []
    cells, most, as_rows = 0, (CHUNK_ROWS + 1) // 2, partial(Rows.of, alphabet=alphabet)
    file = patterns if isinstance(patterns, PatternFile) and patterns.alphabet == alphabet else None
    try:
        for pattern in file or (pattern_in(cell, alphabet) for cell in patterns):
            group.append(pattern)
            cells += len(pattern)
            if cells >= most_cells or len(group) >= most:
                yield as_rows(group)
                group, cells, most = [], 0, min(2 * most, CHUNK_ROWS)
                if file:
                    from rowsolver.batch.text_kernels import read_blocks

                    for block in read_blocks(file, most_cells):
                        yield block
                        most = CAREFUL_ROWS if len(block.starts) > CAREFUL_ROWS else most
    except InputError:
        yield from map(as_rows, filter(None, [group]))  # The rows before a bad line still count.
        raise
    yield from map(as_rows, filter(None, [group]))
