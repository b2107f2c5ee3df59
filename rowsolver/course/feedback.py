"""Feedback: a page for each student and one for the class, or the same as text."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rowsolver import limits
from rowsolver.course.exam import Exam
from rowsolver.course.ranking import Place
from rowsolver.course.records import ranking_table
from rowsolver.course.results import Grade, Round, Submission
from rowsolver.explain import Explanation, Mistake, explain, mistakes_in
from rowsolver.files.accents import without_accents
from rowsolver.files.atomic import write_text

CLASS_PAGE = "index.html"


def write_feedback(folder: Path, exam: Exam, places: Sequence[Place]) -> None:
    from rowsolver.pages import render

    for place in places:
        page = render(
            "student.html",
            exam=exam,
            grade=place.grade,
            mark=place.mark,
            mistakes=partial(_mistakes, exam),
            explanation=_explanation(exam, place.grade.smallest_loss),
        )
        write_text(folder / page_name(place.grade.submission), page)
    graded = [place.grade for place in places if place.grade.is_graded]
    fifths = Counter(min(20, max(0, int(20 * grade.share + 1e-9))) for grade in graded)
    bins = [(5 * n, min(100, 5 * n + 4), fifths[n]) for n in range(21)]
    page = render(
        "class.html",
        exam=exam,
        places=places,
        table=ranking_table(places)[0],
        links=[page_name(place.grade.submission) for place in places],
        bins=bins,
    )
    write_text(folder / CLASS_PAGE, page)


def page_name(submission: Submission) -> str:
    """Readable, safe on every system, and another for each student."""
    letters = re.sub(r"\W+", "-", without_accents(submission.student).lower()).strip("-")[:50]
    number = submission.lms_id or f"{zlib.crc32(submission.key.encode(errors='replace')):08x}"
    return f"{letters or 'student'}-{number}.html"


def feedback_lines(exam: Exam, grade: Grade) -> Iterator[str]:
    for number, played in enumerate(grade.rounds, 1):
        if played.is_lost:
            yield from _round_lines(exam, f"Round {number}", played)
    if len(grade.rounds) < len(exam.patterns):
        unplayed = f"{len(grade.rounds) + 1} to {len(exam.patterns)}"
        yield from (f"Rounds {unplayed} were not played: {grade.trouble}.", "")
    if grade.smallest_loss:
        yield from _round_lines(exam, "The smallest losing pattern found", grade.smallest_loss)


def _round_lines(exam: Exam, title: str, played: Round) -> Iterator[str]:
    yield f"{title} lost {played.loss}" + (f": {played.fault}" if played.fault else "")
    yield f"  pattern  {played.best.pattern}"
    if played.row is not None:
        yield f"  hand-in  {played.row} ({played.score})"
    yield f"  best     {played.best}"
    yield from (f"  {mistake}" for mistake in _mistakes(exam, played))
    yield ""


def _mistakes(exam: Exam, played: Round) -> list[Mistake]:
    if played.row is None or played.fault or len(played.row) > limits.EXPLAIN_CELLS:
        return []
    return mistakes_in(exam.engines.dp, played.best.pattern, played.row)


def _explanation(exam: Exam, played: Round | None) -> Explanation | None:
    if played is None or len(played.best.pattern) > limits.EXPLAIN_CELLS:
        return None
    return explain(exam.engines.dp, played.best.pattern, None if played.fault else played.row)
