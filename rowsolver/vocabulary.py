"""The words that may be played, and their scores as numbers that add exactly.

A scoring may give any kind of number, and sums of floats are rounded. So the engines work with
*points*: the scores times a *scale* that makes all of them whole. Scores of 1.5 and 2.25 are 6 and
9 points at a scale of 4.
"""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.fill import Fill, PlacedWord
from rowsolver.patterns import abbreviate
from rowsolver.referee import Referee
from rowsolver.rules import Rules, as_word_list
from rowsolver.scoring import Formula

Exact = int | Fraction
_LARGEST_FLOAT = 1e290
MOST_POINTS = 2**62 // (2 * limits.ROW_CELLS)  # Then no row's total comes near 64 bits.


class Vocabulary:
    """A word list under a set of rules. It is what every engine starts from."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.rules, self.alphabet = rules, rules.alphabet
        self.word_list = as_word_list(words, rules)
        self.referee = Referee(self.word_list, rules)

    @cached_property
    def words(self) -> list[str]:
        """The words that may be played, in alphabetical order."""
        words = self.rules.keep(self.word_list)
        longest = max(words, key=len, default="")
        if len(longest) > limits.WORD_LETTERS:
            raise InputError(
                f"{abbreviate(longest)!r} is past the limit of {limits.WORD_LETTERS} letters: "
                "lower maxlen to leave it out"
            )
        return words

    def words_by_length(self) -> dict[int, list[str]]:
        """Return `words` in groups of one length. One pass over the list is enough for that."""
        rules, groups = self.rules, defaultdict(list)
        is_usual = not rules.banned and rules.maxlen <= limits.WORD_LETTERS
        for word in self.word_list if is_usual else self.words:
            groups[len(word)].append(word)
        return {n: words for n, words in groups.items() if rules.minlen <= n <= rules.maxlen}

    @cached_property
    def scores(self) -> list[Any]:
        """The score of each of `words`."""
        return self.rules.score.of_each(self.words)

    @cached_property
    def points(self) -> tuple[list[int], int]:
        """The points of each of `words`, and the scale."""
        return whole_points(self.words, self.scores)

    @cached_property
    def has_whole_scores(self) -> bool:
        """Whether the scores are whole numbers that are small enough for a kernel to add."""
        if isinstance(self.rules.score, Formula):
            return True
        points, scale = self.points
        return scale == 1 and max(map(abs, points), default=0) <= MOST_POINTS

    def is_word(self, block: str) -> bool:
        """Tell whether a block of a legal fill scores. Only a lone letter may not."""
        if len(block) != 1:
            return len(block) > 1
        return self.rules.minlen == 1 and block in self.word_list and block not in self.rules.banned

    def exact_score(self, block: str) -> Exact:
        """Return what a block of a legal fill scores, as a number that adds without rounding."""
        if not self.is_word(block):
            return 0
        numerator, denominator = _as_ratio(block, self.rules.score(block))
        return numerator if denominator == 1 else Fraction(numerator, denominator)

    def exact_total(self, row: str) -> Exact:
        """Return what the words of a legal fill score together, without rounding."""
        return sum(map(self.exact_score, row.split("-")))

    def as_fill(self, pattern: str, row: str, optimal: bool = True) -> Fill:
        """Return a finished row as a Fill, once the referee has confirmed it."""
        words = tuple(
            PlacedWord(block[0], block.start(), self.rules.score(block[0]))
            for block in re.finditer("[^-]+", row)
            if self.is_word(block[0])
        )
        fill = Fill(pattern, row, sum(word.score for word in words), words, optimal)
        return self.referee.confirm(fill)


def whole_points(words: Sequence[str], scores: list[Any]) -> tuple[list[int], int]:
    """Return each word's score times the smallest scale that makes all whole, and that scale."""
    if set(map(type, scores)) <= {int}:
        return scores, 1
    ratios = list(map(_as_ratio, words, scores))
    scale = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def _as_ratio(word: str, score: Any) -> tuple[int, int]:
    """Return a word's score as a numerator and a denominator."""
    if isinstance(score, float) and _LARGEST_FLOAT < abs(score) < math.inf:
        raise InputError(f"{word!r} scores {score!r}: totals of that would not fit a float")
    try:
        if hasattr(score, "__index__"):
            return operator.index(score), 1
        return score.as_integer_ratio()  # type: ignore[no-any-return]
    except (AttributeError, ValueError, OverflowError):
        raise InputError(f"{word!r} scores {score!r}, which is not a finite number") from None


def rounded_up(exact: Fraction) -> float:
    """Return a plain number that is no less than this one, so that a bound stays true."""
    if exact.denominator == 1 or abs(exact) > 2**53:
        return math.ceil(exact)
    return float(exact) if float(exact) >= exact else math.nextafter(exact, math.inf)
