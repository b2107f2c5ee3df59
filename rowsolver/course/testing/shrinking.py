"""From a lost round to the fewest words and cells on which the hand-in still fails that way."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from rowsolver.course.results import Counterexample, Example
from rowsolver.course.testing.player import Player
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK

T = TypeVar("T")
_QUICK_SECONDS = 0.3  # a hang is believed so soon while shrinking, but not in the replay
_MOST_TO_REPLAY = 3  # rows on the whole list, which may take seconds each


def smallest(found: Counterexample, player: Player, seconds: float) -> Counterexample | None:
    """The smallest to be had in about that time, once a new process has failed on it too."""
    can_change_list = not player.has_its_own_list
    deadline, tried, lost = time.monotonic() + seconds, {found.example}, found
    waiting = _simpler(lost, player, can_change_list)
    while example := next(waiting, None):
        is_slow = example.words is None and (lost.is_hang or example.patterns[_MOST_TO_REPLAY:])
        if example in tried or is_slow or not _is_as_fair(example, found.example, player):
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
            player.close()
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


def _is_as_fair(example: Example, original: Example, player: Player) -> bool:
    """The course's patterns begin with a blank, keep letters apart and have few blanks in a row."""
    oddities = ("^[^-]", "[^-]{2}", f"-{{{player.exam.paper.settings.mb + 1}}}")
    return all(example.patterns) and all(
        any(re.search(odd, pattern) for pattern in original.patterns)
        or not any(re.search(odd, pattern) for pattern in example.patterns)
        for odd in oddities
    )
