"""A study: many rows compared, over a sweep of settings, on as many cores as repay starting."""

import platform
import re
import shlex
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import chain, islice
from operator import index
from typing import Any, NamedTuple

from rowsolver import __version__
from rowsolver.alphabet import ENGLISH
from rowsolver.compare.comparer import Comparer, Comparison
from rowsolver.files.columns import counted, printable
from rowsolver.files.pattern_files import pattern_in
from rowsolver.files.wordlist import WordList
from rowsolver.machine import thresholds
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.options import DEFAULT_OPTIONS, MODELS, Effort, SolveOptions
from rowsolver.rules import NO_SIDE_RULES, Rules, SideRules, as_word_list
from rowsolver.seeded import DEFAULT_SEED, count_letters, parse_seeds, seeded_patterns
from rowsolver.sweeps import Combination, lists_of, with_words
from rowsolver.sweeps import sweep as usual_sweep

# What a study's times depend on, so that others can repeat it.


@cache
def conditions(model: str, parameters: str | None) -> dict[str, str | int]:
    """`workers` and `parameters` are CP-SAT's: all of them that are not at their defaults."""
    from llvmlite.binding import get_host_cpu_name

    from rowsolver.cpsat.search import changed_parameters

    text, cores = changed_parameters(model, parameters), job_count(None)
    workers = re.search(r"\bnum_workers:(\d+)", text)
    packages = (f"{name} {version(name)}" for name in ("numba", "numpy", "ortools"))
    versions = [f"rowsolver {__version__}", f"Python {platform.python_version()}", *packages]
    chip = f"{get_host_cpu_name()} {platform.machine()}"
    return {
        "versions": ", ".join(versions),
        "processor": f"{chip}, {counted(cores, 'core')}, {platform.system()}",
        "workers": int(workers[1]) if workers else cores,
        "parameters": text,
    }


# A compared row as a flat record. docs/cpsat.md has the format.

VERSION = 4
COLUMNS = {
    name: kind
    for kind, names in (
        (int, "seed round patlen minlen maxlen mb bp"),
        (str, "model"),
        (bool, "no_repeats"),
        (str, "tiles pattern"),
        (float, "dp cpsat greedy"),
        (str, "verdict"),
        (float, "bound rule_cost"),
        (int, "variables constraints branches conflicts"),
        (float, "dp_seconds greedy_seconds building_seconds solving_seconds cpsat_seconds"),
        (float, "dp_cpu_seconds cpsat_cpu_seconds greedy_cpu_seconds relaxation"),
        (float, "without_rules without_rules_seconds without_rules_cpu_seconds"),
        (bool, "cpsat_cut_off dp_cut_off"),
        (int, "version workers"),
        (str, "versions processor parameters command words_sha256 alphabet words"),
    )
    for name in names.split()
}
_OWN = {"": float, "_seconds": float, "_cpu_seconds": float, "_cut_off": bool, "_fault": str}


def columns_with(engines: Sequence[str]) -> dict[str, type]:
    return COLUMNS | {name + part: kind for name in engines for part, kind in _OWN.items()}


def record_of(result: Comparison, **about: Any) -> dict[str, Any]:
    """Return the record of a row. What is not known is None."""
    effort = result.cpsat.effort or Effort()
    values = {
        # If no model was solved, its size is not known.
        **(
            vars(effort)
            if effort.solving_seconds
            else {"building_seconds": effort.building_seconds}
        ),
        **about,
        "version": VERSION,
        "patlen": len(result.pattern),
        "verdict": result.verdict,
        "bound": result.cpsat.fill and result.cpsat.fill.bound,
        "rule_cost": result.rule_cost if result.dp_with_rules else None,
        "relaxation": result.relaxation,
    }
    for name, attempt in result.every_attempt.items():
        values[name] = attempt.score or 0 if name in result.engines else attempt.score
        values |= {name + part: getattr(attempt, part[1:]) for part in _OWN if part}
    return {
        name: round(value, 7) if name.endswith("_seconds") and value else value
        for name in columns_with([*result.engines])
        for value in [values.get(name)]
    }


_TASK_SECONDS = 0.1


class StudyRow(NamedTuple):
    """A row to compare. A given pattern has no seed."""

    combination: Combination
    model: str
    seed: int | None
    round: int
    pattern: str


class Study:
    """`models` are CP-SAT's, and `engines` your own, each as "FILE.py:FUNCTION".

    With `relax`, each model's linear relaxation is solved too.
    """

    def __init__(
        self,
        words: Iterable[str],
        side_rules: SideRules = NO_SIDE_RULES,
        options: SolveOptions = DEFAULT_OPTIONS,
        *,
        models: Sequence[str] = (),
        engines: Sequence[str] = (),
        relax: bool = False,
        jobs: int | None = 1,
    ) -> None:
        self.words, self.side_rules, self.jobs = as_word_list(words), side_rules, job_count(jobs)
        self.options = {
            m: replace(options, model=m) for m in models or [options.model or MODELS[0]]
        }
        self.engines, self._relax = list(dict.fromkeys(engines)), relax
        self._lists = [self.words]
        self._current: tuple[tuple[Rules, WordList], Comparer] | None = None
        self.setup_seconds: dict[str, float] = {}

    def records(
        self,
        sweep: Sequence[Combination] = (),
        seeds: str | Iterable[int] = (DEFAULT_SEED,),
        patterns: Iterable[str] | None = None,
    ) -> list[dict[str, Any]]:
        """One flat record for each row, as `pandas.DataFrame` takes them.

        The rows are `patterns` if there are any, and else each seed's rounds.
        """
        return [self.record(*each) for each in self.results(sweep, seeds, patterns)]

    def results(
        self,
        sweep: Sequence[Combination] = (),
        seeds: str | Iterable[int] = (DEFAULT_SEED,),
        patterns: Iterable[str] | None = None,
    ) -> Generator[tuple[StudyRow, Comparison], None, None]:
        """The same rows as they finish, in the same order for any number of jobs."""
        sweep = with_words(sweep or usual_sweep(), self.words)
        self._lists = lists_of(sweep)
        # A list goes to each process once, with the study, and not again with each row.
        sweep = [replace(each, words=None) for each in sweep]
        cases, done, seconds = self._cases(sweep, seeds, patterns), 0, 0.0
        with closing(self):
            for case, result in map(self._compare, cases):
                yield case, result
                done += 1
                seconds += sum(each.seconds for each in result.every_attempt.values())
                if self.jobs > 1 and seconds > thresholds.COMPARE_ALONE_SECONDS:
                    break
        if following := list(islice(cases, 1)):
            size = 1 + int(_TASK_SECONDS * done / seconds)
            yield from in_processes(self._compare, chain(following, cases), self.jobs, size)

    def record(
        self, case: StudyRow, result: Comparison, command: str | None = None
    ) -> dict[str, Any]:
        """`command` repeats the run. Without it, the record has one that repeats just its row."""
        rules, settings = case.combination.rules, case.combination.settings
        about = {**case._asdict(), **vars(self.side_rules), **self.conditions(case.model)}
        about |= {"minlen": rules.minlen, "maxlen": rules.maxlen, "alphabet": rules.alphabet.label}
        about |= {"words": self.words_of(case).name, "words_sha256": self.words_of(case).sha256}
        about |= {} if case.seed is None else {"mb": settings.mb, "bp": settings.bp}
        return record_of(result, **about, command=command or self.command_for(case))

    def words_of(self, case: StudyRow) -> WordList:
        """Return the list with which a row is solved."""
        name = case.combination.swept.get("words")
        return next((each for each in self._lists if printable(each.name) == name), self._lists[0])

    def conditions(self, model: str) -> dict[str, str | int]:
        return conditions(model, self.options[model].parameters)

    def command_for(self, case: StudyRow, word_flags: Sequence[str] = ()) -> str:
        rules, options = case.combination.rules, self.options[case.model]
        bans = ["--ban", ",".join(sorted(rules.banned))] * bool(rules.banned)
        bans += ["--alphabet", rules.alphabet.name] * (rules.alphabet != ENGLISH)
        flags = [*word_flags] or [
            "--words",
            self.words_of(case).name,
            "--scoring",
            rules.score.name,
            *bans,
        ]
        flags += f"--minlen {rules.minlen} --maxlen {rules.maxlen} --model {case.model}".split()
        flags += [*self.side_rules.flags(), "--time-limit", str(options.time_limit or "inf")]
        flags += ["--parameters", options.parameters] if options.parameters else []
        flags += [part for name in self.engines for part in ("--engine", name)]
        return shlex.join(["rowsolver", "compare", *flags, "--", case.pattern])

    def close(self) -> None:
        if self._current:
            self._current[1].close()
        self._current = None

    def _cases(
        self,
        sweep: Sequence[Combination],
        seeds: str | Iterable[int],
        patterns: Iterable[str] | None,
    ) -> Iterator[StudyRow]:
        counts = cache(lambda rules: count_letters(rules.in_range(self._lists[0]), rules.alphabet))
        ranges = parse_seeds(seeds) if isinstance(seeds, str) else [[*map(index, seeds)]]
        if patterns is None:
            for each in sweep:
                counts(each.rules)  # refuse lengths that no word has before the long job, not in it
        else:
            patterns = (pattern_in(cell, sweep[0].rules.alphabet) for cell in patterns)
            if len(sweep) * len(self.options) > 1:
                patterns = list(patterns)
        for each in sweep:
            for model in self.options:
                for seed in chain(*ranges) if patterns is None else [None]:
                    drawn = seed is not None and seeded_patterns(
                        seed, counts(each.rules), each.settings, each.rules.alphabet
                    )
                    rows = drawn or patterns or ()
                    yield from (StudyRow(each, model, seed, *row) for row in enumerate(rows, 1))

    def _compare(self, case: StudyRow) -> tuple[StudyRow, Comparison]:
        rules, options = case.combination.rules, self.options[case.model]
        words = self.words_of(case)
        if self._current is None or self._current[0] != (rules, words):
            self.close()
            self._current = (rules, words), Comparer(words, rules, self.engines)
            self.setup_seconds = self.setup_seconds or self._current[1].setup_seconds
        return case, self._current[1].compare(
            case.pattern, side_rules=self.side_rules, options=options, relax=self._relax
        )
