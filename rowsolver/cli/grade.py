"""The `grade` command, which grades one hand-in or a whole class.

It turns its options into `GradeOptions`. When it goes on with a saved job, it first takes from
there the options that were not typed. Then it prints the ranking and the account.
"""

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
    from rowsolver.course import Grading, Place, RoundSet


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

    if file is not None:
        arg.refuse_with(context, "with --input", "seed", "rounds", "patlen", "mb", "bp")
    told = dict(context.params)  # This has every option by its name, with those of `options`.
    if output and (resume or only):
        saved = course.saved_flags(output)
        told |= {name: saved[name] for name in saved if not arg.was_typed(context, name)}
    elif not hand_ins:
        raise InputError("name a download to grade, or go on with --output FILE --resume")
    options = _made_from(told, RuleOptions)
    # The saved results have the numbers among their settings, but these only as checksums.
    flags = {name: told[name] for name in ("fold_accents", "alphabet", "scoring", "ban", "jobs")}
    told |= {
        "flags": flags | {"words": options.words or default_source()},
        "words": None,
        "rules": options.rules(),
        "seed": seed if arg.was_typed(context, "seed") else None,
        "settings": _made_from(told, Settings),
        "only": only or (),
        "deadline": None if deadline is None else course.parse_deadline(deadline),
        "patterns": None,
    }
    wanted = _made_from(told, course.GradeOptions)
    course.require_room(wanted, ("--input", file), *options.files_read())
    if not dry_run:
        patterns = None if file is None else tuple(options.patterns(None, file))
        wanted = replace(wanted, words=options.load(), patterns=patterns)
    try:
        with finishing_every_output():
            with progress("Students", None, not dry_run) as show_done:
                grading = course.grade(hand_ins or (), wanted, show_done)
            _print_grading(grading, as_json)
    except course.Interrupted as stop:
        _print_ranking(stop.round_set, stop.places, as_json, in_detail=False)
        advice = " Add --resume to go on from here." if output else ""
        notice(f"That is {len(stop.places)} of {counted(stop.students, 'student')}.{advice}")
        raise KeyboardInterrupt from None
    if grading.no_marks:
        raise InputError(grading.no_marks)
    raise typer.Exit(0 if grading.is_settled else 1)


def _made_from(told: dict[str, Any], kind: Any) -> Any:
    """Return a dataclass of this kind, with each field set to the option of the same name."""
    return kind(**{each.name: told[each.name] for each in fields(kind)})


def _print(line: str) -> None:
    """Print a line that may hold a student's text, which must not steer the terminal."""
    print(printable(line))


def _print_grading(grading: "Grading", as_json: bool) -> None:
    """Print the ranking, or after a dry run who was found, and then the account."""
    places, unowned, account = grading.places, grading.unowned, grading.account
    tell = notice if as_json else _print
    if grading.round_set:
        if unowned:
            notice(
                f"No student owns {counted(len(unowned), 'file')}, such as {listed(unowned[:3])}."
            )
        _print_ranking(grading.round_set, places, as_json, in_detail=len(places) == 1)
    else:
        for place in places:
            _print_student(place, as_json)
        for name in unowned:
            tell(f"No student owns {name}")
    # One hand-in with nothing to remark on needs no account.
    if places[1:] or account.has_roster or account.remarks:
        if not as_json:
            print()
        for line in account.lines():
            tell(line)


def _print_student(place: "Place", as_json: bool) -> None:
    """Print what a dry run found of one student."""
    from rowsolver.course import dry_run_record

    record, student = dry_run_record(place), place.student
    if as_json:
        print_json(**record)
        return
    _print(f"{student.key} (in doubt)" if student.doubts else student.key)
    record["late"] = student.is_late and "yes"
    for name in ("listed_as", "file", "late", "problem", "helpers", "earlier", "notes"):
        values = record[name] or []
        for value in [values] if isinstance(values, str) else values:
            _print(f"  {name.replace('_', ' '):10} {value}")


def _print_ranking(
    round_set: "RoundSet", places: list["Place"], as_json: bool, in_detail: bool
) -> None:
    """Print the ranking and its notes. With `in_detail`, the first student's feedback leads."""
    from rowsolver.course import feedback_lines, full_record, hints, ranking_table

    if as_json:
        for place in places:
            print_json(**full_record(place, round_set))
        return
    print_words(round_set.setup.words)
    print(f"{round_set}.\n")
    if in_detail:
        for line in feedback_lines(round_set, places[0].grade):
            _print(line)
    print_table(*ranking_table(places))
    notes = [f"{place.student.shown}: {note}" for place in places for note in place.own_notes]
    notes += hints(places)
    if notes:
        print("", *map(printable, notes), sep="\n")
