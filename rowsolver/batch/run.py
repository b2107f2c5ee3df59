"""The public door to bulk scoring: a Batch, and the Runs that it gives."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from rowsolver.batch.chunk import Record, Subtotals
from rowsolver.batch.job import Job, RefereeDisagrees
from rowsolver.batch.plan import Plan, Planner
from rowsolver.batch.summary import Summary
from rowsolver.machine.pools import job_count
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.seeded import Settings
from rowsolver.sweep import Combination

__all__ = ["Batch", "RefereeDisagrees", "Run"]

Totals = list[tuple[int | None, float]]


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
        self._rules, self._jobs, self._verify = rules, job_count(jobs), verify
        self._planner = Planner(words, rules, greedy)

    def seeded(self, seeds: str | Iterable[int], settings: Settings | None = None) -> "Run":
        """The rounds that the course tester draws for each seed: numbers, or `"1-1000,4444"`."""
        setting = Combination(self._rules, settings or Settings())
        return self._run(self._planner.plan([setting], seeds))

    def patterns(self, patterns: Iterable[str]) -> "Run":
        """Patterns from any source, read only as they are needed."""
        return self._run(self._planner.plan([Combination(self._rules, Settings())], None, patterns))

    def _run(self, plan: Plan) -> "Run":
        return Run(Job(plan, self._jobs, self._verify))


class Run:
    """One pass over a batch. Use one of its three methods, once; `summary` grows as it goes."""

    def __init__(self, job: Job) -> None:
        self._job, self.summary = job, job.summary

    def records(self) -> Iterator[Record]:
        """Every row."""
        return self._job.records()

    def totals(self) -> Iterator[tuple[int | None, float]]:
        """Each seed and its total. Patterns have one total, with None for a seed."""
        return chain.from_iterable(map(_pairs, self._job.subtotals()))

    def finish(
        self,
        output: str | Path | None = None,
        report: str | Path | None = None,
        on_totals: Callable[[Totals], object] = lambda totals: None,
    ) -> Summary:
        """Run to the end, writing records (.csv, .jsonl) and an HTML report if asked to.

        `on_totals` is called every few thousand rows, with the seeds that have just finished.
        """
        return self._job.finish(output, report, lambda subtotals: on_totals(_pairs(subtotals)))


def _pairs(subtotals: Subtotals) -> Totals:
    return list(zip(subtotals.seeds, subtotals.totals, strict=True))
