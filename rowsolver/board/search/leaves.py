"""What the tiles kept on the rack are worth, in points to come. fit_leaves.py makes the table.

A leave's value is the sum of a value for each tile, one for each pair of tiles (so that duplicates
cost and QU gains), and one for its numbers of vowels and consonants.
"""

import json
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np

from rowsolver.board.rules import RACK_SIZE, SCRABBLE, TILES, RuleSet
from rowsolver.machine.instructions import Floats
from rowsolver.tiles import WILD

TABLE_FILE = Path(__file__).with_name("leaves.json")
VOWELS = "AEIOU"

# [set of tiles, tile] -> 1 if the set has that tile of the rack
_SUBSETS = (np.arange(1 << RACK_SIZE)[:, None] >> np.arange(RACK_SIZE) & 1).astype(float)


def tiles_kept(rack: str, kept: int) -> str:
    """The rack's tiles whose bits are set."""
    return "".join([tile for place, tile in enumerate(rack) if kept >> place & 1])


def terms(leave: str) -> list[str]:
    """The names of the table's entries that add up to a leave's value."""
    leave = "".join(sorted(leave))
    vowels = sum(tile in VOWELS for tile in leave)
    consonants = len(leave) - vowels - leave.count(WILD)
    pairs = [first + second for first, second in combinations(leave, 2)]
    return [*leave, *pairs, f"{vowels}v{consonants}c"]


class LeaveTable:
    def __init__(self, weights: dict[str, float]) -> None:
        self._weights = weights
        self._singles = np.array([weights.get(tile, 0.0) for tile in TILES])
        self._pairs = np.array(
            [[weights.get(min(a, b) + max(a, b), 0.0) / 2 for b in TILES] for a in TILES]
        )
        counts = range(RACK_SIZE + 1)
        self._balance = np.array([weights.get(f"{v}v{c}c", 0.0) for v in counts for c in counts])
        self._balance_steps = np.array(
            [len(counts) if tile in VOWELS else int(tile != WILD) for tile in TILES]
        )

    def value(self, leave: str) -> float:
        return sum(self._weights.get(term, 0.0) for term in terms(leave))

    def values(self, rack: str) -> Floats:
        """`value` for each set of the rack's tiles at once."""
        tiles = np.array([TILES.index(tile) for tile in rack])
        subsets = _SUBSETS[: 1 << len(rack), : len(rack)]
        pairs = self._pairs[tiles][:, tiles]
        np.fill_diagonal(pairs, self._singles[tiles])
        balance = self._balance[(subsets @ self._balance_steps[tiles]).astype(int)]
        # Rounded as the table is, so that no machine's order of adding can break a tie.
        values: Floats = (((subsets @ pairs) * subsets).sum(axis=1) + balance).round(1)
        return values


def endgame_values(rack: str, rules: RuleSet) -> Floats:
    """With the bag empty, a kept tile may count twice against its owner, and costs a turn."""
    subsets = _SUBSETS[: 1 << len(rack), : len(rack)]
    values: Floats = -2 * (subsets @ [rules.value(tile) for tile in rack]) - 10 * subsets.any(
        axis=1
    )
    return values


@cache
def leave_table(game: str) -> LeaveTable:
    """The table fitted for a game. Rule sets of the user's own get Scrabble's."""
    tables = json.loads(TABLE_FILE.read_text())
    return LeaveTable(tables.get(game, tables[SCRABBLE.name]))
