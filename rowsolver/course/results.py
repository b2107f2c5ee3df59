"""The things that grading passes along: hand-ins, what they answered, and grades."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rowsolver.fill import Fill
from rowsolver.patterns import BLANK
from rowsolver.running.answers import Answer, Status, Trouble
from rowsolver.scoring import shortfall


@dataclass(frozen=True)
class HandIn:
    """What is run for a student. Where there is nothing to run, it has a `trouble` instead."""

    file: str  # where it was found, as the instructor would look for it
    files: Mapping[str, Path] = field(default_factory=dict)  # by the names they are run under
    own_name: str = ""  # it is run as scrabblerow.py
    notes: tuple[str, ...] = ()
    trouble: Trouble | None = None
    helpers: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()  # the student's other files that define fill_words
    rivals: tuple[str, ...] = ()  # files that may be meant instead
    likeness: str | None = None  # equal for one program under other names
    checksum: str = ""  # of `files`


NOTHING_HANDED_IN = Trouble(Status.NO_HAND_IN, "nothing was handed in")


@dataclass(frozen=True)
class Example:
    """Patterns to play in this order. `words` and `lengths` replace the tester's own."""

    patterns: tuple[str, ...]
    words: tuple[str, ...] | None = None
    lengths: tuple[int, int] | None = None  # minlen and maxlen


@dataclass(frozen=True)
class Transcript:
    """What a hand-in did. All else is worked out from this, so this is what gets saved."""

    answers: tuple[Answer, ...] = ()
    author: str = ""
    student_id: str = ""
    seconds: float = 0.0
    stopped: Trouble | None = None
    nameless: Trouble | None = None  # from author() or student_id()
    packages: tuple[str, ...] = ()  # that it imported from outside the standard library
    smallest_loss: tuple[Example, Answer] | None = None  # with the answer to its last pattern
    printed: str = ""  # the end of it
    needs: Mapping[str, str] = field(default_factory=dict)  # as the driver has them
    refused_from: int | None = None  # how many rounds it had played when it was first refused


@dataclass(frozen=True)
class Round:
    """One finished round. `fault` says why it scored nothing; `position` (from 1) says where."""

    best: Fill
    row: str | None
    score: float
    fault: str | None = None
    position: int | None = None
    overlooked: str | None = None  # why a legal fill is not the best

    @property
    def loss(self) -> float:
        return shortfall(self.best.score, self.score)

    @property
    def is_lost(self) -> bool:
        return bool(self.fault) or self.loss > 0


@dataclass(frozen=True)
class Counterexample:
    """An example whose last pattern was lost."""

    example: Example
    answer: Answer
    played: Round

    @property
    def kind(self) -> tuple[int, str]:
        """Equal for faults that are likely to be one. The graver sort first."""
        if isinstance(self.answer, Trouble):
            raised = f"{self.answer.detail.partition(':')[0]} {self.answer.place}"
            return 0, raised if self.answer.status == Status.RAISED else self.answer.status
        pattern = self.played.best.pattern
        if len(self.answer) != len(pattern):
            return 1, "length"
        if any(
            given not in (BLANK, cell) for given, cell in zip(pattern, self.answer, strict=True)
        ):
            return 1, "given letter"
        return (1, "word") if self.played.fault else (2, "points")

    @property
    def is_hang(self) -> bool:
        return self.kind == (0, Status.TIMED_OUT)

    @property
    def is_endless(self) -> bool:
        """Whether it hung on an example so small that mere slowness cannot be the cause."""
        return self.is_hang and bool(self.example.words) and len(self.example.patterns[-1]) <= 12


@dataclass(frozen=True)
class Grade:
    hand_in: HandIn
    transcript: Transcript
    rounds: tuple[Round, ...] = ()
    smallest_loss: Counterexample | None = None
    optimum: float = 0

    @property
    def trouble(self) -> Trouble:
        """What stopped the hand-in, or else the first thing that went wrong."""
        told = self.transcript
        troubles = (told.stopped, told.nameless, *told.answers)
        return next((each for each in troubles if isinstance(each, Trouble)), Trouble(Status.OK))

    @property
    def is_graded(self) -> bool:
        return self.trouble.status != Status.NOT_GRADED and self.trouble != NOTHING_HANDED_IN

    @property
    def total(self) -> float:
        return sum(played.score for played in self.rounds)

    @property
    def share(self) -> float:
        is_whole = not self.optimum or not shortfall(self.optimum, self.total)
        return 1.0 if is_whole else float(self.total / self.optimum)

    @property
    def optimal_rows(self) -> int:
        return sum(not played.is_lost for played in self.rounds)

    @property
    def illegal_rows(self) -> int:
        return sum(bool(played.fault) for played in self.rounds)

    @property
    def costliest_rounds(self) -> list[int]:
        """The numbers, from 0, of the three rounds that lost the most. The costliest is first."""
        lost = [number for number, played in enumerate(self.rounds) if played.is_lost]
        return sorted(lost, key=lambda number: -self.rounds[number].loss)[:3]

    @property
    def is_hampered(self) -> bool:
        """Whether it lost points once the grader had refused it something."""
        first, stopped = self.transcript.refused_from, self.transcript.stopped
        return first is not None and bool(stopped or any(r.is_lost for r in self.rounds[first:]))
