"""rowsolver compare."""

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
from rowsolver.seeded import DEFAULT_SEED, parse_seeds
from rowsolver.sweeps import described, lists_of

if TYPE_CHECKING:
    from rowsolver.compare import Comparison, Findings, Study

ROWS_ON_A_TERMINAL = 200
_COLOURS = {"agree": "green", "disagree": "red", "inconclusive": "yellow"}
_OWN = "Add a function like fill_words. Repeatable."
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

    models = [*dict.fromkeys(map(str.strip, model.split(",")))]
    seed_count = sum(each.stop - each.start for each in parse_seeds(seeds))
    if is_given := bool(patterns) or file is not None:
        arg.refuse_with(context, "on given patterns", "seeds", "rounds", "patlen", "mb", "bp")
    read = [("--engine", file_in(name)) for name in engine or []]
    written = {"--output": output, "--report": report}
    arg.require_apart(written, *options.files_read(), ("--input", file), *read)
    if report:
        require_report(report)
    to = arg.records_to(context, output, as_json)
    as_json = as_json and not (to and to.pipe)
    given = options.patterns(patterns, file) if is_given else None
    sweep, how = options.combinations(), SolveOptions(time_limit=time_limit, parameters=parameters)
    lists = lists_of(sweep)
    study = Study(
        lists[0],
        side_rules,
        how,
        models=models,
        engines=engine or [],
        relax=bool(report),
        jobs=jobs,
    )
    findings = Findings(lists, study.engines)
    command = _command(context, lists, patterns or [], study.jobs)

    def name_of(combination: object, model: str) -> str:
        return ", ".join(filter(None, [str(combination), f"model {model}" if models[1:] else ""]))

    settings = [name_of(each, name) for each in sweep for name in models]
    rows = 0 if is_given else seed_count * len(settings) * options.rounds
    # A sweep has its table. On a terminal, the rows of a long study would mix with the bar.
    is_brief = bool(settings[1:] and not patterns) or (
        sys.stdout.isatty() and rows > ROWS_ON_A_TERMINAL
    )
    verdicts = findings.total.columns["verdict"]

    def is_no() -> bool:
        return bool({*verdicts} - {"agree"})

    with ExitStack() as stack:
        results = stack.enter_context(closing(study.results(sweep, seeds, given)))
        first = list(islice(results, 1))  # bad settings are refused before anything is printed
        columns, about_it = columns_with(study.engines), partial(described, sweep)
        write = stack.enter_context(record_writer(to, columns, about_it)) if to else None
        for words in () if as_json else lists:
            print_words(words)
        if first and not (as_json or is_brief):
            headings = "".join(f"{name:>7} {'time':>9}  " for name in first[0][1].contest)
            print(f"\n{printable(headings)}{'verdict':14}pattern")
        stack.enter_context(
            arg.naming_what_is_left(
                seeds, settings if rows else (), lambda: len(verdicts) // max(1, options.rounds)
            )
        )
        is_shown = (is_brief and not as_json) or not sys.stdout.isatty()
        show_done = stack.enter_context(progress("Rows", rows or None, is_shown))
        if not patterns:
            stack.enter_context(arg.until_closed(to, report, is_no))
        last_setting = ""
        for case, result in chain(first, results):
            setting = name_of(case.combination, case.model)
            is_new, last_setting = setting != last_setting, setting
            again = study.command_for(case, options.flags(study.words_of(case)))
            record = study.record(case, result, again if patterns else command)
            if write:
                write(record)
            findings.add(case.combination.swept, record)
            show_done(len(verdicts))
            if as_json:
                print_json(**record, **_by_engine(result, record), word_list=record["words"])
            elif not is_brief or result.verdict == "disagree":
                print(*([printable(f"{setting}:")] if is_new else []), *_lines(result), sep="\n")
            if result.verdict == "disagree":
                for line in [*str(result).splitlines()[1:], f"  To reproduce: {again}"]:
                    (notice if as_json else print)(printable(line))

    about = [*_conditions(study, lists), f"To repeat it: {command}"]
    changed = (f"The {m} model's parameters: {study.conditions(m)['parameters']}" for m in models)
    if report:
        findings.write_report(report, [*(f"Words: {words}." for words in lists), *about, *changed])
    if not as_json:
        _print_findings(findings, [] if is_brief or not first else [*first[0][1].contest], about)
    raise typer.Exit(1 if is_no() else 0)


def _command(context: typer.Context, lists: list[WordList], patterns: list[str], jobs: int) -> str:
    """All that was typed and that decides a result."""
    typed = ["rowsolver", "compare", *(part for each in lists for part in ("--words", each.name))]
    if context.params["jobs"] is None:  # other rows that run at the same time change the times
        typed += ["--jobs", str(jobs)]
    for each in context.command.params:
        value = context.params[each.name or ""]
        if arg.was_typed(context, each.name or "") and each.name not in _NOT_REPEATED:
            for one in value if isinstance(value, list | tuple) else [value]:
                typed += each.opts[:1] + ([] if one is True else [str(one)])
    return shlex.join(typed + (["--", *patterns] if patterns else []))


def _by_engine(result: "Comparison", record: dict[str, Any]) -> dict[str, Any]:
    attempts = result.every_attempt
    return {
        "fills": {name: attempt.fill and attempt.fill.row for name, attempt in attempts.items()},
        "seconds": {name: record[f"{name}_seconds"] for name in attempts},
        "cpu_seconds": {name: record[f"{name}_cpu_seconds"] for name in attempts},
        "engines": {name: record[name] for name in result.engines},
    }


def _cells(name: str, score: float | None, seconds: float, is_cut_off: object) -> str:
    points = "none" if score is None else round(score, 6)
    return f"{points!s:>{max(7, len(name))}} {'>' * bool(is_cut_off) + duration(seconds):>9}  "


def _lines(result: "Comparison") -> Iterator[str]:
    attempts = result.contest.items()
    cells = "".join(_cells(name, a.score, a.cpu_seconds, a.cut_off) for name, a in attempts)
    yield f"{cells}{styled(f'{result.verdict:14}', _COLOURS[result.verdict])}{result.pattern}"
    for name, attempt in attempts:
        if name in result.engines and attempt.fault:
            yield printable(f"  {name} scores 0: {attempt.fault}.")
        elif attempt.cut_off:
            bound = f"; its bound is {attempt.fill.bound}" if attempt.fill else ""
            yield f"  {name} was cut off, so it needs at least that time{bound}."


def _conditions(study: "Study", lists: list[WordList]) -> Iterator[str]:
    setup = (f"{name} {duration(seconds)}" for name, seconds in study.setup_seconds.items())
    yield f"Times are CPU times, and intervals 95%. Set-up, not counted: {', '.join(setup)}."
    told = study.conditions(next(iter(study.options)))
    workers = counted(int(told["workers"]), "worker")
    yield f"Run with {told['versions']}, on {told['processor']}. CP-SAT had {workers}."
    yield from (f"The SHA-256 of {words.name}: {words.sha256}" for words in lists)


def _print_findings(findings: "Findings", engines: list[str], about: list[str]) -> None:
    """Print the totals of these engines under their rows, and then what the study found."""
    for name in engines:
        score, *time = (
            findings.total.total(name + part) for part in ("", "_cpu_seconds", "_cut_off")
        )
        print(_cells(name, score, *time), end="")
    print("total\n" if engines else "")
    if findings.breakdown.swept:
        table = findings.table()
        print_table(table, ">" * len(table[0]))
        print("\nThe score is a mean. Times, ratios and variables are medians.")
    print(*map(printable, [*findings.sentences(), "", *about]), sep="\n")
