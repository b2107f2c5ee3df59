"""`verify`, which checks a certificate from Python.

All the checking is in checker.py, which knows nothing of rowsolver. This module gives it the words
and the scoring in the plain forms that it takes, and turns its answer into a Verification.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.proof.checker import check, require_form
from rowsolver.rules import Rules, as_word_list
from rowsolver.scoring import Formula


@dataclass(frozen=True)
class Verification:
    """What a certificate has shown.

    If it is `valid`, its fill has this `score`, and no legal fill scores above `bound`. If it is
    not, `reason` says why.
    """

    valid: bool
    score: float | None = None
    bound: float | None = None
    reason: str | None = None

    @property
    def optimal(self) -> bool:
        """Whether the certificate is a complete proof that its fill is the best."""
        return self.valid and self.score == self.bound

    def __str__(self) -> str:
        if not self.valid:
            return f"NOT valid: {self.reason}"
        if self.optimal:
            return f"Valid: the fill scores {self.score}, and is optimal"
        shown = f"the fill scores {self.score}, and no fill scores above {self.bound}"
        return f"Valid, but NOT a proof that the fill is optimal: {shown}"


def alphabet_of(certificate: Any) -> Alphabet:
    """Return the alphabet in which to read a certificate's word list.

    That is English if it names none. For a certificate that will be refused, any alphabet does.
    """
    try:
        require_form(certificate)
        stated = certificate["rules"]["alphabet"]
        return Alphabet(
            **stated | {"spellings": [*stated["spellings"].items()]},
            counts=[0] * len(stated["values"]),
            name="certificate's",
        )
    except (ValueError, KeyError):
        return ENGLISH


def verify(
    certificate: Any, words: Iterable[str], scoring: Callable[[str], float] | str | None = None
) -> Verification:
    """Check a certificate, without trusting any solver.

    Args:
        certificate: What `Solver.certify` returned, or the same as it is read from JSON.
        words: The word list that it was made with.
        scoring: The scoring function, or its "FILE.py:FUNCTION", if that is one of your own.
    """
    score = None if scoring is None else Rules(scoring=scoring).score
    if not isinstance(words, WordList):
        words = as_word_list(words, Rules(alphabet=alphabet_of(certificate)))
    try:
        # The checker has its own copy of each built-in scoring.
        check(certificate, list(words), None if isinstance(score, Formula) else score)
    except InputError:  # This is the scoring's fault, and not the certificate's.
        raise
    except ValueError as error:
        return Verification(False, reason=str(error))
    if isinstance(score, Formula) and score.name != (own := certificate["rules"]["scoring"]):
        return Verification(False, reason=f"it is for the {own} scoring, not {score}")
    return Verification(True, certificate["score"], certificate["bound"])
