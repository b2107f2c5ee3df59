"""The room in which hand-ins sit an exam: each gets a fresh folder, a process and the rounds."""

import logging
import re
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace

from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, HandIn, Transcript
from rowsolver.course.testing.causes import in_own_words, own_place, renamed
from rowsolver.course.testing.player import Player
from rowsolver.course.testing.shrinking import smallest
from rowsolver.machine.pools import job_count
from rowsolver.patterns import abbreviate
from rowsolver.running.answers import Answer, Status, Stopped, Trouble
from rowsolver.running.homes import Homes
from rowsolver.running.supervisor import Company, Worker

log = logging.getLogger(__name__)

SHRINK_SECONDS = 2


class ExamRoom:
    def __init__(self, exam: Exam, homes: Homes, company: Company, shrinks: bool = False) -> None:
        self._exam, self._homes, self._company, self._shrinks = exam, homes, company, shrinks

    def sit(self, hand_in: HandIn, seconds: float | None = None) -> Transcript:
        """`seconds` replaces the paper's time limit."""
        if hand_in.trouble:
            return Transcript(stopped=hand_in.trouble)
        try:
            with self._homes.worker(hand_in.files, self._company, seconds=seconds) as worker:
                transcript = self._play(worker, hand_in)
        except Stopped as stop:
            return Transcript(stopped=stop.trouble)
        except Exception as error:  # no one student stops the class
            return Transcript(stopped=Trouble(Status.NOT_GRADED, f"the grader failed: {error}"))
        with suppress(Stopped, OSError):  # nothing that happens here changes the mark
            if self._shrinks and (lost := self._smallest_loss(transcript, hand_in)):
                return replace(transcript, smallest_loss=(lost.example, lost.answer))
        return transcript

    def sit_all(
        self, sittings: Sequence[tuple[HandIn, float | None]], jobs: int
    ) -> Generator[tuple[int, Transcript], None, None]:
        """Each by its number, as it ends. Closing this ends those that are still running."""
        if job_count(jobs) > job_count(None):
            jobs = job_count(None)
            log.warning(f"Running {jobs} at a time, one to a core: hand-ins race the clock.")
        with ThreadPoolExecutor(jobs) as pool:
            try:
                running = {pool.submit(self.sit, *each): n for n, each in enumerate(sittings)}
                while running:
                    # Windows hears Ctrl-C only between waits.
                    finished, _ = wait(running, 0.1, FIRST_COMPLETED)
                    yield from ((running.pop(done), done.result()) for done in finished)
            finally:
                self._homes.stop.set()
                pool.shutdown(cancel_futures=True)

    def _play(self, worker: Worker, hand_in: HandIn) -> Transcript:
        began, stopped, own_name = time.monotonic(), None, hand_in.own_name
        names: list[Answer] = []
        answers: list[Answer] = []
        try:
            worker.load()
            names += [worker.call(name) for name in Signature._fields]
            for pattern in self._exam.patterns:
                answers.append(in_own_words(worker.fill(pattern), own_name))
        except Stopped as stop:
            stopped = renamed(stop.trouble, own_name)
            if stopped.status == Status.TIMED_OUT:
                pattern = abbreviate(self._exam.patterns[len(answers)])
                doing = f"on {pattern}" if names else "while it was imported"
                stopped = replace(stopped, detail=f"{stopped.detail}, {doing}")
        seconds = time.monotonic() - began
        author, student_id = [name if isinstance(name, str) else "" for name in names] or ("", "")
        return Transcript(
            answers=tuple(answers),
            author=author,
            student_id=student_id,
            seconds=seconds,
            stopped=stopped,
            nameless=next((renamed(n, own_name) for n in names if isinstance(n, Trouble)), None),
            packages=_named_in(hand_in, worker.packages),
            printed=worker.printed(),
            needs={need: own_place(place, own_name) for need, place in worker.needs.items()},
        )

    def _smallest_loss(self, told: Transcript, hand_in: HandIn) -> Counterexample | None:
        grade = self._exam.grade(hand_in, told)
        if not grade.is_graded or not (worst := grade.worst_round):
            return None
        number = grade.rounds.index(worst)
        example = Example(self._exam.patterns[max(0, number - 100) : number + 1])
        player = Player(self._exam, self._homes, hand_in.files, hand_in.own_name, self._company)
        with closing(player):
            return smallest(
                Counterexample(example, told.answers[number], worst), player, SHRINK_SECONDS
            )


def _named_in(hand_in: HandIn, packages: set[str]) -> tuple[str, ...]:
    """The packages that the student asked for, and not those that these import in turn."""
    files = [path for name, path in hand_in.files.items() if packages and name.endswith(".py")]
    names = {word for path in files for word in re.findall(r"\w+", path.read_text("latin-1"))}
    return tuple(sorted(packages & names))
