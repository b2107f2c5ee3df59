"""rowsolver batch."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.console import notice, print_words, progress
from rowsolver.cli.groups import SweepOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.columns import aligned, counted, duration
from rowsolver.seeded import DEFAULT_SEED, parse_seeds
from rowsolver.sweeps import lists_of

if TYPE_CHECKING:
    from rowsolver.batch import Subtotals, Summary

SEEDS_ON_A_TERMINAL = 40
_KEEP = "Carry this column of --input to --output. Repeatable."


@with_groups
def batch(
    context: typer.Context,
    seeds: arg.Seeds = str(DEFAULT_SEED),
    *,
    options: SweepOptions,
    file: arg.Input = None,
    keep: Annotated[list[str] | None, option("COLUMN", _KEEP)] = None,
    greedy: Annotated[bool, flag("--greedy", "Add greedy's score.")] = False,
    output: arg.Output = None,
    report: arg.Report = None,
    jobs: arg.Jobs = None,
    verify: Annotated[
        bool, flag("--verify", "Have the plain referee check every row too.")
    ] = False,
    as_json: arg.Json = False,
) -> None:
    """Score many rows: the tester's rounds for each seed, or the patterns of a file.

    Where an option has a list of numbers, or --words is repeated, every combination is run.

    \b
    Example:
      rowsolver batch --seeds 1-1000,4444 --output rows.csv --report rows.html
    """
    seed_count = sum(part.stop - part.start for part in parse_seeds(seeds))
    arg.require_apart(
        {"--output": output, "--report": report}, *options.files_read(), ("--input", file)
    )
    to = arg.records_to(context, output, as_json)
    is_piped = bool(to and to.pipe)
    as_json = as_json and not is_piped
    if keep and (file is None or not to):
        raise InputError("--keep carries a column from --input to --output, so give both")
    patterns = None if file is None else options.read_patterns(file, keep or ())
    if patterns:
        arg.refuse_with(context, "with --input", "seeds", "rounds", "patlen", "mb", "bp")
        patterns.check()
    sweep = options.combinations()
    lists, totals = lists_of(sweep), len(sweep) * seed_count

    from rowsolver.batch import Batch

    scorer = Batch(lists[0], sweep[0].rules, jobs=jobs, verify=verify, greedy=greedy)
    run = scorer.sweep(sweep, patterns=patterns) if patterns else scorer.sweep(sweep, seeds)
    many, on_terminal = totals > SEEDS_ON_A_TERMINAL, sys.stdout.isatty()
    shows_histogram = (on_terminal or is_piped) and many and not as_json  # in place of the totals
    for words in () if as_json else lists:
        print_words(words)

    # On a terminal, totals and the bar would mix: a few totals wait for it, and many replace it.
    held, finished = list[str](), 0
    write = held.append if on_terminal and not many else sys.stdout.write
    rows = None if patterns else totals * options.rounds
    with progress("Rows", rows, wanted=not (on_terminal and many and as_json)) as show_done:

        def on_subtotals(subtotals: "Subtotals") -> None:
            nonlocal finished
            finished += len(subtotals.seeds)
            show_done(run.summary.rows)
            if subtotals.seeds and not shows_histogram:
                write(_json_lines(subtotals, lists[0].name) if as_json else _text_lines(subtotals))

        left = arg.naming_what_is_left(seeds, () if patterns else sweep, lambda: finished)
        with left, arg.until_closed(to, report, lambda: run.summary.unfillable):
            summary = run.finish(to, report, on_subtotals=on_subtotals)
    sys.stdout.write("".join(held))

    lines = [*str(summary).splitlines()]
    if sweep[1:]:
        table = run.table()
        lines = [*aligned(table, ">" * len(table[0]))]
    elif shows_histogram:
        lines += ["", *_histogram_lines(summary)]
    for line in ["", *lines]:
        (notice if as_json else print)(line)
    if shows_histogram and not is_piped:
        notice(f"Pipe this command, or add --json, for all {totals:,} totals.")
    sys.stdout.flush()
    speed = f"{duration(summary.seconds)}: {summary.rows_per_second:,.0f} a second"
    checks = f"Every fill was refereed, and {summary.checked:,} of them twice"
    notice(f"{counted(summary.rows, 'row')} in {speed}. {checks}.")
    raise typer.Exit(1 if summary.unfillable else 0)


def _text_lines(subtotals: "Subtotals") -> str:
    swept, seeds, totals, greedy = subtotals
    setting = "".join(f"{name} {value}  " for name, value in swept.items())
    names = [""] if seeds[0] is None else [f"seed {seed}  " for seed in seeds]
    ends = [f"  greedy {total}" for total in greedy] if greedy else [""] * len(seeds)
    lines = zip(names, totals, ends, strict=True)
    return "".join([f"{setting}{name}total {total}{end}\n" for name, total, end in lines])


def _json_lines(subtotals: "Subtotals", word_list: str) -> str:
    """json.dumps for each line would take longer than solving its rows."""
    swept, *columns = subtotals
    seeds, totals, greedy = (json.dumps(c or [], default=float)[1:-1].split(", ") for c in columns)
    ends = [f', "greedy": {total}' for total in greedy] if subtotals.greedy else [""] * len(seeds)
    rest = json.dumps({**swept, "word_list": swept.get("words", word_list)})[1:]
    lines = zip(seeds, totals, ends, strict=True)
    return "".join([f'{{"seed": {s}, "total": {total}{end}, {rest}\n' for s, total, end in lines])


def _histogram_lines(summary: "Summary") -> Iterator[str]:
    bins = summary.histogram(16)
    for low, high, rows in bins:
        bar = "#" * round(40 * rows / max(count for _, _, count in bins))
        yield f"{f'{low}-{high}':>13}  {bar:40}  {rows:,}"
