"""What the tiles kept on the rack are worth, in points to come. fit_leaves.py makes the table.

A leave's value is the sum of a value for each tile, one for each pair of tiles (so that duplicates
cost and QU gains), and one for its numbers of vowels and consonants.

For example, the leave QU is worth the entries Q + U + QU + 1v1c.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import combinations, compress
from multiprocessing import parent_process
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rowsolver.alphabet import ENGLISH, WILD, Alphabet
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.machine.instructions import Floats, Ints, at
from rowsolver.machine.jit import helper, kernel

log = logging.getLogger(__name__)

TABLE_FILE = Path(__file__).with_name("leaves.json")
TURN_COST = 10  # Not going out costs so many points, once the bag is empty.

# _SUBSETS[set of tiles, tile] is 1 if the set has that tile of the rack.
_SUBSETS = (np.arange(1 << RACK_SIZE)[:, None] >> np.arange(RACK_SIZE) & 1).astype(float)
_HAS_TILE = _SUBSETS.astype(bool).tolist()


def tiles_kept(rack: str, kept: int) -> str:
    """Return the tiles of a rack that are in the set `kept`, which has a bit for each."""
    return "".join(compress(rack, _HAS_TILE[kept & (1 << RACK_SIZE) - 1]))


def terms(leave: str, vowels: Collection[str] = "AEIOU") -> list[str]:
    """Return the names of the table's entries that add up to a leave's value."""
    leave = "".join(sorted(leave))
    count = sum(map(leave.count, vowels))
    consonants = len(leave) - count - leave.count(WILD)
    return [*leave, *map("".join, combinations(leave, 2)), f"{count}v{consonants}c"]


class Tenths(NamedTuple):
    """The table as kernels see it, in tenths of a point.

    `singles` and `pairs` are indexed by tiles. `balance` has the entries for the numbers of vowels
    and consonants, and the `steps` of a leave's tiles add up to its index there.
    """

    singles: Ints
    pairs: Ints
    balance: Ints
    steps: Ints


class LeaveTable:
    """The values of leaves, from the `weights` of the table's entries by their names."""

    def __init__(self, weights: dict[str, float], alphabet: Alphabet = ENGLISH) -> None:
        self._weights = weights
        self._tiles = tiles = SCRABBLE.with_alphabet(alphabet).tiles
        self._vowels = vowels = set(alphabet.upper(alphabet.vowels))
        # Kernels add whole tenths, so that no machine's order of adding can break a tie.
        tenths = defaultdict(int, {term: round(10 * weight) for term, weight in weights.items()})
        counts = range(RACK_SIZE + 1)
        self.tenths = Tenths(
            singles=np.array([tenths[tile] for tile in tiles]),
            pairs=np.array([[tenths[min(a, b) + max(a, b)] for b in tiles] for a in tiles]),
            balance=np.array([tenths[f"{v}v{c}c"] for v in counts for c in counts]),
            steps=np.array([len(counts) if t in vowels else int(t != WILD) for t in tiles]),
        )

    def value(self, leave: str) -> float:
        """Return what one leave is worth."""
        return sum(self._weights.get(term, 0.0) for term in terms(leave, self._vowels))

    def values(self, rack: str) -> Floats:
        """Return the `value` of each set of the rack's tiles, indexed by its bit mask."""
        values = np.empty(1 << len(rack))
        _leave_values(self.tenths, np.array([self._tiles.index(tile) for tile in rack]), values)
        return values


@helper
def fill_leave_values(tenths: Tenths, tiles: Ints, values: Floats) -> None:
    """Fill in the value of each set of the tiles, by adding one tile at a time to the sets so far.

    Until the last loop, each number is a set's tenths times 64, plus its `steps`.
    """
    values[0] = 0
    for place, tile in enumerate(tiles):
        half = 1 << place
        values[half] = 64 * tenths.singles[tile] + tenths.steps[tile]
        for other in range(place):
            pair = 64 * tenths.pairs[tile, tiles[other]]
            for kept in range(half, half + (1 << other)):
                values[at(kept + (1 << other))] = values[at(kept)] + pair
        for kept in range(half):
            values[at(half + kept)] += values[at(kept)]
    for kept in range(1 << len(tiles)):
        total = int(values[at(kept)])
        values[at(kept)] = ((total >> 6) + tenths.balance[at(total & 63)]) / 10


@kernel
def _leave_values(tenths: Tenths, tiles: Ints, values: Floats) -> None:
    """Let Python call `fill_leave_values`, which is compiled into other kernels too."""
    fill_leave_values(tenths, tiles, values)


def endgame_values(rack: str, rules: RuleSet) -> Floats:
    """Return the value of each set of the rack's tiles once the bag is empty.

    A kept tile may then count twice against its owner, and keeping any costs a turn.
    """
    subsets = _SUBSETS[: 1 << len(rack), : len(rack)]
    points = subsets @ [rules.value(tile) for tile in rack]
    values: Floats = -2 * points - TURN_COST * subsets.any(axis=1)
    return values


@cache
def leave_table(game: str, alphabet: Alphabet) -> LeaveTable:
    """Return the table for the rules of this name, or Scrabble's if none was fitted for them.

    Tables were fitted only for English. Other alphabets get a plain rule: a blank is good, a pair
    of equal tiles is bad, and so is any share of vowels but two in five.
    """
    if alphabet == ENGLISH:
        tables = json.loads(TABLE_FILE.read_text())
        return LeaveTable(tables.get(game, tables[SCRABBLE.name]))
    if not parent_process():  # Workers leave this notice to the process that started them.
        log.warning(
            f"No leaves were fitted for {alphabet.name} tiles, so equity goes by a plain rule."
        )
    weights = {WILD: 20.0} | {tile + tile: -4.0 for tile in alphabet.capitals}
    if alphabet.vowels:
        for vowels, others in np.ndindex(RACK_SIZE + 1, RACK_SIZE + 1):
            weights[f"{vowels}v{others}c"] = -round(2 * (vowels - 0.4 * (vowels + others)) ** 2, 1)
    return LeaveTable(weights, alphabet)
