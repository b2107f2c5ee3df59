"""An alphabet: the letters in their order, with each one's capital, value and number of tiles.

Kernels see a letter as one byte, its *code*: FIRST_CODE plus its place in the alphabet. So codes
sort as words should, and English text is its own code.
"""

import codecs
import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from rowsolver import limits
from rowsolver.errors import InputError

WILD = "?"
FIRST_CODE, FIRST_CAPITAL_CODE = ord("a"), ord("A")  # Only the board uses capitals' codes.


@dataclass(frozen=True)
class Alphabet:
    """The letters of a language, with what its Scrabble set gives each.

    `capitals`, `values` and `counts` are in the order of `letters`. `blanks` is the number of `?`
    tiles. `spellings` are pairs such as ("ß", "ss"), which say how to play what is no letter of the
    alphabet.
    """

    letters: str
    capitals: str
    values: Sequence[int]
    counts: Sequence[int]
    blanks: int = 2
    vowels: str = ""
    spellings: Sequence[tuple[str, str]] = ()
    name: str = field(default="custom", compare=False)

    def __post_init__(self) -> None:
        letters = self.letters
        vars(self).update(spellings=tuple(map(tuple, self.spellings)))
        limits.require_between("the number of letters", len(letters), 1, limits.ALPHABET_LETTERS)
        if {len(self.capitals), len(self.values), len(self.counts)} != {len(letters)}:
            raise InputError("an alphabet needs a capital, a value and a count for each letter")
        for letter, capital, value, count in zip(
            letters, self.capitals, self.values, self.counts, strict=True
        ):
            if unicodedata.category(letter)[0] not in "LM" or letter != letter.lower():
                raise InputError(f"{letter!r} cannot be in an alphabet: it is no small letter")
            if letters.count(letter) > 1 or self.capitals.count(capital) > 1:
                raise InputError(f"the alphabet has {capital!r} twice")
            limits.require_between(f"the value of {capital}", value, 0, 1_000_000)
            limits.require_between(f"the count of {capital}", count, 0, 1_000)
        limits.require_between("the number of blanks", self.blanks, 0, 1_000)
        values, counts = (tuple(map(int, each)) for each in (self.values, self.counts))
        # They may have come as numpy's numbers, which JSON does not take.
        vars(self).update(values=values, counts=counts, blanks=int(self.blanks))

    def __len__(self) -> int:
        return len(self.letters)

    def __str__(self) -> str:
        """Return the name as it fits into a message such as "no letter of a-z"."""
        return "a-z" if self.letters == ascii_lowercase else f"the {self.name} alphabet"

    def __getstate__(self) -> dict[str, Any]:
        return self.record()  # The cached functions cannot be pickled, and are made again.

    def record(self) -> dict[str, Any]:
        """Return the fields, for JSON. `Alphabet(**record)` is the alphabet again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def label(self) -> str:
        """The name that stored results give it. One from a file has its checksum too."""
        if "." not in self.name and self.name != "custom":
            return re.sub(r"\W", "_", self.name)
        stem = re.findall(r"[^\W_]+", re.split(r"[/\\]", self.name)[-1]) or ["custom"]
        return f"{stem[0]}@{zlib.crc32(repr({**self.record(), 'name': ''}).encode()):08x}"

    @cached_property
    def value_of(self) -> dict[str, int]:
        """Each letter's points."""
        return dict(zip(self.letters, self.values, strict=True))

    @cached_property
    def bag(self) -> dict[str, int]:
        """How many there are of each tile, `?` included."""
        return {**dict(zip(self.letters, self.counts, strict=True)), WILD: self.blanks}

    @cached_property
    def written(self) -> str:
        """Every letter that a file in this alphabet may have, which its encoding must spell."""
        return self.letters + "".join(dict(self.spellings))

    @cached_property
    def is_word(self) -> Callable[[str], Any]:
        """A function that tells whether a text has only small letters of this alphabet."""
        return re.compile(f"[{self.letters}]+").fullmatch

    @cached_property
    def is_row(self) -> Callable[[str], Any]:
        """A function that does as `is_word` does, but allows blanks too."""
        return re.compile(f"[-{self.letters}]+").fullmatch

    def lower(self, text: str) -> str:
        """Return the text in small letters, with accents composed, and spelt as it is played."""
        if self._is_ascii and not self.spellings and text.isascii():
            return text.lower()
        text = unicodedata.normalize("NFC", text)
        for capital, letter in self._odd_pairs:
            text = text.replace(capital, letter)
        text = text.lower()
        for written, played in self.spellings:
            text = text.replace(written, played)
        return text

    def upper(self, text: str) -> str:
        """Return the text in this alphabet's capitals."""
        text = unicodedata.normalize("NFC", text)
        for capital, letter in self._odd_pairs:
            text = text.replace(letter, capital)
        return text.upper()

    def folded(self, text: str) -> str:
        """Return the text without accents, but for those of the alphabet's own letters."""
        foreign = f"[^\0-\x7f{self.letters}{self.capitals}]+"
        text = unicodedata.normalize("NFC", text)
        return (
            text if text.isascii() else re.sub(foreign, lambda run: without_accents(run[0]), text)
        )

    def example(self, english: str) -> str:
        """Return an English row with this alphabet's letters in the place of its own."""
        return english.translate(
            dict(zip(range(FIRST_CODE, FIRST_CODE + 26), self.letters * 26, strict=False))
        )

    @cached_property
    def encode(self) -> Callable[[str], bytes]:
        """A function from letters and signs such as `-` to codes. Words are sorted by it."""
        table = codecs.charmap_build(self._by_code)
        if self._is_ascii:
            return str.encode
        return lambda text: codecs.charmap_encode(text, "strict", table)[0]

    @cached_property
    def decode(self) -> Callable[[bytes], str]:
        """A function from codes back to text."""
        table: Any = self._by_code
        if self._is_ascii:
            return bytes.decode
        return lambda codes: codecs.charmap_decode(codes, "strict", table)[0]

    @cached_property
    def _by_code(self) -> str:
        """The character of each of the 256 codes, in the form that `codecs` takes."""
        nothing, room = "\ufffe", FIRST_CODE - FIRST_CAPITAL_CODE
        has_capitals = len(self) <= room and not set(self.capitals) & set(self.letters)
        signs = "".join(map(chr, range(FIRST_CAPITAL_CODE)))
        capitals = (self.capitals if has_capitals else "").ljust(room, nothing)
        return (signs + capitals + self.letters).ljust(256, nothing)

    @cached_property
    def _is_ascii(self) -> bool:
        return (self.letters, self.capitals) == (ascii_lowercase, ascii_uppercase)

    @cached_property
    def _odd_pairs(self) -> list[tuple[str, str]]:
        """The capitals and small letters that Python would pair otherwise, as in Turkish."""
        pairs = zip(self.capitals, self.letters, strict=True)
        return [
            (big, small) for big, small in pairs if (small.upper(), big.lower()) != (big, small)
        ]


ENGLISH = Alphabet(
    ascii_lowercase,
    ascii_uppercase,
    values=(1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10),
    counts=(9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 4, 2, 6, 8, 2, 1, 6, 4, 6, 4, 2, 2, 1, 2, 1),
    vowels="aeiou",
    name="english",
)

# These are letters of their own to Unicode, so taking accents off leaves them as they are.
_SPELT_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th"}
_CAPITALS = {letter.upper(): plain.upper() for letter, plain in _SPELT_OUT.items() if letter != "ß"}
_TABLE = str.maketrans({**_SPELT_OUT, **_CAPITALS, "\u0131": "i"})


def without_accents(text: str) -> str:
    """Return the text with é as e, œ as oe, and so on."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).translate(_TABLE)
