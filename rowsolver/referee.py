"""The referee scores a fill as the course tester does, or names its fault.

It judges the engines, so it shares no logic with them and needs only the standard library.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rowsolver.alphabet import WILD
from rowsolver.errors import RefereeDisagrees
from rowsolver.files.columns import counted
from rowsolver.fill import Fill
from rowsolver.patterns import abbreviate
from rowsolver.rules import COURSE_RULES, NO_SIDE_RULES, Rules, SideRules, as_word_set, rules_for
from rowsolver.scoring import shortfall


@dataclass(frozen=True)
class Ruling:
    """What the referee says of a fill.

    An illegal one scores 0 and has a `reason`, with the `position` of its fault, counted from 1.
    """

    legal: bool
    score: float = 0
    reason: str | None = None
    position: int | None = None

    def __str__(self) -> str:
        return f"legal ({self.score})" if self.legal else f"illegal at {self.reason}"


class _Fault(Exception):
    """Ends the check of a fill at its first fault."""

    def __init__(self, cell: int, reason: str) -> None:
        self.ruling = Ruling(False, 0, f"position {cell + 1}: {reason}", cell + 1)


class Referee:
    """Judges fills against one word list and one set of rules."""

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        self._rules = rules_for(words, rules)
        self._words = as_word_set(words, self._rules)

    def check(
        self,
        pattern: str,
        row: str,
        side_rules: SideRules = NO_SIDE_RULES,
        *,
        no_repeats: bool = False,
        tiles: str | None = None,
    ) -> Ruling:
        """Rule on `row` as a fill of `pattern`. Both are taken exactly as they are."""
        if no_repeats or tiles is not None:
            side_rules = side_rules.with_keywords(no_repeats, tiles)
        supply = side_rules.supply(self._rules)
        try:
            _check_given_letters(pattern, row)
            words = self._words_in(pattern, row)
            if side_rules.no_repeats:
                _check_no_repeats(words)
            wild = [] if supply is None else _wild_letters(pattern, row, words, supply)
        except _Fault as fault:
            return fault.ruling
        scoring = self._rules.score
        forfeit = sum((scoring.letter_values or {}).get(letter, 0) for letter in wild)
        return Ruling(True, sum(map(scoring, words.values())) - forfeit)

    def confirm(self, fill: Fill, side_rules: SideRules = NO_SIDE_RULES) -> Fill:
        """Return an engine's fill if it is legal and has its score, or raise RefereeDisagrees."""
        ruling = self.check(fill.pattern, fill.row, side_rules)
        if not ruling.legal or shortfall(ruling.score, fill.score):
            raise rejection(fill, ruling.reason or f"it scores {ruling.score}")
        return fill

    def _words_in(self, pattern: str, row: str) -> dict[int, str]:
        """Return the blocks that score, by their first cell. Any other must be one letter."""
        minlen, maxlen = self._rules.minlen, self._rules.maxlen
        words = {}
        for match in re.finditer("[^-]+", row):
            block, length = match[0], len(match[0])
            if self._is_word(block):
                words[match.start()] = block
            elif length > 1 and block in self._rules.banned:
                raise _Fault(match.start(), f"{block!r} is banned")
            elif length > 1 and (slip := self._slip(pattern, block, match.start())):
                raise _Fault(match.start(), slip)
            elif length > maxlen:
                raise _Fault(match.start(), f"a block of {length} letters is above maxlen {maxlen}")
            elif 1 < length < minlen:
                raise _Fault(match.start(), f"{block!r} is shorter than minlen {minlen}")
            elif length > 1:
                raise _Fault(match.start(), f"{block!r} is not in the word list")
        return words

    def _is_word(self, block: str) -> bool:
        rules = self._rules
        is_allowed = rules.minlen <= len(block) <= rules.maxlen and block not in rules.banned
        return is_allowed and block in self._words

    def _slip(self, pattern: str, block: str, start: int) -> str | None:
        """Return the likely slip behind a block that is no word, or None if none shows.

        Somebody who is writing a solver learns more from that than from "not in the word list".
        """
        stray = re.search(r"[\W\d_]", block)
        if stray:
            return f"{stray[0]!r} at {start + stray.start() + 1} is neither a letter nor '-'"
        if self._is_word(self._rules.alphabet.lower(block)):
            return f"{block!r} is not in the word list, whose words are in lower case"
        if block in self._words or len(block) > 2 * self._rules.maxlen:
            return None
        end = start + len(block) - 1
        for word, touched in (
            (block[:-1], [end]),
            (block[1:], [start]),
            (block[1:-1], [start, end]),
        ):
            if len(word) > 1 and self._is_word(word) and all(pattern[n] != "-" for n in touched):
                letters = " and ".join(f"{pattern[n]!r} at {n + 1}" for n in touched)
                return f"the word {word!r} touches the given {letters}, and {block!r} is no word"
        for cut in range(2, len(block) - 1):
            if self._is_word(block[:cut]) and self._is_word(block[cut:]):
                return f"the words {block[:cut]!r} and {block[cut:]!r} have no blank between them"
        return None


def rejection(fill: Fill, reason: str) -> RefereeDisagrees:
    """Return the error that keeps an engine's wrong fill from being used."""
    error = RefereeDisagrees(
        f"the referee rejects {abbreviate(fill.row)} ({fill.score}) as the fill of "
        f"{abbreviate(fill.pattern)}, which is a bug in rowsolver: {reason}"
    )
    error.fill, error.reason = fill, reason
    return error


def _check_given_letters(pattern: str, row: str) -> None:
    """Refuse a fill that has another length, or has changed a given letter."""
    if len(row) != len(pattern):
        reason = f"the fill has {counted(len(row), 'cell')} but the pattern has {len(pattern)}"
        raise _Fault(min(len(row), len(pattern)), reason)
    for cell, given in enumerate(pattern):
        if given not in ("-", row[cell]):
            raise _Fault(cell, f"the given letter {given!r} became {row[cell]!r}")


def _check_no_repeats(words: dict[int, str]) -> None:
    """Refuse a fill that has a word twice."""
    first_at: dict[str, int] = {}
    for cell, word in words.items():
        if first_at.setdefault(word, cell) != cell:
            raise _Fault(cell, f"{word!r} is already at position {first_at[word] + 1}")


def _wild_letters(pattern: str, row: str, words: dict[int, str], supply: Counter[str]) -> list[str]:
    """Return the words' letters that need a `?` tile, when real tiles go to words first."""
    scoring = {cell + offset for cell, word in words.items() for offset in range(len(word))}
    placed = [cell for cell, given in enumerate(pattern) if given != row[cell]]
    wild = []
    for cell in sorted(placed, key=lambda cell: cell not in scoring):
        tile = row[cell] if supply[row[cell]] else WILD
        if not supply[tile]:
            raise _Fault(cell, f"no tile is left for {row[cell]!r}")
        supply[tile] -= 1
        if tile == WILD and cell in scoring:
            wild.append(row[cell])
    return wild
