"""rowsolver submit and rowsolver grade."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.console import print_json, print_table, print_words, progress
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.course.hand_in import write_hand_in
from rowsolver.errors import InputError
from rowsolver.files.atomic import write_text
from rowsolver.files.escaping import printable
from rowsolver.scoring import shortfall
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings

if TYPE_CHECKING:
    from rowsolver.course.grading import Grade


@with_groups
def submit(
    author: Annotated[str, typer.Option(metavar="NAME", help='As "Lastname, Firstname".')],
    student_id: Annotated[str, typer.Option(metavar="ID", help="Kept exactly as typed.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write it in.")],
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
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
    from rowsolver.course.grading import Exam
    from rowsolver.course.supervisor import Allowance

    rules, word_list = options.rules(), options.load()
    path = write_hand_in(author, student_id, output, force)
    exam, allowance = Exam(word_list, rules, seed, Settings(rounds=GRADED_ROUNDS)), Allowance()
    result = exam.grade(path, allowance, alone=True)
    proved = result.status == "ok" and not shortfall(result.optimum, result.total)
    if as_json:
        print_json(**result.as_record(), word_list=word_list.name)
    else:
        print_words(word_list)
        print(printable(f"Wrote {path} for {result.author} ({result.student_id})."))
        print(f"Alone in an empty folder, with no packages, it played {len(result.rounds)} rounds:")
        print(f"  total {result.total} of an optimum of {result.optimum}")
        print(f"  time  {result.seconds:.2f} s of the {allowance.seconds:g} s allowed")
        print("It is ready to hand in." if proved else f"Do NOT hand it in: {_status(result)}.")
    raise typer.Exit(0 if proved else 1)


@with_groups
def grade(
    hand_ins: Annotated[
        list[Path], typer.Argument(metavar="HAND_IN", help="Python files, or folders of them.")
    ],
    seed: arg.Seed = DEFAULT_SEED,
    rounds: arg.Rounds = GRADED_ROUNDS,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    time_limit: Annotated[float, arg.time_limit_option("For each hand-in, all rounds.")] = 300,
    memory_limit: Annotated[int, typer.Option(metavar="MB", help="For each hand-in.")] = 2048,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the ranking as .csv.")
    ] = None,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Grade hand-ins as the course does, and rank them.

    This RUNS OTHER PEOPLE'S CODE with your rights, and is not a security sandbox. Use a container
    or a virtual machine for code that you do not trust.

    \b
    Example:
      rowsolver grade hand-in --output ranking.csv
    """
    from rowsolver.course.grading import Exam, find_hand_ins, ranked, ranking_csv
    from rowsolver.course.supervisor import Allowance

    rules, settings = options.rules(), Settings(patlen, rounds, mb, bp)
    limits.require_between("memory-limit", memory_limit, 1)
    arg.require_apart({"--output": output}, *options.files_read())
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"the ranking is CSV, so the name of {output} must end in .csv")
    files = find_hand_ins(hand_ins)
    word_list = options.load()
    exam = Exam(word_list, rules, seed, settings)
    grades = []
    with progress("Hand-ins", len(files)) as show_done:
        for file in files:
            grades.append(exam.grade(file, Allowance(time_limit, memory_limit)))
            show_done(len(grades))
    grades = ranked(grades)
    if output:
        write_text(output, ranking_csv(grades))

    if as_json:
        for result in grades:
            print_json(**result.as_record(), word_list=word_list.name)
        return
    print_words(word_list)
    print(f"Seed {seed}, {rounds} rounds of {patlen} cells; the optimum is {grades[0].optimum}.\n")
    if len(grades) == 1:
        _print_losses(grades[0], rounds)
    _print_ranking(grades)


def _status(result: "Grade") -> str:
    return printable(f"{result.status} ({result.detail})" if result.detail else result.status)


def _print_losses(result: "Grade", rounds: int) -> None:
    for number, played in enumerate(result.rounds, 1):
        if played.fault or played.score < played.best.score:
            fault = f": {printable(played.fault)}" if played.fault else ""
            print(f"Round {number} lost {played.best.score - played.score}{fault}")
            print(f"  pattern  {played.best.pattern}")
            if played.row is not None:
                print(f"  hand-in  {printable(played.row)} ({played.score})")
            print(f"  best     {played.best}\n")
    if len(result.rounds) < rounds:
        print(f"Rounds {len(result.rounds) + 1} to {rounds} were not played: {_status(result)}.\n")


def _print_ranking(grades: list["Grade"]) -> None:
    table: list[tuple[object, ...]] = [
        ("#", "author", "ID", "total", "share", "optimal", "illegal", "time", "file", "status")
    ]
    for rank, result in enumerate(grades, 1):
        record = result.as_record()
        names = result.author[:40], result.student_id[:20]
        rows = record["optimal_rows"], record["illegal_rows"]
        figures = result.total, f"{record['share']:.1%}", *rows, f"{result.seconds:.2f} s"
        table.append((rank, *names, *figures, result.file, _status(result)))
    print_table(table, "><<>>>>><<")
