"""Running a batch: tasks on threads, results in order, and the referee's checks."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from operator import index
from pathlib import Path

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.batch.output import record_file
from rowsolver.batch.report import Report
from rowsolver.batch.summary import Summary
from rowsolver.batch.tasks import Task, pattern_tasks, seeded_tasks
from rowsolver.engines import Engines
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.atomic import finishing_every_output, require_writable, write_text
from rowsolver.machine.pools import in_order, job_count, threads
from rowsolver.patterns import abbreviate
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.seeded import Settings, parse_seeds

SAMPLE_EVERY = 250  # rows; the referee takes twice as long over a row as the solver does

Totals = list[tuple[int | None, float]]


class RefereeDisagrees(RowsolverError):
    """The referee faulted a row of the solver's. That is a bug in rowsolver."""


class Batch:
    """Scores rows in bulk on `jobs` threads (all cores). `verify` referees every row."""

    def __init__(
        self,
        words: Iterable[str],
        rules: Rules = COURSE_RULES,
        *,
        jobs: int | None = None,
        verify: bool = False,
    ) -> None:
        self._jobs = job_count(jobs)
        self._engine = Engines(words, rules).dp
        self._engine.solve("-")  # compile here, where Ctrl-C is heard, and not on a thread
        self._referee = Referee(self._engine.vocabulary.word_list, rules)
        self._check_every = 1 if verify else SAMPLE_EVERY

    def seeded(self, seeds: str | Iterable[int], settings: Settings | None = None) -> "Run":
        """The rounds that the course tester draws for each seed: numbers, or `"1-1000,4444"`."""
        settings = settings or Settings()
        numbers = chain(*parse_seeds(seeds)) if isinstance(seeds, str) else map(index, seeds)
        return self._run(seeded_tasks(self._engine, numbers, settings), settings)

    def patterns(self, patterns: Iterable[str]) -> "Run":
        """Patterns from any source, read only as they are needed."""
        return self._run(pattern_tasks(self._engine, patterns), None)

    def _run(self, tasks: Iterator[Task], settings: Settings | None) -> "Run":
        summary = Summary()
        report = Report(self._engine.vocabulary, settings, summary)
        return Run(self._chunks(tasks, summary), summary, report, settings)

    def _chunks(self, tasks: Iterator[Task], summary: Summary) -> Generator[Chunk, None, None]:
        began = time.perf_counter()
        with threads(self._jobs) as pool:
            alone = self._jobs == 1
            chunks = (task() for task in tasks) if alone else in_order(pool, tasks, 2 * self._jobs)
            for chunk in chunks:
                first = -summary.rows % self._check_every
                for row in range(first, len(chunk.scores), self._check_every):
                    summary.checked += self._check(chunk.record(row))
                summary.add(chunk)
                yield chunk
                summary.seconds = time.perf_counter() - began

    def _check(self, record: Record) -> bool:
        """Whether there was a fill to check."""
        if record.fill is None:
            return False
        ruling = self._referee.check(record.pattern, record.fill)
        if not ruling.legal or ruling.score != record.score:
            raise RefereeDisagrees(
                f"the referee rejects {abbreviate(record.fill)} ({record.score}) as the fill of "
                f"{abbreviate(record.pattern)}: {ruling.reason or f'it scores {ruling.score}'}"
            )
        return True


class Run:
    """One pass over a batch. Use one of its three methods; `summary` grows as it goes."""

    def __init__(
        self,
        chunks: Generator[Chunk, None, None],
        summary: Summary,
        report: Report,
        settings: Settings | None,
    ) -> None:
        self.summary = summary
        self._chunks = chunks
        self._is_used = False
        self._report = report
        self._rounds = settings.rounds if settings else None

    def records(self) -> Iterator[Record]:
        """Every row."""
        self._use()
        return chain.from_iterable(map(Chunk.records, self._chunks))

    def totals(self) -> Iterator[tuple[int | None, float]]:
        """Each seed and its total. Patterns have one total, with None for a seed."""
        self._use()
        return chain.from_iterable(self._totals_by_chunk([]))

    def finish(
        self,
        output: str | Path | None = None,
        report: str | Path | None = None,
        on_totals: Callable[[Totals], object] = lambda totals: None,
    ) -> Summary:
        """Run to the end, writing records (.csv, .jsonl) and an HTML report if asked to.

        `on_totals` is called every few thousand rows, with the seeds that have just finished.
        """
        with finishing_every_output():
            with ExitStack() as files:
                listeners: list[Callable[[Chunk], None]] = []
                if report is not None:
                    require_writable(Path(report))
                    listeners.append(self._report.add)
                if output is not None:
                    listeners.append(files.enter_context(record_file(Path(output))))
                self._use()
                with closing(self._chunks):
                    for totals in self._totals_by_chunk(listeners):
                        on_totals(totals)
            if report is not None:
                write_text(Path(report), self._report.html())
        return self.summary

    def _use(self) -> None:
        if self._is_used:
            raise InputError(
                "a Run is good for one pass, and this one has had it: ask the Batch for another"
            )
        self._is_used = True

    def _totals_by_chunk(self, listeners: list[Callable[[Chunk], None]]) -> Iterator[Totals]:
        carried: float = 0  # from earlier chunks of one long seed
        for chunk in self._chunks:
            for listener in listeners:
                listener(chunk)
            totals = chunk.subtotals()
            totals[0] += carried
            finished = chunk.rounds.stop - 1 == self._rounds
            carried = 0 if finished else totals[0]
            yield list(zip(chunk.seeds, totals, strict=True)) if finished else []
        if self._rounds is None:
            yield [(None, carried)]
