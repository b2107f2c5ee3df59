"""Grading a class, from the download to the upload: find, match, run, mark, and give back."""

import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rowsolver.course.concluding import Grading, account_of, give_back
from rowsolver.course.exam import Exam, Paper
from rowsolver.course.finding.sorting import find_submissions
from rowsolver.course.finding.submission import Submission
from rowsolver.course.lateness import is_late
from rowsolver.course.matching.additions import with_additions
from rowsolver.course.matching.decisions import Decisions
from rowsolver.course.matching.roster import Roster
from rowsolver.course.matching.students import (
    Doubt,
    Student,
    readings_of,
    student_named,
    students_of,
)
from rowsolver.course.options import GradeOptions, require_room
from rowsolver.course.ranking import Place, ranked
from rowsolver.course.results import Grade, Transcript
from rowsolver.course.resuming import Results, joined, saved_for, with_hand_in
from rowsolver.course.returning.feedback import require_room_for
from rowsolver.course.returning.gradebook import Gradebook
from rowsolver.course.saved import Result, SavedResults
from rowsolver.course.sitting import sit, sit_all
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_words
from rowsolver.files.writing import alone_with, finishing_every_output
from rowsolver.running.driver import Allowance, Homes, Surroundings, protection
from rowsolver.seeded import DEFAULT_SEED, Settings

log = logging.getLogger(__name__)

_HAMPERED = (
    "Did it lose points because it was refused something outside its folder? Its notes say what. "
    "Set its mark, or read its code and run it again with --only and --unconfined."
)


class Interrupted(KeyboardInterrupt):
    def __init__(self, exam: Exam, places: list[Place], students: int) -> None:
        self.exam, self.places, self.students = exam, places, students


def grade(
    downloads: Iterable[str | Path] | str | Path,
    options: GradeOptions | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Grading:
    """Grade all hand-ins in these files, folders and archives, and write what `options` ask for.

    This runs other people's code. `on_progress` is told how many students are done, of how many.
    """
    named = [downloads] if isinstance(downloads, str | Path) else downloads
    with ExitStack() as stack, finishing_every_output():
        return _Grader(options or GradeOptions(), stack, on_progress).grade([*map(Path, named)])


class _Grader:
    def __init__(
        self,
        options: GradeOptions,
        stack: ExitStack,
        on_progress: Callable[[int, int], object] | None,
    ) -> None:
        self._options, self._stack, self._on_progress = options, stack, on_progress
        folder = TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True)
        self._scratch = Path(stack.enter_context(folder))
        listed = options.gradebook or options.roster
        self._roster = roster = Roster(listed) if listed else None
        self._book = Gradebook(roster, options.assignment) if roster and options.gradebook else None
        self._sheet = Decisions(options.decisions)

    def grade(self, downloads: list[Path]) -> Grading:
        options = self._options
        ours = require_room(options, *(("a download", path) for path in downloads))
        found = find_submissions(downloads, self._scratch, ignored=ours)
        for line in filter(None, (found, self._book)):
            log.info(str(line))
        exam = None if options.dry_run else self._exam()
        saved = None
        if options.output:
            resume = options.resume or bool(options.only)
            saved = SavedResults(options.output, exam.summary() if exam else None, resume)
        results = dict(saved.results) if saved else {}
        submissions = with_additions(joined(found.submissions, results), self._sheet, self._scratch)
        students = self._students(submissions, results)
        if not exam:
            places = [
                self._place(s, Grade(s.hand_in, Transcript(stopped=s.hand_in.trouble)))
                for s in students
            ]
            return Grading(
                places, account_of(options, self._sheet, places, "found"), unowned=found.unowned
            )
        half = None if options.half_marks is None else student_named(options.half_marks, students)
        places = self._sit(exam, students, submissions, saved)
        return replace(
            give_back(options, self._sheet, self._book, exam, places, half), unowned=found.unowned
        )

    def _exam(self) -> Exam:
        options = self._options
        if options.feedback:
            require_room_for(options.feedback)
        if options.output:
            self._stack.enter_context(alone_with(options.output))
        patterns = tuple(options.patterns) if options.patterns else None
        settings = (
            Settings(max(map(len, patterns)), len(patterns)) if patterns else options.settings
        )
        allowance = Allowance(options.time_limit, options.memory_limit)
        words = (
            load_words(alphabet=options.rules.alphabet) if options.words is None else options.words
        )
        return Exam(Paper(words, options.rules, int(options.seed), settings, allowance, patterns))

    def _students(self, submissions: list[Submission], results: Results) -> list[Student]:
        """The sheet is written now, so that the instructor can edit it while the class runs."""
        matched = students_of(submissions, self._roster, self._sheet)
        students = [with_hand_in(student, results, self._scratch) for student in matched]
        self._sheet.write(readings_of(submissions, students))
        if not any(student.counted for student in students):
            raise InputError(f"{self._sheet.path} leaves out every submission")
        return students

    def _place(self, student: Student, grade: Grade) -> Place:
        is_excused = bool(self._book and student.entry and self._book.is_excused(student.entry))
        late = is_late(student, self._roster, self._options.deadline)
        if grade.is_hampered and student.counted and student.decision.mark is None:
            student = replace(
                student, doubts=(*student.doubts, Doubt((student.counted.path,), _HAMPERED))
            )
        return Place(student, grade, late, is_excused)

    def _sit(
        self,
        exam: Exam,
        students: list[Student],
        found: list[Submission],
        saved: SavedResults | None,
    ) -> list[Place]:
        """Run what has no saved result. A group's hand-in is run once."""
        options, results = self._options, dict(saved.results) if saved else {}
        again = [student_named(name, students) for name in options.only]
        only = {student.counted.path for student in again if student.counted}
        if missing := [student.key for student in again if not student.counted]:
            raise InputError(f"cannot grade {missing[0]} again: name a download with their files")
        places, waiting = [], dict[object, list[Student]]()
        for student in again if again and not results else students:
            if kept := saved_for(student, results, only):
                places.append(self._place(student, exam.grade(*kept)))
            else:
                sitting = student.hand_in.file, student.hand_in.checksum, student.decision.seconds
                waiting.setdefault(sitting, []).append(student)
        if saved:
            saved.begin(found, filter(None, map(_result_of, places)))
            self._stack.callback(saved.rewrite)
        groups = [*waiting.values()]
        # The tester that hand-ins can read must not hold the seed of their rows.
        public = replace(exam.paper, seed=DEFAULT_SEED)
        homes = self._stack.enter_context(closing(Homes(public, self._scratch)))
        shrinks = bool(options.output or options.feedback or len(groups) == 1)
        around = Surroundings.OPEN if options.unconfined else Surroundings.CONFINED
        log.info(
            "Hand-ins run unconfined, with all your rights." if options.unconfined else protection()
        )
        sittings = [
            partial(sit, exam, homes, around, first.hand_in, first.decision.seconds, shrinks)
            for first, *_ in groups
        ]
        try:
            with closing(sit_all(homes, sittings, options.jobs)) as coming:
                for number, transcript in coming:
                    grade = exam.grade(groups[number][0].hand_in, transcript)
                    places += [self._place(student, grade) for student in groups[number]]
                    if saved and (result := _result_of(places[-1])):
                        saved.add(result)
                    if self._on_progress:
                        self._on_progress(len(places), len(students))
        except KeyboardInterrupt:
            raise Interrupted(exam, ranked(places), len(students)) from None
        return ranked(places)


def _result_of(place: Place) -> Result | None:
    """What to save of today's files. There is nothing where a saved result stands for them."""
    student, grade = place.student, place.grade
    is_todays = grade.hand_in.checksum == student.hand_in.checksum
    if student.counted and student.counted.files and grade.is_graded and is_todays:
        return Result(student.counted, grade.hand_in, grade.transcript, student.decision.seconds)
    return None
