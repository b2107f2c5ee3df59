"""The three questions of `rowsolver test`: is it accepted, is it right, and is it fast enough?"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import islice
from pathlib import Path

from rowsolver.course.exam import Exam, Paper
from rowsolver.course.finding.sorting import find_hand_in
from rowsolver.course.results import Counterexample, Example, HandIn, Round
from rowsolver.course.testing import causes
from rowsolver.course.testing.examples import Examples
from rowsolver.course.testing.pace import Pace, pace_of
from rowsolver.course.testing.player import Player, Reply
from rowsolver.course.testing.shrinking import smallest
from rowsolver.errors import InputError
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import as_sentence
from rowsolver.running.answers import Answer, Status, Stopped, Trouble
from rowsolver.running.homes import Homes
from rowsolver.running.supervisor import Company

MOST_LISTS = 800
SEARCH_SECONDS, ROUNDS_SECONDS, SHRINK_SECONDS = 7, 8, 3
_TRIES = 3  # counterexamples of one kind, of which the first that replays is shown
_ENDS_THE_RUN = (Status.TIMED_OUT, Status.EXITED, Status.CRASHED, Status.OUT_OF_MEMORY)


class Question(IntEnum):
    ACCEPTED = 1
    RIGHT = 2
    FAST = 3


@dataclass(frozen=True)
class Finding:
    question: Question
    cause: str
    counterexample: Counterexample | None = None


@dataclass
class Checkup:
    """What was tried and what was found. `rounds` are the first of the graded run."""

    exam: Exam
    file: Path
    findings: list[Finding] = field(default_factory=list)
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


def check_up(file: Path, paper: Paper, on_step: Callable[[str], object] = str) -> Checkup:
    """`on_step` is told what is being done."""
    checkup = Checkup(Exam(paper), file)
    with closing(Homes(paper)) as homes:
        hand_in = find_hand_in(file, homes.scratch)
        try:
            _Examiner(checkup, hand_in, homes, on_step).examine()
        except Stopped as stop:
            raise InputError(f"cannot test {file}: {stop.trouble.cause}") from None
    unique = {finding.cause: finding for finding in checkup.findings}
    checkup.findings = sorted(unique.values(), key=lambda finding: finding.question)
    return checkup


class _Examiner:
    def __init__(
        self,
        checkup: Checkup,
        hand_in: HandIn,
        homes: Homes,
        on_step: Callable[[str], object],
    ) -> None:
        self._checkup, self._exam, self._hand_in = checkup, checkup.exam, hand_in
        self._homes, self._on_step = homes, on_step
        self._losses = defaultdict[tuple[int, str], list[Counterexample]](list)

    def examine(self) -> None:
        """As in the course. If something is missing there, the rest is tried with it."""
        hand_in = self._hand_in
        if hand_in.trouble:
            self._object(causes.cause_of_trouble(hand_in.trouble))
            return
        if hand_in.files[HAND_IN.name] != self._checkup.file:
            self._checkup.notes.append(
                f"The course's tester imports a plain {HAND_IN.name}, so save your code as that."
            )
        alone = {HAND_IN.name: hand_in.files[HAND_IN.name]}
        for files, company in ((alone, Company.TESTER), (hand_in.files, Company.PACKAGES)):
            player = Player(self._exam, self._homes, files, hand_in.own_name, company)
            with closing(player):
                if not (trouble := self._trouble_at_the_start(player)):
                    self._play(player)
                    return
            self._object(causes.cause_of_trouble(trouble))
            if not causes.is_lack(trouble):
                return

    def _object(self, *reasons: str) -> None:
        self._checkup.findings += [Finding(Question.ACCEPTED, reason) for reason in reasons]

    def _trouble_at_the_start(self, player: Player) -> Trouble | None:
        self._on_step("Importing it")
        try:
            self._checkup.names = player.names()
        except Stopped as stop:
            if stop.trouble.status == Status.NOT_GRADED:
                raise
            return causes.renamed(stop.trouble, self._hand_in.own_name)
        troubles = (answer for answer in player.probe[1] if isinstance(answer, Trouble))
        # An error with no line of the student's is one in calling the function.
        return next(
            (
                t
                for t in troubles
                if causes.is_lack(t) or (t.status == Status.RAISED and not t.place)
            ),
            None,
        )

    def _play(self, player: Player) -> None:
        self._object(*causes.causes_of_names(self._checkup.names))
        self._on_step("Playing made-up rows")
        self._search(player)
        self._on_step("Playing the course's rows")
        graded = self._play_the_first_rounds(player)
        self._on_step("Making examples small")
        self._checkup.findings += self._findings(player, graded)
        name = self._hand_in.own_name
        needs = {need: causes.own_place(place, name) for need, place in player.needs.items()}
        self._object(*causes.causes_of_needs(needs))

    def _search(self, player: Player) -> None:
        checkup, paper = self._checkup, self._exam.paper
        examples = iter(Examples(self._exam.engines.vocabulary.words, paper.settings, paper.seed))
        if player.has_its_own_list:
            checkup.notes.append(
                "It plays words that were not in `words`, as if it read the list itself. "
                "So it was tried only on the whole list, and not on tiny ones."
            )
            examples = (Example(each.patterns) for each in examples if not each.lengths)
        deadline = time.monotonic() + SEARCH_SECONDS
        for example in islice(examples, MOST_LISTS):
            checkup.lists += example.words is not None
            for lost in player.outcomes(example, 2):
                checkup.rows += 1
                if lost and len(self._losses[lost.kind]) < _TRIES:
                    self._losses[lost.kind].append(lost)
                if time.monotonic() > deadline or (lost and lost.kind[1] in _ENDS_THE_RUN):
                    return

    def _play_the_first_rounds(self, player: Player) -> list[Counterexample]:
        """In a new process, as the course's tester would. Gives those that were lost."""
        exam, checkup, lost = self._exam, self._checkup, []
        if (0, Status.TIMED_OUT) in self._losses:  # so it may hang again
            player.longest_wait = min(player.longest_wait, player.row_seconds)
        player.close()
        replies: list[Reply] = []
        wait = min(2 * player.row_seconds, player.longest_wait)
        for reply in player.replies(Example(exam.patterns), wait, profiled=True):
            if replies or reply.answer:  # a failed import is the answer to the first row
                played = exam.judge.round(exam.best[len(checkup.rounds)], reply.answer)
                checkup.rounds.append(played)
                so_far = Example(exam.patterns[: len(checkup.rounds)])
                lost += [Counterexample(so_far, reply.answer, played)] * played.is_lost
            replies.append(reply)
            if sum(each.seconds for each in replies[2:]) > ROUNDS_SECONDS:
                break
        if not (lost and lost[-1].kind[1] in _ENDS_THE_RUN) and replies[1:]:
            pace = pace_of(replies, len(exam.patterns), exam.paper.allowance.seconds)
            name = self._hand_in.own_name
            lines = tuple((causes.own_place(line, name), part) for line, part in pace.busy_lines)
            checkup.pace = replace(pace, busy_lines=lines)
            if pace.is_over:
                checkup.findings.append(
                    Finding(Question.FAST, f"It is too slow. {as_sentence(str(pace))}")
                )
        return lost

    def _findings(self, player: Player, graded: list[Counterexample]) -> Iterator[Finding]:
        """One of each kind. All that need an earlier row are likely to be one stale cache."""
        first_graded = {lost.kind: lost for lost in reversed(graded)}
        is_stale = False
        for kind in sorted({*self._losses, *first_graded}):
            seen = first_graded.get(kind)
            tries = [*self._losses[kind], *filter(None, [seen])]
            lost = next(filter(None, (smallest(t, player, SHRINK_SECONDS) for t in tries)), None)
            if lost and not (is_stale and lost.example.patterns[1:]):
                is_stale |= bool(lost.example.patterns[1:])
                yield Finding(_question_of(lost), causes.cause_of(lost), lost)
            elif seen and not lost and not is_stale:
                yield _as_it_was_seen(seen)
            elif not lost and not seen:
                self._checkup.notes.append(
                    "It failed on a made-up row, but not when that was played again. "
                    "Does it use random numbers or the clock?"
                )


def _question_of(lost: Counterexample) -> Question:
    """The course's tester scores an illegal fill or an error as 0, and goes on."""
    if lost.is_hang:
        return Question.RIGHT if lost.example.words else Question.FAST
    answer = lost.answer
    goes_on = isinstance(answer, str) or (
        answer.status == Status.RAISED and not causes.is_lack(answer)
    )
    return Question.RIGHT if goes_on else Question.ACCEPTED


def _as_it_was_seen(lost: Counterexample) -> Finding:
    """A round of the graded run that no smaller example shows."""
    last = replace(lost, example=Example(lost.example.patterns[-1:]))
    cause = f"{causes.cause_of(last)} That was in round {len(lost.example.patterns)}."
    if lost.is_hang:
        cause += " If it is only slow to set up, `rowsolver submit FILE` waits the whole time."
    else:
        cause += " No smaller example did the same: it may depend on chance or on many rows."
    return Finding(_question_of(lost), cause, lost)
