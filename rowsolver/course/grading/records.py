"""A ranking as records, as CSV, and as a table to read."""

import csv
import re
from collections.abc import Sequence
from itertools import starmap
from typing import Any

from rowsolver.course.grading.ranking import Place
from rowsolver.course.grading.students import Student
from rowsolver.course.results import Grade, Round
from rowsolver.files.columns import Table, per_cent, printable
from rowsolver.files.writing import TEXT_MARK, csv_text


def grade_record(grade: Grade) -> dict[str, Any]:
    return {
        "file": grade.hand_in.file,
        "author": grade.transcript.author,
        "student_id": grade.transcript.student_id,
        "total": grade.total if grade.is_graded else None,
        "optimum": grade.optimum,
        "share": min(round(grade.share, 4), 1.0 if grade.share >= 1 else 0.9999)
        if grade.is_graded
        else None,
        "rounds": len(grade.rounds),
        "optimal_rows": grade.optimal_rows,
        "illegal_rows": grade.illegal_rows,
        "seconds": round(grade.transcript.seconds, 2),
        "status": str(grade.trouble.status),
        "detail": grade.trouble.cause,
    }


def place_record(place: Place) -> dict[str, Any]:
    student = place.student
    return {
        "rank": place.rank,
        **grade_record(place.grade),
        "student": student.name,
        "lms_id": student.lms_id,
        "mark": None if place.mark is None else round(place.mark, 2),
        "notes": place.notes,
        "listed_as": student.listed_as,
        "roster_id": student.entry.id if student.entry and student.entry.cells else "",
        "late": place.is_late,
        "doubt": " ".join(map(str, student.doubts)),
    }


def student_record(student: Student) -> dict[str, Any]:
    hand_in = student.hand_in
    return {
        "student": student.name,
        "lms_id": student.lms_id,
        "file": hand_in.file,
        "helpers": hand_in.helpers,
        "earlier": hand_in.earlier,
        "listed_as": student.listed_as,
        "notes": [*student.hints, *hand_in.notes],
        "problem": hand_in.trouble and str(hand_in.trouble),
        "doubt": " ".join(map(str, student.doubts)),
    }


def round_record(played: Round) -> dict[str, Any]:
    return {
        "pattern": played.best.pattern,
        "fill": played.row,
        "score": played.score,
        "fault": played.fault,
        "best_fill": played.best.row,
        "optimum": played.best.score,
    }


def ranking_csv(places: Sequence[Place]) -> str:
    """The ranking for a spreadsheet, which the byte-order mark tells that it is UTF-8."""
    records = [place_record(place) | {"notes": " ".join(place.notes)} for place in places]
    rows = [records[0], *(starmap(_cell, record.items()) for record in records)]
    return "\ufeff" + csv_text(rows, quoting=csv.QUOTE_NONNUMERIC)  # Some locales split at ";".


def _cell(name: str, value: Any) -> object:
    if name.endswith("_id") and re.fullmatch(r"[1-9][0-9]*", value):
        return int(value)  # bare, so that it joins with a gradebook's
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        # A spreadsheet would take 007 for a number, and drop its zeros.
        return printable(TEXT_MARK + value if value[:1].isdigit() else value)
    return value if value is None or isinstance(value, int) else float(value)


def ranking_table(places: Sequence[Place]) -> tuple[Table, str]:
    """The rows under a heading, and how their columns are aligned."""
    names = "# student total share mark optimal illegal time late author ID status".split()
    if all(place.mark is None for place in places):
        names.remove("mark")
    if not any(place.is_late for place in places):
        names.remove("late")
    rows = ([row.get(name, "") for name in names] for row in map(_table_row, places))
    return [names, *rows], "><".ljust(len(names) - 3, ">") + "<<<"


def _table_row(place: Place) -> dict[str, object]:
    grade = place.grade
    who: dict[str, object] = {"student": place.student.shown, "status": grade.trouble}
    who["mark"] = "" if place.mark is None else f"{place.mark:.2f}"
    if place.student.doubts:
        who["status"] = f"in doubt; {grade.trouble}" if place.student.counted else "in doubt"
    if not grade.is_graded:
        return who
    return who | {
        "#": place.rank,
        "total": grade.total,
        "share": per_cent(grade.share),
        "late": {True: "yes", False: "no", None: "?"}[place.is_late],
        "optimal": grade.optimal_rows,
        "illegal": grade.illegal_rows,
        "time": f"{grade.transcript.seconds:.2f} s",
        "author": grade.transcript.author[:40],
        "ID": grade.transcript.student_id[:20],
    }
