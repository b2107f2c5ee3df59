"""`rowsolver submit`, which checks that a hand-in works alone, and puts it in a folder."""

from pathlib import Path
from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_words, progress
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings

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
    from rowsolver.course import Paper, grade_record, submit_ours, submit_own

    if file:
        arg.refuse_with(context, "with FILE, which is copied unchanged", "author", "student_id")
    elif author is None and student_id is None:
        file = Path("scrabblerow.py")
    elif author is None or student_id is None:
        raise InputError("for rowsolver's own solution, give both --author and --student-id")
    if file and not file.is_file():
        raise InputError(f"there is no file {file}: name the one that you want to hand in")
    rules, words = options.rules(), options.load()
    paper = Paper.of_the_course(words, rules, seed, Settings(rounds=rounds))
    with progress(f"Playing {counted(rounds, 'round')}", 0):
        grade, path, objections = (
            submit_own(file, output, force, paper)
            if file
            else submit_ours(author or "", student_id or "", output, force, paper)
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
        print(f"  time  {run.seconds:.2f} s of the {paper.allowance.seconds:g} s allowed")
        print("Do NOT hand it in yet:" if objections else "It is ready to hand in.")
        for objection in objections:
            print(printable(f"  {objection}"))
        if file and objections:
            print(printable(f"Nothing was copied. `rowsolver test {file}` finds small examples."))
    if not file:
        (notice if as_json else print)(_NOT_YOURS)
    raise typer.Exit(1 if objections else 0)
