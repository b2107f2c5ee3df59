"""Setting DP against CP-SAT and greedy, with the referee as judge."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rowsolver.engines.cpsat import CpSatEngine
from rowsolver.engines.dp import DpEngine
from rowsolver.errors import NoLegalFill, OutOfTime
from rowsolver.fill import Fill
from rowsolver.patterns import parse_pattern
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.wordlists.wordlist import as_word_list

__all__ = ["Attempt", "Comparer", "Comparison"]


@dataclass(frozen=True)
class Attempt:
    """One engine's answer. With no `fill`, `proved` says that there is none to find."""

    fill: Fill | None
    seconds: float
    proved: bool
    fault: str | None = None  # what the referee found wrong

    @property
    def score(self) -> float | None:
        return self.fill.score if self.fill else None


@dataclass(frozen=True)
class Comparison:
    """`verdict` is agree, disagree or inconclusive."""

    pattern: str
    dp: Attempt
    cpsat: Attempt
    greedy: Attempt
    verdict: str
    without_presolve: Attempt | None = None  # CP-SAT's second try, after a disagreement


class Comparer:
    """Sets the engines up once, so that the times of rows hold no set-up."""

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        words = as_word_list(words)
        self._referee = Referee(words, rules)
        began = time.perf_counter()
        self._dp = DpEngine(words, rules)
        for warm_up in (self._dp.solve, self._dp.greedy):
            warm_up("-")
        between = time.perf_counter()
        self._cpsat = CpSatEngine(words, rules)
        self._cpsat.solve("-")
        self.setup_seconds = {"dp": between - began, "cpsat": time.perf_counter() - between}

    def compare(self, pattern: str, time_limit: float | None = None) -> Comparison:
        pattern = parse_pattern(pattern)
        cpsat = self._attempt(lambda: self._cpsat.solve(pattern, time_limit))
        dp = self._attempt(lambda: self._dp.solve(pattern))
        greedy = self._attempt(lambda: self._dp.greedy(pattern))
        verdict = _verdict(dp, cpsat, greedy)
        again = None
        if verdict == "disagree":  # presolve has been reported to claim a false optimum
            again = self._attempt(lambda: self._cpsat.solve(pattern, time_limit, presolve=False))
        return Comparison(pattern, dp, cpsat, greedy, verdict, again)

    def _attempt(self, solve: Callable[[], Fill]) -> Attempt:
        began = time.perf_counter()
        try:
            fill = solve()
        except (NoLegalFill, OutOfTime) as error:
            return Attempt(None, time.perf_counter() - began, isinstance(error, NoLegalFill))
        seconds = time.perf_counter() - began
        ruling = self._referee.check(fill.pattern, fill.row)
        fault = ruling.reason
        if ruling.legal and ruling.score != fill.score:
            fault = f"it scores {ruling.score}, not {fill.score}"
        return Attempt(fill, seconds, fill.optimal, fault)


def _verdict(dp: Attempt, cpsat: Attempt, greedy: Attempt) -> str:
    if dp.fault or cpsat.fault or greedy.fault:
        return "disagree"
    if any(
        rival.fill and (not dp.fill or rival.fill.score > dp.fill.score)
        for rival in (cpsat, greedy)
    ):
        return "disagree"
    if cpsat.proved:
        return "agree" if cpsat.score == dp.score else "disagree"
    bound = cpsat.fill.bound if cpsat.fill else None
    above_bound = dp.fill and bound is not None and dp.fill.score > bound
    return "disagree" if above_bound else "inconclusive"
