"""Turning a pattern as people type it into its *clean* form, which has only `-` and small letters.

A blank may be typed as `.`, `_` or `?`, and word processors put dashes of their own in its place.
Where such a dash may stand for more than one blank, the pattern is refused and not guessed at.
"""

import re
import unicodedata

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError

BLANK = "-"

# Hyphens, the figure dash and minus signs replace one dash each, and an ellipsis three dots.
_CERTAIN = str.maketrans(
    {**dict.fromkeys("._?\u2010\u2011\u2012\u2212\ufe63\uff0d", BLANK), "\u2026": 3 * BLANK}
)
_EN_DASH, _EM_DASH = "\u2013", "\u2014"


def parse_pattern(
    text: str, length: int | None = None, noun: str = "pattern", alphabet: Alphabet = ENGLISH
) -> str:
    """Return a typed row in its clean form, or raise an InputError that calls it `noun`.

    Knowing its `length` can settle what long dashes stand for.
    """
    if len(text) > limits.ROW_CELLS:
        raise InputError(f"the {noun} is longer than the limit of {limits.ROW_CELLS:,} cells")
    if alphabet.is_row(text):
        return text
    text = text.strip()
    if any(map(unicodedata.combining, set(text))):
        text = unicodedata.normalize("NFC", text)
    if not text:
        raise InputError(f"the {noun} is empty")
    meanings = {**_CERTAIN, **_long_dashes(text.translate(_CERTAIN), length)}
    for stray in re.finditer(f"[^-{alphabet.letters}{alphabet.capitals}]", text):
        if ord(stray[0]) not in meanings and stray[0].lower() not in dict(alphabet.spellings):
            raise InputError(_describe_stray(noun, stray[0], stray.start() + 1, alphabet))
    return parse_pattern(alphabet.lower(text.translate(meanings)), None, noun, alphabet)


def are_clean(patterns: list[str], most_cells: int, alphabet: Alphabet) -> bool:
    """Tell whether all are clean already, and have at most so many cells together."""
    if set(map(type, patterns)) != {str} or not all(patterns):
        return False
    return sum(map(len, patterns)) <= most_cells and bool(alphabet.is_row("".join(patterns)))


def _long_dashes(text: str, length: int | None) -> dict[int, str]:
    """Return the blanks that each long dash stands for, if only one reading has this length.

    Word processors make a long dash out of one to three hyphens.
    """
    ens, ems = text.count(_EN_DASH), text.count(_EM_DASH)
    readings = [
        {ord(_EN_DASH): en * BLANK, ord(_EM_DASH): em * BLANK}
        for en in ((1, 2) if ens else (1,))
        for em in ((1, 2, 3) if ems else (1,))
        if len(text) + ens * (en - 1) + ems * (em - 1) == length
    ]
    return readings[0] if len(readings) == 1 else {}


def _describe_stray(noun: str, character: str, position: int, alphabet: Alphabet) -> str:
    """Return the message for a character that is neither a letter nor a blank."""
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    found = f"the {noun} has {character!r} ({name}) at position {position}"
    if character in (_EN_DASH, _EM_DASH):
        return f"{found}, which may stand for one blank or more: retype it with '-'"
    return f"{found}, but a cell is a letter of {alphabet} or a blank (- . _ ?)"


def abbreviate(row: str) -> str:
    """Return the row, cut short enough for a message."""
    return row if len(row) <= 60 else f"{row[:57]}..."
