"""Feedback: a page for each student and one for the class, or the same as text."""

import logging
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath

from rowsolver import limits
from rowsolver.alphabet import without_accents
from rowsolver.course.causes import cause_of, counterexample_lines, lines_to_paste, warnings_about
from rowsolver.course.exam import Exam
from rowsolver.course.grading.ranking import Place
from rowsolver.course.grading.records import ranking_table
from rowsolver.course.grading.students import Student
from rowsolver.course.hand_ins.listing import FEEDBACK_MARK
from rowsolver.course.results import Grade, Round
from rowsolver.explain import Mistake, explain, mistakes_in
from rowsolver.files.columns import counted
from rowsolver.files.writing import make_folder, require_writable, safe_file, write_file
from rowsolver.patterns import abbreviate

log = logging.getLogger(__name__)

CLASS_PAGE = "index.html"


def is_zip(target: Path) -> bool:
    return target.suffix.lower() == ".zip" and not target.is_dir()


def require_room_for(target: Path) -> None:
    """Refuse before the run, not after it."""
    if not is_zip(target):
        make_folder(target)
    require_writable(target if is_zip(target) else target / CLASS_PAGE)


def write_feedback(target: Path, exam: Exam, places: Sequence[Place]) -> None:
    """A zip goes to students, so it lacks the class's page."""
    places = [place for place in places if place.student.counted or place.mark is not None]
    if not is_zip(target):
        for place in places:
            write_file(target / page_name(place.student), _student_page(exam, place))
        write_file(target / CLASS_PAGE, _class_page(exam, places))
        return
    settled = [place for place in places if not place.student.doubts]
    pages = {_reply_to(place) or page_name(place.student): place for place in settled}
    with safe_file(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = FEEDBACK_MARK
        for name, place in pages.items():
            page = _student_page(exam, place).encode(errors="backslashreplace")
            archive.writestr(name.encode(errors="replace").decode(), page)
    if unnamed := sum(not _reply_to(place) for place in settled):
        log.warning(f"No system takes back {counted(unnamed, 'page')} of {target}: send by hand.")


def _reply_to(place: Place) -> str:
    """A system gives the page to whoever sent the submission. A decision may say otherwise."""
    student = place.student
    is_senders = student.counted and (student.name, student.lms_id) == (
        student.counted.sender,
        student.counted.lms_id,
    )
    return student.counted.origin.reply if student.counted and is_senders else ""


def _student_page(exam: Exam, place: Place) -> str:
    """Late work meets the same rows, so only the costliest are shown, even in what it printed."""
    from rowsolver.pages import render

    grade = place.grade
    rows = [{best.pattern, abbreviate(best.pattern), best.row} for best in exam.best]
    for own, played in zip(rows, grade.rounds, strict=False):
        own.add(played.row or played.best.pattern)
    hidden = set[str]().union(*rows).difference(*(rows[n] for n in grade.costliest_rounds))

    def masked(text: object) -> str:
        return re.sub(
            r"[\w-]+(\.\.\.)?", lambda run: "[a row]" if run[0] in hidden else run[0], str(text)
        )

    return render(
        "student.html",
        exam.paper.rules.alphabet,
        exam=exam,
        grade=place.grade,
        place=place,
        costs=costs(exam, place.grade),
        warnings=warnings_about(place.grade.transcript),
        masked=masked,
        mistakes=partial(_mistakes, exam),
        smallest=_smallest(exam, place.grade, masked),
    )


def costs(exam: Exam, grade: Grade) -> list[str]:
    """Where the points went, the most first."""
    found, rounds = [], [*enumerate(grade.rounds, 1)]
    if unplayed := exam.best[len(rounds) :]:
        which = f"Rounds {len(rounds) + 1} to {len(exam.best)} were"
        which = which if unplayed[1:] else f"Round {len(exam.best)} was"
        found.append((sum(fill.score for fill in unplayed), f"{which} not played: {grade.trouble}"))
    for is_fault, what in (
        (True, "scored nothing"),
        (False, "had a legal fill that was not the best"),
    ):
        if lost := [(n, r) for n, r in rounds if r.is_lost and bool(r.fault) == is_fault]:
            number, worst = max(lost, key=lambda pair: pair[1].loss)
            told = f"{counted(len(lost), 'round')} {what}"
            if number - 1 in grade.costliest_rounds:
                told += f"; see round {number}: {worst.fault or worst.overlooked}"
            found.append((sum(played.loss for _, played in lost), told))
    found.sort(key=lambda pair: -pair[0])
    return [f"{counted(float(points), 'point')}. {told}." for points, told in found]


def _class_page(exam: Exam, places: Sequence[Place]) -> str:
    from rowsolver.pages import render

    graded = [place.grade for place in places if place.grade.is_graded]
    fifths = Counter(
        min(19 + (grade.share >= 1), max(0, int(20 * grade.share + 1e-9))) for grade in graded
    )
    bins = [(5 * n, min(100, 5 * n + 4), fifths[n]) for n in range(21)]
    return render(
        "class.html",
        exam=exam,
        places=places,
        table=ranking_table(places)[0],
        links=[page_name(place.student) for place in places],
        bins=bins,
    )


def page_name(student: Student) -> str:
    """Readable, safe on every system, and another for each student."""
    letters = re.sub(r"\W+", "-", without_accents(student.name).lower()).strip("-")[:50]
    number = f"{zlib.crc32(student.key.encode(errors='replace')):08x}"
    number = student.lms_id if re.fullmatch("[0-9]{1,30}", student.lms_id) else number
    return f"{letters or 'student'}-{number}.html"


def feedback_lines(exam: Exam, grade: Grade) -> Iterator[str]:
    if lost := costs(exam, grade) if grade.is_graded else []:
        yield from ("What cost the most", *(f"  {cost}" for cost in lost), "")
    for number, played in enumerate(grade.rounds, 1):
        if played.is_lost:
            yield from _round_lines(exam, f"Round {number}", played)
    if printed := grade.transcript.printed:
        yield from ("The end of what it printed", *(f"  {s}" for s in printed.split("\n")), "")
    if small := grade.smallest_loss:
        yield from ("The smallest example found", f"  {cause_of(small, grade.transcript.needs)}")
        yield from (*(f"  {line}" for line in counterexample_lines(small)), "")


def _round_lines(exam: Exam, title: str, played: Round) -> Iterator[str]:
    yield f"{title} lost {played.loss}" + f": {played.fault or played.overlooked}"
    yield f"  pattern  {played.best.pattern}"
    if played.row is not None:
        yield f"  hand-in  {played.row} ({played.score})"
    yield f"  best     {played.best}"
    yield from (f"  {mistake}" for mistake in _mistakes(exam, played))
    yield ""


def _mistakes(exam: Exam, played: Round) -> list[Mistake]:
    if played.row is None or played.fault or len(played.row) > limits.EXPLAIN_CELLS:
        return []
    return [*mistakes_in(exam.engines.dp.recurrence(played.best.pattern), played.row)]


def _smallest(exam: Exam, grade: Grade, masked: Callable[[str], str]) -> dict[str, object] | None:
    """What the page shows of the smallest loss."""
    lost = grade.smallest_loss
    if lost is None or len(lost.played.best.pattern) > limits.EXPLAIN_CELLS:
        return None
    if any(masked(pattern) != pattern for pattern in lost.example.patterns):
        return None  # It could not be cut down, and needs rows that are not shown.
    dp, played = exam.judge_of(lost.example).engines.dp, lost.played
    return {
        "cause": cause_of(lost, grade.transcript.needs),
        "lines": counterexample_lines(lost),
        "paste": lines_to_paste(lost.example, exam, PurePath(grade.hand_in.own_name)),
        "explanation": explain(dp, played.best.pattern, None if played.fault else played.row),
    }
