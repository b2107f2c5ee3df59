"""One run of `grade`, from the downloads to the files that carry the marks."""

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rowsolver.course.exam import Exam, Paper
from rowsolver.course.grading import account
from rowsolver.course.grading.account import Account, Change
from rowsolver.course.grading.decisions import Decisions
from rowsolver.course.grading.feedback import require_room_for, write_feedback
from rowsolver.course.grading.finding import find_submissions
from rowsolver.course.grading.gradebook import Gradebook, upload_file
from rowsolver.course.grading.options import GradeOptions, require_room, results_file
from rowsolver.course.grading.ranking import Place, anchor_of, leaders, may_move, ranked, with_marks
from rowsolver.course.grading.records import ranking_csv
from rowsolver.course.grading.roster import Roster
from rowsolver.course.grading.saved import Saved, read_saved, transcript_key
from rowsolver.course.grading.students import (
    Doubt,
    Student,
    is_late,
    readings_of,
    student_named,
    students_of,
)
from rowsolver.course.grading.work import (
    GONE,
    all_downloads,
    latest_work,
    with_additions,
    with_hand_in,
    work_seen,
)
from rowsolver.course.results import Grade, Transcript
from rowsolver.course.sitting import sit, sit_all
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_words
from rowsolver.files.columns import as_sentence, counted
from rowsolver.files.writing import alone_with, finishing_every_output, write_file
from rowsolver.running.driver import Allowance, Homes, Surroundings, protection
from rowsolver.seeded import DEFAULT_SEED, PUBLISHED_SEEDS, Settings

log = logging.getLogger(__name__)

_HAMPERED = (
    "Did it lose points because it was refused something outside its folder? Its notes say what. "
    "Set its mark, or read its code and run it again with --only and --unconfined."
)
_MAY_MOVE = (
    "What is still open could move the top total or that of the half-marks student, "
    "so the other marks may move too."
)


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


class Interrupted(KeyboardInterrupt):
    """Ctrl-C was pressed. `places` are those of the `students` who were done by then."""

    def __init__(self, exam: Exam, places: list[Place], students: int) -> None:
        self.exam, self.places, self.students = exam, places, students


def grade(
    downloads: Iterable[str | Path] | str | Path = (),
    options: GradeOptions | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Grading:
    """Grade all hand-ins in these files, folders and archives, and write what `options` ask for.

    This runs other people's code. With `options.resume`, the downloads of earlier runs count too.
    `on_progress` is told how many students are done, of how many.
    """
    named = [downloads] if isinstance(downloads, str | Path) else downloads
    with ExitStack() as stack, finishing_every_output():
        return _Run(options or GradeOptions(), stack, on_progress).grade([*map(Path, named)])


class _Run:
    """What the steps of one run share: its options, the saved results, the roster and the sheet."""

    def __init__(
        self,
        options: GradeOptions,
        stack: ExitStack,
        on_progress: Callable[[int, int], object] | None,
    ) -> None:
        self._stack, self._on_progress = stack, on_progress
        folder = TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True)
        self._scratch = Path(stack.enter_context(folder))
        self._is_afresh = not (options.resume or options.only)
        self._last = self._last_run(options)
        self._saved = Saved() if self._is_afresh else self._last
        self._options = options = options.completed_by(self._saved.job)
        listed = options.gradebook or options.roster
        self._roster = roster = Roster(listed) if listed else None
        self._book = Gradebook(roster, options.assignment) if roster and options.gradebook else None
        _require_the_sheet(options.decisions, self._last.job.decisions, self._is_afresh)
        self._sheet = Decisions(options.decisions)

    def _last_run(self, options: GradeOptions) -> Saved:
        """Return the saved results. A run that begins afresh takes only the seed from them."""
        if output := options.output:
            if not options.dry_run:
                self._stack.enter_context(alone_with(output))
            if options.resume and not results_file(output).exists():
                log.warning(f"There is no {results_file(output)} to resume from.")
            if not self._is_afresh:
                return read_saved(output)
            with suppress(InputError):
                return read_saved(output, is_quiet=True)
        return Saved()

    def grade(self, named: list[Path]) -> Grading:
        options, saved, sheet, scratch = self._options, self._saved, self._sheet, self._scratch
        downloads = all_downloads(named, saved)
        ours = require_room(options, *(("a download", each.path) for each in downloads))
        found = find_submissions(downloads, scratch, ours, saved.is_class)
        seen = work_seen(found.submissions, saved)
        if not seen:
            names = ", ".join(each.name for each in downloads)
            raise InputError(
                f"{names} has no Python files to grade" if names else "name a download"
            )
        for line in filter(None, (found, self._book)):
            log.info(str(line))
        saved.job, saved.downloads, saved.is_class = options.job, downloads, found.is_class
        saved.work = {str(number): each for number, each in enumerate(seen)}

        work = with_additions(latest_work(seen, saved), sheet, scratch)
        students = [with_hand_in(s, saved, scratch) for s in students_of(work, self._roster, sheet)]
        exam = None if options.dry_run else self._exam(bool(self._roster or students[1:]))
        # The sheet is written now, so that the instructor can edit it while the class runs.
        sheet.write(readings_of(work, students))
        if not any(student.counted for student in students):
            raise InputError(f"{sheet.path} leaves out every submission")
        if not exam:
            grades = (Grade(s.hand_in, Transcript(stopped=s.hand_in.trouble)) for s in students)
            places = [*map(self._place, students, grades)]
            return Grading(places, self._account(places, "found"), unowned=found.unowned)
        half = None if options.half_marks is None else student_named(options.half_marks, students)
        grading = self._give_back(exam, self._sit(exam, students), half)
        return replace(grading, unowned=found.unowned)

    def _exam(self, is_class: bool) -> Exam:
        options = self._options
        if options.feedback:
            require_room_for(options.feedback)
        settings, patterns = options.settings, tuple(options.patterns or ()) or None
        if patterns:
            settings = Settings(max(map(len, patterns)), len(patterns))
        allowance = Allowance(options.time_limit, options.memory_limit)
        words = (
            load_words(alphabet=options.rules.alphabet) if options.words is None else options.words
        )
        exam = Exam(
            Paper(words, options.rules, self._seed(is_class), settings, allowance, patterns)
        )
        if options.output:
            self._saved.require_settings(exam.summary(), options.output)
        return exam

    def _seed(self, is_class: bool) -> int:
        """Return the seed. A class gets one that no hand-in can know, which its --output keeps."""
        options, last = self._options, self._last.settings.get("seed")
        if options.seed is not None:
            return int(options.seed)
        if last is not None and not (
            self._is_afresh and (last in PUBLISHED_SEEDS or options.patterns)
        ):
            return int(last)
        if options.patterns or not is_class:
            return DEFAULT_SEED
        seed = 10**8 + secrets.randbelow(9 * 10**8)
        where = f"It is kept for {options.output}" if options.output else "--seed plays it again"
        log.warning(f"The class plays the secret seed {seed}. {where}.")
        return seed

    def _place(self, student: Student, grade: Grade) -> Place:
        book, entry, submission = self._book, student.entry, student.counted
        is_excused = bool(book and entry and book.is_excused(entry, has_work=bool(submission)))
        if grade.is_hampered and submission and student.decision.mark is None:
            student = replace(
                student, doubts=(*student.doubts, Doubt((submission.path,), _HAMPERED))
            )
        return Place(
            student, grade, is_late(student, self._roster, self._options.deadline), is_excused
        )

    def _sit(self, exam: Exam, students: list[Student]) -> list[Place]:
        """Run each hand-in whose answers are not saved. A group's hand-in is run once."""
        options, saved = self._options, self._saved
        named = [student_named(name, students) for name in options.only]
        if missing := [student.shown for student in named if not student.hand_in.files]:
            raise InputError(f"cannot grade {missing[0]} again: name a download with their files")
        again = {*map(_key_of, named)}
        places, waiting = [], dict[str, list[Student]]()
        for student in named if named and not saved.transcripts else students:
            key, hand_in = _key_of(student), student.hand_in
            told = None if hand_in.trouble else saved.transcripts.get(key)
            grade = exam.grade(hand_in, told or Transcript(stopped=hand_in.trouble or GONE))
            is_freed = grade.is_hampered and options.unconfined and not named
            if hand_in.files and (not told or key in again or is_freed):
                waiting.setdefault(key, []).append(student)
                saved.transcripts.pop(key, None)
            else:
                places.append(self._place(student, grade))
        if options.output:
            saved.write(options.output, self._is_afresh)

        # The tester that hand-ins can read must not hold the seed of their rows.
        public = replace(exam.paper, seed=DEFAULT_SEED)
        homes = self._stack.enter_context(closing(Homes(public, self._scratch)))
        shrinks = bool(options.output or options.feedback or len(waiting) == 1)
        log.info(
            "Hand-ins run unconfined, with all your rights." if options.unconfined else protection()
        )
        sittings, groups = [], [*waiting.items()]
        for key, (first, *_) in groups:
            # With --only, the instructor has read the code of only those whom it names.
            is_trusted = options.unconfined and (key in again or not named)
            around = Surroundings.OPEN if is_trusted else Surroundings.CONFINED
            sittings.append(
                partial(sit, exam, homes, around, first.hand_in, first.decision.seconds, shrinks)
            )
        try:
            with closing(sit_all(homes, sittings, options.jobs)) as coming:
                for number, transcript in coming:
                    key, group = groups[number]
                    grade = exam.grade(group[0].hand_in, transcript)
                    if options.output and grade.is_graded:
                        saved.add(options.output, key, transcript)
                    places += [self._place(student, grade) for student in group]
                    if self._on_progress:
                        self._on_progress(len(places), len(students))
        except KeyboardInterrupt:
            raise Interrupted(exam, ranked(places), len(students)) from None
        return ranked(places)

    def _give_back(self, exam: Exam, places: list[Place], half: Student | None) -> Grading:
        """Work out the marks, and write the ranking, the upload file and the feedback."""
        options, book = self._options, self._book
        no_marks, warnings, changes = "", list[str](), list[Change]()
        if half:
            try:
                places = with_marks(places, half)
                if may_move(places, half):
                    warnings.append(_MAY_MOVE)
            except InputError as error:  # Hours of results are worth having without marks too.
                if not anchor_of(places, half) and any(place.student.doubts for place in places):
                    warnings.append(as_sentence(f"{error} until the doubts are settled"))
                else:
                    no_marks = str(error)
            if not options.patterns and exam.paper.seed in PUBLISHED_SEEDS:
                warnings.append(
                    f"The marks come from seed {exam.paper.seed}, which is public: a hand-in could "
                    "hold its answers. Choose your own with --seed."
                )
        if options.output:
            before = account.marks_in_ranking(options.output)
            write_file(options.output, ranking_csv(places))
            changes = account.changes_between(before, account.marks_in_ranking(options.output))
        if book and options.gradebook and not no_marks:
            upload = upload_file(options.gradebook)
            enrolled = ((p.student.entry, p.mark) for p in places if not p.student.is_test)
            marks = {entry: mark for entry, mark in enrolled if entry and mark is not None}
            warnings += book.cautions(marks)
            before = account.marks_in_upload(upload, book.title)
            write_file(upload, book.upload(marks))
            log.info(f"Wrote {counted(len(marks), 'mark')} to {upload}.")
            changes = changes or account.changes_between(
                before, account.marks_in_upload(upload, book.title)
            )
        if options.feedback:
            write_feedback(options.feedback, exam, places)
        told = self._account(places, "marked" if half else "graded", changes, warnings)
        return Grading(places, told, exam, no_marks=no_marks)

    def _account(
        self,
        places: list[Place],
        done: str,
        changes: Sequence[Change] = (),
        warnings: Sequence[str] = (),
    ) -> Account:
        """Return how the run ends. `done` is the word for a student who got what it was for."""
        doubts = [*dict.fromkeys(doubt for place in places for doubt in place.student.doubts)]
        counts = account.count_states(places, done)
        warnings = [*warnings, *self._loose_ends(places)]
        top = [place for place in leaders(places) if place.earned is not None]
        return Account(counts.total(), bool(self._roster), counts, doubts, changes, warnings, top)

    def _loose_ends(self, places: list[Place]) -> Iterator[str]:
        sheet, handed_in = self._sheet, [place for place in places if place.student.counted]
        if left_out := sum(decision.leaves_out for decision in sheet.typed):
            yield f"{sheet.path} leaves out {counted(left_out, 'submission')}."
        if self._options.deadline and (unknown := sum(p.is_late is None for p in handed_in)):
            yield f"The time of {counted(unknown, 'submission')} is not known."
        if failures := sum(not place.grade.is_graded for place in handed_in):
            yield f"{counted(failures, 'student')} could not be graded: no total is given."
        if any(place.student.doubts for place in places):
            where = (
                f"in {sheet.path}, and run this again"
                if sheet.path
                else "with --decisions FILE.csv"
            )
            yield f"A doubt holds back only its own mark. Settle it {where}."


def _key_of(student: Student) -> str:
    path = student.counted.path if student.counted else ""
    return transcript_key(path, student.hand_in.checksum, student.decision.seconds)


def _require_the_sheet(sheet: Path | None, last: Path | None, is_afresh: bool) -> None:
    """Refuse a sheet that is not there, if going on would drop what the instructor decided."""
    if not sheet or not last or sheet.exists():
        return
    if last.exists() and Decisions(last).typed:
        raise InputError(f"there is no {sheet}, and the decisions so far are in {last}: name that")
    if not last.exists() and not is_afresh:
        raise InputError(
            f"{last} is gone, and with it any decisions: put it back, or name its new place with "
            "--decisions. An empty file will do if it had none"
        )
