"""The three questions of `rowsolver test`: is it accepted, is it right, and is it fast enough?

The hand-in is played on made-up rows, and then on the first rows of the graded run. Each kind of
fault is cut down to a small counterexample. It is a *finding* if the graded run could meet it, and
a *remark* if it needs a word list or a pattern that the course's tester never brings.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import islice
from pathlib import Path
from statistics import fmean, linear_regression, variance
from typing import NamedTuple

from rowsolver.course import causes
from rowsolver.course.counterexamples import Examples, Player
from rowsolver.course.hand_ins.choosing import find_hand_in
from rowsolver.course.rounds import HANG, Counterexample, Example, Round, RoundSet, RunSetup
from rowsolver.errors import InputError
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import as_sentence
from rowsolver.machine.measuring import student_t
from rowsolver.running.driver import (
    Answer,
    Driver,
    NotGraded,
    Reply,
    Status,
    Surroundings,
    Trouble,
    Workspace,
)

MOST_LISTS = 800  # tiny word lists that are tried
SEARCH_SECONDS = 7  # for playing the made-up rows
ROUNDS_SECONDS = 8  # for playing the first rows of the graded run
SHRINK_SECONDS = 3  # for making one counterexample small
_ROWS_FOR_A_TREND = 6
_TRIES = 3  # counterexamples of one kind, of which the first that replays is shown

Kind = tuple[int, str]  # see Counterexample.kind


class Question(IntEnum):
    """The three questions, in the order in which they are answered."""

    ACCEPTED = 1
    RIGHT = 2
    FAST = 3


class Finding(NamedTuple):
    """One fault, with the question that it answers. A remark has the same fields."""

    question: Question
    cause: str
    counterexample: Counterexample | None = None


def check_up(file: Path, setup: RunSetup, on_step: Callable[[str], object] = str) -> "Checkup":
    """Try the hand-in in `file` as the course would, and return what was found.

    `on_step` is told in a few words what is being done. If the hand-in needs a package or a file
    that the course lacks, that is a finding, and the rest is tried with what it has here.
    """
    checkup = Checkup(RoundSet(setup), file, on_step)
    with closing(Workspace(setup)) as workspace:
        hand_in = find_hand_in(file, workspace.scratch)
        if hand_in.trouble:
            checkup.add_trouble(hand_in.trouble)
            return checkup
        program = hand_in.files[HAND_IN.name]
        if program != file:
            checkup.add_note(
                f"The course's tester imports a plain {HAND_IN.name}, so save your code as that."
            )
        alone = {HAND_IN.name: program}
        for files, around in ((alone, Surroundings.COURSE), (hand_in.files, Surroundings.OPEN)):
            with closing(Driver(workspace, files, hand_in.own_name, around)) as driver:
                try:
                    trouble = checkup.examine(driver)
                except NotGraded as error:
                    raise InputError(f"cannot test {file}: {error}") from None
            if trouble:
                checkup.add_trouble(trouble)
            if not (trouble and causes.is_lack(trouble)):
                break
    unique = {finding.cause: finding for finding in checkup.findings}
    checkup.findings = sorted(unique.values(), key=lambda finding: finding.question)
    return checkup


class Checkup:
    """The test of one hand-in: `examine` carries it out, and the attributes hold what it found."""

    def __init__(self, round_set: RoundSet, file: Path, on_step: Callable[[str], object]) -> None:
        self.round_set, self.file, self._on_step = round_set, file, on_step
        self.findings: list[Finding] = []
        self.remarks: list[Finding] = []
        self.notes: list[str] = []
        self.names: list[Answer] = []  # from author() and student_id()
        self.lists = self.rows = 0  # how many tiny lists and made-up rows were played
        self.rounds: list[Round] = []  # the first ones of the graded run
        self.pace: Pace | None = None
        self._made_up_faults: dict[Kind, list[Counterexample]] = defaultdict(list)
        self._graded_faults: dict[Kind, Counterexample] = {}  # the first of each kind

    @property
    def total(self) -> float:
        """What the hand-in scored in `rounds`."""
        return sum(played.score for played in self.rounds)

    @property
    def optimum(self) -> float:
        """What the best fills score in `rounds`."""
        return sum(played.best.score for played in self.rounds)

    def add_note(self, note: str) -> None:
        """Tell the student something that is no fault, but only once."""
        if note not in self.notes:
            self.notes.append(note)

    def add_trouble(self, trouble: Trouble) -> None:
        """Add the finding for a trouble that kept the hand-in from being played."""
        question = Question.FAST if trouble.status == Status.TIMED_OUT else Question.ACCEPTED
        self.findings.append(Finding(question, causes.cause_of_trouble(trouble)))

    def _add_objections(self, reasons: Iterable[str]) -> None:
        """Add a finding for each reason why the course's tester would not accept the hand-in."""
        self.findings += [Finding(Question.ACCEPTED, reason) for reason in reasons]

    def examine(self, driver: Driver) -> Trouble | None:
        """Test the hand-in that `driver` runs, or return what keeps it from being played at all."""
        self._player = player = Player(self.round_set, driver)
        self._on_step("Importing it")
        self.names = []
        answer = driver.load(player.longest_wait).answer
        for name in ("author", "student_id"):
            if driver.is_running:
                self.names.append(answer := driver.call(name, player.longest_wait).answer)
        if isinstance(answer, Trouble) and not driver.is_running:
            return answer
        for answer in player.first_answers:
            # An error that has no line of the student's comes from calling the function.
            if isinstance(answer, Trouble) and (
                causes.is_lack(answer) or (answer.status == Status.RAISED and not answer.place)
            ):
                return answer
        self._add_objections(causes.causes_of_names(self.names))

        self._on_step("Playing made-up rows")
        examples = Examples(self.round_set)
        self._play_made_up_rows(examples, share=1)
        if driver.is_running:
            examples.allow_oddities()
            self._play_made_up_rows(examples, share=0.2)

        self._on_step("Playing the course's rows")
        driver.close()  # The course's tester has a new process.
        self._play_the_first_rounds()
        if driver.is_running:
            self.pace = pace = pace_of(
                player.replies, len(self.round_set.patterns), self.round_set.setup.allowance.seconds
            )
            if pace.is_over:
                cause = f"It is too slow. {as_sentence(str(pace))}"
                self.findings.append(Finding(Question.FAST, cause))
            self._try_another_order_of_sets(driver)

        self._on_step("Making examples small")
        self._has_stale_cache = False
        for kind in sorted({*self._made_up_faults, *self._graded_faults}):
            self._report(self._made_up_faults[kind], self._graded_faults.get(kind))
        self._add_objections(causes.causes_of_needs(driver.needs))
        return None

    def _play_made_up_rows(self, examples: Iterable[Example], share: float) -> None:
        """Play a `share` of the lists or of the time, or until a fault ends the process."""
        player = self._player
        if player.has_its_own_list:
            self.add_note(
                "It plays words that were not in `words`, as if it read the list itself. "
                "So it was tried only on the whole list, and not on tiny ones."
            )
            examples = (Example(each.patterns) for each in examples if not each.lengths)
        deadline = time.monotonic() + share * SEARCH_SECONDS
        for example in islice(examples, int(share * MOST_LISTS)):
            if example.words:
                self.lists += 1
            for outcome in player.play(example, 2):
                self.rows += 1
                if player.is_fault(outcome):
                    self._made_up_faults[outcome.kind].append(outcome)
                if time.monotonic() > deadline or not player.driver.is_running:
                    return

    def _play_the_first_rounds(self) -> None:
        """Play the rows of the graded run, for as long as it takes to learn the hand-in's pace."""
        player = self._player
        if any(each.is_endless for each in self._made_up_faults.get(HANG, ())):
            player.longest_wait = min(player.longest_wait, player.row_seconds)  # It may hang again.
        for outcome in player.play(
            Example(self.round_set.patterns), player.longest_wait, profiled=True
        ):
            if outcome.played.is_lost:
                self._graded_faults.setdefault(outcome.kind, outcome)
            if not outcome.is_hang:  # Being slow is not being wrong.
                self.rounds.append(outcome.played)
            enough = ROUNDS_SECONDS if len(self.rounds) >= _ROWS_FOR_A_TREND else 4 * ROUNDS_SECONDS
            if sum(reply.seconds for reply in player.replies[2:]) > enough:
                break

    def _try_another_order_of_sets(self, driver: Driver) -> None:
        """Play the first rounds again under another hash seed, and note it if a score changes.

        Python orders a set of strings anew in each run. We fix that order, but the course does not.
        """
        player = self._player
        if sum(reply.seconds for reply in player.replies[:2]) > 2 * ROUNDS_SECONDS:
            return  # It takes too long to set itself up.
        driver.close()
        driver.hash_seed = 1
        deadline = time.monotonic() + ROUNDS_SECONDS / 4
        outcomes = player.play(Example(self.round_set.patterns), player.longest_wait)
        for played, again in zip(self.rounds, outcomes, strict=False):
            if again.played.score != played.score:
                self.add_note(
                    "Its total changes from one run to the next, and will in the course too. "
                    "Does it depend on the order of a set, or on chance? "
                    "sorted(...) gives a set one order."
                )
                break
            if time.monotonic() > deadline:
                break
        driver.close()
        driver.hash_seed = 0

    def _report(self, made_up: list[Counterexample], graded: Counterexample | None) -> None:
        """Add one finding, remark or note for one kind of fault.

        It showed on the `made_up` rows, and on the row `graded` of the graded run if there is one.
        """
        player = self._player
        tries = filter(None, [*made_up[:_TRIES], graded])
        lost = next(filter(None, (player.smallest(each, SHRINK_SECONDS) for each in tries)), None)
        if lost and graded and player.oddities_of(lost.example):
            lost = player.smallest(graded, SHRINK_SECONDS)  # The course could ask this one.
        if not lost:
            if not graded:
                self.add_note(
                    "It failed on a made-up row, but not when that was played again. "
                    "Does it use random numbers or the clock?"
                )
            elif not self._has_stale_cache:
                self.findings.append(_as_it_was_seen(graded))
            return
        excuse = "" if graded else self._why_the_course_is_spared(lost)
        cause = causes.cause_of(lost, player.driver.needs)
        if excuse:
            self.remarks.append(Finding(Question.RIGHT, f"{cause} {excuse}", lost))
            self.rows -= len(made_up)  # These rows could show nothing else.
        elif not (lost.example.earlier and self._has_stale_cache):
            # All faults that need an earlier row are likely to be one, so only the first is told.
            self._has_stale_cache |= bool(lost.example.earlier)
            self.findings.append(Finding(_question_of(lost), cause, lost))

    def _why_the_course_is_spared(self, lost: Counterexample) -> str:
        """Return why the graded run cannot meet this fault, or "" if it can."""
        if oddities := self._player.oddities_of(lost.example):
            return f"The course allows a row with {oddities[0]}, but its tester never draws one."
        if isinstance(lost.answer, Trouble) and lost.example.words and not lost.is_endless:
            on_the_whole_list = Example(lost.example.patterns)
            if lost.is_hang or not self._player.replay(on_the_whole_list, 1, lost.kind, HANG):
                return "That showed only on a tiny word list, and the course's list is large."
        return ""


def _question_of(lost: Counterexample) -> Question:
    """Return the question that a fault answers.

    The course's tester scores an illegal fill or an error as 0 and goes on, so it accepts those.
    """
    if lost.is_hang:
        return Question.RIGHT if lost.is_endless else Question.FAST
    answer = lost.answer
    if isinstance(answer, str) or (answer.status == Status.RAISED and not causes.is_lack(answer)):
        return Question.RIGHT
    return Question.ACCEPTED


def _as_it_was_seen(lost: Counterexample) -> Finding:
    """Return the finding for a round of the graded run that no smaller example shows."""
    cause = causes.cause_of(replace(lost, example=lost.example.last_alone), {})
    cause += f" That was in round {len(lost.example.patterns)}."
    if lost.is_hang:
        cause += " If it is only slow to set up, `rowsolver submit FILE` waits the whole time."
    else:
        cause += " No smaller example did the same: it may depend on chance or on many rows."
    return Finding(_question_of(lost), cause, lost)


@dataclass(frozen=True)
class Pace:
    """How long the graded run would take, going by its first rounds."""

    set_up_seconds: float  # the import, and what the first row took beyond a row's usual time
    row_seconds: float  # on average over the whole run
    growth: float  # how much longer each row takes than the one before
    rounds: int
    allowed_seconds: float
    busy_lines: dict[str, float]  # the slowest lines, each with its share of the projected time

    @property
    def projected_seconds(self) -> float:
        return self.set_up_seconds + self.rounds * self.row_seconds

    @property
    def is_over(self) -> bool:
        """Whether the run would take longer than is allowed."""
        return self.projected_seconds > self.allowed_seconds

    @property
    def is_close(self) -> bool:
        """Whether it would on a computer that is half as fast."""
        return 2 * self.projected_seconds > self.allowed_seconds

    def __str__(self) -> str:
        trend = f" on average, since each takes {self.growth:.2f} s longer than the one before"
        return (
            f"{self.rounds} rows would take about {self.projected_seconds:,.1f} s of the "
            f"{self.allowed_seconds:g} s allowed: {self.set_up_seconds:.1f} s to set up, "
            f"and {self.row_seconds:.2f} s a row{trend if self.growth >= 0.01 else ''}"
        )


def pace_of(replies: Sequence[Reply], rounds: int, allowed_seconds: float) -> Pace:
    """Project a run of so many `rounds` from the `replies` to the import and at least one row."""
    imported, first, *others = replies
    timed = others or [first]  # The first row often sets the hand-in up, so it is not typical.
    times = [reply.seconds for reply in timed]
    growth = _growth(times)
    first_row = fmean(times) - growth * (len(times) + 1) / 2  # as the trend has it
    set_up = imported.seconds + max(0, first.seconds - max(0, first_row))
    row_seconds = first_row + growth * (rounds - 1) / 2

    # The timed rows stand for all but the first, so their lines count several times.
    lines = Counter(imported.busy_lines) + Counter(first.busy_lines)
    for reply in timed:
        for line, seconds in reply.busy_lines.items():
            lines[line] += seconds * (rounds - 1) / len(timed)  # type: ignore[assignment]
    whole = lines.total()
    shares = {line: n / whole for line, n in lines.most_common(3) if line and n > whole / 20}
    return Pace(set_up, row_seconds, growth, rounds, allowed_seconds, shares)


def _growth(times: list[float]) -> float:
    """Return the least rise from row to row that these times show, with 95% confidence.

    Some rows are simply harder than others, and that must not pass for a trend.
    """
    if len(times) < 4:
        return 0
    numbers = range(len(times))
    freedom = len(times) - 2
    slope = linear_regression(numbers, times).slope
    error = math.sqrt(max(0, variance(times) / variance(numbers) - slope**2) / freedom)
    return max(0, slope - student_t(freedom) * error)
