"""A study: many rows compared, over a sweep of settings, on as many cores as repay starting."""

from collections.abc import Generator, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from rowsolver.compare.comparer import Comparer, Comparison
from rowsolver.machine import thresholds
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.options import SolveOptions
from rowsolver.rules import Rules
from rowsolver.seeded import count_letters, seeded_patterns
from rowsolver.side_rules import SideRules
from rowsolver.sweeps import Combination
from rowsolver.wordlists.wordlist import WordList

_TASK_SECONDS = 0.1


class Case(NamedTuple):
    """A row to compare. A given pattern has no seed."""

    combination: Combination
    seed: int | None
    round: int
    pattern: str


def seeded_cases(words: WordList, sweep: list[Combination], seed: int) -> Iterator[Case]:
    counts = cache(lambda rules: count_letters(rules.in_range(words)))
    for each in sweep:
        counts(each.rules)  # refuse lengths that no word has before the long job, not in it
    for each in sweep:
        patterns = seeded_patterns(seed, counts(each.rules), each.settings)
        yield from (Case(each, seed, n, pattern) for n, pattern in enumerate(patterns, 1))


def given_cases(patterns: Iterable[str], sweep: list[Combination]) -> Iterator[Case]:
    patterns = list(patterns) if len(sweep) > 1 else patterns
    return (Case(each, None, n, pattern) for each in sweep for n, pattern in enumerate(patterns, 1))


class Study:
    def __init__(self, words: WordList, side_rules: SideRules, options: SolveOptions) -> None:
        self.words, self.side_rules, self.options = words, side_rules, options
        self._current: tuple[Rules, Comparer] | None = None
        self.setup_seconds: dict[str, float] = {}

    def results(
        self, cases: Iterator[Case], jobs: int | None
    ) -> Generator[tuple[Case, Comparison], None, None]:
        """In the order of the cases, for any number of jobs."""
        jobs, done, seconds = job_count(jobs), 0, 0.0
        for case, result in map(self._compare, cases):
            yield case, result
            done, seconds = done + 1, seconds + result.cpsat.seconds
            if jobs > 1 and seconds > thresholds.COMPARE_ALONE_SECONDS:
                break
        if following := list(islice(cases, 1)):
            fresh = Study(self.words, self.side_rules, self.options)
            size = 1 + int(_TASK_SECONDS * done / seconds)
            yield from in_processes(fresh._compare, chain(following, cases), jobs, size)

    def _compare(self, case: Case) -> tuple[Case, Comparison]:
        rules = case.combination.rules
        if self._current is None or self._current[0] != rules:
            self._current = rules, Comparer(self.words, rules)
            self.setup_seconds = self.setup_seconds or self._current[1].setup_seconds
        compare = self._current[1].compare
        return case, compare(case.pattern, side_rules=self.side_rules, options=self.options)
