"""`rowsolver test`, which finds the faults of a student's own solver."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag
from rowsolver.cli.console import print_json, print_words, progress
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.columns import printable
from rowsolver.rules import Rules
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings


@with_groups
def test(
    file: Annotated[Path, argument("[FILE]", "A Python file or a notebook.")] = Path(
        "scrabblerow.py"
    ),
    start: Annotated[bool, flag("--start", "Write a file to start from.")] = False,
    seed: arg.Seed = DEFAULT_SEED,
    rounds: Annotated[int, arg.option("N", "Rows in the graded run.")] = GRADED_ROUNDS,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    minlen: arg.Minlen = Rules.minlen,
    maxlen: arg.Maxlen = Rules.maxlen,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Find the faults of your own solver, and show each in a small example.

    The exit status is 0 if nothing was found, which is no proof that the solver is correct.

    \b
    Example:
      rowsolver test --start
      rowsolver test
    """
    from rowsolver.course import Paper, check_up, checkup_record, report_lines, write_starter

    if start:
        write_starter(file)
        if as_json:
            print_json(file=str(file))
        else:
            again = "rowsolver test" if str(file) == "scrabblerow.py" else f"rowsolver test {file}"
            print(printable(f"Wrote {file}. Put your name and ID in it, then run `{again}`."))
        return
    rules = Rules(minlen, maxlen, alphabet=options.letters)
    settings = Settings(patlen, rounds, mb, bp)
    if not file.is_file():
        raise InputError(f"there is no file {file}: name yours, or write one with --start")
    words = options.load()
    with progress("Starting", 0) as show:
        paper = Paper.of_the_course(words, rules, seed, settings)
        checkup = check_up(file, paper, lambda step: show(0, label=step))
    if as_json:
        print_json(**checkup_record(checkup), word_list=words.name)
    else:
        print_words(words)
        for line in report_lines(checkup, min(shutil.get_terminal_size((100, 0)).columns, 100) - 1):
            print(printable(line))
    raise typer.Exit(1 if checkup.findings else 0)
