"""The checker, for rowsolver's own word lists and scorings."""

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
    """What was shown: the fill has this `score`, and no fill beats `bound`. Or else a `reason`."""

    valid: bool
    score: float | None = None
    bound: float | None = None
    reason: str | None = None

    @property
    def optimal(self) -> bool:
        return self.valid and self.score == self.bound

    def __str__(self) -> str:
        if not self.valid:
            return f"NOT valid: {self.reason}"
        if self.optimal:
            return f"Valid: the fill scores {self.score}, and is optimal"
        shown = f"the fill scores {self.score}, and no fill scores above {self.bound}"
        return f"Valid, but NOT a proof that the fill is optimal: {shown}"


def alphabet_of(certificate: Any) -> Alphabet:
    """The one to read its word list with. For a certificate that is refused, any will do."""
    try:
        require_form(certificate)
        told = certificate["rules"]["alphabet"]
        counts, spellings = [0] * len(told["values"]), [*told["spellings"].items()]
        return Alphabet(**{**told, "spellings": spellings}, counts=counts, name="certificate's")
    except (ValueError, KeyError, InputError):
        return ENGLISH


def verify(
    certificate: Any, words: Iterable[str], scoring: Callable[[str], float] | str | None = None
) -> Verification:
    """Check what `Solver.certify` gave. A `scoring` of your own has to be passed."""
    score = None if scoring is None else Rules(scoring=scoring).score
    listed = list(
        as_word_list(
            words, None if isinstance(words, WordList) else Rules(alphabet=alphabet_of(certificate))
        )
    )
    try:
        check(certificate, listed, None if isinstance(score, Formula) else score)
    except InputError:  # the scoring's fault, and not the certificate's
        raise
    except ValueError as error:
        return Verification(False, reason=str(error))
    if isinstance(score, Formula) and score.name != (own := certificate["rules"]["scoring"]):
        return Verification(False, reason=f"it is for the {own} scoring, not {score}")
    return Verification(True, certificate["score"], certificate["bound"])
