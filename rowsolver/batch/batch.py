"""Bulk scoring: a Batch says which rows, and gives a Run."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

from rowsolver.batch.run import MOST_THREADS, Job, Part, Run, recorded
from rowsolver.batch.tasks import Seeds, TaskMaker, letter_counts
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.pools import job_count
from rowsolver.rules import COURSE_RULES, Rules, as_word_list, rules_for
from rowsolver.scoring import Formula
from rowsolver.seeded import Settings
from rowsolver.sweeps import Combination, lists_of, with_words


class Batch:
    """Scores rows in bulk on `jobs` threads (all cores).

    A compiled referee checks every row. `verify` has the plain referee check them all too, and
    `greedy` adds greedy's score.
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
        """The rounds that the course tester draws for each seed: numbers, or `"1-1000,4444"`."""
        return self.sweep([Combination(self._rules, settings or Settings())], seeds)

    def patterns(self, patterns: Iterable[str]) -> Run:
        """Patterns from any source, read only as they are needed."""
        return self.sweep([Combination(self._rules, Settings())], patterns=patterns)

    def sweep(
        self, sweep: Sequence[Combination], seeds: Seeds | None = None, patterns: Iterable[str] = ()
    ) -> Run:
        """Each combination that `rowsolver.sweep` gave, with these seeds or else these patterns."""
        sweep = with_words(sweep, self._words)
        counts = cache(lambda rules: letter_counts(as_word_list(lists_of(sweep)[0], rules), rules))
        file = patterns if isinstance(patterns, PatternFile) and patterns.keep else None
        kept: Iterable[Sequence[Any]] = iter(file.kept.popleft, None) if file else ()
        if len(sweep) > 1:  # each needs them all again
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
        first = iter([next(parts)])  # refuses bad input now; a bare list would keep its memory
        columns = self._columns(sweep)
        for name in file.keep if file else ():
            columns[f"input_{name}" if name in (*columns, "greedy") else name] = object
        job = Job(sweep, seeds, columns, file, self._jobs, self._verify)
        return Run(job, chain(first, parts))

    def _columns(self, sweep: Sequence[Combination]) -> dict[str, type]:
        rules = {each.rules for each in sweep}
        is_whole = all(isinstance(each.score, Formula) for each in rules)
        is_whole |= (
            rules == {self._maker.rules}
            and not lists_of(sweep)[1:]
            and self._maker.dp.vocabulary.has_whole_scores
        )
        scores = dict.fromkeys(["score", *["greedy"] * self._greedy], int if is_whole else float)
        same = {name: type(value) for name, value in recorded(sweep[0]).items()}
        return {"seed": int, "round": int, "pattern": str, "fill": str, **scores, **same}
