"""Running a class on some cores, and saving each result."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

from rowsolver.course.exam import Exam
from rowsolver.course.results import Grade, Submission
from rowsolver.course.room import ExamRoom
from rowsolver.course.saved import SavedResults
from rowsolver.machine.pools import job_count
from rowsolver.running.homes import Homes
from rowsolver.running.supervisor import Company

log = logging.getLogger(__name__)


def grade_all(
    exam: Exam,
    submissions: Sequence[Submission],
    scratch: Path,
    *,
    jobs: int = 1,
    saved: SavedResults | None = None,
    shrinks: bool = False,
) -> Generator[Grade, None, None]:
    """Each grade as it is known. Closing this ends the hand-ins that are still running."""
    if job_count(jobs) > job_count(None):
        jobs = job_count(None)
        log.warning(f"Running {jobs} at a time, one to a core, because hand-ins race the clock.")
    homes = Homes(exam.paper, scratch)
    room = ExamRoom(exam, homes, Company.PACKAGES, shrinks)
    with closing(homes), ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(room.sit, each): each for each in submissions}
            while running:
                finished, _ = wait(running, 0.1, FIRST_COMPLETED)  # Windows hears Ctrl-C between
                for done in finished:
                    grade = exam.grade(running.pop(done), done.result())
                    if saved and grade.is_graded:
                        saved.add(grade.submission, grade.transcript)
                    yield grade
        finally:
            homes.stop.set()
            pool.shutdown(cancel_futures=True)
