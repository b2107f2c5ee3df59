"""Running a batch: tasks on threads, results in order, and the referee's checks."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import index, length_hint
from pathlib import Path
from typing import NamedTuple

from rowsolver.batch.chunk import Chunk, Record, Subtotals
from rowsolver.batch.output import LineFormat
from rowsolver.batch.report import Report, words_used
from rowsolver.batch.summary import Summary
from rowsolver.batch.tasks import Cutter, Task
from rowsolver.engines import Engines
from rowsolver.engines.many import Patterns
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.atomic import finishing_every_output, require_writable, write_text
from rowsolver.files.record_files import is_csv, record_file
from rowsolver.machine.instructions import Ints32
from rowsolver.machine.pools import in_order, job_count, threads
from rowsolver.patterns import abbreviate
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.seeded import Settings, parse_seeds
from rowsolver.sweep import Combination
from rowsolver.wordlists.wordlist import as_word_list

SAMPLE_EVERY = 250  # rows; the referee is much slower than the solver
MOST_CHUNKS_AHEAD = 18  # so that memory does not grow with the threads

Totals = list[tuple[int | None, float]]


class RefereeDisagrees(RowsolverError):
    """The referee faulted a row of the solver's. That is a bug in rowsolver."""


@dataclass(frozen=True)
class _Part:
    """The rows of one setting."""

    setting: Combination
    engines: Engines
    referee: Referee
    tasks: Iterator[Task]


class _Finished(NamedTuple):
    """A chunk, with what the files need of it."""

    chunk: Chunk
    lines: bytes | memoryview | None
    words: Ints32 | None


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
        self._jobs, self._greedy = job_count(jobs), greedy
        self._check_every = 1 if verify else SAMPLE_EVERY
        self._words, self._rules = as_word_list(words, rules), rules
        self._set_up(rules)

    def seeded(self, seeds: str | Iterable[int], settings: Settings | None = None) -> "Run":
        """The rounds that the course tester draws for each seed: numbers, or `"1-1000,4444"`."""
        setting = Combination(self._rules, settings or Settings())
        return Run(self, [self._part(setting, seeds, None)], is_seeded=True)

    def patterns(self, patterns: Iterable[str]) -> "Run":
        """Patterns from any source, read only as they are needed."""
        setting = Combination(self._rules, Settings())
        return Run(self, [self._part(setting, None, patterns)], is_seeded=False)

    def _part(
        self,
        setting: Combination,
        seeds: str | Iterable[int] | None,
        patterns: Iterable[str] | None,
    ) -> _Part:
        if setting.rules != self._cutter.engines.vocabulary.rules:
            del self._cutter  # frees its tables before the next are built
            self._set_up(setting.rules)
        if seeds is None:
            tasks = self._cutter.given(patterns or ())
        elif isinstance(seeds, str):
            ranges = parse_seeds(seeds)
            count = sum(each.stop - each.start for each in ranges)
            tasks = self._cutter.seeded(chain(*ranges), setting.settings, count)
        else:
            count = length_hint(seeds[: 1 << 30] if isinstance(seeds, range) else seeds)
            tasks = self._cutter.seeded(map(index, seeds), setting.settings, count)
        return _Part(setting, self._cutter.engines, self._referee, tasks)

    def _set_up(self, rules: Rules) -> None:
        engines = Engines(self._words, rules)
        for engine in (engines.dp, engines.greedy)[: 1 + self._greedy]:
            engine.solve_all(Patterns.of(["-"]))  # compile here, where Ctrl-C is heard
        self._cutter, self._referee = Cutter(engines, self._greedy), Referee(self._words, rules)


def swept_run(
    batch: Batch, sweep: Sequence[Combination], seeds: str | None, patterns: Iterable[str] = ()
) -> "Run":
    """One run over every setting, with these seeds or else these patterns."""
    patterns = list(patterns) if len(sweep) > 1 else patterns
    parts = (batch._part(setting, seeds, patterns) for setting in sweep)
    return Run(batch, parts, is_seeded=seeds is not None)


class Run:
    """One pass over a batch. Use one of its three methods, once; `summary` grows as it goes."""

    def __init__(self, batch: Batch, parts: Iterable[_Part], is_seeded: bool) -> None:
        self.summary = Summary()
        self.summaries: list[Summary] = []  # one for each setting
        self._batch, self._is_seeded = batch, is_seeded
        self._parts = iter(parts)
        self._is_used = False
        self._report: Report | None = None
        self._as_csv: bool | None = None

    def records(self) -> Iterator[Record]:
        """Every row."""
        self._use()
        return (record for _, done in self._chunks() for record in done.chunk.records())

    def totals(self) -> Iterator[tuple[int | None, float]]:
        """Each seed and its total. Patterns have one total, with None for a seed."""
        self._use()
        return chain.from_iterable(map(_pairs, self._subtotals(self._chunks())))

    def finish(
        self,
        output: str | Path | None = None,
        report: str | Path | None = None,
        on_totals: Callable[[Totals], object] = lambda totals: None,
    ) -> Summary:
        """Run to the end, writing records (.csv, .jsonl) and an HTML report if asked to.

        `on_totals` is called every few thousand rows, with the seeds that have just finished.
        """
        return finish_run(self, output, report, lambda subtotals: on_totals(_pairs(subtotals)))

    def _use(self) -> None:
        if self._is_used:
            raise InputError(
                "a Run is good for one pass, and this one has had it: ask the Batch for another"
            )
        self._is_used = True

    def _chunks(self) -> Generator[tuple[Combination, _Finished], None, None]:
        batch, began = self._batch, time.perf_counter()
        with threads(min(batch._jobs, MOST_CHUNKS_AHEAD)) as pool:
            for part in self._parts:
                setting, referee = part.setting, part.referee
                self.summaries.append(Summary())
                if self._report:
                    self._report.begin(setting, part.engines.dp)
                form = (
                    None
                    if self._as_csv is None
                    else LineFormat(self._as_csv, batch._greedy, setting.swept)
                )
                tasks = (partial(self._work, task, form) for task in part.tasks)
                ahead = min(2 * batch._jobs, MOST_CHUNKS_AHEAD)
                for done in (
                    in_order(pool, tasks, ahead) if batch._jobs > 1 else (t() for t in tasks)
                ):
                    self._count(done.chunk, referee, is_swept=bool(setting.swept))
                    yield setting, done
                    self.summary.seconds = time.perf_counter() - began
                del part, tasks  # and their tables with them

    def _work(self, task: Task, form: LineFormat | None) -> _Finished:
        """All that can be done on any thread."""
        chunk = task()
        return _Finished(
            chunk, form.lines(chunk) if form else None, words_used(chunk) if self._report else None
        )

    def _count(self, chunk: Chunk, referee: Referee, is_swept: bool) -> None:
        every = self._batch._check_every
        for row in range(-self.summary.rows % every, len(chunk), every):
            self.summary.checked += _check(referee, chunk.record(row))
            if chunk.greedy:
                _check(referee, chunk.record(row, greedy=True))
        self.summary.add(chunk)
        if is_swept:
            self.summaries[-1].add(chunk)

    def _subtotals(self, chunks: Iterable[tuple[Combination, _Finished]]) -> Iterator[Subtotals]:
        """One for each chunk. It is empty while a seed, or a setting's patterns, are unfinished."""
        carried: Subtotals | None = None
        for setting, (chunk, _, _) in chunks:
            greedy = chunk.by_seed(chunk.greedy) if chunk.greedy else None
            sums = Subtotals(setting.swept, chunk.seeds, chunk.by_seed(chunk.best), greedy)
            if carried and chunk.rounds.start == 1:
                yield carried
            elif carried:
                sums.totals[0] += carried.totals[0]
                if greedy and carried.greedy:
                    greedy[0] += carried.greedy[0]
            is_whole = self._is_seeded and chunk.rounds.stop - 1 == setting.settings.rounds
            carried = None if is_whole else sums
            yield sums if is_whole else Subtotals(setting.swept, [], [], None)
        if not self._is_seeded:
            yield carried or Subtotals({}, [None], [0], None)


def finish_run(
    run: Run,
    output: str | Path | None,
    report: str | Path | None,
    on_subtotals: Callable[[Subtotals], object],
) -> Summary:
    """As `Run.finish`, but tells greedy's totals and the settings too."""
    as_csv = None if output is None else is_csv(Path(output))
    if report is not None:
        require_writable(Path(report))
    run._use()
    run._as_csv, run._report = as_csv, None if report is None else Report()
    first = next(run._parts)
    run._parts, swept = chain([first], run._parts), first.setting.swept
    del first
    columns = LineFormat(True, run._batch._greedy, swept).columns
    with finishing_every_output():
        with ExitStack() as files:
            append = (
                files.enter_context(record_file(Path(output), columns))
                if output is not None
                else None
            )

            def written() -> Iterator[tuple[Combination, _Finished]]:
                for setting, done in files.enter_context(closing(run._chunks())):
                    if append and done.lines is not None:
                        append(done.lines)
                    if run._report and done.words is not None:
                        run._report.add(done.chunk, done.words)
                    yield setting, done

            for subtotals in run._subtotals(written()):
                on_subtotals(subtotals)
        if run._report and report is not None:
            page = run._report.html(run._batch._words, run.summary, run.summaries, run._is_seeded)
            write_text(Path(report), page)
    return run.summary


def _pairs(subtotals: Subtotals) -> Totals:
    return list(zip(subtotals.seeds, subtotals.totals, strict=True))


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
