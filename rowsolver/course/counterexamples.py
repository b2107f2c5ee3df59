"""Finding small examples on which a hand-in fails, for `test` and for a student's feedback.

An *example* is a few words and some patterns. A *counterexample* is one on which the hand-in fails
in a fresh process. A `Player` plays examples, and `smallest` cuts a failed one down to the fewest
words and cells on which the hand-in still fails in the same way.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from rowsolver.course.exam import Exam
from rowsolver.course.results import Counterexample, Example, Round
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK
from rowsolver.referee import Referee
from rowsolver.running.answers import Answer
from rowsolver.running.driver import Driver, Reply

T = TypeVar("T")
_QUICK_SECONDS = 0.3  # A hang is believed so soon while shrinking, but not in the replay.
_MOST_TO_REPLAY = 3  # rows on the whole list, which may take seconds each


class Player:
    """A new process takes most of a second, so one imports the hand-in again for each example."""

    def __init__(self, exam: Exam, driver: Driver) -> None:
        self.exam, self.driver, self._import_seconds = exam, driver, 0.0
        self._slowest: dict[bool, float] = {}  # answer so far, on tiny lists and on the whole
        allowed = exam.paper.allowance.seconds
        self.row_seconds, self.longest_wait = allowed / len(exam.patterns), allowed / 5

    def _patience(self, is_tiny: bool, least: float) -> float:
        """Return how long to wait for an answer, going by how long others took."""
        if is_tiny not in self._slowest:
            return min(max(least, 2 * self.row_seconds), 60) if is_tiny else self.longest_wait
        return max(least, min(3 * self._slowest[is_tiny], self.longest_wait))

    def replies(self, example: Example, least: float, profiled: bool = False) -> Iterator[Reply]:
        """Yield the replies to the import and to each pattern, until the hand-in is stopped."""
        driver, is_tiny = self.driver, example.words is not None
        wait = (
            3 * self._import_seconds + self._patience(is_tiny, least)
            if self._import_seconds
            else self.longest_wait
        )
        reply = driver.load(wait, example.words, example.lengths, profiled)
        if driver.is_running:
            self._import_seconds = max(reply.seconds, self._import_seconds)
        yield reply
        for pattern in example.patterns:
            if not driver.is_running:
                return
            reply = driver.fill(pattern, self._patience(is_tiny, least), profiled)
            if driver.is_running:
                self._slowest[is_tiny] = max(reply.seconds, self._slowest.get(is_tiny, 0))
            yield reply

    def answers(self, example: Example, least: float) -> Iterator[Answer]:
        """Yield the answer to each pattern. A failed import counts as the answer to the first."""
        replies = self.replies(example, least)
        if failure := next(replies).answer:
            yield failure
        yield from (reply.answer for reply in replies)

    def outcomes(self, example: Example, least: float) -> Iterator[Counterexample | None]:
        """For each pattern in turn, the counterexample that ends with it, if it is one."""
        judge = self.exam.judge_of(example)
        best = [judge.engines.dp.solve(pattern) for pattern in example.patterns]
        for number, answer in enumerate(self.answers(example, least)):
            played = judge.round(best[number], answer)
            # It may have words of its own, which would be legal in the course.
            is_excused = played.fault and self._is_legal_in_the_course(example, played)
            so_far = replace(example, patterns=example.patterns[: number + 1])
            is_lost = played.is_lost and not is_excused
            yield Counterexample(so_far, answer, played) if is_lost else None

    def _is_legal_in_the_course(self, example: Example, played: Round) -> bool:
        referee = Referee(self.exam.paper.words, self.exam.rules_of(example))
        return referee.check(played.best.pattern, played.row or "").legal

    def replay(self, example: Example, least: float) -> Counterexample | None:
        """The example, if its last pattern is lost."""
        *_, last = self.outcomes(example, least)
        return last if last and last.example == example else None

    @cached_property
    def probe(self) -> tuple[str, list[Answer]]:
        """A word, and the answers to two short rows when the list is just that word."""
        word = min(self.exam.engines.vocabulary.words, key=len, default="")
        rows = BLANK * 5, f"----{word[:1]}---{word[-1:]}-"
        return word, [a for row in rows for a in self.answers(Example((row,), (word,)), 2)]

    @property
    def has_its_own_list(self) -> bool:
        """Whether it plays words that it was not given, as one does that reads the list's file."""
        word, answers = self.probe
        blocks = re.findall("[^- ]{2,}", " ".join(a for a in answers if isinstance(a, str)))
        return any(word not in block and block in self.exam.paper.words for block in blocks)


def smallest(found: Counterexample, player: Player, seconds: float) -> Counterexample | None:
    """The smallest to be had in about that time, once a new process has failed on it too."""
    can_change_list = not player.has_its_own_list
    deadline, tried, lost = time.monotonic() + seconds, {found.example}, found
    waiting = _simpler(lost, player, can_change_list)
    while example := next(waiting, None):
        is_slow = example.words is None and (lost.is_hang or example.patterns[_MOST_TO_REPLAY:])
        is_as_fair = {*oddities_of(example, player.exam)} <= {
            *oddities_of(lost.example, player.exam)
        }
        if example in tried or is_slow or not (is_as_fair and all(example.patterns)):
            continue
        # A cause may blame earlier rows only when the last has been played without them.
        is_last_alone = example == _alone(lost.example) != lost.example
        if time.monotonic() > deadline and not is_last_alone:
            continue
        tried.add(example)
        with suppress(NoLegalFill):
            again = player.replay(example, _QUICK_SECONDS)
            if again and again.kind == lost.kind:
                lost, waiting = again, _simpler(again, player, can_change_list)
    for each in dict.fromkeys([lost.example, found.example]):
        if each.words is not None or not (found.is_hang or each.patterns[_MOST_TO_REPLAY:]):
            player.driver.close()
            again = player.replay(each, min(max(player.row_seconds, 1), 6))
            if (
                again
                and again.kind == found.kind
                and (each == lost.example or not each.patterns[1:])
            ):
                return again
    return None


def _alone(example: Example) -> Example:
    return replace(example, patterns=example.patterns[-1:])


def _simpler(lost: Counterexample, player: Player, can_change_list: bool) -> Iterator[Example]:
    """Fewer words first, since they make all else quick; then fewer rows, cells and letters."""
    example, (*earlier, last) = lost.example, lost.example.patterns
    if example.words is None and can_change_list:
        words = _words_at_stake(lost, player)
        yield from (_with_words(each, words) for each in (_alone(example), example))
    yield _alone(example)
    yield replace(example, lengths=None)
    for kept in _parts(earlier):
        yield replace(example, patterns=(*kept, last))
    for kept in _parts(example.words or ()):
        yield _with_words(example, kept)
    size = 1
    while size < len(last):  # short pieces first, since they are quick to play
        for start in range(0, len(last) - size + 1, max(1, size // 4)):
            yield replace(example, patterns=tuple(p[start:][:size] for p in example.patterns))
        size += 1 + size // 2
    for cut in (8, 4, 3, 2, 1):
        for at in range(len(last) - cut, -1, -1):
            yield replace(example, patterns=tuple(p[:at] + p[at + cut :] for p in example.patterns))
    for at in range(len(last)):
        blanked = [p[:at] + BLANK * len(p[at : at + 1]) + p[at + 1 :] for p in example.patterns]
        for patterns in (blanked, [*earlier, blanked[-1]], [*blanked[:-1], last]):
            yield replace(example, patterns=tuple(patterns))


def _parts(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """Each one alone; then all but a half, a quarter and so on, as in delta debugging."""
    yield from ((item,) for item in reversed(items))
    size = len(items) // 2
    while size:
        yield from ((*items[:at], *items[at + size :]) for at in range(0, len(items), size))
        size //= 2


def _words_at_stake(lost: Counterexample, player: Player) -> list[str]:
    """Those of the best fill and of the hand-in's, even where they touch a letter."""
    blocks = (lost.played.row or "").split(BLANK)
    own = [part for block in blocks for part in (block, block[1:], block[:-1], block[1:-1])]
    paper = player.exam.paper
    own = paper.rules.keep(word for word in own if word in paper.words)
    return [*(word.word for word in lost.played.best.words), *own] or [player.probe[0]]


def _with_words(example: Example, words: Sequence[str]) -> Example:
    """The course draws given letters from its list, so any others are respelt."""
    letters = "".join(words)
    patterns = (re.sub(f"[^-{letters}]", letters[:1], pattern) for pattern in example.patterns)
    return Example(tuple(patterns), tuple(sorted(set(words))), example.lengths)


def oddities_of(example: Example, exam: Exam) -> list[str]:
    """Return what the example's patterns have that the course's tester never draws."""
    most = exam.paper.settings.mb
    oddities = {
        "^[^-]": "a letter in its first cell",
        "[^-]{2}": "two given letters side by side",
        f"-{{{most + 1}}}": f"more than {most} blanks together",
    }
    return [
        what for sign, what in oddities.items() if any(re.search(sign, p) for p in example.patterns)
    ]
