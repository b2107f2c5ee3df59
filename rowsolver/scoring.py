"""A scoring says what a word is worth. Each has a name, and can be sent to another process.

There are three kinds. A `Formula` is made of the word's length and its letters' values, so kernels
can work it out for a whole list at once. An `OwnFunction` is any function that a program passes in.
A `FileFunction` is one that is named on the command line, whose faults become plain messages.
"""

import math
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from numbers import Real
from pathlib import Path
from typing import Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.user_code import failure, function_name, load_function
from rowsolver.limits import SCORE_DIGITS

_TOO_LONG = 10**SCORE_DIGITS
# Threads share standard output. If two diverted it at once, the last might never give it back.
_DIVERTING = threading.RLock()


def _require_printable(score: Any, word: str) -> None:
    """Refuse a score whose totals Python could not print: it stops at 4,300 digits."""
    if _TOO_LONG <= max(abs(score), getattr(score, "denominator", 0)) < math.inf:
        raise InputError(f"{word!r} has a score past the limit of {SCORE_DIGITS:,} digits")


class Scoring:
    """A function from a word to a plain Python number."""

    name: str
    _function: Callable[[str], Any]

    def __call__(self, word: str) -> float:
        """Return the word's score as one of Python's numbers, since numpy's overflow."""
        score = self._function(word)
        if type(score) is not int and hasattr(score, "item"):
            score = score.item()
        if type(score) is not float and isinstance(score, (Real, Decimal)) and score == score:
            _require_printable(score, word)
        number: float = int(score) if isinstance(score, bool) else score
        return number

    @property
    def letter_values(self) -> Mapping[str, int] | None:
        """What a word loses when a `?` tile stands for a letter, or None if unknown."""
        return getattr(self._function, "letter_values", None)

    @property
    def full_name(self) -> str:
        """A name that means the same in any folder."""
        return self.name

    @property
    def fingerprint(self) -> str:
        """Text that changes when the scoring does."""
        return self.name

    def of_each(self, words: Iterable[str]) -> list[float]:
        """Return the score of each word."""
        return list(map(self, words))

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Formula(Scoring):
    """So many times the length squared, plus so many times the values of the alphabet's letters."""

    name: str
    squares: int
    letters: int
    alphabet: Alphabet = ENGLISH

    def __call__(self, word: str) -> int:
        return int(self.combine(len(word), sum(map(self.alphabet.value_of.get, word, repeat(0)))))

    def combine(self, length: Any, letter_points: Any) -> Any:
        """Apply the formula to one word, or to arrays for all words at once."""
        return self.squares * length**2 + self.letters * letter_points

    @property
    def letter_values(self) -> Mapping[str, int]:
        return {letter: self.letters * value for letter, value in self.alphabet.value_of.items()}

    def __repr__(self) -> str:
        return repr(self.name)


course_score = Formula("course", squares=1, letters=1)
vars(course_score)["__name__"] = "course_score"  # Programs take it for a function.
FORMULAS = {f.name: f for f in (course_score, Formula("letters", 0, 1), Formula("squares", 1, 0))}


class OwnFunction(Scoring):
    """Any Python function. It may have a `letter_values` dictionary as an attribute."""

    def __init__(self, function: Callable[[str], Any]) -> None:
        self._function, self.name = function, getattr(function, "__name__", "custom")


@dataclass(frozen=True)
class FileFunction(Scoring):
    """A function in a file. Another process loads it again from there."""

    name: str
    path: Path
    function: str

    def __call__(self, word: str) -> float:
        return self.of_each([word])[0]

    def of_each(self, words: Iterable[str]) -> list[float]:
        with _DIVERTING, redirect_stdout(sys.stderr):  # What it prints is no result.
            return list(map(self._checked, words))

    @property
    def full_name(self) -> str:
        return f"{self.path}:{self.function}"

    @property
    def fingerprint(self) -> str:
        return f"{self.function}@{zlib.crc32(self.path.read_bytes()):08x}"

    def _checked(self, word: str) -> float:
        """Return the word's score, or raise an InputError that names the user's line."""
        try:
            score = super().__call__(word)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = failure(error, self.path)
            raise InputError(f"the scoring failed on the word {word!r}: {cause}") from error
        if not isinstance(score, (Real, Decimal)) or score != score or abs(score) == math.inf:
            line = getattr(getattr(self._function, "__code__", None), "co_firstlineno", 1)
            raise InputError(
                f"the scoring failed on the word {word!r}: {self.path.name}, line {line}: "
                f"{self.function} returned {score!r}, which is not a finite number"
            )
        return score

    @cached_property
    def _function(self) -> Callable[[str], Any]:  # type: ignore[override]
        return load_function(self.path, self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileFunction, (self.name, self.path, self.function)


def scoring_named(name: str) -> Scoring:
    """Return the scoring called `course`, `letters`, `squares`, or `FILE.py:FUNCTION`."""
    if name in FORMULAS:
        return FORMULAS[name]
    if not (named := function_name(name)):
        known = ", ".join(FORMULAS)
        raise InputError(f"there is no scoring {name!r}: use {known} or FILE.py:FUNCTION")
    path = Path(named.file).absolute()
    load_function(path, named.function)  # A bad file is refused now, and not in mid-job.
    return FileFunction(name, path, named.function)


def shortfall(best: float, score: float) -> float:
    """Return how far a total is below the best, ignoring what only rounding can explain."""
    if isinstance(best - score, float):
        return 0 if math.isclose(best, score, rel_tol=1e-12) else float(f"{best - score:.12g}")
    return best - score
