"""What the models of a row share. docs/cpsat.md has the mathematics."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from rowsolver.alphabet import WILD
from rowsolver.engines.candidates import Candidate
from rowsolver.engines.problem import Problem
from rowsolver.patterns import BLANK


class Offer(NamedTuple):
    """Words for the spans that read `cells`. Which stands at which start does not matter."""

    cells: str
    starts: list[int]
    candidates: list[Candidate]


class Term(NamedTuple):
    """One part of the objective. The variable's size is at most `most`."""

    variable: IntVar
    points: int
    most: int


class _Model(CpModel):
    def _add_pre_pep8_methods(self) -> None:
        """Giving a new model its old method names takes OR-Tools as long as building ours."""


class RowModel(ABC):
    """Make the offers, then finish it, then solve `model` for the largest sum of `terms`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.symbols = problem, BLANK + problem.letters
        self.model = _Model()
        self.terms: list[Term] = []

    @abstractmethod
    def offer(self, offer: Offer) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    def row(self, solver: CpSolver) -> str:
        """The solver's solution, as a filled row."""
        raise NotImplementedError

    def limit_tiles(self, placing: Mapping[str, Sequence[IntVar]]) -> None:
        """`placing` has, for each letter, variables that add up to how often it is placed."""
        supply = self.problem.supply
        assert supply is not None
        wilds = {a: self.model.new_int_var(0, supply[WILD], f"blank tiles as {a}") for a in placing}
        for letter, variables in placing.items():
            self.problem.deadline.check()
            self.model.add(LinearExpr.sum(variables) <= supply[letter] + wilds[letter])
            if self.problem.forfeits[letter] < 0:  # a `?` would gain, but real tiles go first
                lacking = LinearExpr.sum(variables) - supply[letter]
                self.model.add_max_equality(wilds[letter], [0, lacking])
            if supply[WILD]:
                self.terms.append(Term(wilds[letter], -self.problem.forfeits[letter], supply[WILD]))
        self.model.add(LinearExpr.sum([*wilds.values()]) <= supply[WILD])
