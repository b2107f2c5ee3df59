"""The `grade` command: its options, and how it prints the students, ranking and account."""

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.catalog import default_source
from rowsolver.files.columns import counted, listed, printable
from rowsolver.files.writing import finishing_every_output
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings

if TYPE_CHECKING:
    from rowsolver.course import Exam, Grading, Place


@with_groups
def grade(
    context: typer.Context,
    hand_ins: Annotated[
        list[Path] | None, argument("FILE_FOLDER_OR_ZIP", "A class's download, folders or files.")
    ] = None,
    seed: Annotated[int, option("N", "For one hand-in. A class gets a secret one.")] = DEFAULT_SEED,
    rounds: arg.Rounds = GRADED_ROUNDS,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    file: arg.Input = None,
    time_limit: Annotated[
        float, arg.time_limit_option("For each hand-in, all rounds.")
    ] = limits.HAND_IN_SECONDS,
    memory_limit: Annotated[int, option("MB", "For each hand-in.")] = limits.HAND_IN_MEGABYTES,
    jobs: Annotated[int, option("N", "Hand-ins to run at once.")] = 1,
    output: Annotated[
        Path | None, option("FILE", "Write the ranking as .csv, and save results beside it.")
    ] = None,
    resume: Annotated[
        bool, flag("--resume", "Go on with --output's job, and add any download.")
    ] = False,
    half_marks: Annotated[
        str | None, option("STUDENT", "Give marks; this student gets 10 of 20.")
    ] = None,
    feedback: Annotated[
        Path | None, option("DIR|NAME.zip", "Write a page for each student.")
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", "Show who is who, and run nothing.")] = False,
    roster: Annotated[Path | None, option("FILE", "The class list, to match students to.")] = None,
    gradebook: Annotated[
        Path | None, option("FILE", "A roster from which to write NAME.upload.csv.")
    ] = None,
    assignment: Annotated[str | None, option("TITLE", "The gradebook's column.")] = None,
    only: Annotated[
        list[str] | None, option("STUDENT", "As --resume, and run this one again. Repeatable.")
    ] = None,
    decisions: Annotated[
        Path | None,
        option("FILE", "A sheet (.csv or .xlsx) in which you settle doubts and set marks."),
    ] = None,
    deadline: Annotated[
        str | None, option("WHEN", "As in '2026-11-04 23:59', to tell who was late.")
    ] = None,
    unconfined: Annotated[
        bool, flag("--unconfined", "Let hand-ins reach all that you can.")
    ] = False,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Grade one hand-in or a whole class as the course does.

    This RUNS OTHER PEOPLE'S CODE. Each hand-in is confined to its own folder, which stops accidents
    and plain snooping. Against an attack, use a container or a virtual machine.

    \b
    Example:
      rowsolver grade hand-in --output ranking.csv --feedback pages
    """
    from rowsolver import course
    from rowsolver.course import Interrupted, parse_deadline, require_room, saved_flags

    if file is not None:
        arg.refuse_with(context, "with --input", "seed", "rounds", "patlen", "mb", "bp")
    if not hand_ins and not (output and (resume or only)):
        raise InputError("name a download to grade, or go on with --output FILE --resume")
    told = dict(context.params)
    if output and (resume or only):
        saved = saved_flags(output)
        told |= {name: saved[name] for name in saved if not arg.was_typed(context, name)}
    options = RuleOptions(*(told[each.name] for each in fields(options)))
    flags = {name: told[name] for name in ("fold_accents", "alphabet", "scoring", "ban", "jobs")}
    flags["words"] = options.words or default_source()
    wanted = course.GradeOptions(
        rules=options.rules(), seed=seed if arg.was_typed(context, "seed") else None,
        settings=Settings(*(told[each.name] for each in fields(Settings))), flags=flags,
        time_limit=told["time_limit"], memory_limit=told["memory_limit"], jobs=told["jobs"],
        output=output, resume=resume, only=only or (), half_marks=half_marks, feedback=feedback,
        roster=roster, gradebook=gradebook, assignment=assignment, decisions=decisions,
        deadline=None if deadline is None else parse_deadline(deadline), dry_run=dry_run,
        unconfined=unconfined,
    )  # fmt: skip
    require_room(wanted, ("--input", file), *options.files_read())
    if not dry_run:
        patterns = None if file is None else tuple(options.patterns(None, file))
        wanted = replace(wanted, words=options.load(), patterns=patterns)
    try:
        with finishing_every_output():
            with progress("Students", None, not dry_run) as show_done:
                grading = course.grade(hand_ins or (), wanted, show_done)
            print_grading(grading, as_json)
    except Interrupted as stop:
        print_ranking(stop.exam, stop.places, as_json, in_detail=False)
        advice = " Add --resume to go on from here." if output else ""
        notice(f"That is {len(stop.places)} of {counted(stop.students, 'student')}.{advice}")
        raise KeyboardInterrupt from None
    if grading.no_marks:
        raise InputError(grading.no_marks)
    raise typer.Exit(0 if grading.is_settled else 1)


# What `grade` prints: who was found, the ranking, and the account.


def print_grading(grading: "Grading", as_json: bool) -> None:
    places, unowned, account = grading.places, grading.unowned, grading.account
    tell = notice if as_json else lambda line: print(printable(line))
    if grading.exam:
        if unowned:
            notice(
                f"No student owns {counted(len(unowned), 'file')}, such as {listed(unowned[:3])}."
            )
        print_ranking(grading.exam, places, as_json, in_detail=len(places) == 1)
    else:
        for place in places:
            _print_student(place, as_json)
        for name in unowned:
            tell(f"No student owns {name}")
    if places[1:] or account.has_roster or account.doubts or account.warnings:
        for line in [""] * (not as_json) + [*account.lines()]:
            tell(line)


def _print_student(place: "Place", as_json: bool) -> None:
    from rowsolver.course import student_record

    record: dict[str, Any] = student_record(place.student) | {"late": place.is_late}
    record["notes"] = [*place.changes, *record["notes"]]
    if as_json:
        print_json(**record)
        return
    print(printable(place.student.key + " (in doubt)" * bool(place.student.doubts)))
    record["late"] = "yes" if place.is_late else ""
    for name in ("listed_as", "file", "late", "problem", "helpers", "earlier", "notes"):
        for value in [record[name]] if isinstance(record[name], str) else record[name] or []:
            if value:
                print(printable(f"  {name.replace('_', ' '):10} {value}"))


def print_ranking(exam: "Exam", places: list["Place"], as_json: bool, in_detail: bool) -> None:
    from rowsolver.course import (
        cause_of,
        feedback_lines,
        finding_record,
        hints,
        place_record,
        ranking_table,
        round_record,
    )

    if as_json:
        for place in places:
            smallest = place.grade.smallest_loss
            print_json(
                **place_record(place),
                greedy=exam.greedy,
                same_as=place.same_as,
                smallest_loss=smallest
                and round_record(smallest.played)
                | finding_record(cause_of(smallest, place.grade.transcript.needs), smallest, exam),
                rows=[round_record(played) for played in place.grade.rounds],
                word_list=exam.paper.words.name,
            )
        return
    print_words(exam.paper.words)
    print(f"{exam}.\n")
    for line in feedback_lines(exam, places[0].grade) if in_detail else ():
        print(printable(line))
    print_table(*ranking_table(places))
    notes = [f"{p.student.shown}: {note}" for p in places for note in p.own_notes]
    notes += hints(places)
    for line in ["", *notes] if notes else ():
        print(printable(line))
