"""What `grade` prints: who was found, and the ranking."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rowsolver.cli.console import notice, print_json, print_table, print_words
from rowsolver.files.columns import counted
from rowsolver.files.escaping import printable

if TYPE_CHECKING:
    from rowsolver.course.exam import Exam
    from rowsolver.course.finding.students import Found
    from rowsolver.course.ranking import Place
    from rowsolver.course.results import Submission


def print_found(found: "Found", everyone: Sequence["Submission"], as_json: bool) -> None:
    from rowsolver.course.returning.records import submission_record

    for submission in everyone:
        record = submission_record(submission)
        if as_json:
            print_json(**record)
            continue
        print(printable(submission.key))
        for name in ("listed_as", "file", "problem", "helpers", "earlier", "notes"):
            for value in [record[name]] if isinstance(record[name], str) else record[name] or []:
                if value:
                    print(printable(f"  {name.replace('_', ' '):10} {value}"))
    for name in found.unowned:
        (notice if as_json else print)(printable(f"No student owns {name}"))


def tell_unowned(found: "Found") -> None:
    """Any that defines fill_words is named."""
    if found.unowned:
        named = [name for n, name in enumerate(found.unowned) if n < 3 or "fill_words" in name]
        count = counted(len(found.unowned), "file")
        notice(printable(f"No student owns {count}, such as {', '.join(named)}."))


def print_ranking(exam: "Exam", places: list["Place"], as_json: bool, in_detail: bool) -> None:
    from rowsolver.course.returning.feedback import feedback_lines
    from rowsolver.course.returning.records import place_record, ranking_table, round_record
    from rowsolver.course.testing.causes import counterexample_record

    if as_json:
        for place in places:
            smallest = place.grade.smallest_loss
            print_json(
                **place_record(place),
                greedy=exam.greedy,
                same_as=place.same_as,
                smallest_loss=smallest
                and round_record(smallest.played) | counterexample_record(smallest, exam),
                rows=[round_record(played) for played in place.grade.rounds],
                word_list=exam.paper.words.name,
            )
        return
    print_words(exam.paper.words)
    print(f"{exam}.\n")
    for line in feedback_lines(exam, places[0].grade) if in_detail else ():
        print(printable(line))
    print_table(*ranking_table(places))
    notes = [f"{p.grade.submission.key}: {note}" for p in places for note in p.notes]
    for line in ["", *notes] if notes else ():
        print(printable(line))
