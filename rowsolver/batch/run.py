"""Scoring rows in bulk. A `Batch` says which rows, and gives a `Run`, which is one pass over them.

tasks.py cuts the rows into tasks. A run hands those to many threads, where each becomes a chunk of
fills and then lines for a file. The run takes the chunks back in order, so nothing that it gives
depends on the number of threads.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rowsolver.alphabet import ENGLISH
from rowsolver.batch.chunk import Chunk, Record, Subtotals, subtotals_of
from rowsolver.batch.output import Arrays, LineFormat, arrays_of, joined, table_of
from rowsolver.batch.report import Report
from rowsolver.batch.summary import FIGURES, Summary, breakdown_of
from rowsolver.batch.tasks import Seeds, Task, TaskMaker, letter_counts
from rowsolver.errors import InputError
from rowsolver.files.columns import Table
from rowsolver.files.pattern_files import PatternFile
from rowsolver.files.records import CSV, PARQUET, Destination, record_file
from rowsolver.files.writing import finishing_every_output
from rowsolver.fill import Fill
from rowsolver.machine.pools import in_order, job_count, threads
from rowsolver.pages import require_report
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules, as_word_list, rules_for
from rowsolver.scoring import Formula
from rowsolver.seeded import Settings
from rowsolver.sweeps import Combination, described, lists_of, with_words

# The compiled referee checks every row, and the plain one a sample: it is a second opinion.
SAMPLE_EVERY = 50_000  # rows
MOST_THREADS = 16  # More would gain little, and each holds a chunk in memory.
PARQUET_THREADS = 4  # One thread packs the file, and more than so many would only wait for it.

Encode = Callable[[Chunk], object]
Part = tuple[Combination, TaskMaker, Iterator[Task]]  # the rows of one setting


class Job(NamedTuple):
    """What a run needs to know, beside its tasks. `columns` are those of its files."""

    sweep: Sequence[Combination]
    seeds: Seeds | None  # There are none for given patterns.
    columns: dict[str, type]
    kept_from: PatternFile | None  # It gives the last columns, which have the type `object`.
    jobs: int
    verify: bool
    has_spare_memory: bool = True  # It has none while pyarrow holds a Parquet file's rows.


def recorded(setting: Combination) -> dict[str, int | str]:
    """Return the columns that are the same for all rows of a setting."""
    alphabet = setting.rules.alphabet
    return {**setting.swept, **({} if alphabet == ENGLISH else {"alphabet": alphabet.label})}


class Run:
    """One pass over a batch. Use one of its methods, once.

    `summary` has the statistics of the rows so far. `summaries` pairs each setting of a sweep with
    a summary of its own.
    """

    def __init__(self, job: Job, parts: Iterator[Part]) -> None:
        self.summary, self.summaries = Summary(), list[tuple[Combination, Summary]]()
        self._job, self._unused = job, [parts]
        self._kept = [name for name, kind in job.columns.items() if kind is object]

    def records(self) -> Iterator[Record]:
        """Yield every row."""
        chunks = self._chunks(self._parts())
        return chain.from_iterable(chunk.records({**setting.swept}) for setting, chunk in chunks)

    def totals(self) -> Iterator[tuple[int | None, float]]:
        """Yield each seed and its total. Patterns have one total, with None for a seed."""
        subtotals = self._subtotals(self._chunks(self._parts()))
        return chain.from_iterable(map(Subtotals.pairs, subtotals))

    def columns(self) -> Arrays:
        """Return the columns that a file would have, as arrays for pandas or Polars."""
        columns, parts = self._job.columns, list[Arrays]()

        def encoder(setting: Combination) -> Encode:
            return partial(arrays_of, columns=columns, same=recorded(setting))

        for _ in self._chunks(self._parts(), encoder, parts.append):
            pass
        return joined(parts, columns)

    def finish(
        self,
        output: str | Path | Destination | None = None,
        report: str | Path | None = None,
        on_subtotals: Callable[[Subtotals], object] = id,
    ) -> Summary:
        """Run to the end, and return the summary.

        `output` names a file for the rows, and `report` one for a page or a figure. `on_subtotals`
        is called every few thousand rows, with the seeds that have just finished.
        """
        job, to = self._job, None if output is None else Destination.of(output)
        if report is not None:
            require_report(Path(report))
        if to and to.format == PARQUET and job.kept_from:
            job.columns.update(zip(self._kept, job.kept_from.kept_types(), strict=True))
        if to and to.format == PARQUET:
            self._job = job._replace(jobs=min(job.jobs, PARQUET_THREADS), has_spare_memory=False)
        parts, page = self._parts(), None if report is None else Report()
        with finishing_every_output():
            with ExitStack() as files:
                about = partial(described, job.sweep)
                append = files.enter_context(record_file(to, job.columns, about)) if to else id
                encoder = partial(self._encoder, to) if to else None
                chunks = files.enter_context(closing(self._chunks(parts, encoder, append, page)))
                for subtotals in self._subtotals(chunks):
                    on_subtotals(subtotals)
            if page and report is not None:
                page.write(Path(report), self.summary, self.summaries, job.seeds)
        return self.summary

    def table(self) -> Table:
        """Return the figures of each setting that has been run, under a heading."""
        return breakdown_of(self.summaries).table(FIGURES)

    def _subtotals(self, chunks: Iterator[tuple[Combination, Chunk]]) -> Iterator[Subtotals]:
        """Yield the seeds' totals as they finish, and add them to their setting's summary."""
        for subtotals in subtotals_of(chunks, self._job.seeds is not None):
            if self._job.seeds is not None and subtotals.seeds:
                self.summaries[-1][1].add_seeds(subtotals)
            yield subtotals

    def _encoder(self, to: Destination, setting: Combination) -> Encode:
        """Return the function that puts a chunk into the form that this file takes."""
        columns, same = self._job.columns, recorded(setting)
        if to.format == PARQUET:
            return partial(table_of, columns=columns, same=same)
        form = LineFormat(to.format == CSV, "greedy" in columns, same, self._kept)
        return lambda chunk: to.packed(form.lines(chunk))

    def _parts(self) -> Iterator[Part]:
        """Hand over the rows, which can be had only once."""
        if not self._unused:
            raise InputError("a Run is good for one pass only: ask the Batch for another")
        return self._unused.pop()

    def _chunks(
        self,
        parts: Iterator[Part],
        encoder: Callable[[Combination], Encode] | None = None,
        append: Callable[[Any], object] = id,
        report: Report | None = None,
    ) -> Generator[tuple[Combination, Chunk], None, None]:
        """Run all the tasks, and yield each chunk in order, with its setting.

        `encoder` gives a function that the threads apply to each chunk, and `append` takes its
        results.
        """
        began, jobs = time.perf_counter(), self._job.jobs
        with threads(jobs) as pool:
            if report and jobs > 1 and self._job.has_spare_memory:
                pool.submit(report.load_charts)  # The other cores are idle during the set-up.
            for setting, maker, tasks in parts:
                self.summaries.append((setting, Summary() if setting.swept else self.summary))
                encode = encoder(setting) if encoder else None
                count = partial(report.count_words, maker.dp) if report else id
                work = (partial(_work, task, encode, count) for task in tasks)
                ahead = min(2 * jobs, MOST_THREADS + 2)
                is_threaded = jobs > 1 and maker.ready_for_threads()
                done = in_order(pool, work, ahead) if is_threaded else (each() for each in work)
                for chunk, encoded in done:
                    self._count(chunk, maker.dp.vocabulary.referee)
                    append(encoded)
                    if report:
                        report.add(setting, chunk)
                    yield setting, chunk
                    self.summary.seconds = time.perf_counter() - began
                del maker, tasks, work, done, count  # This frees the look-up table.

    def _count(self, chunk: Chunk, referee: Referee) -> None:
        """Have the plain referee check its share of a chunk, and add that to the summaries."""
        own, every = self.summaries[-1][1], 1 if self._job.verify else SAMPLE_EVERY
        for row in range(-self.summary.rows % every, len(chunk), every):
            self.summary.checked += _check(referee, chunk.record(row))
            if chunk.greedy:
                _check(referee, chunk.record(row, greedy=True))
        for summary in {own, self.summary}:
            summary.add(chunk)


def _work(task: Task, encode: Encode | None, count: Encode) -> tuple[Chunk, object]:
    """Do all that any thread can: solve a chunk, count its words, and encode it for the file."""
    chunk = task()
    count(chunk)
    encoded = encode and encode(chunk)
    # The referee's list of words takes more room than the rows, so it must not wait with them.
    return replace(chunk, best=chunk.best._replace(words=None)), encoded


def _check(referee: Referee, record: Record) -> bool:
    """Have the referee confirm a row's fill. Return whether it had one."""
    if record.fill is None or record.score is None:
        return False
    return bool(referee.confirm(Fill(record.pattern, record.fill, record.score, ())))


class Batch:
    """Scores rows in bulk, with these `words` and `rules`.

    It uses `jobs` threads, or one for each core. A compiled referee checks every row, and `verify`
    has the plain referee check them all too. `greedy` adds greedy's score.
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
        self._jobs, self._verify = min(job_count(jobs), MOST_THREADS), verify
        rules = rules_for(words, rules)
        self._words, self._rules, self._greedy = as_word_list(words, rules), rules, greedy
        self._maker = TaskMaker(self._words, rules, greedy)

    def seeded(self, seeds: Seeds, settings: Settings | None = None) -> Run:
        """Return a run of the tester's rounds for each seed: numbers, or "1-1000,4444"."""
        return self.sweep([Combination(self._rules, settings or Settings())], seeds)

    def patterns(self, patterns: Iterable[str]) -> Run:
        """Return a run of these patterns, which are read only as they are needed."""
        return self.sweep([Combination(self._rules, Settings())], patterns=patterns)

    def sweep(
        self, sweep: Sequence[Combination], seeds: Seeds | None = None, patterns: Iterable[str] = ()
    ) -> Run:
        """Return a run of each combination that `rowsolver.sweep` gave.

        Each is played on the rounds of `seeds`, or without those on `patterns`.
        """
        sweep = with_words(sweep, self._words)
        counts = cache(lambda rules: letter_counts(as_word_list(lists_of(sweep)[0], rules), rules))
        file = patterns if isinstance(patterns, PatternFile) and patterns.keep else None
        kept: Iterable[Sequence[Any]] = iter(file.kept.popleft, None) if file else ()
        if len(sweep) > 1:  # Each setting needs all the rows again, so they cannot be streamed.
            patterns, seeds = list(patterns), list(seeds) if isinstance(seeds, Iterator) else seeds
            kept = file.kept if file else ()

        def part(setting: Combination) -> Part:
            if (setting.words, setting.rules) != (self._maker.words, self._maker.rules):
                del self._maker  # Two look-up tables at once would double the memory.
                self._maker = TaskMaker(lists_of([setting])[0], setting.rules, self._greedy)
            if seeds is None:
                return setting, self._maker, self._maker.given(patterns, iter(kept))
            return (
                setting,
                self._maker,
                self._maker.seeded(seeds, setting.settings, counts(setting.rules)),
            )

        parts = map(part, sweep)
        # This refuses bad input now. A bare list would keep the first part's memory to the end.
        first = iter([next(parts)])
        columns = self._columns(sweep)
        for name in file.keep if file else ():
            columns[f"input_{name}" if name in (*columns, "greedy") else name] = object
        job = Job(sweep, seeds, columns, file, self._jobs, self._verify)
        return Run(job, chain(first, parts))

    def _columns(self, sweep: Sequence[Combination]) -> dict[str, type]:
        """Return the name and the type of each column that a file of this sweep has."""
        rules = {each.rules for each in sweep}
        is_whole = all(isinstance(each.score, Formula) for each in rules)
        is_whole |= (
            rules == {self._maker.rules}
            and len(lists_of(sweep)) == 1
            and self._maker.dp.vocabulary.has_whole_scores
        )
        names = ["score", "greedy"] if self._greedy else ["score"]
        scores = dict.fromkeys(names, int if is_whole else float)
        same = {name: type(value) for name, value in recorded(sweep[0]).items()}
        return {"seed": int, "round": int, "pattern": str, "fill": str, **scores, **same}
