"""Whether an attempt was late. It is only told: what it costs is the instructor's decision."""

import re
from datetime import datetime, time

from rowsolver.course.finding.forms import MOODLE, time_in
from rowsolver.course.matching.roster import Roster
from rowsolver.course.matching.students import Student
from rowsolver.errors import InputError


def parse_deadline(text: str) -> datetime:
    """A day alone lasts to its end, and so does a minute."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"write the deadline as in '2026-11-04 23:59', not {text!r}") from None
    if ":" not in text:
        return datetime.combine(moment, time.max)
    return moment if re.search(r"\d:\d\d:\d\d", text) else moment.replace(second=59)


def is_late(student: Student, roster: Roster | None, deadline: datetime | None) -> bool | None:
    """By the deadline if the attempt's time is known, else by the system's flag, else unknown."""
    if not student.counted:
        return None
    origin = student.counted.origin
    when, flag = datetime.fromisoformat(origin.time) if origin.time else None, origin.is_late
    if roster and student.entry and roster.system == origin.system == MOODLE:
        when = time_in(roster.cell(student.entry, "lastmodifiedsubmission"))
        status = roster.cell(student.entry, "status").lower().split()
        flag = "late" in status if "submitted" in status else None
    return when.timestamp() > deadline.timestamp() if when and deadline else flag
