"""The ways to get a fill, each under its name.

An engine's module is imported only when the engine is first used: most load numba or OR-Tools.
"""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Iterable

from rowsolver.engines.base import Engine, Vocabulary
from rowsolver.errors import InputError
from rowsolver.machine import thresholds
from rowsolver.options import SolveOptions
from rowsolver.patterns import BLANK
from rowsolver.rules import Rules
from rowsolver.side_rules import SideRules

if TYPE_CHECKING:
    from rowsolver.engines.candidates import Matcher
    from rowsolver.engines.cpsat.engine import CpSatEngine
    from rowsolver.engines.dp.engine import DpEngine
    from rowsolver.engines.greedy import GreedyEngine


class Engines:
    """The engines for one word list and one set of rules. Each is set up on first use."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.vocabulary = Vocabulary(words, rules)

    def named(self, name: str, side_rules: SideRules) -> Engine:
        engine: Engine = getattr(self, "dp_with_rules" if name == "dp" and side_rules else name)
        return engine

    def choose(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> str:
        """The engine asked for, if it can do the job; else the one to prove such rows soonest."""
        if side_rules and options.engine == "greedy":
            raise InputError(
                "the greedy engine picks each word on its own, but no-repeats and tiles "
                "tie the words of a row together: use dp or cpsat"
            )
        if options.engine or options.needs_cpsat:
            return options.engine or "cpsat"
        if not side_rules or not find_spec("ortools"):
            return "dp"
        supply, blanks = side_rules.supply(self.vocabulary.rules), pattern.count(BLANK)
        is_long = supply is not None and thresholds.CPSAT_BLANKS <= blanks < len(pattern)
        return "cpsat" if is_long or self.matcher.largest > thresholds.CPSAT_POINTS else "dp"

    @cached_property
    def matcher(self) -> Matcher:
        from rowsolver.engines.candidates import Matcher

        return Matcher(self.vocabulary.words, self.vocabulary.rules.score)

    @cached_property
    def dp_with_rules(self) -> Engine:
        from rowsolver.engines.dp.side_rules.engine import SideRuleEngine

        return SideRuleEngine(self.vocabulary, self.matcher)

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

        return CpSatEngine(self.vocabulary, self.matcher)

    @cached_property
    def greedy(self) -> GreedyEngine:
        from rowsolver.engines.greedy import GreedyEngine

        return GreedyEngine(self.dp)
