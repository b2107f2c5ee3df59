"""One run of `grade`: its options, and its steps from the downloads to the files with the marks.

Whatever can be refused is refused before the first hand-in is run. From then on, each hand-in's
answers are saved as soon as it ends, so that an interrupted run loses nothing.
"""

import logging
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rowsolver import limits
from rowsolver.course.graded_run import run_hand_in, run_side_by_side
from rowsolver.course.grading.decisions import Decisions, added_file
from rowsolver.course.grading.finding import all_downloads, find_submissions, latest_work, work_seen
from rowsolver.course.grading.gradebook import Gradebook, upload_file
from rowsolver.course.grading.ranking import Place, half_marks_place, may_move, ranked, with_marks
from rowsolver.course.grading.reports import (
    Account,
    is_zip,
    marks_in_ranking,
    marks_in_upload,
    prepare_feedback,
    ranking_csv,
    write_feedback,
    write_marks,
)
from rowsolver.course.grading.roster import Roster
from rowsolver.course.grading.saved import JOB_PATHS, Job, Saved, read_saved, results_file
from rowsolver.course.grading.students import (
    GONE,
    Doubt,
    Student,
    choose_hand_in,
    is_late,
    readings_of,
    student_named,
    students_of,
    with_additions,
)
from rowsolver.course.rounds import Grade, RoundSet, RunSetup, Transcript
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_words
from rowsolver.files.columns import as_sentence, counted
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import alone_with, finishing_every_output, require_apart
from rowsolver.rules import Rules
from rowsolver.running.driver import Allowance, Surroundings, Workspace, protection
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, PUBLISHED_SEEDS, Settings

log = logging.getLogger(__name__)


# What an instructor can ask for


@dataclass(frozen=True, kw_only=True)
class GradeOptions(Job):
    """Each field is the option of `rowsolver grade` with that name: see docs/grading.md.

    `words` is the default list unless given, and `rules` has the word lengths and the scoring.
    `settings` has the number and shape of the seeded patterns, and `patterns` are played in place
    of those. Without a `seed`, a class gets a secret one.
    """

    words: WordList | None = None
    rules: Rules = field(default_factory=Rules)
    seed: int | None = None
    settings: Settings = Settings(rounds=GRADED_ROUNDS)  # noqa: RUF009
    time_limit: float = limits.HAND_IN_SECONDS
    memory_limit: int = limits.HAND_IN_MEGABYTES
    jobs: int = 1
    output: Path | None = None
    resume: bool = False
    only: Sequence[str] = ()
    dry_run: bool = False
    unconfined: bool = False

    def __post_init__(self) -> None:
        for name in ("output", *JOB_PATHS):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))
        limits.require_between("memory-limit", self.memory_limit, 1)
        limits.require_between("jobs", self.jobs, 1)
        limits.require_time_limit(self.time_limit)
        if self.output and self.output.suffix.lower() != ".csv":
            raise InputError(f"the ranking is CSV, so the name of {self.output} must end in .csv")
        if self.decisions and not re.fullmatch(r"(?i)\.(csv|tsv|txt|xlsx)", self.decisions.suffix):
            raise InputError(f"the name of {self.decisions} must end in .csv or .xlsx")
        if self.resume and not self.output:
            raise InputError("--resume needs the --output of the run to take up")
        if self.gradebook and self.roster:
            raise InputError("--roster has no effect with --gradebook, which is the roster")

    @property
    def is_afresh(self) -> bool:
        """Whether the run begins a new job, and does not go on with the saved one."""
        return not (self.resume or self.only)


def _completed(options: GradeOptions, last: Job) -> GradeOptions:
    """Return the options, with those that were left out taken from the last run."""
    # A roster that is given now replaces a saved gradebook, and the other way round.
    if options.roster:
        last = replace(last, gradebook=None, assignment=None)
    if options.gradebook:
        last = replace(last, roster=None)
    lacking = {name: value for name, value in vars(last).items() if getattr(options, name) is None}
    whole = replace(options, **lacking)
    if whole.gradebook and whole.half_marks is None and not whole.dry_run:
        raise InputError("--gradebook needs marks, so give --half-marks STUDENT")
    if whole.assignment is not None and not whole.gradebook:
        raise InputError("--assignment has no effect without --gradebook")
    return whole


def parse_deadline(text: str) -> datetime:
    """Return the last moment that is on time. A day lasts to its end, and so does a minute."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.strip()), time.max)
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"write the deadline as in '2026-11-04 23:59', not {text!r}") from None
    has_seconds = re.search(r"\d[ T]\d\d:?\d\d:?\d\d", text)
    return moment if has_seconds else moment.replace(second=59)


def require_room(options: GradeOptions, *read: tuple[str, str | Path | None]) -> list[Path]:
    """Refuse options that would write over a file that is `read`, or write one file twice.

    Each of `read` is what a file is used for, and its path. Return the instructor's own files, so
    that none of them is taken for a student's.
    """
    output, gradebook, sheet = options.output, options.gradebook, options.decisions
    feedback, class_list = options.feedback, gradebook or options.roster
    uses = {
        "--output": output,
        "the saved results": output and results_file(output),
        "the upload file": gradebook and upload_file(gradebook),
        "--decisions": sheet,
        "the sheet's added rows": sheet and added_file(sheet),
        "--feedback": feedback if feedback and is_zip(feedback) else None,
    }
    written = {use: path for use, path in uses.items() if path}
    require_apart(written, ("the class list", class_list), *read)
    return [*filter(None, (feedback, class_list)), *written.values()]


# What a run gives back


@dataclass(frozen=True)
class Grading:
    """What `grade` found. A dry run has no `round_set`, and its places have no totals."""

    places: list[Place]  # the ranking, with the highest total first
    account: Account
    round_set: RoundSet | None
    unowned: list[str]  # the files that are no code, and are nobody's
    no_marks: str = ""  # why the student who was chosen for half marks will not do

    @property
    def is_settled(self) -> bool:
        """Whether nothing is in doubt, and every hand-in that is needed for a mark could be run."""
        is_lacking = any(place.mark is None for place in _not_graded(self.places))
        return not self.account.doubts and not (self.round_set and is_lacking)


@dataclass(eq=False)
class Interrupted(KeyboardInterrupt):
    """Ctrl-C was pressed while hand-ins were running."""

    round_set: RoundSet
    places: list[Place]  # the ranking of those who were done
    students: int  # how many there are in all


# The run


def grade(
    downloads: Iterable[str | Path] | str | Path = (),
    options: GradeOptions | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Grading:
    """Grade all hand-ins in these files, folders and archives, and write what `options` ask for.

    This runs other people's code. With `options.resume`, the downloads of earlier runs count too.
    `on_progress` is told how many students are done, of how many.
    """
    named = map(Path, [downloads] if isinstance(downloads, str | Path) else downloads)
    options = options or GradeOptions()
    with ExitStack() as stack, finishing_every_output():
        folder = TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder))
        if options.output and not options.dry_run:
            stack.enter_context(alone_with(options.output))

        # Read what the instructor gave us.
        last = _last_results(options)
        saved = Saved() if options.is_afresh else last
        options = _completed(options, saved.job)
        class_list = options.gradebook or options.roster
        roster = Roster(class_list) if class_list else None
        book = Gradebook(roster, options.assignment) if roster and options.gradebook else None
        sheet = _open_sheet(options, last.job.decisions)
        saved.job = Job(**{each.name: getattr(options, each.name) for each in fields(Job)})

        # Find the work, and whose it is.
        every = all_downloads(named, saved)
        ours = require_room(options, *(("a download", each.path) for each in every))
        found = find_submissions(every, scratch, ours, saved.is_class)
        if not (seen := work_seen(found.submissions, saved)):
            names = ", ".join(each.name for each in every)
            raise InputError(
                f"{names} has no Python files to grade" if names else "name a download"
            )
        for told in filter(None, (found, book)):
            log.info(str(told))
        # Only now may the record change, since `work_seen` compares with it as it was.
        saved.downloads, saved.is_class = every, found.is_class
        saved.work = {str(n): each for n, each in enumerate(seen)}
        work = with_additions(latest_work(seen, saved), sheet, scratch)
        students = students_of(work, roster, sheet)
        for student in students:
            choose_hand_in(student, saved, scratch)
            student.is_late = is_late(student, roster, options.deadline)
            if book and student.entry:
                student.is_excused = book.is_excused(student.entry, has_work=bool(student.counted))

        round_set = None
        if not options.dry_run:
            round_set = _round_set(
                options, last.settings.get("seed"), is_class=bool(roster or students[1:])
            )
            if options.output:
                saved.require_settings(round_set.summary(), options.output)
        # The sheet is written now, so that the instructor can edit it while the class runs.
        sheet.write(readings_of(work, students))
        if not any(student.counted for student in students):
            raise InputError(f"{sheet.path} leaves out every submission")

        done, remarks, no_marks = "found", list[str](), ""
        if round_set:
            name = options.half_marks
            half = None if name is None else student_named(name, students)
            places = _run_hand_ins(round_set, students, options, saved, scratch, on_progress)
            done = "graded"
            if half:
                done = "marked"
                places, remarks, no_marks = _give_marks(round_set, places, half)
            remarks = _write_results(
                round_set, places, options, None if no_marks else book, remarks
            )
        else:
            places = [
                Place(each, Grade(each.hand_in, Transcript(stopped=each.hand_in.trouble)))
                for each in students
            ]
        remarks += _loose_ends(places, sheet, options.deadline)
        account = Account(places, bool(roster), done, remarks)
        return Grading(places, account, round_set, found.unowned, no_marks)


def _last_results(options: GradeOptions) -> Saved:
    """Return the saved results. A run that begins afresh needs only their seed and their sheet."""
    if output := options.output:
        if options.resume and not results_file(output).exists():
            log.warning(f"There is no {results_file(output)} to resume from.")
        if not options.is_afresh:
            return read_saved(output)
        with suppress(InputError):
            return read_saved(output, only_the_job=True)
    return Saved()


def _open_sheet(options: GradeOptions, last: Path | None) -> Decisions:
    """Return the sheet. Refuse a new one if that would drop the decisions in the `last` run's."""
    path = options.decisions
    if path and last and not path.exists():
        if Decisions(last).typed:
            raise InputError(
                f"there is no {path}, and the decisions so far are in {last}: name that"
            )
        if not last.exists() and not options.is_afresh:
            raise InputError(
                f"{last} is gone, and with it any decisions: put it back, or name its new place "
                "with --decisions. An empty file will do if it had none"
            )
    return Decisions(path)


def _round_set(options: GradeOptions, last_seed: int | None, is_class: bool) -> RoundSet:
    """Return the rounds that every hand-in plays."""
    if options.feedback:
        prepare_feedback(options.feedback)
    rules, words, settings = options.rules, options.words, options.settings
    if words is None:
        words = load_words(alphabet=rules.alphabet)
    if patterns := tuple(options.patterns or ()):
        settings = Settings(max(map(len, patterns)), len(patterns))
    seed = _seed(options, last_seed, is_class)
    allowance = Allowance(options.time_limit, options.memory_limit)
    return RoundSet(RunSetup(words, rules, seed, settings, allowance, patterns or None))


def _seed(options: GradeOptions, last: int | None, is_class: bool) -> int:
    """Return the seed. A class gets one that no hand-in can know, which its --output keeps."""
    if options.seed is not None:
        return int(options.seed)
    if last is not None and not (
        options.is_afresh and (last in PUBLISHED_SEEDS or options.patterns)
    ):
        return last
    if options.patterns or not is_class:
        return DEFAULT_SEED
    seed = 10**8 + secrets.randbelow(9 * 10**8)
    where = f"It is kept for {options.output}" if options.output else "--seed plays it again"
    log.warning(f"The class plays the secret seed {seed}. {where}.")
    return seed


def _run_hand_ins(
    round_set: RoundSet,
    students: list[Student],
    options: GradeOptions,
    saved: Saved,
    scratch: Path,
    on_progress: Callable[[int, int], object] | None,
) -> list[Place]:
    """Run each hand-in whose answers are not saved, and return the ranking.

    A group's hand-in is run once for all its members.
    """
    output, named = options.output, [student_named(name, students) for name in options.only]
    for student in named:
        if not student.hand_in.files:
            raise InputError(
                f"cannot grade {student.shown} again: name a download with their files"
            )
    again = {student.run_key for student in named}
    # With --only, the instructor has read the code of only those whom it names.
    trusted = {student.run_key for student in named or students if options.unconfined}

    places, waiting = [], defaultdict[str, list[Student]](list)
    for student in named if named and not saved.transcripts else students:
        key, hand_in = student.run_key, student.hand_in
        told = None if hand_in.trouble else saved.transcripts.get(key)
        grade = round_set.grade(hand_in, told or Transcript(stopped=hand_in.trouble or GONE))
        if hand_in.files and (not told or key in again or (key in trusted and grade.is_hampered)):
            waiting[key].append(student)
            saved.transcripts.pop(key, None)
        else:
            places.append(_place(student, grade))
    if output:
        saved.write(output, options.is_afresh)

    # The tester that hand-ins can read must not hold the seed of their rows.
    with closing(Workspace(replace(round_set.setup, seed=DEFAULT_SEED), scratch)) as workspace:
        log.info(
            "Hand-ins run unconfined, with all your rights." if options.unconfined else protection()
        )
        # Finding a small example takes time, which is spent only if somebody can see the example.
        shrinks = bool(output or options.feedback or len(waiting) == 1)
        runs, groups = [], [*waiting.items()]
        for key, (first, *_) in groups:
            around = Surroundings.OPEN if key in trusted else Surroundings.CONFINED
            runs.append(
                partial(
                    run_hand_in,
                    round_set,
                    workspace,
                    around,
                    first.hand_in,
                    first.decision.seconds,
                    shrinks,
                )
            )
        try:
            with closing(run_side_by_side(workspace, runs, options.jobs)) as finished:
                for number, transcript in finished:
                    key, group = groups[number]
                    grade = round_set.grade(group[0].hand_in, transcript)
                    if output and grade.is_graded:
                        saved.add(output, key, transcript)
                    places += [_place(student, grade) for student in group]
                    if on_progress:
                        on_progress(len(places), len(students))
        except KeyboardInterrupt:
            raise Interrupted(round_set, ranked(places), len(students)) from None
    return ranked(places)


def _place(student: Student, grade: Grade) -> Place:
    """Return a student's place. If our confinement may have cost them points, that is a doubt."""
    if grade.is_hampered and student.counted and student.decision.mark is None:
        question = (
            "Did it lose points because it was refused something outside its folder? Its notes say "
            "what. Set its mark, or read its code and run it again with --only and --unconfined."
        )
        student.doubts += (Doubt((student.counted.path,), question),)
    return Place(student, grade)


def _give_marks(
    round_set: RoundSet, places: list[Place], half: Student
) -> tuple[list[Place], list[str], str]:
    """Return the places with their marks, any warnings, and why `half` will not do, if so.

    The last is not raised, because hours of results are worth having without marks too.
    """
    warnings, no_marks = [], ""
    try:
        places = with_marks(places, half)
        if may_move(places, half):
            warnings.append(
                "What is still open could move the top total or that of the half-marks student, "
                "so the other marks may move too."
            )
    except InputError as error:
        if not half_marks_place(places, half) and any(place.student.doubts for place in places):
            warnings.append(as_sentence(f"{error} until the doubts are settled"))
        else:
            no_marks = str(error)
    if not round_set.setup.patterns and (seed := round_set.setup.seed) in PUBLISHED_SEEDS:
        warnings.append(
            f"The marks come from seed {seed}, which is public: a hand-in could hold its answers. "
            "Choose your own with --seed."
        )
    return places, warnings, no_marks


def _write_results(
    round_set: RoundSet,
    places: list[Place],
    options: GradeOptions,
    book: Gradebook | None,
    warnings: list[str],
) -> list[str]:
    """Write the ranking, the upload file and the feedback.

    Return a sentence for each mark that has changed, then `warnings`, and then the gradebook's own.
    """
    changes = []
    if options.output:
        changes = write_marks(options.output, ranking_csv(places), marks_in_ranking)
    if book:
        marks = {
            entry: place.mark
            for place in places
            if (entry := place.student.entry)
            and place.mark is not None
            and not place.student.is_test
        }
        warnings = [*warnings, *book.cautions(marks)]
        path = book.upload_file
        uploaded = write_marks(path, book.upload(marks), partial(marks_in_upload, book.title))
        log.info(f"Wrote {counted(len(marks), 'mark')} to {path}.")
        changes = changes or uploaded
    if options.feedback:
        write_feedback(options.feedback, round_set, places)
    return changes + warnings


def _not_graded(places: list[Place]) -> list[Place]:
    """Return the places of those who handed something in, but have no total."""
    return [place for place in places if place.student.counted and not place.grade.is_graded]


def _loose_ends(places: list[Place], sheet: Decisions, deadline: datetime | None) -> Iterator[str]:
    """Yield a sentence for each thing that was left out, is not known, or is still to be done."""
    students = [place.student for place in places]
    if left_out := sum(decision.leaves_out for decision in sheet.typed):
        yield f"{sheet.path} leaves out {counted(left_out, 'submission')}."
    if deadline and (unknown := sum(s.is_late is None for s in students if s.counted)):
        yield f"The time of {counted(unknown, 'submission')} is not known."
    if failures := len(_not_graded(places)):
        yield f"{counted(failures, 'student')} could not be graded: no total is given."
    if any(student.doubts for student in students):
        where = (
            f"in {sheet.path}, and run this again" if sheet.path else "with --decisions FILE.csv"
        )
        yield f"A doubt holds back only its own mark. Settle it {where}."
