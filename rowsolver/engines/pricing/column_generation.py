"""Column generation: prices are the duals of a linear relaxation that gains words as needed."""

from collections.abc import Callable, Iterable, Iterator
from string import ascii_lowercase
from typing import Any

import numpy as np
from ortools.linear_solver import pywraplp

from rowsolver.engines.pricing.lagrangian import FixedPoint, PricedRow, Prices
from rowsolver.engines.pricing.pool import Pool
from rowsolver.patterns import BLANK
from rowsolver.scoring import WILD

_ROUNDS = 60
_WORDS_TO_A_ROUND = 100
_OVERDRAFT = 64  # the price of going past a side rule, in best words; it keeps the LP feasible


def column_generation(
    first: PricedRow, units: FixedPoint, seconds_left: Callable[[], float]
) -> Iterator[tuple[Prices, PricedRow]]:
    """Prices, each with the row at them, until the relaxation is solved."""
    pool, priced = first.pool, first
    relaxation = _Relaxation(pool, units)
    for _ in range(_ROUNDS):
        losses = priced.reduced_costs()
        losses[[*relaxation.candidates]] = losses.max(initial=0) + 1
        path = [candidate for _, candidate in priced.path()]
        count = min(len(losses), _WORDS_TO_A_ROUND + 2 * len(path))
        closest = np.argpartition(losses, count - 1)[:count].tolist() if count else []
        relaxation.add([*path, *closest])
        solved = relaxation.solve(seconds_left() / 2)
        if solved is None:
            return
        value, prices = solved
        priced = PricedRow(pool, units, prices)
        yield prices, priced
        if priced.bound - value < 1e-5 * units.largest:
            return


class _Relaxation:
    """A flow along the row, through spans and past cells that hold no word."""

    def __init__(self, pool: Pool, units: FixedPoint) -> None:
        self._pool, self._units, problem = pool, units, units.problem
        self._lp = pywraplp.Solver.CreateSolver("GLOP")
        self._lp.Objective().SetMaximization()
        self.candidates: set[int] = set()
        self._groups: dict[int, Any] = {}
        self._words: dict[int, Any] = {}
        padded = pool.pattern + BLANK
        self._nodes = [self._lp.Constraint(*[int(not cell)] * 2) for cell in range(len(padded))]
        for cell, symbol in enumerate(padded):
            if symbol == BLANK or (padded[cell + 1] == BLANK and cell not in problem.must_cover):
                self._step(cell, cell + 1 + (symbol != BLANK))
        self._letters = []
        if (supply := problem.supply) is not None:
            wilds = self._lp.Constraint(-self._lp.infinity(), supply[WILD])
            for letter, forfeit in zip(ascii_lowercase, units.forfeits, strict=True):
                self._letters.append(self._limit(supply[letter]))
                self._column(-forfeit / units.largest, [(wilds, 1), (self._letters[-1], -1)])

    def add(self, candidates: Iterable[int]) -> None:
        pool, problem = self._pool, self._units.problem
        for candidate in sorted({*candidates} - self.candidates):
            self.candidates.add(candidate)
            number, word = pool.group_of(candidate), int(pool.words[candidate])
            if number not in self._groups:
                group, self._groups[number] = pool.groups[number], self._lp.Constraint(0, 0)
                for start in group.starts:
                    self._groups[number].SetCoefficient(
                        self._step(start, start + len(group.cells) + 1), -1
                    )
            entries = [(self._groups[number], 1)]
            if problem.supply is not None:
                placed = problem.matcher.letter_counts[word] - pool.givens[number]
                entries += [(self._letters[a], int(placed[a])) for a in placed.nonzero()[0]]
            if problem.side_rules.no_repeats:
                if word not in self._words:
                    self._words[word] = self._limit(1)
                entries.append((self._words[word], 1))
            self._column(self._units.of_words[word] / self._units.largest, entries)

    def solve(self, seconds: float) -> tuple[float, Prices] | None:
        self._lp.SetTimeLimit(int(1000 * min(seconds, 3600)) + 1)
        if not seconds or self._lp.Solve() != pywraplp.Solver.OPTIMAL:
            return None

        def price(limit: Any) -> int:
            return round(min(max(0.0, limit.dual_value()), _OVERDRAFT) * self._units.largest)

        letters = np.array([*map(price, self._letters)] or [0] * 26, np.int64)
        words = {word: cost for word, limit in self._words.items() if (cost := price(limit))}
        return self._lp.Objective().Value() * self._units.largest, Prices(letters, words)

    def _limit(self, most: int) -> Any:
        limit = self._lp.Constraint(-self._lp.infinity(), most)
        self._column(-_OVERDRAFT, [(limit, -1)])
        return limit

    def _step(self, start: int, end: int) -> Any:
        arriving = [(self._nodes[end], -1)] if end < len(self._nodes) else []
        return self._column(0, [(self._nodes[start], 1), *arriving])

    def _column(self, gain: float, entries: list[tuple[Any, int]]) -> Any:
        variable = self._lp.NumVar(0, self._lp.infinity(), "")
        self._lp.Objective().SetCoefficient(variable, float(gain))
        for constraint, amount in entries:
            constraint.SetCoefficient(variable, amount)
        return variable
