"""The alphabets that have names, and reading one from a file."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, WILD, Alphabet, without_accents
from rowsolver.errors import InputError
from rowsolver.files.tables import as_headers
from rowsolver.files.text import read_text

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
    "count": "count|number|quantity|tiles",
    "value": "value|points?|score",
    "vowel": ".*vowel.*",
}
_YES = ("1", "true", "yes", "y", "x")


def _made(
    tiles: Sequence[str], counts: Sequence[int], values: Sequence[int], **rest: Any
) -> Alphabet:
    """From letters in either case. A dotless i or a dotted I makes them pair as in Turkish."""
    odd = {"ẞ": "ß", **({"İ": "i", "I": "ı"} if {"İ", "ı"} & set(tiles) else {})}
    letters = [odd.get(tile, tile.lower()) for tile in tiles]
    odd = {small: big for big, small in odd.items()}
    capitals = [odd.get(a, a.upper() if len(a.upper()) == 1 else a) for a in letters]
    vowels = "".join(a for a, tile in zip(letters, tiles, strict=False) if tile in rest["vowels"])
    if "σ" in letters and "ς" not in letters:
        rest["spellings"] = [("ς", "σ")]
    return Alphabet(
        "".join(letters), "".join(capitals), values, counts, **{**rest, "vowels": vowels}
    )


def built_in(name: str) -> Alphabet:
    if name == ENGLISH.name:
        return ENGLISH
    letters, counts, values, vowels = _TILES[name]
    numbers = ([*map(int, each.split())] for each in (counts, values))
    spellings = [(odd, without_accents(odd)) for odd in _SPELT_PLAINLY.get(name, "")]
    return _made(letters, *numbers, vowels=vowels, spellings=spellings, name=name)


NAMES = [ENGLISH.name, *_TILES]


def load_alphabet(source: Alphabet | Mapping[str, Any] | str | Path) -> Alphabet:
    """By its name, from a file, or from its `record`."""
    if isinstance(source, Alphabet):
        return source
    if isinstance(source, Mapping):
        return Alphabet(**source)
    if isinstance(source, str) and source.lower() in NAMES:
        return built_in(source.lower())
    if not os.path.lexists(source):
        raise InputError(f"{str(source)!r} is neither a file nor an alphabet ({', '.join(NAMES)})")
    text = unicodedata.normalize("NFC", read_text(source, limits.SHEET_BYTES))
    try:
        return _from_table(text, str(source) if Path(source).suffix else f"./{source}")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _from_table(text: str, name: str) -> Alphabet:
    """Macondo's rows are letter, count, value, is vowel. Quackle's are A a value count is-vowel."""
    columns, blanks = {"letter": 0, "count": 1, "value": 2, "vowel": 3}, 0
    tiles: list[dict[str, str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        cells = next(as_headers(line))[1]
        cells = line.split() if len(cells) == 1 else cells
        if line.lstrip('"').startswith(("#", "sep=")) or not "".join(cells):
            continue
        if not tiles and not any(cell.isdigit() for cell in cells):  # titles
            found = {
                kind: n
                for kind, form in {"letter": "letters?|tile", **_TITLES}.items()
                for n, cell in enumerate(cells)
                if re.fullmatch(form, cell.lower())
            }
            columns = found if {"letter", "count", "value"} <= set(found) else columns
            continue
        row = {kind: "".join(cells[n : n + 1]) for kind, n in columns.items()}
        if cells[0] == "blank" and len(cells) == 3 and cells == line.split():
            row = dict(zip(("letter", "value", "count"), cells, strict=False))
        elif len(cells) == 5 and cells[1].isalpha() and cells == line.split():
            row = dict(zip(("letter", "", "value", "count", "vowel"), cells, strict=False))
        if not all(re.fullmatch(r"[0-9]{1,9}", row[kind]) for kind in ("count", "value")):
            raise InputError(f"line {number} needs a letter, and whole numbers for count and value")
        if row["letter"].lower() in (WILD, "blank", "_"):
            blanks += int(row["count"])
        elif len(row["letter"]) != 1:
            raise InputError(f"line {number}: a tile must be one letter, not {row['letter']!r}")
        else:
            tiles.append(row)
    counts, values = ([int(row[kind]) for row in tiles] for kind in ("count", "value"))
    vowels = [row["letter"] for row in tiles if row.get("vowel", "").lower() in _YES]
    letters = [row["letter"] for row in tiles]
    return _made(letters, counts, values, blanks=blanks, vowels=vowels, name=name)
