"""One row as a CP-SAT model. docs/cpsat.md has the mathematics."""

import re
from collections import Counter, defaultdict

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from rowsolver import limits
from rowsolver.engines.candidates import Candidate
from rowsolver.errors import InputError, NoLegalFill
from rowsolver.patterns import abbreviate
from rowsolver.rules import LETTER_VALUES
from rowsolver.tiles import WILD

_EXACT_IN_A_DOUBLE = 2**53


class RowModel:
    """A Boolean for each word at each place where it fits."""

    def __init__(self, pattern: str) -> None:
        self.model = CpModel()
        self.choices: list[tuple[IntVar, int, Candidate]] = []
        self._pattern = pattern
        # A word also takes the cell after it, which keeps words apart.
        self._taking: list[list[IntVar]] = [[] for _ in range(len(pattern) + 1)]
        self._forfeits: list[LinearExpr] = []

    def offer(self, start: int, candidates: list[Candidate]) -> None:
        """Let one of these words, all of one length, stand at `start`."""
        if len(self.choices) + len(candidates) > limits.CPSAT_CANDIDATES:
            raise InputError(
                f"the row has more than CP-SAT's limit of {limits.CPSAT_CANDIDATES:,} "
                "candidate words: shorten it, or use a smaller word list"
            )
        chosen = [self.model.new_bool_var("") for _ in candidates]
        self.choices += [(var, start, word) for var, word in zip(chosen, candidates, strict=True)]
        used = chosen[0]
        if len(chosen) > 1:
            used = self.model.new_bool_var("")
            self.model.add_exactly_one([*chosen, ~used])
        for cell in range(start, start + len(candidates[0].word) + 1):
            self._taking[cell].append(used)

    def forbid_repeats(self) -> None:
        places = defaultdict(list)
        for var, _, candidate in self.choices:
            places[candidate.word].append(var)
        for variables in places.values():
            if len(variables) > 1:
                self.model.add_at_most_one(variables)

    def limit_tiles(self, supply: Counter[str]) -> None:
        placing = defaultdict(list)
        for var, start, candidate in self.choices:
            for cell, letter in enumerate(candidate.word, start):
                if self._pattern[cell] == "-":
                    placing[letter].append(var)
        wilds = {letter: self.model.new_int_var(0, supply[WILD], "") for letter in placing}
        for letter, variables in placing.items():
            self.model.add(LinearExpr.sum(variables) <= supply[letter] + wilds[letter])
        self.model.add(LinearExpr.sum(list(wilds.values())) <= supply[WILD])
        self._forfeits = [LETTER_VALUES[letter] * count for letter, count in wilds.items()]

    def finish(self, lone_words: set[str]) -> None:
        """Keep words apart, cover the given letters that cannot stay alone, and maximise."""
        must_cover = set()
        for run in re.finditer("[a-z]+", self._pattern):
            if len(run[0]) > 1 or run[0] in lone_words:
                must_cover.add(run.start())
                if not self._taking[run.start()]:
                    raise NoLegalFill(
                        f"no legal fill: no word covers the given letters {abbreviate(run[0])!r} "
                        f"at positions {run.start() + 1}-{run.end()}"
                    )
        for cell, variables in enumerate(self._taking):
            if cell in must_cover:
                self.model.add_exactly_one(variables)
            elif len(variables) > 1:
                self.model.add_at_most_one(variables)

        points = [candidate.points for _, _, candidate in self.choices]
        if sum(map(abs, points)) >= _EXACT_IN_A_DOUBLE:
            raise InputError(
                "CP-SAT cannot represent these scores exactly: scaled to whole numbers they "
                "must add up to less than 2**53 (the dp engine has no such limit)"
            )
        total = LinearExpr.weighted_sum([var for var, _, _ in self.choices], points)
        self.model.maximize(total - LinearExpr.sum(self._forfeits))

    def plain_bound(self) -> int:
        """A bound that needs no search: each cell earns at most the best rate on offer there."""
        rates = [0] * len(self._taking)
        for _, start, (word, points) in self.choices:
            for cell in range(start, start + len(word) + 1):
                rates[cell] = max(rates[cell], -(-points // (len(word) + 1)))
        return sum(rates)
