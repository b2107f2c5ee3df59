"""The solver: the public door to the engines."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Iterable, Iterator

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.fill import Fill
from rowsolver.patterns import parse_pattern
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.wordlists.wordlist import as_word_list

if TYPE_CHECKING:
    from rowsolver.engines.cpsat import CpSatEngine
    from rowsolver.engines.dp import DpEngine

ENGINES = ("dp", "cpsat", "greedy")


class Solver:
    """Build it once from words (of a-z) and rules; each engine sets itself up on first use."""

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        self._words = as_word_list(words)
        self._rules = rules

    def solve(
        self,
        pattern: str,
        *,
        engine: str | None = None,
        no_repeats: bool = False,
        tiles: str | None = None,
        time_limit: float | None = None,
    ) -> Fill:
        """The best fill, or NoLegalFill. Of equal fills, `dp` gives the alphabetically first.

        The engine is `dp`, or `cpsat` when a side rule (`no_repeats`, `tiles`) needs it.
        `time_limit`, in seconds, bounds only `cpsat`.
        """
        pattern = parse_pattern(pattern)
        engine = choose_engine(engine, has_side_rules=no_repeats or tiles is not None)
        if engine == "cpsat":
            return self._cpsat.solve(pattern, time_limit, no_repeats=no_repeats, tiles=tiles)
        return self._dp.solve(pattern) if engine == "dp" else self._dp.greedy(pattern)

    def solve_many(self, patterns: Iterable[str]) -> Iterator[Fill]:
        """The best fill of each pattern in turn. For bulk scoring, rowsolver.batch is faster."""
        if isinstance(patterns, str):
            raise InputError("solve_many takes a list of patterns, not one string")
        return map(self.solve, patterns)

    def top(self, pattern: str, count: int) -> list[Fill]:
        """The `count` best distinct fills, best first; all of them, if there are fewer."""
        pattern = parse_pattern(pattern)
        most = min(limits.TOP_FILLS, limits.TOP_CELLS // len(pattern))
        limits.require_between(f"top, for a row of {len(pattern):,} cells,", count, 1, most)
        return self._dp.top(pattern, count)

    @cached_property
    def _dp(self) -> DpEngine:
        from rowsolver.engines.dp import DpEngine

        return DpEngine(self._words, self._rules)

    @cached_property
    def _cpsat(self) -> CpSatEngine:
        from rowsolver.engines.cpsat import CpSatEngine

        return CpSatEngine(self._words, self._rules)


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
