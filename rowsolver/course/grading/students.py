"""From submissions to students: one for each entry, and one for each submission in doubt."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from rowsolver.course.grading.clues import Ownership, Scales
from rowsolver.course.grading.decisions import Decision, Decisions, Reading, key_of
from rowsolver.course.grading.finding import stem
from rowsolver.course.grading.roster import Directory, Entry, Roster
from rowsolver.course.grading.submission import Submission
from rowsolver.course.grading.systems import MOODLE, time_in
from rowsolver.course.people import plain_id, spellings
from rowsolver.course.results import NOTHING_HANDED_IN, HandIn
from rowsolver.errors import InputError
from rowsolver.files.columns import listed

log = logging.getLogger(__name__)


class Doubt(NamedTuple):
    """`paths` are the submissions in whose rows the instructor can settle it."""

    paths: tuple[str, ...]
    question: str
    is_of_owner: bool = False

    def __str__(self) -> str:
        return f"{listed(self.paths)}: {self.question}"


@dataclass(frozen=True)
class Student:
    """A line of the ranking. A submission whose owner is in doubt has a line, and no `entry`."""

    name: str
    lms_id: str = ""
    entry: Entry | None = None
    label: str = ""  # what the decisions call them
    attempts: tuple[Submission, ...] = ()  # the latest first
    counted: Submission | None = None
    decision: Decision = Decision()  # noqa: RUF009
    doubts: tuple[Doubt, ...] = ()
    suspects: tuple[Entry, ...] = ()  # whose it may be, if it has no entry
    hints: tuple[str, ...] = ()  # they name others, so no student sees them
    hand_in: HandIn = HandIn("", trouble=NOTHING_HANDED_IN)  # noqa: RUF009

    @property
    def key(self) -> str:
        """Tells students of one name apart."""
        return f"{self.name} ({self.lms_id})" if self.lms_id else self.name

    @property
    def listed_as(self) -> str:
        return self.entry.name if self.entry and self.entry.cells else ""

    @property
    def shown(self) -> str:
        """What the ranking calls them: the roster's name, if there is one."""
        return self.label if self.listed_as else self.key

    @property
    def is_test(self) -> bool:
        """Whether this is Canvas's Test Student, as whom an instructor tries the assignment."""
        return bool(self.lms_id) and "studenttest" in spellings(self.listed_as or self.name)


def students_of(
    submissions: Sequence[Submission], roster: Roster | None, sheet: Decisions
) -> list[Student]:
    """Give each submission to its owners, and choose the attempt that counts for each student."""
    kept = [each for each in submissions if not sheet.about(each.path).leaves_out]
    # What is decided of one attempt's owner holds for all that the same sender handed in.
    by_sender = {s.origin.identity: d for s in kept if (d := sheet.about(s.path)).students}
    by_sender.pop("", None)
    decided = {
        s.path: d if (d := sheet.about(s.path)).students else by_sender.get(s.origin.identity)
        for s in kept
    }
    if scales := roster and Scales(roster, kept):
        verdicts = {each.path: scales.verdict(each) for each in kept}
    else:
        verdicts = _by_sender([s for s in kept if s.origin.identity or not decided[s.path]])
    directory = roster or Directory(sorted({e for each in verdicts.values() for e in each.owners}))
    for path, decision in decided.items():
        if decision:
            verdicts[path] = Ownership(_named_in(decision, directory))

    attempts = {entry: list[Submission]() for entry in (roster.entries if roster else ())}
    doubts, students = defaultdict[Entry, list[Doubt]](list), []
    for each in kept:
        owners, suspects, question, _ = verdicts[each.path]
        for owner in owners:
            attempts.setdefault(owner, []).append(each)
        if question:
            doubt = Doubt((each.path,), question, is_of_owner=True)
            unowned = Student(each.sender, each.lms_id, attempts=(each,), counted=each)
            unowned = replace(unowned, decision=sheet.about(each.path), suspects=tuple(suspects))
            students.append(replace(unowned, doubts=(doubt,)))
            for suspect in suspects:
                doubts[suspect].append(doubt)
    personal, keys = defaultdict(list), {key_of(each.path) for each in submissions}
    for decision in sheet.typed:
        if not decision.submission and decision.students:
            for entry in _named_in(decision, directory):
                personal[entry].append(decision)
        elif decision.submission not in keys and not decision.leaves_out:
            question = f"Does this row still hold? There is no {decision.submission} any more."
            for entry in _stranded(decision, directory):
                doubts[entry].append(Doubt((decision.place,), question))
    for entry in attempts | personal:
        own = attempts.get(entry, [])
        student = Student(str(entry), entry.id, entry, directory.label(entry))
        if scales and own and scales.sender_among(verdicts[own[0].path].owners, own[0]) == entry:
            student = replace(student, name=own[0].sender, lms_id=own[0].lms_id)
        hints = dict.fromkeys(note for each in own if (note := verdicts[each.path].note))
        student = replace(student, doubts=tuple(doubts[entry]), hints=tuple(hints))
        if own or not student.is_test:
            students.append(_with_attempts(student, own, sheet, personal.get(entry, [])))
    return _told_apart(students, has_roster=bool(roster))


def _by_sender(submissions: Sequence[Submission]) -> dict[str, Ownership]:
    """With no roster, a student is a sender, or the folder that has the name they sign with."""
    entries, verdicts = dict[object, Entry](), {}
    for each in submissions:
        author, signed_id = signature = each.signature
        folders = [f for f in PurePosixPath(each.path).parents if signature.is_in(f.name)]
        folders *= not each.origin.identity
        sender = each.origin.identity or ((folders[-1], signature) if folders else each.path)
        name = stem(folders[-1].name) if folders else each.sender
        if each.is_stray and sender not in entries:
            verdicts[each.path] = Ownership(
                question="Whose is it? It is code, but in no submission."
            )
        else:
            entry = Entry(len(entries), name, each.lms_id, (signed_id,), author)
            verdicts[each.path] = Ownership([entries.setdefault(sender, entry)])
    return verdicts


def _named_in(decision: Decision, directory: Directory) -> list[Entry]:
    """With no roster, a new name is a new student."""
    named = []
    for name in decision.students:
        found = directory.called(name) or [Entry(0, name)] * (not isinstance(directory, Roster))
        if len(found) != 1:
            whom = (
                listed([directory.label(entry) for entry in found], "or") or "nobody in the roster"
            )
            raise InputError(f"{decision.place}: {name!r} is {whom}; give one name or ID")
        named += found
    return [*dict.fromkeys(named)]


def _stranded(decision: Decision, directory: Directory) -> list[Entry]:
    """Return those whose marks hang on a row whose submission is not there."""
    if decision.changes_the_mark and not decision.shown:
        raise InputError(f"{decision.place} changes a mark, but names no submission or student")
    entries = [entry for name in decision.shown for entry in directory.called(name)]
    if entries and (decision.changes_the_mark or decision.file):
        return entries
    log.warning(f"{decision.place} has no effect: its submission is not in this run.")
    return []


def _with_attempts(
    student: Student, own: list[Submission], sheet: Decisions, personal: list[Decision]
) -> Student:
    def beats(one: Submission, other: Submission) -> bool:
        """The instructor's choice of a file, then the clock, then their choice of an owner."""
        mine, theirs = sheet.about(one.path), sheet.about(other.path)
        if bool(mine.file) != bool(theirs.file):
            return bool(mine.file)
        if one.is_comparable(other):
            return one.origin.when > other.origin.when
        return bool(mine.students) and not theirs.students

    own = sorted(own, key=lambda each: each.origin.when)[::-1]
    rivals = [each for each in own if each.program or sheet.about(each.path).file] or own[:1]
    unbeaten = [one for one in rivals if not any(beats(other, one) for other in rivals)] or rivals
    counted, doubts = next(iter(unbeaten), None), [*student.doubts]
    if len({each.program for each in unbeaten}) > 1:
        question = f"Which counts for {student.label}? Nothing tells which came last."
        doubts.append(Doubt(tuple(each.path for each in unbeaten), question))
    later = [each for each in own if counted and each not in rivals and not beats(counted, each)]
    earlier = [each for each in own if each not in (counted, *later)]
    attempts = (*later, counted, *earlier) if counted else ()

    rows = [*personal, *(sheet.about(each.path) for each in attempts)]
    changing = [row for row in rows if row.changes_the_mark]
    stale = [each.path for each in earlier if sheet.about(each.path).changes_the_mark]
    if stale or changing[1:]:
        question = f"Which mark or penalty holds for {student.label}? "
        question += "Keep one, beside the attempt that counts."
        paths = [row.submission or row.place for row in changing] + [a.path for a in unbeaten[:1]]
        doubts.append(Doubt(tuple(dict.fromkeys(paths)), question))
    chosen = sheet.about(counted.path) if counted else Decision()
    decision = replace(
        next(iter(changing), chosen),
        students=chosen.students,
        file=chosen.file,
        place=chosen.place,
        seconds=next((row.seconds for row in rows if row.seconds), None),
        note=" ".join(row.note for row in rows if row.note),
    )
    if decision.mark is not None and not stale and not changing[1:]:
        doubts = [*student.doubts]  # then it does not matter which attempt counts
    return replace(
        student, attempts=attempts, counted=counted, decision=decision, doubts=(*doubts,)
    )


def _told_apart(students: list[Student], has_roster: bool) -> list[Student]:
    """Those of one name go by their paths. With no roster, likely doubles get a hint."""
    keys = Counter(each.key for each in students)
    apart = [
        replace(s, name=s.counted.path) if keys[s.key] > 1 and s.counted else s for s in students
    ]
    alike = defaultdict[tuple[str, str], list[str]](list)
    for old, new in zip(students, apart, strict=True):
        for mark in _marks_of(old) if not has_roster and not old.decision.students else ():
            alike[mark].append(new.key)
    hints = defaultdict(list)
    for (what, _), group in alike.items():
        for key in group if group[1:] else ():
            others = listed([other for other in group[:7] if other != key])
            hints[key].append(f"It has the same {what} as {others}, but is graded apart.")
    return [replace(each, hints=(*each.hints, *hints[each.key])) for each in apart]


def _marks_of(student: Student) -> Iterator[tuple[str, str]]:
    signature = "".join(student.counted.signature) if student.counted else ""
    marks = {"name": student.key, "ID in the download": student.lms_id, "signature": signature}
    return ((what, mark) for what, mark in marks.items() if mark)


def student_named(name: str, students: Sequence[Student]) -> Student:
    """By name in either order, by any ID, by a path, or else by the hand-in's signature."""
    wanted = spellings(name) | {plain_id(name)} - {""}

    def among(*texts: str) -> bool:
        return any(wanted & (spellings(text) | {plain_id(text)}) for text in texts)

    def paths(student: Student) -> list[str]:
        return [student.hand_in.file, *(each.path for each in student.attempts)]

    enrolled = [(s, s.entry) for s in students if s.entry and s.entry.cells]
    found = (
        [s for s in students if name and name in (s.key, *paths(s))][:1]
        or [s for s, e in enrolled if name == s.label or among(e.name, e.lms_id, *e.school_ids)]
        or [s for s in students if among(s.name, s.lms_id)]
        or [s for s in students if s.counted and among(*s.counted.signature)]
    )
    if len(found) != 1:
        known = ", ".join(each.key for each in (found or students)[:5])
        problem = "several students are" if found else "no student is"
        raise InputError(f"{problem} called {name!r}: give a name or an ID, as in {known}")
    return found[0]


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


def readings_of(
    submissions: Sequence[Submission], students: Sequence[Student]
) -> dict[str, Reading]:
    """What the sheet shows of each submission. Where there is a doubt, it names nobody."""
    questions: dict[str, dict[str, None]] = {each.path: {} for each in submissions}
    owners, files = {path: list[str]() for path in questions}, {}
    for student in students:
        for doubt in student.doubts:
            others = f" ({'; '.join(doubt.paths)})" * bool(doubt.paths[1:])
            for path in questions.keys() & doubt.paths:
                questions[path][doubt.question + others] = None
        for each in student.attempts:
            owners[each.path].append(student.label)
        if student.counted:
            files[student.counted.path] = student.hand_in.own_name
    return {
        path: Reading(" ".join(asked))
        if asked
        else Reading("", "; ".join(owners[path]), files.get(path, ""))
        for path, asked in questions.items()
    }
