"""One row, three engines, and a verdict."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from rowsolver.engines import Engines
from rowsolver.engines.base import Effort
from rowsolver.errors import NoLegalFill, OutOfTime
from rowsolver.fill import Fill
from rowsolver.options import DEFAULT_OPTIONS, ENGINES, SolveOptions
from rowsolver.patterns import parse_pattern
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.scoring import shortfall
from rowsolver.side_rules import NO_SIDE_RULES, SideRules


@dataclass(frozen=True)
class Attempt:
    """One engine's answer. With no `fill`, `proved` says that there is none to find."""

    fill: Fill | None
    seconds: float
    proved: bool
    fault: str | None = None  # what the referee found wrong
    effort: Effort | None = None  # of CP-SAT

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
    def rule_cost(self) -> float | None:
        """What the side rules cost: how far CP-SAT's proved optimum is below DP's."""
        if self.cpsat.proved and self.dp.fill and self.cpsat.fill:
            return shortfall(self.dp.fill.score, self.cpsat.fill.score)
        return None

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
            self._engines.named(name, NO_SIDE_RULES).solve("-", NO_SIDE_RULES, DEFAULT_OPTIONS)
            self.setup_seconds[name] = time.perf_counter() - began

    def compare(
        self,
        pattern: str,
        time_limit: float | None = None,
        *,
        no_repeats: bool = False,
        tiles: str | None = None,
        model: str = "spans",
        side_rules: SideRules = NO_SIDE_RULES,
        options: SolveOptions = DEFAULT_OPTIONS,
    ) -> Comparison:
        """Only CP-SAT obeys side rules. With them, DP's score is a bound that it may not reach."""
        pattern, side_rules = parse_pattern(pattern), side_rules.with_keywords(no_repeats, tiles)
        limit = options.time_limit if time_limit is None else time_limit
        options = replace(options, time_limit=limit, model=options.model or model)
        dp, greedy = (self._attempt(e, pattern, NO_SIDE_RULES, options) for e in ("dp", "greedy"))
        cpsat = self._attempt("cpsat", pattern, side_rules, options, effort=Effort())
        rows = (each.fill.row for each in (dp, greedy) if each.fill)
        rulings = (self._referee.check(pattern, row, side_rules) for row in rows)
        verdict = _verdict(dp, cpsat, greedy, [each.score for each in rulings if each.legal])
        again = None
        if verdict == "disagree":  # presolve has been reported to claim a false optimum
            again = self._attempt("cpsat", pattern, side_rules, options, presolve=False)
        return Comparison(pattern, dp, cpsat, greedy, verdict, again)

    def _attempt(
        self, engine: str, pattern: str, side_rules: SideRules, options: SolveOptions, **more: Any
    ) -> Attempt:
        began, effort = time.perf_counter(), more.get("effort")
        try:
            fill = self._engines.named(engine, side_rules).solve(
                pattern, side_rules, options, **more
            )
        except (NoLegalFill, OutOfTime) as error:
            proved = isinstance(error, NoLegalFill)
            return Attempt(None, time.perf_counter() - began, proved, None, effort)
        seconds = time.perf_counter() - began
        ruling = self._referee.check(pattern, fill.row, side_rules)
        fault = ruling.reason
        if ruling.legal and ruling.score != fill.score:
            fault = f"it scores {ruling.score}, not {fill.score}"
        return Attempt(fill, seconds, fill.optimal, fault, effort)


def _verdict(dp: Attempt, cpsat: Attempt, greedy: Attempt, reachable: list[float]) -> str:
    """`reachable` has the scores of the other engines' fills, where they obey CP-SAT's rules."""
    if dp.fault or cpsat.fault or greedy.fault:
        return "disagree"
    if any(_beats(rival.score, dp.score) for rival in (cpsat, greedy)):
        return "disagree"
    if cpsat.proved or cpsat.fill:
        ceiling = cpsat.fill.bound if cpsat.fill and not cpsat.proved else cpsat.score
        if any(_beats(score, ceiling) for score in reachable):
            return "disagree"
    return "agree" if cpsat.proved else "inconclusive"


def _beats(score: float | None, other: float | None) -> bool:
    """Any fill beats none."""
    return score is not None and (other is None or shortfall(score, other) > 0)
