"""The three questions of `rowsolver test`: is it accepted, is it right, and is it fast enough?

The hand-in is played on made-up rows, and then on the first rows of the graded run. Each kind of
fault is cut down to a small counterexample. It is a *finding* if the graded run could meet it, and
a *remark* if it needs a word list or a pattern that the course's tester never brings.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import islice
from pathlib import Path
from statistics import fmean, linear_regression, variance
from typing import NamedTuple

from rowsolver.course import causes
from rowsolver.course.counterexamples import Player, oddities_of, smallest
from rowsolver.course.exam import Exam, Paper
from rowsolver.course.hand_ins.choosing import find_hand_in
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, Round
from rowsolver.course.student.examples import Examples
from rowsolver.errors import InputError
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import as_sentence
from rowsolver.machine.intervals import student
from rowsolver.running.answers import Answer, NotGraded, Status, Trouble
from rowsolver.running.driver import Driver, Homes, Reply, Surroundings

# How long the graded run would take, going by its first rounds.


@dataclass(frozen=True)
class Pace:
    """Set-up is the import, and what the first row took beyond a row's usual time."""

    set_up_seconds: float
    row_seconds: float  # on average over the whole run
    growth: float  # how much longer each row takes than the one before
    rounds: int
    allowed_seconds: float
    busy_lines: tuple[tuple[str, float], ...]  # each with its share of the projected time

    @property
    def projected_seconds(self) -> float:
        return self.set_up_seconds + self.rounds * self.row_seconds

    @property
    def is_over(self) -> bool:
        return self.projected_seconds > self.allowed_seconds

    @property
    def is_close(self) -> bool:
        """Whether a computer half as fast would be over."""
        return 2 * self.projected_seconds > self.allowed_seconds

    def __str__(self) -> str:
        trend = f" on average, since each takes {self.growth:.2f} s longer than the one before"
        return (
            f"{self.rounds} rows would take about {self.projected_seconds:,.1f} s of the "
            f"{self.allowed_seconds:g} s allowed: {self.set_up_seconds:.1f} s to set up, "
            f"and {self.row_seconds:.2f} s a row{trend if self.growth >= 0.01 else ''}"
        )


def pace_of(replies: Sequence[Reply], rounds: int, allowed_seconds: float) -> Pace:
    """Work the pace out from the replies to the import and to at least one row."""
    imported, first, *others = replies
    timed = others or [first]
    times = [reply.seconds for reply in timed]
    growth = _growth(times)
    first_row = fmean(times) - growth * (len(times) + 1) / 2  # as the trend has it
    set_up = imported.seconds + max(0, first.seconds - max(0, first_row))

    lines = defaultdict[str, float](float)
    for reply, weight in [
        (imported, 1),
        (first, 1),
        *((r, (rounds - 1) / len(timed)) for r in timed),
    ]:
        for line, milliseconds in reply.busy_lines.items():
            lines[line] += milliseconds * weight
    whole, busiest = sum(lines.values()), sorted(lines, key=lines.__getitem__, reverse=True)[:3]
    shares = tuple(
        (line, lines[line] / whole) for line in busiest if line and lines[line] > whole / 20
    )
    return Pace(
        set_up, first_row + growth * (rounds - 1) / 2, growth, rounds, allowed_seconds, shares
    )


def _growth(times: list[float]) -> float:
    """Return the least rise from row to row that these times show, with 95% confidence.

    Some rows are simply harder than others, and that must not pass for a trend.
    """
    if len(times) < 4:
        return 0
    numbers, freedom = range(len(times)), len(times) - 2
    slope = linear_regression(numbers, times).slope
    error = math.sqrt(max(0, variance(times) / variance(numbers) - slope**2) / freedom)
    return max(0, slope - student(freedom) * error)


MOST_LISTS = 800
SEARCH_SECONDS, ROUNDS_SECONDS, SHRINK_SECONDS = 7, 8, 3
_ROWS_FOR_A_TREND = 6
_TRIES = 3  # counterexamples of one kind, of which the first that replays is shown


class Question(IntEnum):
    ACCEPTED = 1
    RIGHT = 2
    FAST = 3


class Finding(NamedTuple):
    question: Question
    cause: str
    counterexample: Counterexample | None = None


@dataclass
class Checkup:
    """What was tried and what was found. `rounds` are the first of the graded run."""

    exam: Exam
    file: Path
    findings: list[Finding] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    names: list[Answer] = field(default_factory=list)
    lists: int = 0  # tiny ones
    rows: int = 0  # made up
    rounds: list[Round] = field(default_factory=list)
    pace: Pace | None = None

    @property
    def total(self) -> float:
        return sum(played.score for played in self.rounds)

    @property
    def optimum(self) -> float:
        return sum(played.best.score for played in self.rounds)

    def object_to(self, reasons: Iterable[str]) -> None:
        """Note why the course's tester would not accept it."""
        self.findings += [Finding(Question.ACCEPTED, reason) for reason in reasons]


def check_up(file: Path, paper: Paper, on_step: Callable[[str], object] = str) -> Checkup:
    """Try a hand-in as the course would. `on_step` is told what is being done.

    If it lacks a package or a file there, the rest is tried with what it has here.
    """
    checkup = Checkup(Exam(paper), file)
    with closing(Homes(paper)) as homes:
        hand_in = find_hand_in(file, homes.scratch)
        if hand_in.trouble:
            checkup.object_to([causes.cause_of_trouble(hand_in.trouble)])
            return checkup
        alone = {HAND_IN.name: hand_in.files[HAND_IN.name]}
        if alone[HAND_IN.name] != file:
            checkup.notes.append(
                f"The course's tester imports a plain {HAND_IN.name}, so save your code as that."
            )
        for files, around in ((alone, Surroundings.COURSE), (hand_in.files, Surroundings.OPEN)):
            with closing(Driver(homes, files, hand_in.own_name, around)) as driver:
                try:
                    trouble = _Examiner(checkup, driver, on_step).examine()
                except NotGraded as error:
                    raise InputError(f"cannot test {file}: {error}") from None
            if not trouble:
                break
            question = Question.FAST if trouble.status == Status.TIMED_OUT else Question.ACCEPTED
            checkup.findings.append(Finding(question, causes.cause_of_trouble(trouble)))
            if not causes.is_lack(trouble):
                break
    unique = {finding.cause: finding for finding in checkup.findings}
    checkup.findings = sorted(unique.values(), key=lambda finding: finding.question)
    return checkup


class _Examiner:
    def __init__(self, checkup: Checkup, driver: Driver, on_step: Callable[[str], object]) -> None:
        self._checkup, self._exam, self._on_step = checkup, checkup.exam, on_step
        self._driver, self._player = driver, Player(checkup.exam, driver)
        self._losses = defaultdict[tuple[int, str], list[Counterexample]](list)
        self._rows_lost = Counter[tuple[int, str]]()

    def examine(self) -> Trouble | None:
        """Fill in the checkup, or return what keeps the hand-in from being played at all."""
        checkup, player, paper = self._checkup, self._player, self._exam.paper
        self._on_step("Importing it")
        checkup.names = []
        answer = self._driver.load(player.longest_wait).answer
        for name in Signature._fields:
            if self._driver.is_running:
                checkup.names.append(answer := self._driver.call(name, player.longest_wait).answer)
        if isinstance(answer, Trouble) and not self._driver.is_running:
            return answer
        for answer in player.probe[1]:
            # An error with no line of the student's is one in calling the function.
            if isinstance(answer, Trouble) and (
                causes.is_lack(answer) or (answer.status == Status.RAISED and not answer.place)
            ):
                return answer
        checkup.object_to(causes.causes_of_names(checkup.names))

        self._on_step("Playing made-up rows")
        examples = Examples(self._exam.engines.vocabulary.words, paper.settings, paper.seed)
        if player.has_its_own_list:
            checkup.notes.append(
                "It plays words that were not in `words`, as if it read the list itself. "
                "So it was tried only on the whole list, and not on tiny ones."
            )
        if self._search(iter(examples), 1):
            self._search(examples.unusual(), 1 / 5)
        self._on_step("Playing the course's rows")
        graded = self._play_the_first_rounds()
        self._on_step("Making examples small")
        self._judge_each_kind({lost.kind: lost for lost in reversed(graded)})
        checkup.object_to(causes.causes_of_needs(self._driver.needs))
        return None

    def _search(self, examples: Iterator[Example], share: float) -> bool:
        """Play a share of the lists or of the time. Return False if a fault ended its process."""
        if self._player.has_its_own_list:
            examples = (Example(each.patterns) for each in examples if not each.lengths)
        deadline = time.monotonic() + share * SEARCH_SECONDS
        for example in islice(examples, int(share * MOST_LISTS)):
            self._checkup.lists += example.words is not None
            for lost in self._player.outcomes(example, 2):
                self._checkup.rows += 1
                if lost:
                    self._rows_lost[lost.kind] += 1
                    self._losses[lost.kind] = [*self._losses[lost.kind], lost][:_TRIES]
                if time.monotonic() > deadline or not self._driver.is_running:
                    return self._driver.is_running
        return True

    def _play_the_first_rounds(self) -> list[Counterexample]:
        """Play them in a new process, as the course's tester would. Return those that were lost."""
        exam, checkup, player, lost = self._exam, self._checkup, self._player, []
        if any(each.is_endless for each in self._losses.get((0, Status.TIMED_OUT), ())):
            player.longest_wait = min(player.longest_wait, player.row_seconds)  # It may hang again.
        self._driver.close()
        replies: list[Reply] = []
        for reply in player.replies(Example(exam.patterns), player.longest_wait, profiled=True):
            if replies or reply.answer:  # A failed import is the answer to the first row.
                number = len(checkup.rounds)
                played = exam.judge.round(exam.best[number], reply.answer)
                outcome = Counterexample(Example(exam.patterns[: number + 1]), reply.answer, played)
                if played.is_lost:
                    lost.append(outcome)
                if not outcome.is_hang:  # Being slow is not being wrong.
                    checkup.rounds.append(played)
            replies.append(reply)
            enough = (
                ROUNDS_SECONDS if len(checkup.rounds) >= _ROWS_FOR_A_TREND else 4 * ROUNDS_SECONDS
            )
            if sum(each.seconds for each in replies[2:]) > enough:
                break
        if self._driver.is_running:
            pace = checkup.pace = pace_of(replies, len(exam.patterns), exam.paper.allowance.seconds)
            if pace.is_over:
                checkup.findings.append(
                    Finding(Question.FAST, f"It is too slow. {as_sentence(str(pace))}")
                )
            self._try_another_order_of_sets(replies)
        return lost

    def _try_another_order_of_sets(self, replies: list[Reply]) -> None:
        """Python orders a set of strings anew in each run. We fix that, but the course does not."""
        rounds, driver = self._checkup.rounds, self._driver
        if replies[0].seconds + replies[1].seconds > 2 * ROUNDS_SECONDS:
            return
        driver.close()
        driver.hash_seed, deadline = 1, time.monotonic() + ROUNDS_SECONDS / 4
        again = self._player.answers(
            Example(self._exam.patterns[: len(rounds)]), self._player.longest_wait
        )
        for played, answer in zip(rounds, again, strict=False):
            if self._exam.judge.round(played.best, answer).score != played.score:
                self._checkup.notes.append(
                    "Its total changes from one run to the next, and will in the course too. "
                    "Does it depend on the order of a set, or on chance? "
                    "sorted(...) gives a set one order."
                )
                break
            if time.monotonic() > deadline:
                break
        driver.close()
        driver.hash_seed = 0

    def _judge_each_kind(self, graded: dict[tuple[int, str], Counterexample]) -> None:
        """Give one finding or remark for each kind of fault. `graded` has those of the graded run.

        All that need an earlier row are likely to be one stale cache, so only one of those is told.
        """
        checkup, needs, is_stale = self._checkup, self._driver.needs, False
        for kind in sorted({*self._losses, *graded}):
            seen = graded.get(kind)
            tries = [*self._losses[kind], *filter(None, [seen])]
            lost = next(
                filter(None, (smallest(t, self._player, SHRINK_SECONDS) for t in tries)), None
            )
            if lost and (excuse := self._why_the_course_is_spared(lost)):
                if not seen:
                    remark = f"{causes.cause_of(lost, needs)} {excuse}"
                    checkup.remarks.append(Finding(Question.RIGHT, remark, lost))
                    checkup.rows -= self._rows_lost[kind]  # These rows could show nothing else.
                    continue
                lost = (
                    smallest(seen, self._player, SHRINK_SECONDS)
                    if oddities_of(lost.example, self._exam)
                    else lost
                )
            if lost and not (is_stale and lost.example.patterns[1:]):
                is_stale |= bool(lost.example.patterns[1:])
                checkup.findings.append(
                    Finding(_question_of(lost), causes.cause_of(lost, needs), lost)
                )
            elif seen and not lost and not is_stale:
                checkup.findings.append(_as_it_was_seen(seen))
            elif not lost and not seen:
                checkup.notes.append(
                    "It failed on a made-up row, but not when that was played again. "
                    "Does it use random numbers or the clock?"
                )

    def _why_the_course_is_spared(self, lost: Counterexample) -> str:
        """Return why the graded run cannot meet this fault, or "" if it can."""
        if oddities := oddities_of(lost.example, self._exam):
            return f"The course allows a row with {oddities[0]}, but its tester never draws one."
        if isinstance(lost.answer, Trouble) and lost.example.words and not lost.is_endless:
            again = not lost.is_hang and self._player.replay(Example(lost.example.patterns), 1)
            if not again or again.kind not in (lost.kind, (0, Status.TIMED_OUT)):
                return "That showed only on a tiny word list, and the course's list is large."
        return ""


def _question_of(lost: Counterexample) -> Question:
    """The course's tester scores an illegal fill or an error as 0, and goes on."""
    if lost.is_hang:
        return Question.RIGHT if lost.is_endless else Question.FAST
    answer = lost.answer
    goes_on = isinstance(answer, str) or (
        answer.status == Status.RAISED and not causes.is_lack(answer)
    )
    return Question.RIGHT if goes_on else Question.ACCEPTED


def _as_it_was_seen(lost: Counterexample) -> Finding:
    """Return the finding for a round of the graded run that no smaller example shows."""
    last = replace(lost, example=Example(lost.example.patterns[-1:]))
    cause = f"{causes.cause_of(last, {})} That was in round {len(lost.example.patterns)}."
    if lost.is_hang:
        cause += " If it is only slow to set up, `rowsolver submit FILE` waits the whole time."
    else:
        cause += " No smaller example did the same: it may depend on chance or on many rows."
    return Finding(_question_of(lost), cause, lost)
