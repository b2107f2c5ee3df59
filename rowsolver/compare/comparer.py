"""One row, three engines, and a verdict."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rowsolver.engines import ENGINES, Engines
from rowsolver.engines.base import Request
from rowsolver.errors import NoLegalFill, OutOfTime
from rowsolver.fill import Fill
from rowsolver.patterns import parse_pattern
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.scoring import shortfall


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

    def __str__(self) -> str:
        return f"{self.fill or 'no fill'}" + (f"  (referee: {self.fault})" if self.fault else "")


@dataclass(frozen=True)
class Comparison:
    """`verdict` is agree, disagree or inconclusive."""

    pattern: str
    dp: Attempt
    cpsat: Attempt
    greedy: Attempt
    verdict: str
    without_presolve: Attempt | None = None  # CP-SAT's second try, after a disagreement

    @property
    def attempts(self) -> dict[str, Attempt]:
        return {"dp": self.dp, "cpsat": self.cpsat, "greedy": self.greedy}

    def __str__(self) -> str:
        attempts = {**self.attempts, "cpsat, no presolve": self.without_presolve}
        lines = [f"  {name:19}{attempt}" for name, attempt in attempts.items() if attempt]
        return "\n".join([f"{self.verdict:21}{self.pattern}", *lines])


class Comparer:
    """Sets the engines up once, so that the times of rows hold no set-up."""

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        self._engines = Engines(words, rules)
        self._referee = Referee(self._engines.vocabulary.word_list, rules)
        self.setup_seconds: dict[str, float] = {}
        for name in ENGINES:
            began = time.perf_counter()
            self._engines[name].solve("-")
            self.setup_seconds[name] = time.perf_counter() - began

    def compare(self, pattern: str, time_limit: float | None = None) -> Comparison:
        pattern, request = parse_pattern(pattern), Request(time_limit=time_limit)
        attempts = {name: self._attempt(name, pattern, request) for name in ENGINES}
        verdict = _verdict(**attempts)
        again = None
        if verdict == "disagree":  # presolve has been reported to claim a false optimum
            again = self._attempt("cpsat", pattern, replace(request, presolve=False))
        return Comparison(pattern, **attempts, verdict=verdict, without_presolve=again)

    def _attempt(self, engine: str, pattern: str, request: Request) -> Attempt:
        began = time.perf_counter()
        try:
            fill = self._engines[engine].solve(pattern, request)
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
        rival.fill and (not dp.fill or shortfall(rival.fill.score, dp.fill.score) > 0)
        for rival in (cpsat, greedy)
    ):
        return "disagree"
    if cpsat.proved:
        return "agree" if cpsat.score == dp.score else "disagree"
    bound = cpsat.fill.bound if cpsat.fill else None
    above_bound = dp.fill and bound is not None and dp.fill.score > bound
    return "disagree" if above_bound else "inconclusive"
