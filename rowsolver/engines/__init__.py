"""The ways to get a fill, each under its name.

An engine's module is imported only when the engine is first used: most load numba or OR-Tools.
"""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Iterable

from rowsolver.engines.base import Engine, Vocabulary
from rowsolver.errors import InputError
from rowsolver.options import SolveOptions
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

    def first_choice(self, side_rules: SideRules, options: SolveOptions) -> str:
        """The name of the engine asked for, if it can do the job; else of the one tried first."""
        if side_rules and options.engine == "greedy":
            raise InputError(
                "the greedy engine picks each word on its own, but no-repeats and tiles "
                "tie the words of a row together: use dp or cpsat"
            )
        return options.engine or ("cpsat" if options.needs_cpsat else "dp")

    def chosen(self, side_rules: SideRules, options: SolveOptions) -> Engine:
        name = self.first_choice(side_rules, options)
        if side_rules and name == "dp" and not options.engine and find_spec("ortools"):
            from rowsolver.engines.race import RacingEngine

            return RacingEngine(self.vocabulary, self.matcher)
        return self.named(name, side_rules)

    @cached_property
    def matcher(self) -> Matcher:
        from rowsolver.engines.candidates import Matcher

        return Matcher(self.vocabulary.words, self.vocabulary.rules.score, self.vocabulary.alphabet)

    @cached_property
    def dp_with_rules(self) -> Engine:
        from rowsolver.engines.side_rules.engine import SideRuleEngine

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
