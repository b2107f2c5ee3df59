"""What each engine made of one row, and the verdict on that."""

from dataclasses import dataclass, field

from rowsolver.fill import Fill
from rowsolver.options import Effort
from rowsolver.scoring import shortfall


@dataclass(frozen=True)
class Attempt:
    """One engine's answer. With no `fill`, `proved` says that there is none to find."""

    fill: Fill | None
    seconds: float  # on the clock
    proved: bool
    fault: str | None = None  # what the referee found wrong, or why there is no answer
    effort: Effort | None = None  # of CP-SAT
    cpu_seconds: float = 0.0
    cut_off: bool = False  # by a limit, so that it would have needed at least this time

    @property
    def score(self) -> float | None:
        return self.fill.score if self.fill else None

    def __str__(self) -> str:
        return f"{self.fill or 'no fill'}" + (f"  (referee: {self.fault})" if self.fault else "")


@dataclass(frozen=True)
class Comparison:
    """`verdict` is agree, disagree or inconclusive. Only two attempts obey any side rules:
    `cpsat` and `dp_with_rules`.
    """

    pattern: str
    dp: Attempt
    cpsat: Attempt
    greedy: Attempt
    verdict: str
    without_presolve: Attempt | None = None  # CP-SAT's second try, after a disagreement
    dp_with_rules: Attempt | None = None
    engines: dict[str, Attempt] = field(default_factory=dict, hash=False)  # the user's own
    relaxation: float | None = None  # of CP-SAT's model, if it was asked for

    @property
    def rule_cost(self) -> float | None:
        """What the side rules cost, if either engine has proved the optimum under them."""
        best = next((each.fill for each in (self.cpsat, self.rival) if each.proved), None)
        return shortfall(self.dp.fill.score, best.score) if self.dp.fill and best else None

    @property
    def attempts(self) -> dict[str, Attempt]:
        return {"dp": self.dp, "cpsat": self.cpsat, "greedy": self.greedy}

    @property
    def every_attempt(self) -> dict[str, Attempt]:
        """All attempts by their names in a record, where `dp` had the same problem as `cpsat`."""
        plain = {"without_rules": self.dp} if self.dp_with_rules else {}
        return self.attempts | {"dp": self.rival} | plain | self.engines

    @property
    def contest(self) -> dict[str, Attempt]:
        """The attempts whose times are set against each other. The user's obey no side rules."""
        attempts = self.every_attempt
        if self.dp_with_rules:
            del attempts["greedy"]
            if not self.engines:
                del attempts["without_rules"]
        return attempts

    @property
    def rival(self) -> Attempt:
        """DP's attempt at the problem that CP-SAT had."""
        return self.dp_with_rules or self.dp

    def __str__(self) -> str:
        attempts = {**self.every_attempt, "cpsat, no presolve": self.without_presolve}
        lines = [f"  {name:18} {attempt}" for name, attempt in attempts.items() if attempt]
        return "\n".join([f"{self.verdict:21}{self.pattern}", *lines])


def verdict_on(result: Comparison, plain: list[float], obeying: list[float]) -> str:
    """The lists have the referee's scores for all legal fills: plain, and under the rules."""
    judged = result.dp, result.cpsat, result.greedy, result.rival
    claims = (result.dp, plain), (result.cpsat, obeying), (result.rival, obeying)
    is_refuted = any(_refutes(score, attempt) for attempt, scores in claims for score in scores)
    if is_refuted or any(attempt.fault for attempt in judged):
        return "disagree"
    return "agree" if result.cpsat.proved and result.rival.proved else "inconclusive"


def _refutes(score: float, attempt: Attempt) -> bool:
    """Whether a legal fill beats what an attempt says is the most."""
    if attempt.fill is None:
        return attempt.proved
    most = attempt.fill.score if attempt.proved else attempt.fill.bound
    return most is not None and shortfall(score, most) > 0
