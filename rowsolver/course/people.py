"""Telling whether two names, or two signatures, are one person's."""

import re
import unicodedata
from typing import NamedTuple

from rowsolver.alphabet import without_accents

_PLACEHOLDER = re.compile(
    r"((last|first|sur|family|given|full)|name|your|my|here|goes|todo|student|id|number|none|0|x)*"
)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", without_accents(unicodedata.normalize("NFKC", name)).casefold())


def spellings(name: str) -> set[str]:
    """The same for "Brown, Ben" and "Ben Brown", and it has Canvas's "brownben"."""
    words = words_of(name)[:20]
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def plain_id(text: str) -> str:
    """The same for #00123 and 123, since a spreadsheet strips zeros."""
    return "".join(words_of(text)).lstrip("0")


def shares_a_word(name: str, text: str) -> bool:
    letters = "".join(words_of(text))
    return any(word in letters for word in words_of(name) if len(word) > 1 or not word.isascii())


class Signature(NamedTuple):
    """What `author()` and `student_id()` return, where the source shows it."""

    author: str = ""
    student_id: str = ""

    def differs_from(self, other: "Signature") -> bool:
        mine, theirs = self.own(), other.own()
        pairs = ((spellings(a), spellings(b)) for a, b in zip(mine, theirs, strict=True))
        return any(a and b and not a & b for a, b in pairs)

    def own(self) -> "Signature":
        """Less what was left as a template had it."""
        return Signature(
            *("" if _PLACEHOLDER.fullmatch("".join(words_of(each))) else each for each in self)
        )

    def is_in(self, text: str) -> bool:
        return any(word in words_of(text) for each in self.own() for word in words_of(each))
