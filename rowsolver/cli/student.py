"""A student's two commands.

`rowsolver test` finds the faults of their own solver. `rowsolver submit` checks that it works
alone, and puts it in a folder to hand in.
"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_words, progress
from rowsolver.cli.groups import RuleOptions, WordOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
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
    from rowsolver.course import RunSetup, check_up, checkup_record, report_lines, write_starter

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
        setup = RunSetup.of_the_course(words, rules, seed, settings)
        checkup = check_up(file, setup, lambda step: show(0, label=step))
    if as_json:
        print_json(**checkup_record(checkup), word_list=words.name)
    else:
        print_words(words)
        for line in report_lines(checkup, min(shutil.get_terminal_size((100, 0)).columns, 100) - 1):
            print(printable(line))
    raise typer.Exit(1 if checkup.findings else 0)


_NOT_YOURS = (
    "This is rowsolver's solution, not your own work. Your course may forbid handing it in."
)


@with_groups
def submit(
    context: typer.Context,
    output: Annotated[Path, option("DIR", "The folder to write scrabblerow.py in.")],
    file: Annotated[
        Path | None, argument("[FILE]", "Your own solver. [default: scrabblerow.py]")
    ] = None,
    author: Annotated[str | None, option("NAME", 'For ours: "Lastname, Firstname".')] = None,
    student_id: Annotated[str | None, option("ID", "For ours: kept exactly as typed.")] = None,
    force: Annotated[
        bool, flag("--force", "Take the place of a file. One that is not ours is kept.")
    ] = False,
    seed: arg.Seed = DEFAULT_SEED,
    rounds: Annotated[int, option("N", "Rows in the graded run.")] = GRADED_ROUNDS,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Check that your solver works alone, and copy it to a folder to hand in.

    With --author it writes rowsolver's own solution, which your course may forbid handing in.

    \b
    Example:
      rowsolver submit --output mine
      rowsolver submit --author "Lastname, Firstname" --student-id 012345678 --output hand-in
    """
    from rowsolver.course import RunSetup, grade_record, submit_ours, submit_own

    if file:
        arg.refuse_with(context, "with FILE, which is copied unchanged", "author", "student_id")
    elif author is None and student_id is None:
        file = Path("scrabblerow.py")
    elif author is None or student_id is None:
        raise InputError("for rowsolver's own solution, give both --author and --student-id")
    if file and not file.is_file():
        raise InputError(f"there is no file {file}: name the one that you want to hand in")
    rules, words = options.rules(), options.load()
    setup = RunSetup.of_the_course(words, rules, seed, Settings(rounds=rounds))
    with progress(f"Playing {counted(rounds, 'round')}", 0):
        grade, path, objections = (
            submit_own(file, output, force, setup)
            if file
            else submit_ours(author or "", student_id or "", output, force, setup)
        )
    run = grade.transcript
    if as_json:
        record = grade_record(grade) | {"file": str(path or file)}
        print_json(**record, ready=not objections, objections=objections, word_list=words.name)
    else:
        print_words(words)
        if path:
            done = f"Copied {file} to" if file else "Wrote"
            print(printable(f"{done} {path} for {run.author} ({run.student_id})."))
        where = "Beside only the tester and the words" if file else "Alone in an empty folder"
        print(f"{where}, with no packages, it played {counted(len(grade.rounds), 'round')}:")
        print(f"  total {grade.total} of an optimum of {grade.optimum}")
        print(f"  time  {run.seconds:.2f} s of the {setup.allowance.seconds:g} s allowed")
        print("Do NOT hand it in yet:" if objections else "It is ready to hand in.")
        for objection in objections:
            print(printable(f"  {objection}"))
        if file and objections:
            print(printable(f"Nothing was copied. `rowsolver test {file}` finds small examples."))
    if not file:
        (notice if as_json else print)(_NOT_YOURS)
    raise typer.Exit(1 if objections else 0)
