"""How a run ends: who has a mark and who has none, what is in doubt, and what has changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.grading.ranking import Place
from rowsolver.course.grading.roster import Roster
from rowsolver.course.grading.students import Doubt
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, listed
from rowsolver.files.tables import Sheet
from rowsolver.files.writing import TEXT_MARK

# By a student's ID or key: their name, and their mark as written.
Marks = dict[str, tuple[str, str]]


class Change(NamedTuple):
    student: str
    before: str
    after: str


@dataclass(frozen=True)
class Account:
    """`counts` has each student once, under marked, graded, missing, in doubt, and so on."""

    students: int
    has_roster: bool
    counts: Counter[str]
    doubts: Sequence[Doubt]
    changes: Sequence[Change] = ()
    warnings: Sequence[str] = ()
    leaders: Sequence[Place] = ()  # those whose total is the top of the scale

    def lines(self) -> Iterator[str]:
        counts = ", ".join(f"{count:,} {state}" for state, count in self.counts.items())
        whole = (
            f"{self.students:,} enrolled" if self.has_roster else counted(self.students, "student")
        )
        yield f"{whole}: {counts}."
        if self.leaders:
            names = listed([place.student.shown for place in self.leaders])
            yield f"The top of the scale is {self.leaders[0].grade.total}, the total of {names}."
        yield from (f"In doubt: {doubt}" for doubt in self.doubts)
        for student, before, after in self.changes:
            yield f"Changed: {student}, from {before or 'no mark'} to {after or 'no mark'}."
        yield from self.warnings


def count_states(places: Sequence[Place], done: str) -> Counter[str]:
    """`done` is the word for one who got what the run was for."""
    counts = Counter({done: 0, "missing": 0, "in doubt": 0})
    for place in places:
        states = {
            "excused": place.is_excused,
            "in doubt": place.student.doubts,
            done: place.mark is not None or (done != "marked" and place.student.counted),
            "missing": place.is_missing,
            "without a mark": True,
        }
        if place.student.entry and not place.student.is_test:
            counts[next(state for state, holds in states.items() if holds)] += 1
    return counts


def changes_between(before: Marks, after: Marks) -> list[Change]:
    """None if there were no marks before. A student who was found anew may have another key."""
    if not any(mark for _, mark in before.values()):
        return []
    by_name = dict(before.values())
    was = {
        key: before.get(key, (name, by_name.get(name, "")))[1] for key, (name, _) in after.items()
    }
    names = {name for name, _ in after.values()}
    changes = [Change(name, was[key], mark) for key, (name, mark) in after.items()]
    changes += [
        Change(n, mark, "") for k, (n, mark) in before.items() if k not in after and n not in names
    ]
    return [change for change in changes if change.before != change.after]


def marks_in_ranking(path: Path) -> Marks:
    marks = {}
    with suppress(InputError):  # there is none yet
        sheet = Sheet(path, ["rank"])
        for _, row in sheet.numbered():
            cells = dict(zip(sheet.header, (c.removeprefix(TEXT_MARK) for c in row), strict=True))
            name, lms_id, mark = (cells.get(each, "") for each in ("student", "lms_id", "mark"))
            key = f"{name} ({lms_id})" if lms_id else name
            with suppress(ValueError):
                mark = f"{float(mark.replace(',', '.')):.2f}"
            marks[cells.get("roster_id") or key] = cells.get("listed_as") or key, mark
    return marks


def marks_in_upload(path: Path, title: str) -> Marks:
    with suppress(InputError, ValueError):  # there is none yet, or it has another column
        upload = Roster(path)
        column = upload.sheet.header.index(title)
        return {e.id or e.name: (str(e), e.cells[column]) for e in upload.entries}
    return {}
