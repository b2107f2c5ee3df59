"""The values that testing and grading pass along.

A `HandIn` is run, and all that it did is its `Transcript`. Each answer in that is scored as a
`Round`, and the rounds make a `Grade`. An `Example` is a few patterns to play, with words of its
own, and a `Counterexample` is one on which the hand-in lost points.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rowsolver.fill import Fill
from rowsolver.patterns import BLANK
from rowsolver.running.answers import Answer, Status, Trouble
from rowsolver.scoring import shortfall


@dataclass(frozen=True)
class HandIn:
    """The files that are run for a student. If there is nothing to run, `trouble` says why."""

    file: str  # where it was found, as the instructor would look for it
    files: Mapping[str, Path] = field(default_factory=dict)  # by the names they are run under
    own_name: str = ""  # the student's name for the file that is run as scrabblerow.py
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

    @property
    def earlier(self) -> tuple[str, ...]:
        """The patterns before the last. They matter only if the hand-in remembers something."""
        return self.patterns[:-1]

    @property
    def last_alone(self) -> "Example":
        """The same example, without its earlier patterns."""
        return self.with_patterns(self.patterns[-1:])

    def with_patterns(self, patterns: Iterable[str]) -> "Example":
        """Return an example with these patterns, and the same words and lengths."""
        return replace(self, patterns=tuple(patterns))


@dataclass(frozen=True)
class Transcript:
    """All that a hand-in did in the graded run. It is saved, and grades are worked out from it."""

    answers: tuple[Answer, ...] = ()
    author: str = ""
    student_id: str = ""
    seconds: float = 0.0
    stopped: Trouble | None = None  # what ended the run early
    nameless: Trouble | None = None  # what went wrong in author() or student_id()
    packages: tuple[str, ...] = ()  # that it imported from outside the standard library
    smallest_loss: tuple[Example, Answer] | None = None  # with the answer to its last pattern
    printed: str = ""  # its last lines
    needs: Mapping[str, str] = field(default_factory=dict)  # see running/confinement.py
    refused_from: int | None = None  # how many rounds it had played when it was first refused


@dataclass(frozen=True)
class Round:
    """One scored answer: the hand-in's `row`, if it returned one, beside the `best` fill.

    If it scored nothing, `fault` says why, and `position` (from 1) says where.
    """

    best: Fill
    row: str | None
    score: float
    fault: str | None = None
    position: int | None = None
    overlooked: str | None = None  # why a legal fill is not the best

    @property
    def loss(self) -> float:
        """The points by which the round falls short of the best fill."""
        return shortfall(self.best.score, self.score)

    @property
    def is_lost(self) -> bool:
        """Whether the answer was anything but a legal fill with the best score."""
        return bool(self.fault) or self.loss > 0


HANG = 0, Status.TIMED_OUT  # the `kind` of a counterexample that ran out of time


@dataclass(frozen=True)
class Counterexample:
    """An example, with the hand-in's `answer` to its last pattern and how that was scored.

    It is shown to a student only if that round was lost.
    """

    example: Example
    answer: Answer
    played: Round

    @property
    def kind(self) -> tuple[int, str]:
        """A key that is equal for faults that probably have one cause. Graver ones sort first."""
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
        """Whether the hand-in was stopped for taking too long."""
        return self.kind == HANG

    @property
    def is_endless(self) -> bool:
        """Whether it hung on an example so small that mere slowness cannot be the cause."""
        return self.is_hang and bool(self.example.words) and len(self.example.patterns[-1]) <= 12


@dataclass(frozen=True)
class Grade:
    """A hand-in's scored run. `optimum` is the best total over all rounds, played or not."""

    hand_in: HandIn
    transcript: Transcript
    rounds: tuple[Round, ...] = ()
    smallest_loss: Counterexample | None = None
    optimum: float = 0

    @property
    def trouble(self) -> Trouble:
        """What stopped the hand-in, or else the first thing that went wrong, or else "ok"."""
        run = self.transcript
        troubles = (run.stopped, run.nameless, *run.answers)
        return next((each for each in troubles if isinstance(each, Trouble)), Trouble(Status.OK))

    @property
    def is_graded(self) -> bool:
        """Whether there is a total: something was handed in, and the grader did not fail."""
        return self.trouble.status != Status.NOT_GRADED and self.trouble != NOTHING_HANDED_IN

    @property
    def total(self) -> float:
        return sum(played.score for played in self.rounds)

    @property
    def share(self) -> float:
        """The total as a fraction of the optimum."""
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
        first = self.transcript.refused_from
        if first is None:
            return False
        return bool(self.transcript.stopped) or any(each.is_lost for each in self.rounds[first:])
