"""The alphabets that have names, and reading a user's own from a file.

A file lists the tiles: each letter with its count, its value and whether it is a vowel. It is a
table, with titles or in Macondo's order of columns, or it is in Quackle's form.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, WILD, Alphabet, without_accents
from rowsolver.errors import InputError
from rowsolver.files.tables import Table, cell_at, columns_titled
from rowsolver.files.text import COMMENT, Lines, read_text, without_comments

# These are each alphabet's letters, counts, values and vowels, as Macondo has them. Swedish and
# Turkish are as Quackle has them.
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
NAMES = [ENGLISH.name, *_TILES]

# These letters have no tile, and are played without their accents, or as two letters.
_SPELT_PLAINLY = {"german": "ß", "french": "àâäçéèêëîïôöùûüÿæœ"}

# A table's columns may have any of these titles.
_TITLES = [
    "letter|letters|tile|char".split("|"),
    "count|number|quantity|tiles|frequency".split("|"),
    "value|points|point|score".split("|"),
]
_VOWEL_TITLES = "vowel|vowels|is vowel|is a vowel".split("|")
_YES = ("1", "true", "yes", "y", "x")

# Quackle has lines such as `A a 1 9 1` or `A [A] 1 9 1`, with the value before the count, and one
# such as `blank 0 2`.
_QUACKLE = re.compile(r"\s*(?:(\S+)\s+[^\d\s]+|(blank))\s+(\d+)\s+(\d+)(?(1)\s+(\d))\s*")


def load_alphabet(source: Alphabet | str | Path) -> Alphabet:
    """Return the alphabet that has this name, or that is in this file. An Alphabet stays one."""
    if isinstance(source, Alphabet):
        return source
    if isinstance(source, str) and source.lower() in NAMES:
        return _built_in(source.lower())
    if not os.path.lexists(source):
        raise InputError(f"{str(source)!r} is neither a file nor an alphabet ({', '.join(NAMES)})")
    return _read_alphabet(source)


def _built_in(name: str) -> Alphabet:
    """Return the alphabet with one of the NAMES."""
    if name == ENGLISH.name:
        return ENGLISH
    letters, counts, values, vowels = _TILES[name]
    tile_counts, tile_values = ([*map(int, each.split())] for each in (counts, values))
    spellings = [(odd, without_accents(odd)) for odd in _SPELT_PLAINLY.get(name, "")]
    return _alphabet_of(letters, tile_counts, tile_values, vowels, spellings=spellings, name=name)


def _alphabet_of(
    tiles: Sequence[str],
    counts: Sequence[int],
    values: Sequence[int],
    vowels: Sequence[str],
    **rest: Any,
) -> Alphabet:
    """Return the alphabet of these tiles, which are in either case, with the `rest` of its fields.

    Python pairs each letter with its capital, except for ß, and for the two kinds of i in Turkish.
    """
    small_of = {"ẞ": "ß"}
    if "İ" in tiles or "ı" in tiles:
        small_of |= {"İ": "i", "I": "ı"}
    capital_of = {small: capital for capital, small in small_of.items()}

    def in_lower_case(tiles: Sequence[str]) -> str:
        return "".join(small_of.get(tile, tile.lower()) for tile in tiles)

    letters = in_lower_case(tiles)
    # A few letters become two as capitals, and those stay as they are.
    capitals = "".join(capital_of.get(a, a.upper() if len(a.upper()) == 1 else a) for a in letters)
    if "σ" in letters and "ς" not in letters:  # Greek has another sigma for the end of a word.
        rest["spellings"] = [("ς", "σ")]
    return Alphabet(letters, capitals, values, counts, vowels=in_lower_case(vowels), **rest)


def _read_alphabet(path: str | Path) -> Alphabet:
    """Return the alphabet that a file describes."""
    lines = Lines(path, unicodedata.normalize("NFC", read_text(path, limits.ALPHABET_BYTES)))
    is_quackle = all(map(_QUACKLE.fullmatch, lines.samples))
    tiles, counts, values, vowels, blanks = [], [], [], [], 0
    for letter, count, value, is_vowel in _quackle_rows(lines) if is_quackle else _rows(lines):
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
    # The dot in its name is what tells an alphabet of a file from a built-in one.
    name = str(path) if Path(path).suffix else f"./{path}"
    try:
        return _alphabet_of(tiles, counts, values, vowels, blanks=blanks, name=name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _quackle_rows(lines: Lines) -> Iterator[Sequence[str]]:
    """Yield what `_rows` would, from Quackle's form. A line of another form gives empty cells."""
    for line in without_comments(lines):
        found = _QUACKLE.fullmatch(line)
        yield (found[1] or found[2], found[4], found[3], found[5] or "") if found else [""] * 4


def _rows(lines: Lines) -> Iterator[Sequence[str]]:
    """Yield each tile's letter, count, value and whether it is a vowel, as a table has them."""
    table = Table(lines, [*chain(*_TITLES, _VOWEL_TITLES)])
    places = [0, 1, 2, 3]  # Without titles, the columns stand as Macondo has them.
    # A first row without a number is a row of titles, even if we know none of them.
    if table.header or not re.search(r"\d", "".join(table.first_row)):
        # The vowels' column may be left out, and is then looked for past the end of every row.
        vowel_places = columns_titled(table.header, _VOWEL_TITLES) or [sys.maxsize]
        places = [*map(table.column, _TITLES), vowel_places[0]]
    for row in table:
        if "".join(row).strip() and not COMMENT.match(row[0]):
            cells = row if len(row) > 1 else row[0].split()
            yield [cell_at(cells, place) for place in places]
