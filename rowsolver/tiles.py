"""A limited supply of tiles for the blanks, as `--tiles` spells it."""

from __future__ import annotations

import re
from collections import Counter
from string import ascii_lowercase

from rowsolver.errors import InputError
from rowsolver.rules import Rules

WILD = "?"
_BAG_COUNTS = [9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 4, 2, 6, 8, 2, 1, 6, 4, 6, 4, 2, 2, 1, 2, 1, 2]
SCRABBLE_BAG = {tile: _BAG_COUNTS[i] for i, tile in enumerate(ascii_lowercase + WILD)}


def parse_tiles(spec: str, rules: Rules) -> Counter[str]:
    """How many of each tile `spec` holds: letters and `?`, or `scrabble` for the standard bag."""
    stray = re.search(r"[^a-zA-Z?_,\s]", spec)
    if stray:
        raise InputError(
            f"the tiles have {stray[0]!r} at position {stray.start() + 1}, "
            "but a tile is a letter or '?'"
        )
    tiles = re.sub(r"[,\s]", "", spec).lower().replace("_", WILD)
    supply = Counter(SCRABBLE_BAG if tiles == "scrabble" else tiles)
    if supply[WILD] and rules.score.letter_values is None:
        raise InputError(
            "a '?' tile forfeits its letter points, so the scoring function must tell them: "
            "set its letter_values to a dictionary, which is {} if letters have no points"
        )
    return supply
