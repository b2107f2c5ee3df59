"""rowsolver compare."""

import shlex
import sys
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import TYPE_CHECKING

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress, styled
from rowsolver.cli.groups import SideRuleOptions, SweepOptions, with_groups
from rowsolver.files.atomic import write_text
from rowsolver.files.columns import duration
from rowsolver.files.record_files import is_csv, record_file
from rowsolver.options import SolveOptions
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.compare import Comparison
    from rowsolver.compare.findings import Findings
    from rowsolver.compare.study import Case, Study

ROWS_ON_A_TERMINAL = 200
_COLOURS = {"agree": "green", "disagree": "red", "inconclusive": "yellow"}


@with_groups
def compare(
    context: typer.Context,
    patterns: arg.Patterns = None,
    file: arg.Input = None,
    seed: arg.Seed = DEFAULT_SEED,
    *,
    options: SweepOptions,
    model: arg.Model = "spans",
    side_rules: SideRuleOptions,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    jobs: arg.Jobs = None,
    output: arg.Output = None,
    report: arg.Report = None,
    as_json: arg.Json = False,
) -> None:
    """Set DP against CP-SAT and greedy, on given patterns or else on seeded rounds.

    Where an option has a list of numbers, every combination is run.

    \b
    Example:
      rowsolver compare --patlen 20,40,80 --rounds 5 --report study.html
    """
    from rowsolver.compare.findings import Findings
    from rowsolver.compare.records import COLUMNS, csv_line, json_line, record_of
    from rowsolver.compare.study import Study, given_cases, seeded_cases

    sweep, how = options.combinations(), SolveOptions(model=model, time_limit=time_limit)
    is_seeded = not patterns and file is None
    if not is_seeded:
        arg.refuse_with(context, "on given patterns", "seed", "rounds", "patlen", "mb", "bp")
    arg.require_apart(
        {"--output": output, "--report": report}, *options.files_read(), ("--input", file)
    )
    line_of = csv_line if output and is_csv(output) else json_line
    given = options.patterns(patterns, file)
    words = options.load()
    cases = seeded_cases(words, sweep, seed) if is_seeded else given_cases(given, sweep)
    study, findings = Study(words, side_rules, how), Findings(side_rules)
    rows = len(sweep) * options.rounds if is_seeded else None
    # On a terminal, rows and the bar would mix, so a long study shows only those that matter.
    is_brief = sys.stdout.isatty() and not as_json and (rows or 0) > ROWS_ON_A_TERMINAL

    with ExitStack() as stack:
        results = stack.enter_context(closing(study.results(cases, jobs)))
        first = list(islice(results, 1))  # bad settings are refused before anything is printed
        append = stack.enter_context(record_file(output, COLUMNS)) if output else None
        if not as_json:
            print_words(words)
            headings = "".join(f"{name:>7} {'time':>9}  " for name in ("dp", "cpsat", "greedy"))
            print(f"\n{headings}{'verdict':14}pattern")
        show_done = stack.enter_context(progress("Rows", rows, is_brief or not sys.stdout.isatty()))
        for case, result in chain(first, results):
            findings.add(case, result)
            show_done(findings.total.rows)
            record = record_of(case, result, study)
            if append:
                append(line_of(record))
            if as_json:
                attempts = result.attempts.items()
                fills = {name: attempt.fill and attempt.fill.row for name, attempt in attempts}
                seconds = {name: round(attempt.seconds, 6) for name, attempt in attempts}
                print_json(**record, fills=fills, seconds=seconds, word_list=words.name)
            elif not is_brief or result.verdict == "disagree":
                _print_row(case, result)
            if result.verdict == "disagree":
                for line in _evidence(case, result, study, options.flags(words)):
                    (notice if as_json else print)(line)
    if report:
        rules = [f"{options.scoring} scoring", f"the {model} model", " ".join(side_rules.flags())]
        source = f"Seed {seed}" if is_seeded else "Given patterns"
        about = f"{source}. Words: {words}; {', '.join(filter(None, rules))}."
        write_text(report, findings.html(about))
    if not as_json:
        _print_findings(findings, study.setup_seconds)
    raise typer.Exit(0 if set(findings.total.verdicts) <= {"agree"} else 1)


def _cells(score: float | None, seconds: float) -> str:
    return f"{'none' if score is None else round(score, 6)!s:>7} {duration(seconds):>9}  "


def _print_row(case: "Case", result: "Comparison") -> None:
    if case.round == 1 and case.combination.swept:
        print(f"{case.combination}:")
    cells = "".join(_cells(each.score, each.seconds) for each in result.attempts.values())
    print(f"{cells}{styled(f'{result.verdict:14}', _COLOURS[result.verdict])}{result.pattern}")
    if result.cpsat.fill and not result.cpsat.proved:
        print(f"  CP-SAT ran out of time; its bound is {result.cpsat.fill.bound}.")


def _evidence(case: "Case", result: "Comparison", study: "Study", flags: list[str]) -> list[str]:
    rules = case.combination.rules
    flags = [*flags, "--minlen", str(rules.minlen), "--maxlen", str(rules.maxlen)]
    flags += ["--model", str(study.options.model), *study.side_rules.flags()]
    again = shlex.join(["rowsolver", "compare", *flags, "--", case.pattern])
    return [*str(result).splitlines()[1:], f"  To reproduce: {again}"]


def _print_findings(findings: "Findings", setup: dict[str, float]) -> None:
    total = findings.total
    cells = (_cells(total.scores[name], total.seconds[name]) for name in total.scores)
    print(*cells, "total\n", sep="")
    if len(findings.by_setting) > 1:
        table = findings.table()
        print_table(table, "<".ljust(len(table[0]), ">"))
        print()
    print(*findings.sentences(), sep="\n")
    if setup:
        dp, cpsat = duration(setup["dp"]), duration(setup["cpsat"])
        print(f"Set-up, not counted: DP {dp}, CP-SAT {cpsat}.")
