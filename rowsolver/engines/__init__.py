"""The ways to get a fill, each under its name.

An engine's module is imported only when the engine is first used: most load numba or OR-Tools.
"""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Iterable

from rowsolver.engines.base import Engine, Vocabulary
from rowsolver.errors import InputError
from rowsolver.rules import Rules

if TYPE_CHECKING:
    from rowsolver.engines.cpsat.engine import CpSatEngine
    from rowsolver.engines.dp.engine import DpEngine
    from rowsolver.engines.greedy import GreedyEngine


class Engines:
    """The engines for one word list and one set of rules. Each is set up on first use."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.vocabulary = Vocabulary(words, rules)

    def __getitem__(self, name: str) -> Engine:
        engine: Engine = getattr(self, name)
        return engine

    @cached_property
    def dp(self) -> DpEngine:
        from rowsolver.engines.dp.engine import DpEngine

        return DpEngine(self.vocabulary)

    @cached_property
    def cpsat(self) -> CpSatEngine:
        if not find_spec("ortools"):
            raise InputError(
                "this needs CP-SAT, but OR-Tools is not installed, and has no build for some "
                "Pythons: `pip install ortools` tells whether it has one for yours"
            )
        from rowsolver.engines.cpsat.engine import CpSatEngine

        return CpSatEngine(self.vocabulary)

    @cached_property
    def greedy(self) -> GreedyEngine:
        from rowsolver.engines.greedy import GreedyEngine

        return GreedyEngine(self.dp)
