"""What `grade` prints: who was found, the ranking, and the account."""

from typing import TYPE_CHECKING, Any

from rowsolver.cli.console import notice, print_json, print_table, print_words
from rowsolver.files.columns import counted, listed, printable

if TYPE_CHECKING:
    from rowsolver.course import Exam, Grading, Place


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
