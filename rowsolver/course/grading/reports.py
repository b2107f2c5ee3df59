"""Telling what a run found.

The instructor gets the ranking, as records, as CSV or as a table to read, and then an `Account` of
who has a mark and what is still open. Each student gets a page of feedback, which shows nothing of
the others, and as little as it can of the rows that late work will meet.
"""

import csv
import logging
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path, PurePath
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import without_accents
from rowsolver.course.causes import (
    cause_of,
    counterexample_lines,
    finding_record,
    lines_to_paste,
    warnings_about,
)
from rowsolver.course.grading.ranking import Place, leaders
from rowsolver.course.grading.roster import Roster
from rowsolver.course.grading.students import Doubt, Student, doubts_of
from rowsolver.course.hand_ins.listing import FEEDBACK_MARK
from rowsolver.course.rounds import Grade, Round, RoundSet
from rowsolver.errors import InputError
from rowsolver.explain import Mistake, explain, mistakes_in
from rowsolver.files.columns import Table, counted, listed, per_cent, printable
from rowsolver.files.tables import Sheet
from rowsolver.files.writing import (
    TEXT_MARK,
    csv_text,
    make_folder,
    require_writable,
    safe_file,
    write_file,
)
from rowsolver.patterns import abbreviate

log = logging.getLogger(__name__)

Record = dict[str, Any]


# The ranking. Users' scripts depend on the names and the order of these records' fields.


def grade_record(grade: Grade) -> Record:
    """Return what one hand-in scored, as `submit` and `grade` both report it."""
    # Rounding must not make a whole share of one that fell short.
    share = 1.0 if grade.share >= 1 else min(round(grade.share, 4), 0.9999)
    return {
        "file": grade.hand_in.file,
        "author": grade.transcript.author,
        "student_id": grade.transcript.student_id,
        "total": grade.total if grade.is_graded else None,
        "optimum": grade.optimum,
        "share": share if grade.is_graded else None,
        "rounds": len(grade.rounds),
        "optimal_rows": grade.optimal_rows,
        "illegal_rows": grade.illegal_rows,
        "seconds": round(grade.transcript.seconds, 2),
        "status": str(grade.trouble.status),
        "detail": grade.trouble.cause,
    }


def place_record(place: Place) -> Record:
    """Return a student's row of the ranking's CSV."""
    student = place.student
    return {
        "rank": place.rank,
        **grade_record(place.grade),
        "student": student.name,
        "lms_id": student.lms_id,
        "mark": None if place.mark is None else round(place.mark, 2),
        "notes": place.notes,
        "listed_as": student.listed_as,
        "roster_id": student.enrolled.id,
        "late": student.is_late,
        "doubt": " ".join(map(str, student.doubts)),
    }


def full_record(place: Place, round_set: RoundSet) -> Record:
    """Return a student's line of `grade --json`, which adds every round to `place_record`."""
    grade = place.grade
    smallest = grade.smallest_loss
    return place_record(place) | {
        "greedy": round_set.greedy,
        "same_as": [other.key for other in place.alike],
        "smallest_loss": smallest
        and round_record(smallest.played)
        | finding_record(cause_of(smallest, grade.transcript.needs), smallest, round_set),
        "rows": [*map(round_record, grade.rounds)],
        "word_list": round_set.setup.words.name,
    }


def round_record(played: Round) -> Record:
    """Return one round of a hand-in, beside the best fill."""
    return {
        "pattern": played.best.pattern,
        "fill": played.row,
        "score": played.score,
        "fault": played.fault,
        "best_fill": played.best.row,
        "optimum": played.best.score,
    }


def dry_run_record(place: Place) -> Record:
    """Return what is known of a student before any code is run."""
    student, hand_in = place.student, place.grade.hand_in
    return {
        "student": student.name,
        "lms_id": student.lms_id,
        "file": hand_in.file,
        "helpers": hand_in.helpers,
        "earlier": hand_in.earlier,
        "listed_as": student.listed_as,
        "notes": [*place.changes, *student.hints, *hand_in.notes],
        "problem": hand_in.trouble and str(hand_in.trouble),
        "doubt": " ".join(map(str, student.doubts)),
        "late": student.is_late,
    }


def ranking_csv(places: Sequence[Place]) -> str:
    """Return the ranking for a spreadsheet, with the byte-order mark by which that knows UTF-8."""
    records = [*map(place_record, places)]
    rows = [records[0], *(starmap(_csv_cell, record.items()) for record in records)]
    return "\ufeff" + csv_text(rows, quoting=csv.QUOTE_NONNUMERIC)  # Some locales split at ";".


def _csv_cell(name: str, value: Any) -> object:
    """Return a record's field as it is written in the CSV."""
    match value:
        case list():
            return _csv_cell(name, " ".join(value))
        case str() if name.endswith("_id") and re.fullmatch(r"[1-9][0-9]*", value):
            return int(value)  # It is left bare, so that it can be looked up in a gradebook.
        case str():
            # A spreadsheet would take 007 for a number, and drop its zeros.
            return printable(TEXT_MARK + value if value[:1].isdigit() else value)
        case bool():
            return "yes" if value else "no"
        case int() | None:
            return value
    return float(value)  # A scoring may give fractions.


def ranking_table(places: Sequence[Place]) -> tuple[Table, str]:
    """Return the ranking as rows under a heading, and a < or > for how each column is aligned."""
    names = "# student total share mark optimal illegal time late author ID status".split()
    if all(place.mark is None for place in places):
        names.remove("mark")
    if not any(place.student.is_late for place in places):
        names.remove("late")
    rows = ([row.get(name, "") for name in names] for row in map(_table_row, places))
    return [names, *rows], "><".ljust(len(names) - 3, ">") + "<<<"


def _table_row(place: Place) -> Record:
    """Return a student's cells of the table, by their headings. Empty ones are left out."""
    student, grade = place.student, place.grade
    row: Record = {"student": student.shown, "status": grade.trouble}
    if place.mark is not None:
        row["mark"] = f"{place.mark:.2f}"
    if student.doubts:
        row["status"] = f"in doubt; {grade.trouble}" if student.counted else "in doubt"
    if grade.is_graded:
        row |= {
            "#": place.rank,
            "total": grade.total,
            "share": per_cent(grade.share),
            "late": {True: "yes", False: "no", None: "?"}[student.is_late],
            "optimal": grade.optimal_rows,
            "illegal": grade.illegal_rows,
            "time": f"{grade.transcript.seconds:.2f} s",
            "author": grade.transcript.author[:40],
            "ID": grade.transcript.student_id[:20],
        }
    return row


# The account


@dataclass(frozen=True)
class Account:
    """How a run ends: who has a mark and who has none, what is in doubt, and what has changed."""

    places: Sequence[Place]
    has_roster: bool
    done: str  # "found", "graded" or "marked", whichever the run was for
    remarks: Sequence[str]  # the marks that have changed since the last run, and then warnings

    @property
    def doubts(self) -> list[Doubt]:
        """The questions that the instructor has still to settle."""
        return doubts_of([place.student for place in self.places])

    def lines(self) -> Iterator[str]:
        """Yield the account as `rowsolver grade` prints it, a sentence at a time."""
        counts = Counter({self.done: 0, "missing": 0, "in doubt": 0})
        counts.update(
            self._state(p) for p in self.places if p.student.entry and not p.student.is_test
        )
        total, parts = counts.total(), ", ".join(f"{n:,} {state}" for state, n in counts.items())
        whole = f"{total:,} enrolled" if self.has_roster else counted(total, "student")
        yield f"{whole}: {parts}."
        if top := [place for place in leaders(self.places) if place.earned is not None]:
            names = listed([place.student.shown for place in top])
            yield f"The top of the scale is {top[0].grade.total}, the total of {names}."
        for doubt in self.doubts:
            yield f"In doubt: {doubt}"
        yield from self.remarks

    def _state(self, place: Place) -> str:
        """Return the one word or phrase under which a student is counted."""
        student = place.student
        if student.is_excused:
            return "excused"
        if student.doubts:
            return "in doubt"
        if place.mark is not None or (student.counted and self.done != "marked"):
            return self.done
        return "without a mark" if student.counted else "missing"


_Marks = dict[str, tuple[str, str]]  # each student's name and mark as written, by their ID


def write_marks(path: Path, text: str, marks_in: Callable[[Path], _Marks]) -> list[str]:
    """Write a file of marks, and return a sentence for each mark that was otherwise in the old one.

    `marks_in` reads such a file. If the old one had no marks at all, nothing counts as changed.
    """
    before = marks_in(path)
    write_file(path, text)
    if not any(mark for _, mark in before.values()):
        return []
    after = marks_in(path)
    # A student who was found anew may have another ID, and is then known by their name.
    old_by_name, new_by_name = dict(before.values()), dict(after.values())
    for key, (name, _) in before.items():
        if name not in new_by_name:
            after.setdefault(key, (name, ""))
    return [
        f"Changed: {name}, from {old or 'no mark'} to {new or 'no mark'}."
        for key, (name, new) in after.items()
        if (old := before[key][1] if key in before else old_by_name.get(name, "")) != new
    ]


def marks_in_ranking(path: Path) -> _Marks:
    """Return the marks in a ranking's CSV, which may have been saved by a spreadsheet since."""
    marks = {}
    with suppress(InputError):  # There may be none yet.
        sheet = Sheet(path, ["rank"])
        for _, row in sheet.numbered():
            cells = dict(zip(sheet.header, (c.removeprefix(TEXT_MARK) for c in row), strict=True))
            name, lms_id, mark = (cells.get(each, "") for each in ("student", "lms_id", "mark"))
            key = Student(name, lms_id).key
            with suppress(ValueError):
                mark = f"{float(mark.replace(',', '.')):.2f}"
            marks[cells.get("roster_id") or key] = cells.get("listed_as") or key, mark
    return marks


def marks_in_upload(title: str, path: Path) -> _Marks:
    """Return the marks in an upload file, which are in the column with this title."""
    with suppress(InputError, ValueError):  # There may be none yet, or it may have another column.
        upload = Roster(path)
        column = upload.sheet.header.index(title)
        return {e.id or e.name: (str(e), e.cells[column]) for e in upload.entries}
    return {}


# Feedback

_CLASS_PAGE = "index.html"


def is_zip(target: Path) -> bool:
    """Return whether feedback for this target goes in a zip, and not in a folder."""
    return target.suffix.lower() == ".zip" and not target.is_dir()


def prepare_feedback(target: Path) -> None:
    """Make the folder for feedback, so that a bad one is refused before any hand-in is run."""
    if not is_zip(target):
        make_folder(target)
        require_writable(target / _CLASS_PAGE)


def write_feedback(target: Path, round_set: RoundSet, places: Sequence[Place]) -> None:
    """Write a page for each student who has work or a mark, in a folder or a zip.

    A folder also gets the class's page. A zip goes back to the students, so it has neither that nor
    any page that is in doubt.
    """
    places = [place for place in places if place.student.counted or place.mark is not None]
    if not is_zip(target):
        for place in places:
            write_file(target / _page_name(place.student), _student_page(round_set, place))
        write_file(target / _CLASS_PAGE, _class_page(round_set, places))
        return
    settled = [place for place in places if not place.student.doubts]
    pages = {_reply_to(place.student) or _page_name(place.student): place for place in settled}
    with safe_file(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = FEEDBACK_MARK
        for name, place in pages.items():
            page = _student_page(round_set, place).encode(errors="backslashreplace")
            archive.writestr(name.encode(errors="replace").decode(), page)
    if unnamed := sum(not _reply_to(place.student) for place in settled):
        log.warning(f"No system takes back {counted(unnamed, 'page')} of {target}: send by hand.")


def _reply_to(student: Student) -> str:
    """Return the name under which the learning system takes a student's page, or else "".

    A system gives the page to whoever sent the submission, but a decision may say it is another's.
    """
    sent = student.counted
    if sent and (student.name, student.lms_id) == (sent.sender, sent.lms_id):
        return sent.origin.reply
    return ""


def _page_name(student: Student) -> str:
    """Return a file name that is readable, safe on every system, and another for each student."""
    letters = re.sub(r"\W+", "-", without_accents(student.name).lower()).strip("-")[:50]
    number = student.lms_id
    if not re.fullmatch("[0-9]{1,30}", number):
        number = f"{zlib.crc32(student.key.encode(errors='replace')):08x}"
    return f"{letters or 'student'}-{number}.html"


def _class_page(round_set: RoundSet, places: Sequence[Place]) -> str:
    """Return the instructor's page, with the ranking and a histogram of the totals."""
    from rowsolver.pages import render

    # Each bin is five per cent wide, but the last has only those who reached the optimum.
    shares = [place.grade.share for place in places if place.grade.is_graded]
    counts = Counter(20 if each >= 1 else min(19, max(0, int(20 * each + 1e-9))) for each in shares)
    return render(
        "class.html",
        round_set=round_set,
        places=places,
        table=ranking_table(places)[0],
        links=[_page_name(place.student) for place in places],
        bins=[(5 * n, min(100, 5 * n + 4), counts[n]) for n in range(21)],
    )


def _student_page(round_set: RoundSet, place: Place) -> str:
    """Return a student's page.

    Late work meets the same rows, so only those of the costliest rounds are shown. The others are
    masked wherever they occur, even in what the hand-in printed.
    """
    from rowsolver.pages import render

    grade = place.grade
    rows = [{best.pattern, abbreviate(best.pattern), best.row} for best in round_set.best]
    for own, played in zip(rows, grade.rounds, strict=False):
        own.add(played.row or played.best.pattern)
    hidden = set[str]().union(*rows).difference(*(rows[n] for n in grade.costliest_rounds))

    def masked(text: object) -> str:
        return re.sub(
            r"[\w-]+(\.\.\.)?", lambda run: "[a row]" if run[0] in hidden else run[0], str(text)
        )

    return render(
        "student.html",
        round_set.setup.rules.alphabet,
        round_set=round_set,
        grade=grade,
        place=place,
        costs=_costs(round_set, grade),
        warnings=warnings_about(grade.transcript),
        masked=masked,
        mistakes=partial(_mistakes, round_set),
        smallest=_smallest(round_set, grade, masked),
    )


def _smallest(round_set: RoundSet, grade: Grade, masked: Callable[[str], str]) -> Record | None:
    """Return what the page shows of the smallest example on which a hand-in loses, if anything."""
    lost = grade.smallest_loss
    if not lost or len(pattern := lost.played.best.pattern) > limits.EXPLAIN_CELLS:
        return None
    example, played = lost.example, lost.played
    if any(masked(each) != each for each in example.patterns):
        return None  # It could not be cut down, and needs rows that are not shown.
    dp = round_set.judge_of(example).engines.dp
    return {
        "cause": cause_of(lost, grade.transcript.needs),
        "lines": counterexample_lines(lost),
        "paste": lines_to_paste(example, round_set, PurePath(grade.hand_in.own_name)),
        "explanation": explain(dp, pattern, None if played.fault else played.row),
    }


def feedback_lines(round_set: RoundSet, grade: Grade) -> Iterator[str]:
    """Yield the feedback as text, for one who grades a single file. It shows every lost round."""
    sections = {"What cost the most": _costs(round_set, grade)}
    for number, played in enumerate(grade.rounds, 1):
        if played.is_lost:
            lines = [f"pattern  {played.best.pattern}"]
            if played.row is not None:
                lines.append(f"hand-in  {played.row} ({played.score})")
            lines += [f"best     {played.best}", *map(str, _mistakes(round_set, played))]
            title = f"Round {number} lost {played.loss}: {played.fault or played.overlooked}"
            sections[title] = lines
    if printed := grade.transcript.printed:
        sections["The end of what it printed"] = printed.split("\n")
    if lost := grade.smallest_loss:
        cause = cause_of(lost, grade.transcript.needs)
        sections["The smallest example found"] = [cause, *counterexample_lines(lost)]
    for title, lines in sections.items():
        if lines:
            yield from (title, *(f"  {line}" for line in lines), "")


def _costs(round_set: RoundSet, grade: Grade) -> list[str]:
    """Return a sentence for each way in which a graded hand-in lost points, the costliest first."""
    costs, played, rounds = [], len(grade.rounds), len(round_set.best)
    if grade.is_graded and (unplayed := round_set.best[played:]):
        which = f"Rounds {played + 1} to {rounds} were" if unplayed[1:] else f"Round {rounds} was"
        costs.append((sum(fill.score for fill in unplayed), f"{which} not played: {grade.trouble}"))
    for is_fault, what in (
        (True, "scored nothing"),
        (False, "had a legal fill that was not the best"),
    ):
        lost = [each for each in grade.rounds if each.is_lost and bool(each.fault) == is_fault]
        if lost and grade.is_graded:
            told = f"{counted(len(lost), 'round')} {what}"
            worst = max(lost, key=lambda each: each.loss)
            if (number := grade.rounds.index(worst)) in grade.costliest_rounds:
                told += f"; see round {number + 1}: {worst.fault or worst.overlooked}"
            costs.append((sum(each.loss for each in lost), told))
    costs.sort(key=lambda cost: -cost[0])
    return [f"{counted(float(points), 'point')}. {told}." for points, told in costs]


def _mistakes(round_set: RoundSet, played: Round) -> list[Mistake]:
    """Return each step at which a legal fill lost points, unless it is too long to explain."""
    if played.row is None or played.fault or len(played.row) > limits.EXPLAIN_CELLS:
        return []
    return [*mistakes_in(round_set.engines.dp.recurrence(played.best.pattern), played.row)]
