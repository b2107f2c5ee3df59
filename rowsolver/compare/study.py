"""A study: many rows compared, over a sweep of settings, with a flat record for each row.

A record has the row's settings, each engine's score and times, and all that is needed to repeat the
measurement. docs/cpsat.md describes its fields.

A study begins in this process. Once it has run for longer than starting other processes would
take, the rest of its rows are spread over the cores.
"""

import platform
import re
import shlex
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import chain, islice, product
from operator import index
from typing import Any, NamedTuple

from rowsolver import __version__
from rowsolver.alphabet import ENGLISH
from rowsolver.compare.comparer import Comparer, Comparison
from rowsolver.files.columns import counted
from rowsolver.files.pattern_files import pattern_in
from rowsolver.files.wordlist import WordList
from rowsolver.machine import thresholds
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.options import DEFAULT_OPTIONS, Effort, SolveOptions
from rowsolver.rules import NO_SIDE_RULES, Rules, SideRules, as_word_list
from rowsolver.seeded import DEFAULT_SEED, count_letters, parse_seeds, seeded_patterns
from rowsolver.sweeps import Combination, lists_of, with_words
from rowsolver.sweeps import sweep as usual_sweep

_TASK_SECONDS = 0.1  # Another process gets rows in batches that take about this long.

VERSION = 4  # This is the version of the records' format.
COLUMNS: dict[str, type] = {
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
# Each of the user's engines has a column for its score, and one for each of these fields.
_ATTEMPT_FIELDS = {"seconds": float, "cpu_seconds": float, "cut_off": bool, "fault": str}


def columns_with(engines: Iterable[str]) -> dict[str, type]:
    """Return the names and types of a record's fields, in a study with these engines of yours."""
    columns = COLUMNS.copy()
    for name in engines:
        columns[name] = float
        columns |= {f"{name}_{field}": kind for field, kind in _ATTEMPT_FIELDS.items()}
    return columns


def record_of(result: Comparison, **about: Any) -> dict[str, Any]:
    """Return the record of a compared row. `about` has the fields that the result cannot tell.

    A field that is not known is None.
    """
    values: dict[str, Any] = about | {
        "version": VERSION,
        "patlen": len(result.pattern),
        "verdict": result.verdict,
        "bound": result.cpsat.fill and result.cpsat.fill.bound,
        "rule_cost": result.rule_cost if result.dp_with_rules else None,
        "relaxation": result.relaxation,
    }
    effort = result.cpsat.effort or Effort()
    if effort.solving_seconds:
        values |= vars(effort)
    else:  # No model was solved, so its size is not known.
        values["building_seconds"] = effort.building_seconds
    for name, attempt in result.every_attempt.items():
        values[name] = (attempt.score or 0) if name in result.engines else attempt.score
        values |= {f"{name}_{field}": getattr(attempt, field) for field in _ATTEMPT_FIELDS}
    values |= {name: round(n, 7) for name, n in values.items() if name.endswith("_seconds")}
    return {name: values.get(name) for name in columns_with(result.engines)}


@cache
def _conditions(model: str, parameters: str | None) -> dict[str, str | int]:
    """Return what `Study.conditions` does. It is slow to find out, and every record has it."""
    from llvmlite.binding import get_host_cpu_name

    from rowsolver.cpsat.search import changed_parameters

    changed = changed_parameters(model, parameters)
    workers = re.search(r"\bnum_workers:(\d+)", changed)
    cores = job_count(None)
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "ortools"))
    chip = f"{get_host_cpu_name()} {platform.machine()}"
    return {
        "versions": f"rowsolver {__version__}, Python {platform.python_version()}, {packages}",
        "processor": f"{chip}, {counted(cores, 'core')}, {platform.system()}",
        "workers": int(workers[1]) if workers else cores,
        "parameters": changed,
    }


class StudyRow(NamedTuple):
    """A row to compare, with its setting. A pattern that was given has no seed."""

    combination: Combination
    model: str
    seed: int | None
    round: int
    pattern: str
    list_number: int  # A word list goes to each process only once, with the study.


class Study:
    """Compares the engines on many rows. Call `records`, or `results` to get rows as they finish.

    Args:
        words: The word list, for all settings that have none of their own.
        side_rules: The side rules that DP and CP-SAT obey.
        options: The time limit for each row, and CP-SAT's parameters.
        models: CP-SAT's models. Every row is compared once with each.
        engines: Your own, each as "FILE.py:FUNCTION".
        relax: Whether each model's linear relaxation is solved too.
        jobs: How many cores to use. None means all.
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
        self.words = as_word_list(words)
        self.side_rules = side_rules
        self.options = {m: replace(options, model=m) for m in models or [options.model or "spans"]}
        self.engines = list(dict.fromkeys(engines))
        self.jobs = job_count(jobs)
        self.setup_seconds: dict[str, float] = {}  # These are the times of the first Comparer.
        self._relax = relax
        self._lists = [self.words]
        # A Comparer is slow to make, so it is kept for as long as the rules and the words stay.
        self._comparers: dict[tuple[Rules, WordList], Comparer] = {}

    def records(
        self,
        sweep: Sequence[Combination] = (),
        seeds: str | Iterable[int] = (DEFAULT_SEED,),
        patterns: Iterable[str] | None = None,
    ) -> list[dict[str, Any]]:
        """Run the study, and return one flat record for each row, as `pandas.DataFrame` takes them.

        `sweep` is what `rowsolver.sweep` returns, and by default the course's one setting. At each
        setting, the rows are `patterns` if there are any, and otherwise the rounds of each seed.
        """
        return [self.record(*each) for each in self.results(sweep, seeds, patterns)]

    def results(
        self,
        sweep: Sequence[Combination] = (),
        seeds: str | Iterable[int] = (DEFAULT_SEED,),
        patterns: Iterable[str] | None = None,
    ) -> Generator[tuple[StudyRow, Comparison], None, None]:
        """Yield each row with its comparison, in the same order for any number of jobs.

        The arguments are those of `records`.
        """
        cases = self._cases(with_words(sweep or usual_sweep(), self.words), seeds, patterns)
        done = 0
        seconds = 0.0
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
        """Return the record of a row that `results` has yielded.

        `command` is one that repeats the run. Without it, the record has one for just its row.
        """
        rules = case.combination.rules
        words = self.words_of(case)
        return record_of(
            result,
            **case._asdict(),
            **vars(self.side_rules),
            **self.conditions(case.model),
            **({} if case.seed is None else vars(case.combination.settings)),
            minlen=rules.minlen,
            maxlen=rules.maxlen,
            alphabet=rules.alphabet.label,
            words=words.name,
            words_sha256=words.sha256,
            command=command or self.command_for(case),
        )

    def words_of(self, case: StudyRow) -> WordList:
        """Return the list with which a row is solved."""
        return self._lists[case.list_number]

    def conditions(self, model: str) -> dict[str, str | int]:
        """Return what the times with this model depend on, as fields of a record.

        `workers` and `parameters` are CP-SAT's. The latter has all that are not at their defaults.
        """
        return _conditions(model, self.options[model].parameters)

    def command_for(self, case: StudyRow, word_flags: Sequence[str] = ()) -> str:
        """Return a command that compares just this row again.

        `word_flags` name the list, scoring, bans and alphabet. They can be given as they were
        typed, and are otherwise worked out from the rules.
        """
        rules = case.combination.rules
        options = self.options[case.model]
        flags = [*word_flags]
        if not flags:
            flags += ["--words", self.words_of(case).name, "--scoring", rules.score.name]
            if rules.banned:
                flags += ["--ban", ",".join(sorted(rules.banned))]
            if rules.alphabet != ENGLISH:
                flags += ["--alphabet", rules.alphabet.name]
        flags += f"--minlen {rules.minlen} --maxlen {rules.maxlen} --model {case.model}".split()
        flags += [*self.side_rules.flags(), "--time-limit", str(options.time_limit or "inf")]
        if options.parameters:
            flags += ["--parameters", options.parameters]
        for name in self.engines:
            flags += ["--engine", name]
        return shlex.join(["rowsolver", "compare", *flags, "--", case.pattern])

    def close(self) -> None:
        """End the processes of your own engines. A study that has been run has done this itself."""
        while self._comparers:
            self._comparers.popitem()[1].close()

    def _cases(
        self, sweep: list[Combination], seeds: str | Iterable[int], patterns: Iterable[str] | None
    ) -> Iterator[StudyRow]:
        """Yield the rows to compare: by setting, then by model, and then by seed and round."""
        self._lists = lists_of(sweep)
        ranges = parse_seeds(seeds) if isinstance(seeds, str) else [[*map(index, seeds)]]
        if patterns is None:
            # Counting first refuses lengths that no word has before the long job, and not in it.
            counts = {
                rules: count_letters(rules.in_range(self._lists[0]), rules.alphabet)
                for rules in dict.fromkeys(each.rules for each in sweep)
            }
        else:
            rows: Iterable[str] = (pattern_in(cell, sweep[0].rules.alphabet) for cell in patterns)
            if len(sweep) * len(self.options) > 1:  # Then they are needed more than once.
                rows = list(rows)
        for each, model in product(sweep, self.options):
            list_number = self._lists.index(each.words)  # type: ignore[arg-type]
            each = replace(each, words=None)
            for seed in chain(*ranges) if patterns is None else [None]:
                if seed is not None:
                    rows = seeded_patterns(
                        seed, counts[each.rules], each.settings, each.rules.alphabet
                    )
                for number, pattern in enumerate(rows, 1):
                    yield StudyRow(each, model, seed, number, pattern, list_number)

    def _compare(self, case: StudyRow) -> tuple[StudyRow, Comparison]:
        """Return a row with its comparison. This is what the other processes run."""
        rules, words = key = case.combination.rules, self.words_of(case)
        if key not in self._comparers:
            self.close()
            self._comparers[key] = Comparer(words, rules, self.engines)
        comparer = self._comparers[key]
        self.setup_seconds = self.setup_seconds or comparer.setup_seconds
        return case, comparer.compare(
            case.pattern,
            side_rules=self.side_rules,
            options=self.options[case.model],
            relax=self._relax,
        )
