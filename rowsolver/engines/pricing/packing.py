"""A row of blanks with limited tiles: branch on its words, the longest first.

Here the bound is loose, because the relaxation takes fractions of the few very long words. But each
word that is fixed uses up tiles, which rules out most others and so tightens the bound quickly.
"""

from collections.abc import Callable
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from rowsolver.engines.candidates import Numbers
from rowsolver.engines.pricing.lagrangian import IMPOSSIBLE, FixedPoint, PricedRow, Prices
from rowsolver.patterns import BLANK
from rowsolver.scoring import WILD


class _Node(NamedTuple):
    words: tuple[int, ...]
    value: int
    room: int  # cells, and one more for the blank after the last word
    tiles: Numbers
    wilds: int


class Packing:
    """`better(row)` takes a fill, and `to_beat()` gives the value that a better one needs."""

    def __init__(
        self,
        priced: PricedRow,
        units: FixedPoint,
        prices: Prices,
        better: Callable[[str], None],
        to_beat: Callable[[], int],
    ) -> None:
        self._units, self._problem, self._prices = units, units.problem, prices.letters
        self._better, self._to_beat = better, to_beat
        matcher = units.problem.matcher
        self._lengths, self._counts = matcher.lengths, matcher.letter_counts
        self._net = units.of_words - np.einsum("ij,j->i", self._counts, prices.letters)
        words = priced.pool.words[priced.bound - priced.reduced_costs() >= to_beat()]
        self._words = words[np.lexsort((-self._net[words], -self._lengths[words]))]
        self._wild_gain = max(0, int((prices.letters - units.forfeits).max()))

    def exhaust(self, has_time: Callable[[], object]) -> bool:
        """Whether it tried all that could be better before the time ran out."""
        supply = self._problem.supply
        assert supply is not None
        tiles = np.array([supply[letter] for letter in ascii_lowercase])
        root = _Node((), 0, len(self._problem.pattern) + 1, tiles, supply[WILD])
        return self._branch(root, self._words, has_time)

    def _branch(self, node: _Node, words: Numbers, has_time: Callable[[], object]) -> bool:
        if node.value >= self._to_beat():
            row = BLANK.join(self._problem.matcher.words[word] for word in node.words)
            self._better(row.ljust(len(self._problem.pattern), BLANK))
        supply_price = int(node.tiles @ self._prices) + node.wilds * self._wild_gain
        needed = self._to_beat() - node.value
        words = words[self._lengths[words] < node.room]
        tiles = np.minimum(node.tiles, 127).astype(np.int8)
        for most in (2_000, 20_000, len(words)):  # the few longest first: often they settle it
            lacking = np.maximum(self._counts[words[:most]] - tiles, 0).sum(axis=1, dtype=np.int16)
            words = np.concatenate([words[:most][lacking <= node.wilds], words[most:]])
            words = words[self._could_reach(words, node.room, needed, needed - supply_price)]
        for place in self._could_reach(
            words, node.room, needed, needed - supply_price, first=True
        ).nonzero()[0]:
            later = words[place + self._problem.side_rules.no_repeats :]
            if not has_time() or not self._branch(self._with(node, words[place]), later, has_time):
                return False
        return True

    def _could_reach(
        self, words: Numbers, room: int, value: int, net: int, first: bool = False
    ) -> np.ndarray:
        """Which words can be in a packing of so much, priced and not; or be `first` in one."""
        widths = self._lengths[words] + 1
        reaches = np.ones(len(words), bool)
        runs = np.flatnonzero(np.diff(widths, prepend=0))
        for values, needed in ((self._units.of_words[words], value), (self._net[words], net)):
            best = np.zeros(room + 1, np.int64)  # by room, from the lengths so far
            rest = np.full(room + 1, IMPOSSIBLE)  # by width: the best of the room that it leaves
            tops = np.maximum.reduceat(values, runs) if len(words) else values
            for width, top in zip(widths[runs][::-1].tolist(), tops[::-1].tolist(), strict=True):
                for _ in range(room // width):
                    np.maximum(best[width:], best[:-width] + top, out=best[width:])
                rest[width] = best[room - width]
            reaches &= values + (rest[widths] if first else best[room - widths]) >= needed
        return reaches

    def _with(self, node: _Node, word: int) -> _Node:
        lacking = np.maximum(self._counts[word] - node.tiles, 0)
        return _Node(
            (*node.words, word),
            node.value + int(self._units.of_words[word]) - int(lacking @ self._units.forfeits),
            node.room - int(self._lengths[word]) - 1,
            np.maximum(node.tiles - self._counts[word], 0),
            node.wilds - int(lacking.sum()),
        )
