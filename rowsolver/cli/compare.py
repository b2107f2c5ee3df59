"""rowsolver compare: run a study, show its rows as they finish, and then what it found.

Each row becomes a record, which goes to --output, to --json and into the findings. A single setting
prints a line for each row. A sweep prints only a table at the end, and any row that disagrees.
"""

import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import option
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress, styled
from rowsolver.cli.groups import SideRuleOptions, SweepOptions, with_groups
from rowsolver.files.columns import counted, duration, printable
from rowsolver.files.records import record_writer
from rowsolver.files.user_code import file_in
from rowsolver.files.wordlist import WordList
from rowsolver.options import MODELS, SolveOptions
from rowsolver.pages import require_report
from rowsolver.seeded import DEFAULT_SEED, count_seeds
from rowsolver.sweeps import described, lists_of

if TYPE_CHECKING:
    from rowsolver.compare import Comparison, Findings, Study

ROWS_ON_A_TERMINAL = 200  # With more rows than this, a terminal gets a progress bar instead.
_COLOURS = {"agree": "green", "disagree": "red", "inconclusive": "yellow"}
_OWN = "Add a function like fill_words. Repeatable."
# These options decide no result, or `_command` writes them in a way of its own.
_NOT_REPEATED = ("words", "patterns", "output", "report", "as_json")


@with_groups
def compare(
    context: typer.Context,
    patterns: arg.Patterns = None,
    file: arg.Input = None,
    seeds: arg.Seeds = str(DEFAULT_SEED),
    *,
    options: SweepOptions,
    model: Annotated[str, option("NAME[,NAME...]", f"For CP-SAT: {', '.join(MODELS)}.")] = "spans",
    parameters: arg.Parameters = None,
    engine: Annotated[list[str] | None, option("FILE.py:FUNCTION", _OWN)] = None,
    side_rules: SideRuleOptions,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    jobs: arg.Jobs = None,
    output: arg.Output = None,
    report: arg.Report = None,
    as_json: arg.Json = False,
) -> None:
    """Set DP against CP-SAT, greedy and your own engines, on given patterns or seeded rounds.

    Where an option has a list, every combination is run.

    \b
    Example:
      rowsolver compare --patlen 20,40,80 --rounds 5 --report study.html
    """
    from rowsolver.compare import Findings, Study, columns_with

    seed_count = count_seeds(seeds)
    is_given = bool(patterns) or file is not None
    if is_given:
        arg.refuse_with(context, "on given patterns", "seeds", "rounds", "patlen", "mb", "bp")
    programs = [("--engine", file_in(name)) for name in engine or []]
    arg.require_apart(
        {"--output": output, "--report": report},
        *options.files_read(),
        ("--input", file),
        *programs,
    )
    if report:
        require_report(report)
    to = arg.records_to(context, output, as_json)
    as_json = as_json and not (to and to.pipe)
    given = options.patterns(patterns, file) if is_given else None

    sweep = options.combinations()
    lists = lists_of(sweep)
    study = Study(
        lists[0],
        side_rules,
        SolveOptions(time_limit=time_limit, parameters=parameters),
        models=[*map(str.strip, model.split(","))],
        engines=engine or [],
        relax=bool(report),
        jobs=jobs,
    )
    findings = Findings(lists, study.engines, bool(side_rules))
    verdicts = findings.total.columns["verdict"]  # This list grows as the rows come in.
    command = _command(context, lists, study.jobs)
    settings = [_setting(study, each, name) for each in sweep for name in study.options]
    rows = 0 if is_given else seed_count * len(settings) * options.rounds
    is_terminal = sys.stdout.isatty()
    is_brief = (len(settings) > 1 and not patterns) or (is_terminal and rows > ROWS_ON_A_TERMINAL)

    def is_no() -> bool:
        """Tell whether the exit status is to be 1."""
        return bool({*verdicts} - {"agree"})

    with ExitStack() as stack:
        results = stack.enter_context(closing(study.results(sweep, seeds, given)))
        first = list(islice(results, 1))  # So bad settings are refused before anything is printed.
        columns = columns_with(study.engines)
        write = to and stack.enter_context(record_writer(to, columns, partial(described, sweep)))
        if not as_json:
            for words in lists:
                print_words(words)
        shown = [*first[0][1].contest] if first and not (as_json or is_brief) else []
        if shown:
            headings = "".join(f"{name:>7} {'time':>9}  " for name in shown)
            print(f"\n{printable(headings)}{'verdict':14}pattern")

        stack.enter_context(
            arg.naming_what_is_left(
                seeds, settings if rows else (), lambda: len(verdicts) // max(1, options.rounds)
            )
        )
        has_bar = (is_brief and not as_json) or not is_terminal  # It must not mix with the rows.
        show_done = stack.enter_context(progress("Rows", rows or None, has_bar))
        if not patterns:
            stack.enter_context(arg.until_closed(to, report, is_no))

        last_setting = ""
        for case, result in chain(first, results):
            again = study.command_for(case, options.flags(study.words_of(case)))
            record = study.record(case, result, again if patterns else command)
            if write:
                write(record)
            findings.add(case.combination.swept, record)
            show_done(len(verdicts))
            setting = _setting(study, case.combination, case.model)
            if as_json:
                print_json(**record, **_by_engine(result, record), word_list=record["words"])
            elif shown or result.verdict == "disagree":
                if setting != last_setting:
                    print(printable(f"{setting}:"))
                _print_row(result)
            last_setting = setting
            if result.verdict == "disagree":
                for line in [*str(result).splitlines()[1:], f"  To reproduce: {again}"]:
                    (notice if as_json else print)(printable(line))

    about = [*_conditions(study, lists), f"To repeat it: {command}"]
    if report:
        changed = (
            f"The {name} model's parameters: {study.conditions(name)['parameters']}"
            for name in study.options
        )
        findings.write_report(report, [*(f"Words: {words}." for words in lists), *about, *changed])
    if not as_json:
        _print_findings(findings, shown, about)
    raise typer.Exit(1 if is_no() else 0)


def _setting(study: "Study", combination: object, model: str) -> str:
    """Return the name of a setting, such as "patlen 20, model spans". It has only what is swept."""
    parts = [str(combination), f"model {model}" if len(study.options) > 1 else ""]
    return ", ".join(filter(None, parts))


def _command(context: typer.Context, lists: list[WordList], jobs: int) -> str:
    """Return a command that repeats the run: all that was typed and that decides a result."""
    typed = ["rowsolver", "compare"]
    for words in lists:
        typed += ["--words", words.name]
    if context.params["jobs"] is None:  # Other rows that run at the same time change the times.
        typed += ["--jobs", str(jobs)]
    for parameter in context.command.params:
        name = parameter.name or ""
        if arg.was_typed(context, name) and name not in _NOT_REPEATED:
            values = context.params[name]
            for value in values if isinstance(values, list | tuple) else [values]:
                typed.append(parameter.opts[0])
                if value is not True:  # A flag has no value.
                    typed.append(str(value))
    if patterns := context.params["patterns"]:
        typed += ["--", *patterns]
    return shlex.join(typed)


def _by_engine(result: "Comparison", record: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that --json has beyond the record. Each has a value for each engine."""
    attempts = result.every_attempt
    return {
        "fills": {name: attempt.fill and attempt.fill.row for name, attempt in attempts.items()},
        "seconds": {name: record[f"{name}_seconds"] for name in attempts},
        "cpu_seconds": {name: record[f"{name}_cpu_seconds"] for name in attempts},
        "engines": {name: record[name] for name in result.engines},
    }


def _cells(name: str, score: float | None, seconds: float, is_cut_off: object) -> str:
    """Return an engine's two columns of a line: its score and its time."""
    points = "none" if score is None else round(score, 6)
    time = f">{duration(seconds)}" if is_cut_off else duration(seconds)
    return f"{points!s:>{max(7, len(name))}} {time:>9}  "


def _print_row(result: "Comparison") -> None:
    """Print a row's line, and under it a note for each engine that failed or was cut off."""
    attempts = result.contest.items()
    for name, attempt in attempts:
        print(_cells(name, attempt.score, attempt.cpu_seconds, attempt.cut_off), end="")
    print(styled(f"{result.verdict:14}", _COLOURS[result.verdict]) + result.pattern)
    for name, attempt in attempts:
        if name in result.engines and attempt.fault:
            print(printable(f"  {name} scores 0: {attempt.fault}."))
        elif attempt.cut_off:
            bound = f"; its bound is {attempt.fill.bound}" if attempt.fill else ""
            print(f"  {name} was cut off, so it needs at least that time{bound}.")


def _conditions(study: "Study", lists: list[WordList]) -> Iterator[str]:
    """Yield the sentences that say how, where and on what words the times were measured."""
    setup = (f"{name} {duration(seconds)}" for name, seconds in study.setup_seconds.items())
    yield f"Times are CPU times, and intervals 95%. Set-up, not counted: {', '.join(setup)}."
    facts = study.conditions(next(iter(study.options)))
    workers = counted(int(facts["workers"]), "worker")
    yield f"Run with {facts['versions']}, on {facts['processor']}. CP-SAT had {workers}."
    for words in lists:
        yield f"The SHA-256 of {words.name}: {words.sha256}"


def _print_findings(findings: "Findings", engines: list[str], about: list[str]) -> None:
    """Print the totals of these engines under their rows, and then what the study found."""
    for name in engines:
        totals = map(findings.total.total, [name, f"{name}_cpu_seconds", f"{name}_cut_off"])
        print(_cells(name, *totals), end="")
    print("total\n" if engines else "")
    if findings.breakdown.swept:
        table = findings.table()
        print_table(table, ">" * len(table[0]))
        print("\nThe score is a mean. Times, ratios and variables are medians.")
    for line in [*findings.sentences(), "", *about]:
        print(printable(line))
