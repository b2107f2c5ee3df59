"""From a lost round to the smallest pattern that the hand-in still loses on."""

import re
from collections.abc import Callable, Iterator

from rowsolver.course.results import Round
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK


def shrink(lost: Round, play: Callable[[str], Round]) -> Iterator[Round]:
    """Ever smaller rounds that are lost in the same way. Stop taking them when time is up."""
    tried = {lost.best.pattern}
    while True:
        for pattern in _smaller(lost.best.pattern):
            if pattern in tried or not _is_as_familiar(pattern, lost.best.pattern):
                continue
            tried.add(pattern)
            try:
                played = play(pattern)
            except NoLegalFill:
                continue
            if played.is_lost and _way(played) == _way(lost):
                lost = played
                yield lost
                break
        else:
            return


def _way(played: Round) -> tuple[bool, bool]:
    return played.row is None, played.fault is None


def _smaller(pattern: str) -> Iterator[str]:
    """Short pieces first, since they are quick to play; then cuts; then one given letter less."""
    size = 4
    while size < len(pattern):
        starts = range(0, len(pattern) - size + 1, max(1, size // 4))
        yield from (pattern[start : start + size] for start in starts)
        size += size // 2
    for cut in (8, 4, 3, 2, 1):
        yield from (pattern[:at] + pattern[at + cut :] for at in range(len(pattern) - cut, -1, -1))
    for given in re.finditer("[a-z]", pattern):
        yield pattern[: given.start()] + BLANK + pattern[given.end() :]


def _is_as_familiar(pattern: str, original: str) -> bool:
    """The course's patterns begin with a blank and keep letters apart. Hand-ins count on it."""
    oddities = ("^[a-z]", "[a-z]{2}")
    return bool(pattern) and all(
        re.search(odd, original) or not re.search(odd, pattern) for odd in oddities
    )
