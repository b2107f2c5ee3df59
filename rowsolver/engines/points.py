"""Scores as whole numbers, so that sums and comparisons are exact for any scoring function."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from rowsolver.errors import InputError
from rowsolver.scoring import Scoring

Exact = int | Fraction
_LARGEST_FLOAT = 1e290


def whole_points(words: Sequence[str], scores: list[Any]) -> tuple[list[int], int]:
    """Each word's score times the smallest scale that makes all of them whole, and that scale."""
    if all(type(score) is int for score in scores):
        return scores, 1
    ratios = [exact_ratio(word, score) for word, score in zip(words, scores, strict=True)]
    scale = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def exact_ratio(word: str, score: Any) -> tuple[int, int]:
    """A word's score as a numerator and a denominator."""
    try:
        if hasattr(score, "__index__"):
            return operator.index(score), 1
        numerator, denominator = score.as_integer_ratio()
    except (AttributeError, ValueError, OverflowError):
        raise InputError(f"{word!r} scores {score!r}, which is not a finite number") from None
    if isinstance(score, float) and abs(score) > _LARGEST_FLOAT:
        raise InputError(f"{word!r} scores {score!r}: totals of that would not fit a float")
    return numerator, denominator


def exact_score(word: str, scoring: Scoring) -> Exact:
    """A word's score as a number that adds without rounding."""
    numerator, denominator = exact_ratio(word, scoring(word))
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def rounded_up(exact: Fraction) -> float:
    """As a plain number that is no less, so that a bound stays true."""
    if exact.denominator == 1 or abs(exact) > 2**53:
        return math.ceil(exact)
    return float(exact) if float(exact) >= exact else math.nextafter(exact, math.inf)
