"""Telling whether two names, IDs or signatures belong to one person.

The same student is "Brown, Ben" in a roster, "Ben Brown" in a signature and "brownben" in a
download from Canvas. So names are compared without case, accents or punctuation, and in any
rotation of their words.
"""

import re
import unicodedata
from typing import NamedTuple

from rowsolver.alphabet import without_accents

_PLACEHOLDER = re.compile(
    r"((last|first|sur|family|given|full)|name|your|my|here|goes|todo|student|id|number|none|0|x)*"
)


def words_of(name: str) -> list[str]:
    """Return the words of a name in lower case, without accents or punctuation."""
    return re.findall(r"[^\W_]+", without_accents(unicodedata.normalize("NFKC", name)).casefold())


def squashed(name: str) -> str:
    """Return the words of a name run together, as in "brownben" for "Brown, Ben"."""
    return "".join(words_of(name))


def spellings(name: str) -> set[str]:
    """Return a name squashed in each rotation of its words, as in "brownben" and "benbrown"."""
    words = words_of(name)[:20]
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def plain_id(text: str) -> str:
    """Return an ID in a form that is the same for #00123 and 123, as spreadsheets strip zeros."""
    return squashed(text).lstrip("0")


def telling_words(name: str) -> set[str]:
    """Return the words of a name but its initials. One Chinese character is a whole word."""
    return {word for word in words_of(name) if len(word) > 1 or not word.isascii()}


def shares_a_word(name: str, text: str) -> bool:
    """Return whether some word of `name` occurs in `text`, even inside a longer word."""
    return any(word in squashed(text) for word in telling_words(name))


class Signature(NamedTuple):
    """What a hand-in's `author()` and `student_id()` return, as far as its source shows it."""

    author: str = ""
    student_id: str = ""

    def own(self) -> "Signature":
        """Return the signature without any part that is still a template's, such as "Your name"."""
        return Signature(*("" if _PLACEHOLDER.fullmatch(squashed(part)) else part for part in self))

    def differs_from(self, other: "Signature") -> bool:
        """Return whether the two give different names or different IDs. A gap is no difference."""
        pairs = zip(map(spellings, self.own()), map(spellings, other.own()), strict=True)
        return any(mine and theirs and not mine & theirs for mine, theirs in pairs)

    def is_in(self, text: str) -> bool:
        """Return whether `text` has a word of the signed name or ID."""
        return any(word in words_of(text) for part in self.own() for word in words_of(part))
