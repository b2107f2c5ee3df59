"""rowsolver submit."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.console import print_json, print_words
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.files.columns import counted
from rowsolver.files.escaping import printable
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings


@with_groups
def submit(
    author: Annotated[str, typer.Option(metavar="NAME", help='As "Lastname, Firstname".')],
    student_id: Annotated[str, option("ID", "Kept exactly as typed.")],
    output: Annotated[Path, option("DIR", "The folder to write it in.")],
    force: Annotated[bool, flag("--force", "Replace an existing file.")] = False,
    seed: arg.Seed = DEFAULT_SEED,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Write a scrabblerow.py with your name and ID, and prove that it works alone.

    \b
    Example:
      rowsolver submit --author "Lastname, Firstname" --student-id 012345678 --output hand-in
    """
    from rowsolver.course.exam import Exam, Paper
    from rowsolver.course.grading import grade_all
    from rowsolver.course.hand_in import write_hand_in
    from rowsolver.course.results import Status, Submission
    from rowsolver.course.returning.records import grade_record
    from rowsolver.course.running.supervisor import Allowance

    rules, words = options.rules(), options.load()
    path = write_hand_in(author, student_id, output, force)
    allowance = Allowance(limits.HAND_IN_SECONDS, limits.HAND_IN_MEGABYTES)
    exam = Exam(Paper(words, rules, seed, Settings(rounds=GRADED_ROUNDS), allowance))
    submission = Submission(author, "", str(path), {path.name: path}, path.name)
    with TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True) as scratch:
        [grade] = grade_all(exam, [submission], Path(scratch), alone=True)
    proved = grade.trouble.status == Status.OK and grade.optimal_rows == GRADED_ROUNDS
    if as_json:
        print_json(**grade_record(grade), word_list=words.name)
    else:
        told, rounds = grade.transcript, counted(len(grade.rounds), "round")
        print_words(words)
        print(printable(f"Wrote {path} for {told.author} ({told.student_id})."))
        print(f"Alone in an empty folder, with no packages, it played {rounds}:")
        print(f"  total {grade.total} of an optimum of {grade.optimum}")
        print(f"  time  {told.seconds:.2f} s of the {allowance.seconds:g} s allowed")
        verdict = "It is ready to hand in" if proved else f"Do NOT hand it in: {grade.trouble}"
        print(printable(f"{verdict}."))
    raise typer.Exit(0 if proved else 1)
