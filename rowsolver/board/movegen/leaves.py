"""What the tiles kept on the rack are worth, in points to come. fit_leaves.py makes the table.

A leave's value is the sum of a value for each tile, one for each pair of tiles (so that duplicates
cost and QU gains), and one for its numbers of vowels and consonants.

For example, the leave QU is worth the entries Q + U + QU + 1v1c.
"""

import json
import logging
from collections import defaultdict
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
TURN_COST = 10  # of not going out, once the bag is empty

# [set of tiles, tile] -> 1 if the set has that tile of the rack
_SUBSETS = (np.arange(1 << RACK_SIZE)[:, None] >> np.arange(RACK_SIZE) & 1).astype(float)
_HAS_TILE = _SUBSETS.astype(bool).tolist()


def tiles_kept(rack: str, kept: int) -> str:
    """The rack's tiles whose bits are set."""
    return "".join(compress(rack, _HAS_TILE[kept & (1 << RACK_SIZE) - 1]))


def _vowels(alphabet: Alphabet) -> str:
    return alphabet.upper(alphabet.vowels)


def terms(leave: str, alphabet: Alphabet = ENGLISH) -> list[str]:
    """The names of the table's entries that add up to a leave's value."""
    leave = "".join(sorted(leave))
    vowels = sum(map(_vowels(alphabet).__contains__, leave))
    consonants = len(leave) - vowels - leave.count(WILD)
    pairs = [first + second for first, second in combinations(leave, 2)]
    return [*leave, *pairs, f"{vowels}v{consonants}c"]


class Tenths(NamedTuple):
    """The table as kernels see it. A leave's `steps` add up to its place in `balance`."""

    singles: Ints
    pairs: Ints
    balance: Ints
    steps: Ints


class LeaveTable:
    def __init__(self, weights: dict[str, float], alphabet: Alphabet = ENGLISH) -> None:
        self._weights, self._alphabet = weights, alphabet
        self._tiles = tiles = SCRABBLE.with_alphabet(alphabet).tiles
        vowels = _vowels(alphabet)
        # In whole tenths, so that no machine's order of adding can break a tie.
        tenths = defaultdict(int, {term: round(10 * weight) for term, weight in weights.items()})
        counts = range(RACK_SIZE + 1)
        self.tenths = Tenths(
            singles=np.array([tenths[tile] for tile in tiles]),
            pairs=np.array([[tenths[min(a, b) + max(a, b)] for b in tiles] for a in tiles]),
            balance=np.array([tenths[f"{v}v{c}c"] for v in counts for c in counts]),
            steps=np.array([len(counts) if t in vowels else int(t != WILD) for t in tiles]),
        )

    def value(self, leave: str) -> float:
        return sum(self._weights.get(term, 0.0) for term in terms(leave, self._alphabet))

    def values(self, rack: str) -> Floats:
        """`value` for each set of the rack's tiles at once."""
        values = np.empty(1 << len(rack))
        _leave_values(self.tenths, np.array([self._tiles.index(tile) for tile in rack]), values)
        return values


@helper
def fill_leave_values(tenths: Tenths, tiles: Ints, values: Floats) -> None:
    """Each tile doubles the sets. Until the end, a value is its tenths * 64 + its `steps`."""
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
    fill_leave_values(tenths, tiles, values)


def endgame_values(rack: str, rules: RuleSet) -> Floats:
    """With the bag empty, a kept tile may count twice against its owner, and costs a turn."""
    subsets = _SUBSETS[: 1 << len(rack), : len(rack)]
    points = subsets @ [rules.value(tile) for tile in rack]
    values: Floats = -2 * points - TURN_COST * subsets.any(axis=1)
    return values


def leave_table(rules: RuleSet) -> LeaveTable:
    """The table fitted for a game. Rule sets of the user's own get Scrabble's, if in English."""
    return (
        _fitted(rules.name)
        if rules.alphabet is ENGLISH
        else _for_alphabet(rules.name, rules.alphabet)
    )


@cache
def _fitted(game: str) -> LeaveTable:
    tables = json.loads(TABLE_FILE.read_text())
    return LeaveTable(tables.get(game, tables[SCRABBLE.name]))


@cache
def _for_alphabet(game: str, alphabet: Alphabet) -> LeaveTable:
    """A blank is good. Twins are bad, and so is any share of vowels but two in five."""
    if alphabet == ENGLISH:
        return _fitted(game)
    if not parent_process():
        log.warning(
            f"No leaves were fitted for {alphabet.name} tiles, so equity goes by a plain rule."
        )
    weights = {WILD: 20.0} | {2 * tile: -4.0 for tile in alphabet.capitals}
    for vowels, others in np.ndindex(RACK_SIZE + 1, RACK_SIZE + 1) if alphabet.vowels else ():
        weights[f"{vowels}v{others}c"] = -round(2 * (vowels - 0.4 * (vowels + others)) ** 2, 1)
    return LeaveTable(weights, alphabet)
