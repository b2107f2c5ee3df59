"""The end of grading: the marks, the files that carry them, and the account."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rowsolver.course.exam import Exam
from rowsolver.course.matching.decisions import Decisions
from rowsolver.course.matching.students import Student
from rowsolver.course.options import GradeOptions
from rowsolver.course.ranking import Place, anchor_of, may_move, with_marks
from rowsolver.course.returning import account
from rowsolver.course.returning.account import Account, Change
from rowsolver.course.returning.feedback import write_feedback
from rowsolver.course.returning.gradebook import Gradebook, upload_file
from rowsolver.course.returning.records import ranking_csv
from rowsolver.errors import InputError
from rowsolver.files.columns import as_sentence, counted
from rowsolver.files.writing import write_file
from rowsolver.seeded import PUBLISHED_SEEDS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grading:
    """What `grade` found. After a dry run there is no `exam`, and the places have no totals."""

    places: list[Place]
    account: Account
    exam: Exam | None = None
    unowned: list[str] = field(default_factory=list)  # files that are no code and nobody's
    no_marks: str = ""  # why the student whom you chose for half marks will not do

    @property
    def is_settled(self) -> bool:
        """Whether nothing is in doubt, and every hand-in could be run."""
        lacking = (p for p in self.places if p.student.counted and not p.grade.is_graded)
        return not self.account.doubts and not (self.exam and any(p.mark is None for p in lacking))


def give_back(
    options: GradeOptions,
    sheet: Decisions,
    book: Gradebook | None,
    exam: Exam,
    places: list[Place],
    half: Student | None,
) -> Grading:
    no_marks, warnings, changes = "", list[str](), list[Change]()
    if half:
        places, no_marks, warnings = _marked(places, half)
        if not options.patterns and options.seed in PUBLISHED_SEEDS:
            warnings.append(
                f"The marks come from seed {options.seed}, which is public: a hand-in could "
                "hold its answers. Choose your own with --seed."
            )
    if options.output:
        before = account.marks_in_ranking(options.output)
        write_file(options.output, ranking_csv(places))
        changes = account.changes_between(before, account.marks_in_ranking(options.output))
    if book and options.gradebook and not no_marks:
        warnings += book.cautions()
        uploaded = _write_upload(book, upload_file(options.gradebook), places)
        changes = changes or uploaded
    if options.feedback:
        write_feedback(options.feedback, exam, places)
    told = account_of(options, sheet, places, "marked" if half else "graded", changes, warnings)
    return Grading(places, told, exam, no_marks=no_marks)


def _marked(places: list[Place], half: Student) -> tuple[list[Place], str, list[str]]:
    """With why there are no marks, if so, and the warnings."""
    try:
        places = with_marks(places, half)
    except InputError as error:  # hours of results are worth having without marks too
        if not anchor_of(places, half) and any(place.student.doubts for place in places):
            return places, "", [as_sentence(f"{error} until the doubts are settled")]
        return places, str(error), []
    warning = (
        "What is still open could move the top total or that of the half-marks student, "
        "so the other marks may move too."
    )
    return places, "", [warning] if may_move(places, half) else []


def _write_upload(book: Gradebook, upload: Path, places: list[Place]) -> list[Change]:
    before = account.marks_in_upload(upload, book.title)
    marks = {p.student.entry: p.mark for p in places if p.student.entry and p.mark is not None}
    write_file(upload, book.upload(marks))
    log.info(f"Wrote {counted(len(marks), 'mark')} to {upload}.")
    return account.changes_between(before, account.marks_in_upload(upload, book.title))


def account_of(
    options: GradeOptions,
    sheet: Decisions,
    places: list[Place],
    done: str,
    changes: Sequence[Change] = (),
    warnings: Sequence[str] = (),
) -> Account:
    """`done` is the word for a student who got what the run was for."""
    doubts = [*dict.fromkeys(doubt for place in places for doubt in place.student.doubts)]
    counts = account.count_states(places, done)
    has_roster = bool(options.roster or options.gradebook)
    warnings = [*warnings, *_loose_ends(options, sheet, places)]
    return Account(counts.total(), has_roster, counts, doubts, changes, warnings)


def _loose_ends(options: GradeOptions, sheet: Decisions, places: list[Place]) -> Iterator[str]:
    handed_in = [place for place in places if place.student.counted]
    if left_out := sum(decision.leaves_out for decision in sheet.typed):
        yield f"{sheet.path} leaves out {counted(left_out, 'submission')}."
    if options.deadline and (unknown := sum(place.is_late is None for place in handed_in)):
        yield f"The time of {counted(unknown, 'submission')} is not known."
    if failures := sum(not place.grade.is_graded for place in handed_in):
        yield f"{counted(failures, 'student')} could not be graded: no total is given."
    if any(place.student.doubts for place in places):
        where = (
            f"in {sheet.path}, and run this again" if sheet.path else "with --decisions FILE.csv"
        )
        yield f"A doubt holds back only its own mark. Settle it {where}."
