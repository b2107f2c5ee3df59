"""Reading é as e, and so on."""

import re
import unicodedata

# These are letters of their own to Unicode, so taking accents off leaves them as they are.
_SPELT_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th"}
_TABLE = str.maketrans(
    {
        **_SPELT_OUT,
        **{letter.upper(): plain.upper() for letter, plain in _SPELT_OUT.items() if letter != "ß"},
        "\u0131": "i",
    }
)


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).translate(_TABLE)
