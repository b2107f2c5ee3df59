"""The ways to get a fill, and the table of their names.

An engine's module is imported only when the engine is first used: most load numba or OR-Tools.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Callable, Iterable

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
        return ENGINES[name](self)

    @cached_property
    def dp(self) -> DpEngine:
        from rowsolver.engines.dp.engine import DpEngine

        return DpEngine(self.vocabulary)

    @cached_property
    def cpsat(self) -> CpSatEngine:
        from rowsolver.engines.cpsat.engine import CpSatEngine

        return CpSatEngine(self.vocabulary)

    @cached_property
    def greedy(self) -> GreedyEngine:
        from rowsolver.engines.greedy import GreedyEngine

        return GreedyEngine(self.dp)


ENGINES: dict[str, Callable[[Engines], Engine]] = {
    "dp": lambda engines: engines.dp,
    "cpsat": lambda engines: engines.cpsat,
    "greedy": lambda engines: engines.greedy,
}


def choose_engine(engine: str | None, has_side_rules: bool) -> str:
    """The engine asked for, if it can do the job; else the fastest that can."""
    if engine is not None and engine not in ENGINES:
        raise InputError(f"there is no engine {engine!r}: choose from {', '.join(ENGINES)}")
    if has_side_rules and engine not in (None, "cpsat"):
        raise InputError(
            f"the {engine} engine picks each word on its own, but no-repeats and tiles "
            "tie the words of a row together: use cpsat"
        )
    return engine or ("cpsat" if has_side_rules else "dp")
