"""rowsolver batch."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.console import notice, print_words, progress
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.files.columns import duration
from rowsolver.seeded import DEFAULT_SEED, Settings, parse_seeds

if TYPE_CHECKING:
    from rowsolver.batch import Summary

SEEDS_ON_A_TERMINAL = 40


@with_groups
def batch(
    context: typer.Context,
    seeds: Annotated[
        str, typer.Option("--seeds", "--seed", metavar="LIST", help="Such as 1-1000,4444.")
    ] = str(DEFAULT_SEED),
    rounds: arg.Rounds = Settings.rounds,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    file: arg.Input = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every row, as .csv or .jsonl.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML page.")] = None,
    jobs: arg.Jobs = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Have the referee check every row, not a sample.")
    ] = False,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Score many rows: the tester's rounds for each seed, or the patterns of a file.

    \b
    Example:
      rowsolver batch --seeds 1-1000,4444 --output rows.csv --report rows.html
    """
    rules, settings = options.rules(), Settings(patlen, rounds, mb, bp)
    seed_count = sum(part.stop - part.start for part in parse_seeds(seeds))
    if file is not None:
        arg.refuse_with(context, "with --input", "seeds", "rounds", "patlen", "mb", "bp")
    arg.require_apart(
        {"--output": output, "--report": report}, *options.files_read(), ("--input", file)
    )
    patterns = options.patterns(None, file)
    word_list = options.load()

    from rowsolver.batch import Batch

    scorer = Batch(word_list, rules, jobs=jobs, verify=verify)
    run = scorer.seeded(seeds, settings) if file is None else scorer.patterns(patterns)
    many = seed_count > SEEDS_ON_A_TERMINAL
    on_terminal = sys.stdout.isatty()
    shows_histogram = on_terminal and many and not as_json  # in place of the totals
    if not as_json:
        print_words(word_list)

    list_name = json.dumps(word_list.name)

    def line(seed: int | None, total: float) -> str:
        if as_json:
            number = "null" if seed is None else seed
            total = total if isinstance(total, int) else float(total)
            return f'{{"seed": {number}, "total": {total}, "word_list": {list_name}}}\n'
        return f"total {total}\n" if seed is None else f"seed {seed}  total {total}\n"

    # On a terminal, totals and the bar would mix: a few totals wait for it, and many replace it.
    held: list[str] = []
    write = held.append if on_terminal and not many else sys.stdout.write
    rows = seed_count * rounds if file is None else None
    with progress("Rows", rows, wanted=not (on_terminal and many and as_json)) as show_done:

        def on_totals(totals: list[tuple[int | None, float]]) -> None:
            show_done(run.summary.rows)
            if not shows_histogram:
                write("".join(line(*total) for total in totals))

        summary = run.finish(output, report, on_totals)
    sys.stdout.write("".join(held))

    for text in ["", *str(summary).splitlines()]:
        (notice if as_json else print)(text)
    if shows_histogram:
        print("", *_histogram_lines(summary), sep="\n")
        notice(f"Pipe this command, or add --json, for the totals of all {seed_count:,} seeds.")
    sys.stdout.flush()
    notice(
        f"{summary.rows:,} rows in {duration(summary.seconds)}: {summary.rows_per_second:,.0f} "
        f"rows a second. The referee re-scored {summary.checked:,}."
    )
    raise typer.Exit(1 if summary.unfillable else 0)


def _histogram_lines(summary: "Summary") -> Iterator[str]:
    bins = summary.histogram(16)
    for low, high, rows in bins:
        bar = "#" * round(40 * rows / max(count for _, _, count in bins))
        yield f"{f'{low}-{high}':>13}  {bar:40}  {rows:,}"
