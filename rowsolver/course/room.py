"""The room in which hand-ins sit an exam: each gets a fresh folder, a process and the rounds."""

import re
import time
from contextlib import closing, suppress
from dataclasses import replace

from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, Submission, Transcript
from rowsolver.course.testing.causes import in_own_words, own_place, renamed
from rowsolver.course.testing.player import Player
from rowsolver.course.testing.shrinking import smallest
from rowsolver.patterns import abbreviate
from rowsolver.running.answers import Answer, Status, Stopped, Trouble
from rowsolver.running.homes import Homes
from rowsolver.running.supervisor import Company, Worker

SHRINK_SECONDS = 2


class ExamRoom:
    def __init__(self, exam: Exam, homes: Homes, company: Company, shrinks: bool = False) -> None:
        self._exam, self._homes, self._company, self._shrinks = exam, homes, company, shrinks

    def sit(self, submission: Submission) -> Transcript:
        if submission.trouble:
            return Transcript(stopped=submission.trouble)
        try:
            with self._homes.worker(submission.files, self._company) as worker:
                transcript = self._play(worker, submission)
        except Stopped as stop:
            return Transcript(stopped=stop.trouble)
        except Exception as error:  # no one student stops the class
            return Transcript(stopped=Trouble(Status.NOT_GRADED, f"the grader failed: {error}"))
        with suppress(Stopped, OSError):  # nothing that happens here changes the mark
            if self._shrinks and (lost := self._smallest_loss(transcript, submission)):
                return replace(transcript, smallest_loss=(lost.example, lost.answer))
        return transcript

    def _play(self, worker: Worker, submission: Submission) -> Transcript:
        began, stopped, own_name = time.monotonic(), None, submission.own_name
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
            packages=_named_in(submission, worker.packages),
            printed=worker.printed(),
            needs={need: own_place(place, own_name) for need, place in worker.needs.items()},
        )

    def _smallest_loss(self, told: Transcript, submission: Submission) -> Counterexample | None:
        grade = self._exam.grade(submission, told)
        if not grade.is_graded or not (worst := grade.worst_round):
            return None
        number = grade.rounds.index(worst)
        example = Example(self._exam.patterns[max(0, number - 100) : number + 1])
        player = Player(
            self._exam, self._homes, submission.files, submission.own_name, self._company
        )
        with closing(player):
            return smallest(
                Counterexample(example, told.answers[number], worst), player, SHRINK_SECONDS
            )


def _named_in(submission: Submission, packages: set[str]) -> tuple[str, ...]:
    """The packages that the student asked for, and not those that these import in turn."""
    files = [path for name, path in submission.files.items() if packages and name.endswith(".py")]
    names = {word for path in files for word in re.findall(r"\w+", path.read_text("latin-1"))}
    return tuple(sorted(packages & names))
