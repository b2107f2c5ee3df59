"""Rules say which words may be played and what they score. Side rules tie words together."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from rowsolver.alphabet import ENGLISH, WILD, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.wordlist import WordList, many_words
from rowsolver.limits import LIST_WORDS, require_between
from rowsolver.scoring import Formula, OwnFunction, Scoring, course_score, scoring_named


@dataclass(frozen=True, init=False)
class Rules:
    """The words that may be played have `minlen` to `maxlen` letters, and are not `banned`.

    `scoring` is "course", "letters", "squares", "FILE.py:FUNCTION", or any function from a word to
    a finite number. `alphabet` is an Alphabet, or its name or file.
    """

    minlen: int = 4
    maxlen: int = 30
    scoring: Callable[[str], float] = course_score
    banned: frozenset[str] = frozenset()
    alphabet: Alphabet = ENGLISH

    def __init__(
        self,
        minlen: int = minlen,
        maxlen: int = maxlen,
        scoring: Callable[[str], float] | str = course_score,
        banned: Collection[str] = (),
        alphabet: Alphabet | str | Path = ENGLISH,
    ) -> None:
        minlen, maxlen = require_between("minlen", minlen, 1), require_between("maxlen", maxlen, 1)
        if minlen > maxlen:
            raise InputError(f"minlen ({minlen}) is above maxlen ({maxlen})")
        if isinstance(banned, str):
            raise InputError("banned must be a list of words, not one string")
        alphabet = load_alphabet(alphabet)
        vars(self).update(
            alphabet=alphabet,
            minlen=minlen,
            maxlen=maxlen,
            scoring=scoring_named(scoring) if isinstance(scoring, str) else scoring,
            banned=frozenset(map(alphabet.lower, banned)),
        )

    @cached_property
    def score(self) -> Scoring:
        """The scoring, in one form however it was given."""
        if isinstance(self.scoring, Formula) and self.alphabet != ENGLISH:
            return replace(self.scoring, alphabet=self.alphabet)
        return self.scoring if isinstance(self.scoring, Scoring) else OwnFunction(self.scoring)

    def in_range(self, words: Iterable[str]) -> list[str]:
        """Return the words of an allowed length. Seeded patterns use these, banned or not."""
        minlen, maxlen = self.minlen, self.maxlen
        return [word for word in words if minlen <= len(word) <= maxlen]

    def keep(self, words: Iterable[str]) -> list[str]:
        """Return the words that may be played."""
        kept, banned = self.in_range(words), self.banned
        return [word for word in kept if word not in banned] if banned else kept

    def __str__(self) -> str:
        bans = f", {len(self.banned):,} banned" if self.banned else ""
        own = f", {self.alphabet.name} alphabet" if self.alphabet != ENGLISH else ""
        return f"{self.minlen} to {self.maxlen} letters, {self.score} scoring{own}{bans}"


COURSE_RULES = Rules()


def rules_for(words: Iterable[str], rules: Rules) -> Rules:
    """Return the rules, in the alphabet that the list was loaded in unless they name another."""
    if isinstance(words, WordList) and rules.alphabet == ENGLISH != words.alphabet:
        return replace(rules, alphabet=words.alphabet)
    return rules


def as_word_list(words: Iterable[str], rules: Rules | None = None) -> WordList:
    """Return the words that a constructor was given as a list in the rules' alphabet."""
    if isinstance(words, WordList):
        is_fit = not rules or words.alphabet.letters == rules.alphabet.letters
        return words if is_fit or not rules else WordList(words, words.name, rules.alphabet)
    rules = rules or COURSE_RULES
    if _takes_words_as_spelt(rules):
        words = list(islice(many_words(words), LIST_WORDS + 1))
        if _has_capitals(words):
            stray = next(word for word in words if word != word.lower())
            raise InputError(
                f"the word {stray!r} has capitals, but your scoring function would be asked about "
                "it in lower case: if that is right, pass WordList(words)"
            )
    return WordList(words, alphabet=rules.alphabet)


def as_word_set(words: Iterable[str], rules: Rules = COURSE_RULES) -> Container[str]:
    """Return the words for a referee to look up. It places none, so any letters will do."""
    if isinstance(words, WordList):
        return words
    listed = words if isinstance(words, (set, frozenset)) else frozenset(many_words(words))
    if _takes_words_as_spelt(rules) or not _has_capitals(listed):
        return listed
    return frozenset(map(rules.alphabet.lower, listed))


def _takes_words_as_spelt(rules: Rules) -> bool:
    """Tell whether the scoring is a Python function, which may look its words up.

    Then no word may be re-spelt. Hand-ins rely on this when they hand their work over to rowsolver.
    """
    return isinstance(rules.score, OwnFunction)


def _has_capitals(words: Iterable[str]) -> bool:
    text = "".join(words)
    return text != text.lower()


@dataclass(frozen=True)
class SideRules:
    """With `no_repeats`, no word may stand twice. With `tiles`, blanks take only those tiles.

    `tiles` has letters and `?`, as in "aeeinrst??", or is "scrabble" for the alphabet's bag.
    """

    no_repeats: bool = False
    tiles: str | None = None

    def __post_init__(self) -> None:
        if stray := re.search(r"[^\w\u0300-\u036f?,\s]|\d", self.tiles or ""):
            raise InputError(
                f"the tiles have {stray[0]!r} at position {stray.start() + 1}, "
                "but a tile is a letter or '?'"
            )

    def __bool__(self) -> bool:
        return self.no_repeats or self.tiles is not None

    def supply(self, rules: Rules) -> Counter[str] | None:
        """Return how many there are of each tile, or None if there is no limit."""
        if self.tiles is None:
            return None
        alphabet, typed = rules.alphabet, re.sub(r"[,\s]", "", self.tiles).replace("_", WILD)
        supply = Counter(alphabet.bag if typed.lower() == "scrabble" else alphabet.lower(typed))
        if strays := [tile for tile in supply if tile not in alphabet.bag]:
            raise InputError(f"the tiles have {strays[0]!r}, which is no letter of {alphabet}")
        if supply[WILD] and rules.score.letter_values is None:
            raise InputError(
                "a '?' tile forfeits its letter points, so the scoring function must tell them: "
                "set its letter_values to a dictionary, which is {} if letters have no points"
            )
        return supply

    def flags(self) -> list[str]:
        """Return the options that ask for these rules on the command line."""
        flags = ["--no-repeats"] if self.no_repeats else []
        return flags if self.tiles is None else [*flags, "--tiles", self.tiles]

    def with_keywords(self, no_repeats: bool, tiles: str | None) -> SideRules:
        """Return these rules, with those that a method was given as keywords."""
        return SideRules(self.no_repeats or no_repeats, self.tiles if tiles is None else tiles)


NO_SIDE_RULES = SideRules()
