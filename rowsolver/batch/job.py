"""Carrying out a plan: tasks on threads, results in order, the referee's checks, and the files."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rowsolver.batch.chunk import Chunk, Record, Subtotals, subtotals_of
from rowsolver.batch.output import LineFormat
from rowsolver.batch.plan import Plan
from rowsolver.batch.report import Report, load_charts, words_used
from rowsolver.batch.summary import Summary
from rowsolver.batch.tasks import Task
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.atomic import finishing_every_output, require_writable, write_text
from rowsolver.files.record_files import is_csv, record_file
from rowsolver.machine.instructions import Ints32
from rowsolver.machine.pools import in_order, threads
from rowsolver.patterns import abbreviate
from rowsolver.referee import Referee
from rowsolver.sweep import Combination

SAMPLE_EVERY = 250  # rows; the referee is much slower than the solver
MOST_THREADS = 16  # more would gain little, and each holds a chunk in memory


class RefereeDisagrees(RowsolverError):
    """The referee faulted a row of the solver's. That is a bug in rowsolver."""


class _Output(NamedTuple):
    is_csv: bool
    append: Callable[[bytes | memoryview], None]


class _Finished(NamedTuple):
    """A chunk, with what the files need of it."""

    chunk: Chunk
    lines: bytes | memoryview | None
    words: Ints32 | None


class Job:
    """One pass over a plan, on `jobs` threads. `summary` grows as it goes."""

    def __init__(self, plan: Plan, jobs: int, verify: bool) -> None:
        self.summary = Summary()
        self._plan, self._jobs = plan, min(jobs, MOST_THREADS)
        self._check_every = 1 if verify else SAMPLE_EVERY
        self._is_used = False

    def records(self) -> Iterator[Record]:
        self._use()
        return (record for _, chunk in self._chunks() for record in chunk.records())

    def subtotals(self) -> Iterator[Subtotals]:
        self._use()
        return subtotals_of(self._chunks(), self._plan.is_seeded)

    def finish(
        self,
        output: str | Path | None,
        page: str | Path | None,
        on_subtotals: Callable[[Subtotals], object],
    ) -> Summary:
        """Run to the end, writing the records and the report's page where a name is given."""
        plan, as_csv = self._plan, output is not None and is_csv(Path(output))
        if page is not None:
            require_writable(Path(page))
        self._use()
        lines, report = None, None if page is None else Report()
        with finishing_every_output():
            with ExitStack() as files:
                if output is not None:
                    columns = LineFormat(as_csv, plan.greedy, plan.swept).columns
                    lines = _Output(as_csv, files.enter_context(record_file(Path(output), columns)))
                chunks = files.enter_context(closing(self._chunks(lines, report)))
                for subtotals in subtotals_of(chunks, plan.is_seeded):
                    on_subtotals(subtotals)
            if report and page is not None:
                write_text(Path(page), report.html(self.summary, plan.is_seeded))
        return self.summary

    def _use(self) -> None:
        if self._is_used:
            raise InputError(
                "a Run is good for one pass, and this one has had it: ask the Batch for another"
            )
        self._is_used = True

    def _chunks(
        self, output: _Output | None = None, report: Report | None = None
    ) -> Generator[tuple[Combination, Chunk], None, None]:
        began, ahead = time.perf_counter(), min(2 * self._jobs, MOST_THREADS + 2)
        with threads(self._jobs) as pool:
            if report and self._jobs > 1:
                pool.submit(load_charts)  # on the core that is idle while the table is built
            for part in self._plan.parts:
                if report:
                    report.begin(part.setting, part.engines.dp)
                form = output and LineFormat(output.is_csv, self._plan.greedy, part.setting.swept)
                tasks = (partial(_work, task, form, bool(report)) for task in part.tasks)
                finished = in_order(pool, tasks, ahead) if self._jobs > 1 else (t() for t in tasks)
                for chunk, lines, words in finished:
                    self._count(chunk, part.referee)
                    if output and lines is not None:
                        output.append(lines)
                    if report and words is not None:
                        report.add(chunk, words)
                    yield part.setting, chunk
                    self.summary.seconds = time.perf_counter() - began
                del part, tasks, finished  # and their tables with them

    def _count(self, chunk: Chunk, referee: Referee) -> None:
        for row in range(-self.summary.rows % self._check_every, len(chunk), self._check_every):
            self.summary.checked += _check(referee, chunk.record(row))
            if chunk.greedy:
                _check(referee, chunk.record(row, greedy=True))
        self.summary.add(chunk)


def _work(task: Task, form: LineFormat | None, is_reported: bool) -> _Finished:
    """All that can be done on any thread."""
    chunk = task()
    lines = form.lines(chunk) if form else None
    return _Finished(chunk, lines, words_used(chunk) if is_reported else None)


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
