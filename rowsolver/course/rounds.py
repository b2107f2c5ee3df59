"""The rounds that every hand-in plays, and scoring its answers.

A `RunSetup` decides the patterns, and a `RoundSet` holds them with the best fill of each. A
`HandIn` is run on those, and all that it did is its `Transcript`. Each answer in that is scored as
a `Round`, and the rounds make a `Grade`. Answers are scored here, by the referee, and never in the
hand-in's process, where it could change the scoring.

An `Example` is a few patterns to play, with words of its own, and a `Counterexample` is one on
which the hand-in lost points.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.engines import Engines
from rowsolver.errors import InputError, NoLegalFill
from rowsolver.explain import cause_of_loss
from rowsolver.files.columns import counted
from rowsolver.files.wordlist import WordList
from rowsolver.fill import Fill
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.rules import Rules
from rowsolver.running.driver import Allowance, Answer, Status, Tester, Trouble
from rowsolver.scoring import shortfall
from rowsolver.seeded import Settings, count_letters, seeded_patterns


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


@dataclass(frozen=True)
class RunSetup(Tester):
    """All that decides a total, apart from the hand-in. `patterns` replace the seeded ones."""

    patterns: tuple[str, ...] | None = None

    @staticmethod
    def of_the_course(words: WordList, rules: Rules, seed: int, settings: Settings) -> "RunSetup":
        """Return these settings, with the time and memory that the course allows."""
        allowance = Allowance(limits.HAND_IN_SECONDS, limits.HAND_IN_MEGABYTES)
        return RunSetup(words, rules, seed, settings, allowance)

    def __post_init__(self) -> None:
        most = limits.HAND_IN_ROUNDS
        if not self.patterns:
            most = min(most, limits.HAND_IN_CELLS // self.settings.patlen)
        limits.require_between("rounds", self.settings.rounds, 1, most)


class Judge:
    """Scores answers on one word list."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.engines = Engines(words, rules)
        self.best_fill = cache(self.engines.dp.solve)

    def round(self, pattern: str, answer: Answer) -> Round:
        """Score a hand-in's answer to a pattern, and say why it lost any points that it lost."""
        best, vocabulary = self.best_fill(pattern), self.engines.vocabulary
        if isinstance(answer, Trouble):
            return Round(best, None, 0, answer.cause)
        ruling = vocabulary.referee.check(pattern, answer)
        played = Round(best, answer, ruling.score, ruling.reason, ruling.position)
        if ruling.legal and played.is_lost:
            given = vocabulary.as_fill(pattern, answer)
            return replace(played, overlooked=cause_of_loss(given, best))
        return played

    def outcome(self, example: Example, answer: Answer) -> Counterexample:
        """Score a hand-in's answer to the last pattern of an example."""
        return Counterexample(example, answer, self.round(example.patterns[-1], answer))


class RoundSet(Judge):
    """The `patterns` of the graded run, with the `best` fill of each.

    `optimum` is the total of those fills, and `greedy` that of the greedy ones.
    """

    def __init__(self, setup: RunSetup) -> None:
        rules = setup.rules
        super().__init__(setup.words, rules)
        self.setup = setup
        counts = count_letters(rules.in_range(setup.words), rules.alphabet)
        self.patterns = setup.patterns or tuple(
            seeded_patterns(setup.seed, counts, setup.settings, rules.alphabet)
        )
        self.best: list[Fill] = []
        try:
            for pattern in self.patterns:
                self.best.append(self.best_fill(pattern))
        except NoLegalFill as error:
            raise InputError(f"{abbreviate(pattern)} cannot be a round: it has {error}") from None
        self.optimum = sum(fill.score for fill in self.best)
        self.greedy = sum(self.engines.dp.solve(each, greedy=True).score for each in self.patterns)

    def __str__(self) -> str:
        if self.setup.patterns:
            return self.without_seed
        return f"Seed {self.setup.seed}, {self.without_seed}"

    @property
    def without_seed(self) -> str:
        """A description for students. It leaves out the seed, which may be used again."""
        given = counted(len(self.patterns), "given pattern")
        rounds = given if self.setup.patterns else self.setup.settings
        return f"{rounds}; the optimum is {self.optimum}, and greedy gets {self.greedy}"

    def summary(self) -> dict[str, object]:
        """Return the settings as JSON. Two results can be compared only if these are equal."""
        setup, rules = self.setup, self.setup.rules
        return {
            "words": _digest(setup.words),
            "minlen": rules.minlen,
            "maxlen": rules.maxlen,
            "ban": _digest(sorted(rules.banned)),
            "scoring": rules.score.fingerprint,
            **({} if rules.alphabet == ENGLISH else {"alphabet": rules.alphabet.label}),
            "seed": setup.seed,
            **asdict(setup.settings),
            "input": setup.patterns and _digest(setup.patterns),
            "time-limit": setup.allowance.seconds,
            "memory-limit": setup.allowance.megabytes,
        }

    def rules_of(self, example: Example) -> Rules:
        """Return the rules under which an example is played."""
        if not example.lengths:
            return self.setup.rules
        minlen, maxlen = example.lengths
        return replace(self.setup.rules, minlen=minlen, maxlen=maxlen)

    def judge_of(self, example: Example) -> Judge:
        """Return a judge for the example's own words, or this one if it has none."""
        return self if example.words is None else Judge(example.words, self.rules_of(example))

    def grade(self, hand_in: HandIn, transcript: Transcript) -> Grade:
        """Score all that a hand-in answered."""
        rounds = tuple(map(self.round, self.patterns, transcript.answers))
        saved = transcript.smallest_loss
        smallest = saved and self.judge_of(saved[0]).outcome(*saved)
        return Grade(hand_in, transcript, rounds, smallest, self.optimum)


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]
