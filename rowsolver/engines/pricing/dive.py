"""A good legal fill, quickly: keep what can be afforded of DP's fill, and fill the rest again."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rowsolver.engines.pricing.lagrangian import IMPOSSIBLE, FixedPoint, PricedRow, Prices
from rowsolver.engines.pricing.pool import Group, Pool
from rowsolver.patterns import BLANK
from rowsolver.scoring import WILD


class _Draft:
    """The words kept so far, and what they have left for others."""

    def __init__(self, units: FixedPoint) -> None:
        self.problem = problem = units.problem
        self.row, self.open = list(problem.pattern), list(problem.pattern)
        self._is_taken = np.zeros(len(problem.pattern) + 1, bool)
        self._is_used = np.zeros(len(problem.matcher.words), bool)
        self._supply = None if problem.supply is None else problem.supply.copy()

    def placed(self, start: int, word: int) -> Counter[str]:
        letters = enumerate(self.problem.matcher.words[word], start)
        return Counter(letter for cell, letter in letters if self.problem.pattern[cell] == BLANK)

    def keep(self, start: int, word: int) -> None:
        """If the side rules still allow it."""
        if self._is_used[word]:
            return
        if self._supply is not None:
            placed = self.placed(start, word)
            wilds = (placed - self._supply).total()
            if wilds > self._supply[WILD]:
                return
            self._supply -= placed + Counter({WILD: wilds})
        letters = self.problem.matcher.words[word]
        end = start + len(letters)
        self.row[start:end], self.open[start:end] = letters, BLANK * len(letters)
        self._is_taken[start : end + 1] = True
        self._is_used[word] = self.problem.side_rules.no_repeats

    def rest_of(self, pool: Pool) -> Pool:
        taken_before = [0, *np.cumsum(self._is_taken).tolist()]

        def narrowed(group: Group) -> Group:
            width = len(group.cells) + 1
            starts = [s for s in group.starts if taken_before[s] == taken_before[s + width]]
            words = group.words[~self._is_used[group.words]] if starts else group.words[:0]
            if self._supply is not None and len(words):
                words = words[self.problem.affordable(words, group.cells, self._supply)]
            return replace(group, starts=starts, words=words)

        return Pool("".join(self.open), [*map(narrowed, pool.groups)])


def dive(priced: PricedRow, units: FixedPoint, prices: Prices) -> str | None:
    """None if it runs into given letters that it can no longer cover."""
    draft, problem = _Draft(units), units.problem

    def urgency(start: int, word: int) -> tuple[bool, float]:
        cells = range(start, start + len(problem.matcher.words[word]))
        tiles = draft.placed(start, word).total() if problem.supply is not None else 0
        return any(cell in problem.must_cover for cell in cells), units.of_words[word] / (1 + tiles)

    while priced.bound != IMPOSSIBLE:
        path = [(start, int(priced.pool.words[candidate])) for start, candidate in priced.path()]
        if not path and not prices.letters.any() and not prices.words:
            return "".join(draft.row)
        for start, word in sorted(path, key=lambda each: urgency(*each), reverse=True):
            draft.keep(start, word)
        prices = Prices(prices.letters // 2) if path else Prices()  # what is left over is cheap
        priced = PricedRow(draft.rest_of(priced.pool), units, prices)
    return None
