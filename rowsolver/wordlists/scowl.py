"""The bundled lists, all cut from SCOWL by size: the smaller the size, the commoner the words."""

import gzip

from rowsolver.files import bundled

SIZES = (10, 20, 35, 40, 50, 55, 60, 70, 80, 95)

CREDIT = """SCOWL is by Kevin Atkinson and others. It includes the UK Advanced Cryptics Dictionary:
Copyright (c) J Ross Beresford 1993-1999. All Rights Reserved. See SCOWL-COPYRIGHT."""

_LETTER_PLURALS = {f"{letter}s" for letter in "bcdfghjklmnpqrstvwxyz"}
_UNIT_SYMBOLS = {"csc", "csch", "dkl", "hhd", "kb", "lm", "ln", "lx", "mb", "mf"}


def scowl_words(size: int) -> list[str]:
    """The words up to a SCOWL size."""
    lines = gzip.decompress(bundled.SCOWL.read_bytes())
    if size >= SIZES[-1]:
        return lines.translate(None, b" 0123456789").decode().split()
    largest = str(size)  # sizes have two digits, so they compare as text
    return [line[:-3] for line in lines.decode().splitlines() if line[-2:] <= largest]


def game_words() -> list[str]:
    """Words fit for the board: no single letters, letter plurals or unit symbols."""
    unfit = _LETTER_PLURALS | _UNIT_SYMBOLS
    return [word for word in scowl_words(80) if len(word) > 1 and word not in unfit]
