"""One row as a CP-SAT model. docs/cpsat.md has the mathematics."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from rowsolver import limits
from rowsolver.engines.cpsat.candidates import Candidate
from rowsolver.errors import InputError, NoLegalFill
from rowsolver.patterns import abbreviate
from rowsolver.tiles import WILD

_EXACT_IN_A_DOUBLE = 2**53


class _Offer(NamedTuple):
    """Spans that read the same share their words: which stands where does not matter."""

    cells: str
    is_used: dict[int, IntVar]  # by start
    uses: dict[Candidate, IntVar]


class RowModel:
    """A Boolean for each place where a word could stand, and a count for each word that fits."""

    def __init__(self, pattern: str) -> None:
        self.model = CpModel()
        self._pattern = pattern
        self._offers: list[_Offer] = []
        self._candidates = 0
        # A word also takes the cell after it, which keeps words apart.
        self._taking: list[list[IntVar]] = [[] for _ in range(len(pattern) + 1)]
        self._forfeits: list[LinearExpr] = []

    def offer(self, cells: str, starts: list[int], candidates: list[Candidate]) -> None:
        """Let these words stand at these starts."""
        self._candidates += len(candidates)
        if self._candidates > limits.CPSAT_CANDIDATES:
            raise InputError(
                f"the row has more than CP-SAT's limit of {limits.CPSAT_CANDIDATES:,} "
                "candidate words: give more letters, or use a smaller word list"
            )
        is_used = {start: self.model.new_bool_var("") for start in starts}
        for start, used in is_used.items():
            for cell in range(start, start + len(cells) + 1):
                self._taking[cell].append(used)
        if len(starts) == len(candidates) == 1:
            uses = {candidates[0]: is_used[starts[0]]}
        else:
            uses = {word: self.model.new_int_var(0, len(starts), "") for word in candidates}
            self.model.add(LinearExpr.sum([*uses.values()]) == LinearExpr.sum([*is_used.values()]))
        self._offers.append(_Offer(cells, is_used, uses))

    def forbid_repeats(self) -> None:
        counts = defaultdict(list)
        for offer in self._offers:
            for candidate, count in offer.uses.items():
                counts[candidate.word].append(count)
        for variables in counts.values():
            self.model.add(LinearExpr.sum(variables) <= 1)

    def limit_tiles(self, supply: Counter[str], forfeits: dict[str, int]) -> None:
        placing = defaultdict(list)
        for offer in self._offers:
            for candidate, count in offer.uses.items():
                for cell, letter in zip(offer.cells, candidate.word, strict=True):
                    if cell == "-":
                        placing[letter].append(count)
        wilds = {letter: self.model.new_int_var(0, supply[WILD], "") for letter in placing}
        for letter, variables in placing.items():
            self.model.add(LinearExpr.sum(variables) <= supply[letter] + wilds[letter])
        self.model.add(LinearExpr.sum(list(wilds.values())) <= supply[WILD])
        self._forfeits = [forfeits.get(letter, 0) * count for letter, count in wilds.items()]

    def finish(self, is_word: Callable[[str], bool]) -> None:
        """Keep words apart, cover the given letters that cannot stay alone, and maximise."""
        must_cover = set()
        for run in re.finditer("[a-z]+", self._pattern):
            if is_word(run[0]):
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

        counts = [count for offer in self._offers for count in offer.uses.values()]
        points = [word.points for offer in self._offers for word in offer.uses]
        reach = sum(abs(word.points) * len(o.is_used) for o in self._offers for word in o.uses)
        if reach >= _EXACT_IN_A_DOUBLE:
            raise InputError(
                "CP-SAT cannot represent these scores exactly: scaled to whole numbers they "
                "must add up to less than 2**53 (the dp engine has no such limit)"
            )
        total = LinearExpr.weighted_sum(counts, points)
        self.model.maximize(total - LinearExpr.sum(self._forfeits))

    def row(self, solver: CpSolver) -> str:
        """The solver's solution, as a filled row."""
        cells = list(self._pattern)
        for offer in self._offers:
            starts = [start for start, used in offer.is_used.items() if solver.value(used)]
            if starts:
                words = Counter({word.word: solver.value(n) for word, n in offer.uses.items()})
                for start, word in zip(starts, words.elements(), strict=True):
                    cells[start : start + len(word)] = word
        return "".join(cells)

    def plain_bound(self) -> int:
        """A bound that needs no search: each cell earns at most the best rate on offer there."""
        rates = [0] * len(self._taking)
        for offer in self._offers:
            width = len(offer.cells) + 1
            rate = -(-max(word.points for word in offer.uses) // width)
            for start in offer.is_used:
                rates[start : start + width] = [max(rate, r) for r in rates[start : start + width]]
        return sum(rates)
