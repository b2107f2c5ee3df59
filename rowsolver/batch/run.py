"""Bulk scoring: a Batch, and the Runs that it gives."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from rowsolver.alphabet import ENGLISH
from rowsolver.batch.chunk import Chunk, Record, Subtotals, subtotals_of
from rowsolver.batch.output import LineFormat
from rowsolver.batch.report import Report, words_used
from rowsolver.batch.summary import Summary
from rowsolver.batch.tasks import Seeds, Task, TaskMaker
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.atomic import finishing_every_output, require_writable, write_text
from rowsolver.files.record_files import CSV, PARQUET, Append, Destination, record_file
from rowsolver.machine.instructions import Ints32
from rowsolver.machine.pools import in_order, job_count, threads
from rowsolver.patterns import abbreviate
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.scoring import Formula
from rowsolver.seeded import Settings
from rowsolver.sweeps import Combination, described
from rowsolver.wordlists.wordlist import as_word_list

SAMPLE_EVERY = 250  # rows; the referee is much slower than the solver
MOST_THREADS = 16  # more would gain little, and each holds a chunk in memory

Encode = Callable[[Chunk], object]
_Part = tuple[Combination, TaskMaker, Iterator[Task]]  # the rows of one setting


class RefereeDisagrees(RowsolverError):
    """The referee faulted a row of the solver's. That is a bug in rowsolver."""


class Batch:
    """Scores rows in bulk on `jobs` threads (all cores).

    `verify` has the referee check every row, and `greedy` adds greedy's score to the files.
    """

    def __init__(
        self,
        words: Iterable[str],
        rules: Rules = COURSE_RULES,
        *,
        jobs: int | None = None,
        verify: bool = False,
        greedy: bool = False,
    ) -> None:
        self._jobs = min(job_count(jobs), MOST_THREADS)
        self._words, self._rules, self._greedy = as_word_list(words, rules), rules, greedy
        self._check_every = 1 if verify else SAMPLE_EVERY
        self._maker = TaskMaker(self._words, rules, greedy)

    def seeded(self, seeds: Seeds, settings: Settings | None = None) -> "Run":
        """The rounds that the course tester draws for each seed: numbers, or `"1-1000,4444"`."""
        return self.sweep([Combination(self._rules, settings or Settings())], seeds)

    def patterns(self, patterns: Iterable[str]) -> "Run":
        """Patterns from any source, read only as they are needed."""
        return self.sweep([Combination(self._rules, Settings())], patterns=patterns)

    def sweep(
        self, sweep: Sequence[Combination], seeds: Seeds | None = None, patterns: Iterable[str] = ()
    ) -> "Run":
        """Each combination that `rowsolver.sweep` gave, with these seeds or else these patterns."""
        if len(sweep) > 1:  # each needs them all again
            patterns, seeds = list(patterns), list(seeds) if isinstance(seeds, Iterator) else seeds
        parts = (self._part(setting, seeds, patterns) for setting in sweep)
        first = iter([next(parts)])  # refuses bad input now; a bare list would keep its memory
        return Run(self, chain(first, parts), sweep, seeds is not None)

    def _part(self, setting: Combination, seeds: Seeds | None, patterns: Iterable[str]) -> _Part:
        if setting.rules != self._maker.rules:
            del self._maker  # two look-up tables at once would double the memory
            self._maker = TaskMaker(self._words, setting.rules, self._greedy)
        maker = self._maker
        tasks = maker.given(patterns) if seeds is None else maker.seeded(seeds, setting.settings)
        return setting, maker, tasks


class Run:
    """One pass over a batch. Use one of its methods, once; `summary` grows as it goes."""

    def __init__(
        self, batch: Batch, parts: Iterator[_Part], sweep: Sequence[Combination], is_seeded: bool
    ) -> None:
        self.summary = Summary()
        self._batch, self._sweep, self._is_seeded = batch, sweep, is_seeded
        self._unused = [parts]

    def records(self) -> Iterator[Record]:
        """Every row."""
        return (record for _, chunk in self._chunks(self._parts()) for record in chunk.records())

    def totals(self) -> Iterator[tuple[int | None, float]]:
        """Each seed and its total. Patterns have one total, with None for a seed."""
        subtotals = subtotals_of(self._chunks(self._parts()), self._is_seeded)
        return chain.from_iterable(map(Subtotals.pairs, subtotals))

    def finish(
        self,
        output: str | Path | Destination | None = None,
        report: str | Path | None = None,
        on_totals: Callable[[list[tuple[int | None, float]]], object] = id,
        on_subtotals: Callable[[Subtotals], object] = id,
    ) -> Summary:
        """Run to the end, writing records and an HTML report if asked to.

        `on_totals` is called every few thousand rows, with the seeds that have just finished.
        So is `on_subtotals`, which also gets their swept settings and greedy's totals.
        """
        to = None if output is None else Destination.of(output)
        if report is not None:
            require_writable(Path(report))
        parts, append, page = self._parts(), None, None if report is None else Report()
        with finishing_every_output():
            with ExitStack() as files:
                if to:
                    about = partial(described, self._sweep, self._batch._words)
                    append = files.enter_context(record_file(to, self._columns, about))
                chunks = files.enter_context(closing(self._chunks(parts, append, to, page)))
                for subtotals in subtotals_of(chunks, self._is_seeded):
                    on_subtotals(subtotals)
                    on_totals(subtotals.pairs())
            if page and report is not None:
                text = page.html(self._batch._words, self.summary, self._is_seeded)
                write_text(Path(report), text)
        return self.summary

    @cached_property
    def _columns(self) -> dict[str, type]:
        batch, rules = self._batch, {each.rules for each in self._sweep}
        is_whole = all(isinstance(each.score, Formula) for each in rules)
        is_whole |= rules == {batch._maker.rules} and batch._maker.engines.dp.adds_scores
        scores = dict.fromkeys(["score", *["greedy"] * batch._greedy], int if is_whole else float)
        swept = {name: type(value) for name, value in _recorded(self._sweep[0]).items()}
        return {"seed": int, "round": int, "pattern": str, "fill": str, **scores, **swept}

    def _encoder(self, to: Destination, swept: dict[str, int | str]) -> Encode:
        if to.format == PARQUET:
            from rowsolver.batch.tables import table_of

            return partial(table_of, columns=self._columns, swept=swept)
        form = LineFormat(to.format == CSV, self._batch._greedy, swept)
        return lambda chunk: to.packed(form.lines(chunk))

    def _parts(self) -> Iterator[_Part]:
        if not self._unused:
            raise InputError("a Run is good for one pass only: ask the Batch for another")
        return self._unused.pop()

    def _chunks(
        self,
        parts: Iterator[_Part],
        append: Append | None = None,
        to: Destination | None = None,
        report: Report | None = None,
    ) -> Generator[tuple[Combination, Chunk], None, None]:
        began, jobs = time.perf_counter(), self._batch._jobs
        with threads(jobs) as pool:
            if report and jobs > 1:
                pool.submit(report.load_charts)  # on the core that is idle during the set-up
            for setting, maker, tasks in parts:
                if report:
                    report.begin(setting, maker.engines.dp.index)
                form = self._encoder(to, _recorded(setting)) if to else None
                work = (partial(_work, task, form, bool(report)) for task in tasks)
                ahead = min(2 * jobs, MOST_THREADS + 2)
                done = in_order(pool, work, ahead) if jobs > 1 else (each() for each in work)
                for chunk, lines, words in done:
                    self._count(chunk, maker.referee)
                    if append:
                        append(lines)
                    if report and words is not None:
                        report.add(chunk, words)
                    yield setting, chunk
                    self.summary.seconds = time.perf_counter() - began
                del maker, tasks, work, done  # and the look-up table with them

    def _count(self, chunk: Chunk, referee: Referee) -> None:
        every = self._batch._check_every
        for row in range(-self.summary.rows % every, len(chunk), every):
            self.summary.checked += _check(referee, chunk.record(row))
            if chunk.greedy:
                _check(referee, chunk.record(row, greedy=True))
        self.summary.add(chunk)


def _recorded(setting: Combination) -> dict[str, int | str]:
    """The columns that are the same for all rows of a setting."""
    alphabet = setting.rules.alphabet
    return {**setting.swept, **({} if alphabet == ENGLISH else {"alphabet": alphabet.label})}


def _work(
    task: Task, encode: Encode | None, is_reported: bool
) -> tuple[Chunk, object, Ints32 | None]:
    """All that can be done on any thread: the chunk, and what the files need of it."""
    chunk = task()
    return chunk, encode and encode(chunk), words_used(chunk) if is_reported else None


def _check(referee: Referee, record: Record) -> bool:
    """Whether there was a fill to check."""
    if record.fill is None:
        return False
    ruling = referee.check(record.pattern, record.fill)
    if not ruling.legal or ruling.score != record.score:
        raise RefereeDisagrees(
            f"the referee rejects {abbreviate(record.fill)} ({record.score}) as the fill of "
            f"{abbreviate(record.pattern)}: {ruling.reason or f'it scores {ruling.score}'}"
        )
    return True
