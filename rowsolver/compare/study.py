"""A study: many rows compared, over a sweep of settings, on as many cores as repay starting."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from rowsolver.compare.comparer import Comparer, Comparison
from rowsolver.machine.pools import in_order, job_count, processes
from rowsolver.rules import Rules
from rowsolver.seeded import count_letters, seeded_patterns
from rowsolver.sweep import Combination
from rowsolver.wordlists.wordlist import WordList

ALONE_SECONDS = 2  # of solving; starting the other processes takes about as long
_TASK_SECONDS = 0.1


class Case(NamedTuple):
    """A row to compare. A given pattern has no seed."""

    combination: Combination
    seed: int | None
    round: int
    pattern: str


@dataclass(frozen=True)
class Method:
    """How CP-SAT is to solve each row."""

    time_limit: float
    no_repeats: bool
    tiles: str | None
    model: str

    @property
    def side_rules(self) -> list[str]:
        """As they are typed."""
        return ["--no-repeats"] * self.no_repeats + (
            ["--tiles", self.tiles] if self.tiles is not None else []
        )


def seeded_cases(words: WordList, sweep: list[Combination], seed: int) -> Iterator[Case]:
    counts = cache(lambda rules: count_letters(rules.in_range(words)))
    for each in sweep:
        counts(each.rules)  # refuse lengths that no word has before the long job, not in it
    for each in sweep:
        for number, pattern in enumerate(
            seeded_patterns(seed, counts(each.rules), each.settings), 1
        ):
            yield Case(each, seed, number, pattern)


def given_cases(patterns: Iterable[str], sweep: list[Combination]) -> Iterator[Case]:
    patterns = list(patterns) if len(sweep) > 1 else patterns
    return (Case(each, None, n, pattern) for each in sweep for n, pattern in enumerate(patterns, 1))


class Study:
    def __init__(self, words: WordList, method: Method) -> None:
        self._words, self._method = words, method
        self._current: tuple[Rules, Comparer] | None = None
        self.setup_seconds: dict[str, float] = {}

    def results(
        self, cases: Iterator[Case], jobs: int | None
    ) -> Generator[tuple[Case, Comparison], None, None]:
        """In the order of the cases, for any number of jobs."""
        jobs, done, seconds = job_count(jobs), 0, 0.0
        for case in cases:
            result = self.compare(case)
            yield case, result
            done, seconds = done + 1, seconds + result.cpsat.seconds
            if jobs > 1 and seconds > ALONE_SECONDS:
                break
        if following := list(islice(cases, 1)):
            rest, size = chain(following, cases), 1 + int(_TASK_SECONDS * done / seconds)
            tasks = (
                partial(_compare_in_worker, group)
                for group in iter(lambda: [*islice(rest, size)], [])
            )
            with processes(jobs, partial(_start_worker, self._words, self._method)) as pool:
                for results in in_order(pool, tasks, ahead=4 * jobs):
                    yield from results

    def compare(self, case: Case) -> Comparison:
        rules = case.combination.rules
        if self._current is None or self._current[0] != rules:
            self._current = rules, Comparer(self._words, rules)
            self.setup_seconds = self.setup_seconds or self._current[1].setup_seconds
        method: dict[str, Any] = vars(self._method)
        return self._current[1].compare(case.pattern, **method)


_study: Study  # in a worker process


def _start_worker(words: WordList, method: Method) -> None:
    global _study
    _study = Study(words, method)


def _compare_in_worker(cases: list[Case]) -> list[tuple[Case, Comparison]]:
    return [(case, _study.compare(case)) for case in cases]
