"""The `batch` command, which scores many rows and sums them up.

It prints each seed's total as the job goes on, and then a summary. On a terminal, a histogram takes
the place of totals that are too many to read.
"""

import json
import sys
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.console import notice, print_words, progress
from rowsolver.cli.groups import SweepOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.columns import aligned, counted, duration
from rowsolver.seeded import DEFAULT_SEED, count_seeds
from rowsolver.sweeps import lists_of

if TYPE_CHECKING:
    from rowsolver.batch import Subtotals, Summary

SEEDS_ON_A_TERMINAL = 40


@with_groups
def batch(
    context: typer.Context,
    seeds: arg.Seeds = str(DEFAULT_SEED),
    *,
    options: SweepOptions,
    file: arg.Input = None,
    keep: Annotated[
        list[str] | None, option("COLUMN", "Carry this column of --input to --output. Repeatable.")
    ] = None,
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
    seed_count = count_seeds(seeds)
    arg.require_apart(
        {"--output": output, "--report": report}, *options.files_read(), ("--input", file)
    )
    to = arg.records_to(context, output, as_json)
    is_piped = to and to.pipe
    if is_piped:
        as_json = False  # --json has chosen the form of the records, and the rest is text.
    if keep and (file is None or not to):
        raise InputError("--keep carries a column from --input to --output, so give both")
    patterns = None if file is None else options.read_patterns(file, keep or ())
    if patterns:
        arg.refuse_with(context, "with --input", "seeds", "rounds", "patlen", "mb", "bp")
        patterns.check()
    sweep = options.combinations()
    lists, total_count = lists_of(sweep), len(sweep) * seed_count

    from rowsolver.batch import Batch

    scorer = Batch(lists[0], sweep[0].rules, jobs=jobs, verify=verify, greedy=greedy)
    run = scorer.sweep(sweep, patterns=patterns) if patterns else scorer.sweep(sweep, seeds)
    are_many, on_terminal = total_count > SEEDS_ON_A_TERMINAL, sys.stdout.isatty()
    hides_totals = (on_terminal or is_piped) and are_many and not as_json
    if not as_json:
        for words in lists:
            print_words(words)

    # On a terminal, the totals would mix with the progress bar. So a few of them are held until
    # the bar is gone, and many lines of JSON are shown in its place.
    held, seeds_done = list[str](), 0
    write = held.append if on_terminal and not are_many else sys.stdout.write
    rows = None if patterns else total_count * options.rounds
    with progress("Rows", rows, wanted=not (on_terminal and are_many and as_json)) as show_done:

        def on_subtotals(subtotals: "Subtotals") -> None:
            nonlocal seeds_done
            seeds_done += len(subtotals.seeds)
            show_done(run.summary.rows)
            if subtotals.seeds and not hides_totals:
                write(_json_lines(subtotals, lists[0].name) if as_json else _text_lines(subtotals))

        with (
            arg.naming_what_is_left(seeds, () if patterns else sweep, lambda: seeds_done),
            arg.until_closed(to, report, lambda: run.summary.unfillable),
        ):
            summary = run.finish(to, report, on_subtotals=on_subtotals)
    sys.stdout.write("".join(held))

    lines = str(summary).splitlines()
    if len(sweep) > 1:
        table = run.table()
        lines = [*aligned(table, ">" * len(table[0]))]
    elif hides_totals:
        lines += ["", *_histogram_lines(summary)]
    for line in ["", *lines]:
        (notice if as_json else print)(line)
    if hides_totals and not is_piped:
        notice(f"Pipe this command, or add --json, for all {total_count:,} totals.")
    sys.stdout.flush()
    notice(
        f"{counted(summary.rows, 'row')} in {duration(summary.seconds)}: "
        f"{summary.rows_per_second:,.0f} a second. "
        f"Every fill was refereed, and {summary.checked:,} of them twice."
    )
    raise typer.Exit(1 if summary.unfillable else 0)


def _text_lines(subtotals: "Subtotals") -> str:
    """Return a line of text for each seed. Given patterns have one line, which names no seed."""
    swept, seeds, totals, greedy = subtotals
    setting = "".join(f"{name} {value}  " for name, value in swept.items())
    names = [""] if seeds[0] is None else [f"seed {seed}  " for seed in seeds]
    ends = [f"  greedy {total}" for total in greedy] if greedy else repeat("")
    lines = zip(names, totals, ends, strict=False)
    return "".join([f"{setting}{name}total {total}{end}\n" for name, total, end in lines])


def _json_lines(subtotals: "Subtotals", word_list: str) -> str:
    """Return a line of JSON for each seed.

    A call of `json.dumps` for each line would take longer than solving its rows. So each column is
    encoded as one array, and the lines are put together from the pieces of those.
    """
    swept, *columns = subtotals
    seeds, totals, greedy = (
        json.dumps(column or [], default=float)[1:-1].split(", ") for column in columns
    )
    ends = [f', "greedy": {total}' for total in greedy] if subtotals.greedy else repeat("")
    rest = json.dumps({**swept, "word_list": swept.get("words", word_list)})[1:]
    lines = zip(seeds, totals, ends, strict=False)
    return "".join(
        [f'{{"seed": {seed}, "total": {total}{end}, {rest}\n' for seed, total, end in lines]
    )


def _histogram_lines(summary: "Summary") -> Iterator[str]:
    """Yield a line for each range of scores, with a bar as long as its share of the rows."""
    bins = summary.histogram(16)
    for low, high, rows in bins:
        bar = "#" * round(40 * rows / max(count for _, _, count in bins))
        yield f"{f'{low}-{high}':>13}  {bar:40}  {rows:,}"
