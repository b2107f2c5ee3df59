"""From submissions to students, each with the one hand-in that counts.

1. `with_additions` adds the files that only the instructor's sheet names, as those sent by email.
2. `students_of` gives each submission to its owners, and chooses each student's latest attempt.
3. `choose_hand_in` picks the file to run from that attempt.

At each step the sheet has the last word. What neither the clues nor the sheet settle becomes a
`Doubt` of each student whose mark depends on it.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rowsolver.course.grading.decisions import Decision, Decisions, Reading, key_of
from rowsolver.course.grading.finding import described, find_submissions, stem
from rowsolver.course.grading.roster import Directory, Entry, OwnerFinder, Ownership, Roster
from rowsolver.course.grading.saved import Download, Saved, hand_in_key, transcript_key
from rowsolver.course.grading.systems import MOODLE, Submission, time_in
from rowsolver.course.hand_ins.choosing import hand_in_of
from rowsolver.course.hand_ins.listing import File, without_copy_mark
from rowsolver.course.hand_ins.programs import fingerprint
from rowsolver.course.people import plain_id, spellings
from rowsolver.course.rounds import NOTHING_HANDED_IN, HandIn
from rowsolver.errors import InputError
from rowsolver.files.columns import listed
from rowsolver.running.driver import Status, Trouble

log = logging.getLogger(__name__)

GONE = Trouble(Status.NOT_GRADED, "its files are gone: name their download to have it run")


class Doubt(NamedTuple):
    """A question for the instructor, which holds back a mark until the sheet settles it."""

    paths: tuple[str, ...]  # of the submissions in whose rows it can be settled
    question: str
    is_of_owner: bool = False  # It asks only whose the submission is.

    def __str__(self) -> str:
        return f"{listed(self.paths)}: {self.question}"


@dataclass
class Student:
    """One line of the ranking. A submission whose owner is in doubt has a line with no `entry`."""

    name: str
    lms_id: str = ""
    entry: Entry | None = None
    label: str = ""  # what the sheet calls them
    attempts: Sequence[Submission] = ()  # the latest first
    counted: Submission | None = None  # the attempt that counts
    decision: Decision = Decision()  # noqa: RUF009
    doubts: tuple[Doubt, ...] = ()
    suspects: Sequence[Entry] = ()  # whose submission it may be, if it has no entry
    hints: tuple[str, ...] = ()  # They name other students, so only the instructor sees them.
    hand_in: HandIn = HandIn("", trouble=NOTHING_HANDED_IN)  # noqa: RUF009
    is_late: bool | None = None  # None if it is not known
    is_excused: bool = False  # The gradebook expects no mark for them.

    @property
    def key(self) -> str:
        """Their name and ID, which tell students of one name apart."""
        return f"{self.name} ({self.lms_id})" if self.lms_id else self.name

    @property
    def enrolled(self) -> Entry:
        """Their entry in the roster. Without a roster or a known owner, it is a blank entry."""
        return self.entry if self.entry and self.entry.cells else Entry(0, "")

    @property
    def listed_as(self) -> str:
        """Their name in the roster, or "" if there is none."""
        return self.enrolled.name

    @property
    def shown(self) -> str:
        """What the ranking calls them, which is the roster's name if there is one."""
        return self.label if self.listed_as else self.key

    @property
    def is_test(self) -> bool:
        """Whether this is Canvas's Test Student, as whom an instructor tries the assignment."""
        return bool(self.lms_id) and "studenttest" in spellings(self.listed_as or self.name)

    @property
    def run_key(self) -> str:
        """The key under which their hand-in's answers are saved. A group's members share it."""
        path = self.counted.path if self.counted else ""
        return transcript_key(path, self.hand_in.checksum, self.decision.seconds)


# 1. Files that only the sheet names. They are never put on record.


def with_additions(work: Sequence[Submission], sheet: Decisions, scratch: Path) -> list[Submission]:
    """Return the work, with the files that only the sheet names.

    Such a file may lie in another submission, or on disk. In the row of a known submission it
    replaces that one's files, and in a new row it is a new submission.
    """
    by_key = {key_of(each.path): each for each in work}
    for decision in sheet.typed:
        key = decision.submission
        known = by_key.get(key)
        name = decision.file or ("" if known else key)
        is_its_own = known and (name in map(key_of, known.names) or _file_named(known, name))
        if not name or decision.leaves_out or is_its_own:
            continue
        if other := _in_a_submission(name, work) or _on_disk(name, sheet, scratch):
            added = replace(other, path=key, is_stray=False)
            by_key[key] = described(replace(known or added, files=other.files), scratch)
        elif known and known.files:
            raise InputError(f"{decision.place}: there is no {name}, in the submission or on disk")
    return [*by_key.values()]


def _file_named(submission: Submission, name: str) -> File | None:
    """Return the one file of a submission that has this name, or whose path ends in it."""
    files = [file for file in submission.files if file.is_readable]
    ending = name.removeprefix("./").rpartition("../")[2]
    found = (
        [file for file in files if key_of(str(file.name)) == name]
        or [file for file in files if _ends_in(file.shown, ending)]
        or [file for file in files if key_of(str(file.path.resolve())) == name]
    )
    return found[0] if len(found) == 1 else None


def _ends_in(path: str, name: str) -> bool:
    """Return whether the last parts of a path are this name from the sheet."""
    return f"/{key_of(path)}".endswith(f"/{name}")


def _in_a_submission(name: str, work: Sequence[Submission]) -> Submission | None:
    """Return the program with this path, and its helpers, as a submission of their own.

    Only its whole path will do, since every submission has a scrabblerow.py.
    """
    for each in work:
        for file in each.files:
            if name in (key_of(f"{each.path}/{file.name}"), key_of(file.shown)) and file.is_code:
                helpers = [other for other in each.files if not other.program.has_fill_words]
                return replace(each, files=(file, *helpers), clues=())
    return None


def _on_disk(name: str, sheet: Decisions, scratch: Path) -> Submission | None:
    """Return the submission in the file with this path, from the sheet's folder or from ours."""
    for path in (Path(sheet.path or "").parent / name, Path(name)):
        if path.is_file():
            found = find_submissions([Download(str(path), path)], scratch)
            return next(iter(found.submissions), None)
    return None


# 2. Whose each submission is, and which attempt counts


def students_of(
    submissions: Sequence[Submission], roster: Roster | None, sheet: Decisions
) -> list[Student]:
    """Return a student for each entry of the roster, and one for each submission in doubt.

    Without a roster, each sender is a student.
    """
    kept = [each for each in submissions if not sheet.about(each).leaves_out]
    decided = _decided_owners(kept, sheet)
    if finder := roster and OwnerFinder(roster, kept):
        owned = {each.path: finder.ownership(each) for each in kept}
    else:
        owned = _by_sender([s for s in kept if s.origin.identity or s.path not in decided])
    directory = roster or Directory({entry for each in owned.values() for entry in each.owners})
    for path, decision in decided.items():
        owned[path] = Ownership(_named_in(decision, directory))

    attempts = {entry: list[Submission]() for entry in (roster.entries if roster else ())}
    doubts, students = defaultdict[Entry, tuple[Doubt, ...]](tuple), []
    for each in kept:
        owners, suspects, question, _ = owned[each.path]
        for owner in owners:
            attempts.setdefault(owner, []).append(each)
        if question:
            unowned = Student(each.sender, each.lms_id, None, "", [each], each, sheet.about(each))
            unowned.doubts = (Doubt((each.path,), question, is_of_owner=True),)
            unowned.suspects = suspects
            students.append(unowned)
            for suspect in suspects:
                doubts[suspect] += unowned.doubts

    personal, keys = defaultdict(list), {key_of(each.path) for each in submissions}
    for decision in sheet.typed:
        if not decision.submission and decision.students:  # The row is about a student.
            for entry in _named_in(decision, directory):
                attempts.setdefault(entry, [])
                personal[entry].append(decision)
        elif decision.submission not in keys and not decision.leaves_out:
            question = f"Does this row still hold? There is no {decision.submission} any more."
            for entry in _affected_by(decision, directory):
                doubts[entry] += (Doubt((decision.place,), question),)

    for entry, own in attempts.items():
        student = Student(str(entry), entry.id, entry, directory.label(entry), doubts=doubts[entry])
        # Whoever sent a submission goes by the download's name and ID, as their feedback must.
        if finder and own and finder.is_sender(entry, owned[own[0].path].owners, own[0]):
            student.name, student.lms_id = own[0].sender, own[0].lms_id
        student.hints = tuple(dict.fromkeys(note for s in own if (note := owned[s.path].note)))
        _choose_attempt(student, own, sheet, personal[entry])
        if own or not student.is_test:
            students.append(student)
    _tell_apart(students, has_roster=bool(roster))
    return students


def _decided_owners(submissions: Sequence[Submission], sheet: Decisions) -> dict[str, Decision]:
    """Return the row that names the owners of each submission, by its path, if there is one.

    What is decided for one attempt holds for all that the same sender handed in.
    """
    own = {each.path: row for each in submissions if (row := sheet.about(each)).students}
    by_sender = {s.origin.identity: own[s.path] for s in submissions if s.path in own}
    by_sender.pop("", None)
    return {
        each.path: decided
        for each in submissions
        if (decided := own.get(each.path) or by_sender.get(each.origin.identity))
    }


def _by_sender(submissions: Sequence[Submission]) -> dict[str, Ownership]:
    """Return the owner of each submission, by its path, where there is no roster.

    A student is then a sender in the learning system, or a folder with the name that they sign
    with, or else just that one submission.
    """
    entries, owned = dict[object, Entry](), {}
    for each in submissions:
        signature, name = each.signature, each.sender
        sender: object = each.origin.identity or each.path
        for folder in () if each.origin.identity else PurePosixPath(each.path).parents:
            if signature.is_in(folder.name):  # The outermost such folder counts.
                sender, name = (folder, signature), stem(folder.name)
        if each.is_stray and sender not in entries:
            owned[each.path] = Ownership(question="Whose is it? It is code, but in no submission.")
        else:
            entry = Entry(
                len(entries), name, each.lms_id, (signature.student_id,), signature.author
            )
            owned[each.path] = Ownership([entries.setdefault(sender, entry)])
    return owned


def _named_in(decision: Decision, directory: Directory) -> list[Entry]:
    """Return the students whom a row names. Without a roster, a new name is a new student."""
    named = []
    for name in decision.students:
        found = directory.called(name)
        if not found and not isinstance(directory, Roster):
            found = [Entry(0, name)]
        if len(found) != 1:
            whom = listed([*map(directory.label, found)], "or") or "nobody in the roster"
            raise InputError(f"{decision.place}: {name!r} is {whom}; give one name or ID")
        named += found
    return [*dict.fromkeys(named)]


def _affected_by(decision: Decision, directory: Directory) -> list[Entry]:
    """Return those whose marks depend on a row whose submission is not there."""
    if decision.changes_the_mark and not decision.shown:
        raise InputError(f"{decision.place} changes a mark, but names no submission or student")
    entries = [entry for name in decision.shown for entry in directory.called(name)]
    if entries and (decision.changes_the_mark or decision.file):
        return entries
    log.warning(f"{decision.place} has no effect: its submission is not in this run.")
    return []


def _choose_attempt(
    student: Student, own: list[Submission], sheet: Decisions, personal: list[Decision]
) -> None:
    """Give a student their attempts, the one that counts, and the decision that holds for them.

    `own` are their submissions, and `personal` the rows that name them and no submission.
    """

    def beats(one: Submission, other: Submission) -> bool:
        """Go by the instructor's choice of a file, then by the clock, then by a typed owner."""
        mine, theirs = sheet.about(one), sheet.about(other)
        if bool(mine.file) != bool(theirs.file):
            return bool(mine.file)
        when, other_when = one.origin.when, other.origin.when
        if one.origin.identity == other.origin.identity and () != when != other_when != ():
            return when > other_when
        return bool(mine.students) and not theirs.students

    own = sorted(own, key=lambda each: each.origin.when)[::-1]
    rivals = [each for each in own if each.program or sheet.about(each).file] or own[:1]
    unbeaten = [one for one in rivals if not any(beats(other, one) for other in rivals)] or rivals
    chosen, earlier = Decision(), []
    if unbeaten:
        student.counted = counted = unbeaten[0]
        # A later attempt with no hand-in may still bring a new helper.
        later = [each for each in own if each not in rivals and not beats(counted, each)]
        earlier = [each for each in own if each not in (counted, *later)]
        student.attempts, chosen = [*later, counted, *earlier], sheet.about(counted)

    rows = [*personal, *map(sheet.about, student.attempts)]
    changing = [row for row in rows if row.changes_the_mark]
    student.decision = replace(
        changing[0] if changing else chosen,
        students=chosen.students,
        file=chosen.file,
        seconds=next((row.seconds for row in rows if row.seconds), None),
        note=" ".join(row.note for row in rows if row.note),
    )
    is_unclear = len(changing) > 1 or any(sheet.about(each).changes_the_mark for each in earlier)
    # If the mark is clearly set by hand, it does not matter which attempt counts.
    if len({each.program for each in unbeaten}) > 1 and (
        is_unclear or student.decision.mark is None
    ):
        question = f"Which counts for {student.label}? Nothing tells which came last."
        student.doubts += (Doubt(tuple(each.path for each in unbeaten), question),)
    if is_unclear:
        question = (
            f"Which mark or penalty holds for {student.label}? "
            "Keep one, beside the attempt that counts."
        )
        paths = [row.submission or row.place for row in changing] + [a.path for a in unbeaten[:1]]
        student.doubts += (Doubt(tuple(dict.fromkeys(paths)), question),)


def _tell_apart(students: list[Student], has_roster: bool) -> None:
    """Rename namesakes after their paths. Without a roster, hint at who may be there twice."""
    keys, having = Counter(each.key for each in students), defaultdict(list)
    for student in students:
        if not (counted := student.counted):
            continue
        if not has_roster and not student.decision.students:
            having["name", student.key].append(student)
            having["ID in the download", student.lms_id].append(student)
            having["signature", "".join(counted.signature)].append(student)
        if keys[student.key] > 1:
            student.name = counted.path
    for (what, value), group in having.items():
        for student in group if value and len(group) > 1 else ():
            others = listed([other.key for other in group[:7] if other is not student])
            student.hints += (f"It has the same {what} as {others}, but is graded apart.",)


# 3. Which file is run


def choose_hand_in(student: Student, saved: Saved, scratch: Path) -> None:
    """Give a student the hand-in that their files make, and put it on record in `saved`.

    If files that it needs are gone, it is the one that the same attempts made when they were there.
    """
    if not (submission := student.counted):
        return
    attempts, file = student.attempts, student.decision.file
    later = attempts[: attempts.index(submission)]
    work = submission.path, submission.checksum, "".join(each.checksum for each in later)
    key = hand_in_key(*work, file)
    if submission.files and not _needs_what_is_gone(attempts, later):
        picked = _file_named(submission, file) if file else None
        hand_in = hand_in_of((each.files for each in attempts), scratch, picked)
        hand_in = saved.hand_ins[key] = replace(hand_in, likeness=fingerprint(hand_in.files))
    else:
        # The hand-in that we chose then will do, if the instructor has since picked that very file.
        hand_in = saved.hand_ins.get(hand_in_key(*work), HandIn(submission.file, trouble=GONE))
        if file and not (_ends_in(hand_in.own_name, file) or _ends_in(hand_in.file, file)):
            hand_in = HandIn(file, trouble=GONE)
        hand_in = saved.hand_ins.get(key, hand_in)
    student.hand_in = hand_in
    if hand_in.rivals and not file and student.decision.mark is None:
        names = listed([hand_in.own_name, *hand_in.rivals], "or")
        student.doubts += (Doubt((submission.path,), f"Which file is the hand-in: {names}?"),)


def _needs_what_is_gone(attempts: Sequence[Submission], later: Sequence[Submission]) -> bool:
    """Return whether a hand-in would use a file of another attempt, which is no longer there."""
    programs = [file.program for each in attempts for file in each.files if file.is_code]
    wanted = {name for program in programs for name in program.imports | program.quoted}
    for attempt in attempts:
        parts = {without_copy_mark(part) for name in attempt.names for part in name.split("/")}
        offered = parts | {part.removesuffix(".py") for part in parts}
        if not attempt.files and (wanted & offered or (attempt.checksum and attempt in later)):
            return True
        wanted -= offered
    return False


# Questions about the students that were found


def student_named(name: str, students: Sequence[Student]) -> Student:
    """Return the one student whom the instructor means by a path, a name or an ID.

    The roster's names and IDs go before those in the download, and those before signatures.
    """
    wanted = spellings(name) | {plain_id(name)} - {""}

    def among(*texts: str) -> bool:
        return any(wanted & (spellings(text) | {plain_id(text)}) for text in texts)

    def is_exact(student: Student) -> bool:
        return name in (student.key, student.hand_in.file, *(a.path for a in student.attempts))

    def is_listed(student: Student) -> bool:
        entry = student.enrolled
        is_label = bool(entry.cells) and name == student.label
        return is_label or among(entry.name, entry.lms_id, *entry.school_ids)

    found = (
        [s for s in students if name and is_exact(s)][:1]
        or [s for s in students if is_listed(s)]
        or [s for s in students if among(s.name, s.lms_id)]
        or [s for s in students if s.counted and among(*s.counted.signature)]
    )
    if len(found) != 1:
        known = ", ".join(each.key for each in (found or students)[:5])
        problem = "several students are" if found else "no student is"
        raise InputError(f"{problem} called {name!r}: give a name or an ID, as in {known}")
    return found[0]


def is_late(student: Student, roster: Roster | None, deadline: datetime | None) -> bool | None:
    """Return whether the attempt that counts was late, or None if nothing tells.

    The deadline decides if the attempt's time is known, and otherwise the system's own flag does.
    """
    if not student.counted:
        return None
    origin, row = student.counted.origin, student.enrolled.cells
    when, flag = datetime.fromisoformat(origin.time) if origin.time else None, origin.is_late
    if roster and row and roster.system == origin.system == MOODLE:
        # Moodle tells these in its worksheet, and not in its download.
        when = time_in(roster.cell(row, "lastmodifiedsubmission"))
        status = roster.cell(row, "status").lower().split()
        flag = "late" in status if "submitted" in status else None
    return when.timestamp() > deadline.timestamp() if when and deadline else flag


def readings_of(work: Sequence[Submission], students: Sequence[Student]) -> dict[str, Reading]:
    """Return what the sheet shows of each submission, by its key. A doubtful one names nobody."""
    questions, owners, files = defaultdict(list), defaultdict(list), defaultdict(str)
    for paths, question, _ in doubts_of(students):
        for path in paths:
            questions[path].append(f"{question} ({'; '.join(paths)})" if paths[1:] else question)
    for student in students:
        for each in student.attempts:
            owners[each.path].append(student.label)
        if student.counted:
            files[student.counted.path] = student.hand_in.own_name
    return {
        key_of(path): Reading(doubt=" ".join(questions[path]))
        if path in questions
        else Reading(students="; ".join(owners[path]), file=files[path])
        for path in (each.path for each in work)
    }


def doubts_of(students: Sequence[Student]) -> list[Doubt]:
    """Return the doubts of all these students, each once."""
    return [*dict.fromkeys(doubt for student in students for doubt in student.doubts)]
