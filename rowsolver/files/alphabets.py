"""The alphabets that have names, and reading one from a file."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, WILD, Alphabet, without_accents
from rowsolver.errors import InputError
from rowsolver.files.tables import Table, columns_titled
from rowsolver.files.text import COMMENT, Lines, read_text

# Letters, counts, values and vowels, as Macondo has them; Swedish and Turkish as Quackle has them.
# ruff: noqa: RUF001
_TILES = {
    "dutch": (
        "abcdefghijklmnopqrstuvwxyz",
        "6 2 2 5 18 2 3 2 4 2 3 3 3 10 6 2 1 5 5 5 3 2 2 1 1 2",
        "1 3 5 2 1 4 3 4 1 4 3 3 3 1 1 3 10 2 2 2 4 4 5 8 8 4",
        "aeiou",
    ),
    "french": (
        "abcdefghijklmnopqrstuvwxyz",
        "9 2 2 3 15 2 2 2 8 1 1 5 3 6 6 2 1 6 6 6 6 2 1 1 1 1",
        "1 3 3 2 1 4 2 4 1 8 10 1 2 1 1 3 8 1 1 1 1 4 10 10 10 10",
        "aeiouy",
    ),
    "german": (
        "aäbcdefghijklmnoöpqrstuüvwxyz",
        "5 1 2 2 4 15 2 3 4 6 1 2 3 4 9 3 1 1 1 6 7 6 6 1 1 1 1 1 1",
        "1 6 3 4 1 1 4 2 2 1 6 4 2 3 1 2 8 4 10 1 1 1 1 6 6 3 8 10 3",
        "aäeioöuü",
    ),
    "norwegian": (
        "abcdefghijklmnopqrstuvwxyüzæäøöå",
        "7 3 1 5 9 4 4 3 5 2 4 5 3 6 4 2 0 6 6 6 3 3 1 0 1 0 0 1 0 2 0 2",
        "1 4 10 1 1 2 2 3 1 4 2 1 2 1 2 4 0 1 1 1 4 4 8 0 6 0 0 6 0 5 0 4",
        "aeiouyüæäøöå",
    ),
    "polish": (
        "aąbcćdeęfghijklłmnńoóprsśtuwyzźż",
        "9 1 2 3 1 3 7 1 1 2 2 8 2 3 3 2 3 5 1 6 1 3 4 4 1 3 2 4 4 5 1 1",
        "1 5 3 2 6 2 1 5 5 3 3 1 3 2 2 3 2 1 7 1 5 2 1 1 5 2 3 1 2 1 9 5",
        "aąeęioóuy",
    ),
    "swedish": (
        "abcdefghijklmnopqrstuvwxyzåäöæü",
        "8 2 1 5 7 2 3 2 5 1 3 5 3 6 5 2 0 8 8 8 3 2 0 1 1 1 2 2 2 0 0",
        "1 4 8 1 1 3 2 2 1 7 2 1 2 1 2 4 0 1 1 1 4 3 0 8 7 10 4 3 4 0 0",
        "aeiouyåäöæü",
    ),
    "turkish": (
        "abcçdefgğhıijklmnoöprsştuüvyz",
        "12 2 2 2 2 8 1 1 1 1 4 7 1 7 7 4 5 3 1 1 6 3 2 5 3 2 1 2 2",
        "1 3 4 4 3 1 7 5 8 5 2 1 10 1 1 2 1 2 7 5 1 2 4 1 2 3 7 3 4",
        "aeıioöuü",
    ),
}
_SPELT_PLAINLY = {"german": "ß", "french": "àâäçéèêëîïôöùûüÿæœ"}
_TITLES = {
    "letter": "letter|letters|tile|char",
    "count": "count|number|quantity|tiles|frequency",
    "value": "value|points|point|score",
    "vowel": "vowel|vowels|is vowel|is a vowel",
}
_YES = ("1", "true", "yes", "y", "x")
# Quackle has lines such as `A a 1 9 1`, or `A [A] 1 9 1`, and one such as `blank 0 2`.
_QUACKLE = re.compile(r"\s*(?:(\S+)\s+[^\d\s]+|(blank))\s+(\d+)\s+(\d+)(?(1)\s+(\d))\s*")


def _made(
    tiles: Sequence[str], counts: Sequence[int], values: Sequence[int], **rest: Any
) -> Alphabet:
    """Make an alphabet from letters in either case, and the `rest` of Alphabet's fields.

    A dotless i or a dotted I makes them pair as in Turkish.
    """
    odd = {"ẞ": "ß", **({"İ": "i", "I": "ı"} if {"İ", "ı"} & set(tiles) else {})}
    small = {tile: odd.get(tile, tile.lower()) for tile in tiles}
    letters = [*map(small.__getitem__, tiles)]
    odd = {letter: capital for capital, letter in odd.items()}
    capitals = [odd.get(a, a.upper() if len(a.upper()) == 1 else a) for a in letters]
    rest["vowels"] = "".join(map(small.__getitem__, rest["vowels"]))
    if "σ" in letters and "ς" not in letters:
        rest["spellings"] = [("ς", "σ")]
    return Alphabet("".join(letters), "".join(capitals), values, counts, **rest)


def built_in(name: str) -> Alphabet:
    if name == ENGLISH.name:
        return ENGLISH
    letters, counts, values, vowels = _TILES[name]
    numbers = ([*map(int, each.split())] for each in (counts, values))
    spellings = [(odd, without_accents(odd)) for odd in _SPELT_PLAINLY.get(name, "")]
    return _made(letters, *numbers, vowels=vowels, spellings=spellings, name=name)


NAMES = [ENGLISH.name, *_TILES]


def load_alphabet(source: Alphabet | Mapping[str, Any] | str | Path) -> Alphabet:
    """Return the alphabet with this name, from this file, or with this `record`."""
    if isinstance(source, Alphabet):
        return source
    if isinstance(source, Mapping):
        return Alphabet(**source)
    if isinstance(source, str) and source.lower() in NAMES:
        return built_in(source.lower())
    if not os.path.lexists(source):
        raise InputError(f"{str(source)!r} is neither a file nor an alphabet ({', '.join(NAMES)})")
    return _read_alphabet(source)


def _read_alphabet(path: str | Path) -> Alphabet:
    lines = Lines(path, unicodedata.normalize("NFC", read_text(path, limits.ALPHABET_BYTES)))
    tiles, counts, values, vowels, blanks = [], [], [], [], 0
    for letter, count, value, is_vowel in _rows(lines):
        if not re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{count} {value}"):
            raise lines.fault("it needs a letter, and whole numbers for its count and its value")
        if letter.lower() in (WILD, "blank", "_"):
            blanks += int(count)
            continue
        if len(letter) != 1:
            raise lines.fault(f"a tile must be one letter, not {letter!r}")
        tiles.append(letter)
        counts.append(int(count))
        values.append(int(value))
        if is_vowel.lower() in _YES:
            vowels.append(letter)
    name = str(path) if Path(path).suffix else f"./{path}"
    try:
        return _made(tiles, counts, values, blanks=blanks, vowels=vowels, name=name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _rows(lines: Lines) -> Iterator[Sequence[str]]:
    """Yield each tile's letter, count, value and whether it is a vowel, as they are written."""
    if all(map(_QUACKLE.fullmatch, lines.telling)):
        for line in lines:
            if found := _QUACKLE.fullmatch(line):
                yield found[1] or found[2], found[4], found[3], found[5] or ""
            elif line.strip() and not COMMENT.match(line):
                yield "", "", "", ""
        return
    table = Table(lines, "|".join(_TITLES.values()).split("|"))
    places = [0, 1, 2, 3]  # Without titles, they stand as Macondo has them.
    if table.header or not re.search(r"\d", "".join(table.first_row)):
        *needed, vowel = (titles.split("|") for titles in _TITLES.values())
        places = [*map(table.column, needed), *columns_titled(table.header, vowel), -1][:4]
    for row in table:
        if "".join(row).strip() and not COMMENT.match(row[0]):
            cells = [
                *map(str.strip, row if len(row) > 1 else row[0].split()),
                *[""] * max(places),
                "",
            ]
            yield [cells[place] for place in places]
