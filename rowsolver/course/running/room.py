"""The room in which hand-ins sit an exam: each gets a fresh folder, a process and the rounds."""

import re
import time
from contextlib import suppress
from dataclasses import replace

from rowsolver.course.exam import Exam
from rowsolver.course.results import Answer, Round, Status, Submission, Transcript, Trouble
from rowsolver.course.running.homes import Homes
from rowsolver.course.running.supervisor import Stopped, Worker
from rowsolver.course.shrinking import shrink
from rowsolver.files import bundled
from rowsolver.patterns import abbreviate

SHRINK_SECONDS = 3


class ExamRoom:
    def __init__(self, exam: Exam, homes: Homes, shrinks: bool) -> None:
        self._exam, self._homes, self._shrinks = exam, homes, shrinks

    def sit(self, submission: Submission) -> Transcript:
        if submission.trouble:
            return Transcript(stopped=submission.trouble)
        try:
            with self._homes.worker(submission.files) as worker:
                transcript = self._play(worker, submission)
                if not transcript.stopped:
                    return self._with_smallest_loss(transcript, worker, submission)
        except Stopped as stop:
            return Transcript(stopped=stop.trouble)
        except Exception as error:  # no one student stops the class
            return Transcript(stopped=Trouble(Status.NOT_GRADED, f"the grader failed: {error}"))
        if self._lost_round(transcript, submission):
            with suppress(Stopped, OSError), self._homes.worker(submission.files) as worker:
                worker.allow(SHRINK_SECONDS)
                worker.answer(), worker.answer()  # its author and ID
                return self._with_smallest_loss(transcript, worker, submission)
        return transcript

    def _play(self, worker: Worker, submission: Submission) -> Transcript:
        began, stopped = time.monotonic(), None
        names: list[Answer] = []
        answers: list[Answer] = []
        try:
            names += [worker.answer(), worker.answer()]
            for pattern in self._exam.patterns:
                answers.append(_in_own_words(worker.ask(pattern), submission))
        except Stopped as stop:
            stopped = _renamed(stop.trouble, submission)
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
            nameless=next((_renamed(n, submission) for n in names if isinstance(n, Trouble)), None),
            packages=_named_in(submission, worker.packages),
            printed=worker.printed(),
        )

    def _lost_round(self, transcript: Transcript, submission: Submission) -> Round | None:
        grade = self._exam.grade(submission, transcript)
        return grade.worst_round if self._shrinks and grade.is_graded else None

    def _with_smallest_loss(
        self, transcript: Transcript, worker: Worker, submission: Submission
    ) -> Transcript:
        """Nothing that happens here changes the mark."""
        lost = self._lost_round(transcript, submission)
        if not lost:
            return transcript
        answers = dict(reversed([*zip(self._exam.patterns, transcript.answers, strict=False)]))

        def play(pattern: str) -> Round:
            answers[pattern] = _in_own_words(worker.ask(pattern), submission)
            return self._exam.round(pattern, answers[pattern])

        smallest = lost.best.pattern
        worker.allow(SHRINK_SECONDS)
        with suppress(Stopped):
            for smaller in shrink(lost, play):
                smallest = smaller.best.pattern
        return replace(transcript, smallest_loss=(smallest, answers[smallest]))


def _in_own_words(answer: Answer, submission: Submission) -> Answer:
    return answer if isinstance(answer, str) else _renamed(answer, submission)


def _renamed(trouble: Trouble, submission: Submission) -> Trouble:
    """The student knows the hand-in by the name that they gave it."""
    place = trouble.place
    if place.startswith(f"{bundled.HAND_IN.name},"):
        place = submission.own_name + place.removeprefix(bundled.HAND_IN.name)
    return replace(trouble, place=place)


def _named_in(submission: Submission, packages: set[str]) -> tuple[str, ...]:
    """The packages that the student asked for, and not those that these import in turn."""
    files = [path for name, path in submission.files.items() if packages and name.endswith(".py")]
    names = {word for path in files for word in re.findall(r"\w+", path.read_text("latin-1"))}
    return tuple(sorted(packages & names))
