"""One row, put to each engine in turn."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rowsolver import limits
from rowsolver.engines import Engines
from rowsolver.errors import NoLegalFill, OutOfTime, RefereeDisagrees
from rowsolver.fill import Fill
from rowsolver.machine.stopwatch import Stopwatch, trusted
from rowsolver.options import DEFAULT_OPTIONS, ENGINES, Effort, SolveOptions
from rowsolver.patterns import parse_pattern
from rowsolver.rules import COURSE_RULES, NO_SIDE_RULES, Rules, SideRules, rules_for
from rowsolver.scoring import shortfall

# What each engine made of one row, and the verdict on that.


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


_WARM_UP_ROW = "-a--e--i---o-n--r-s--t-e--l-a--c---u-d--"


class Comparer:
    """Sets the engines up once, so that the times of rows hold no set-up.

    `engines` are your own, each as "FILE.py:FUNCTION". With any, `close` it when you are done.
    """

    def __init__(
        self, words: Iterable[str], rules: Rules = COURSE_RULES, engines: Iterable[str] = ()
    ) -> None:
        rules = rules_for(words, rules)
        self._engines, self._alphabet = Engines(words, rules), rules.alphabet
        self._referee, word_list = (
            self._engines.vocabulary.referee,
            self._engines.vocabulary.word_list,
        )
        self._own, self._ready = {}, set[tuple[str, bool]]()
        self.setup_seconds: dict[str, float] = {}
        for name in ENGINES:
            self._set_up(name, NO_SIDE_RULES)
        for name in dict.fromkeys(engines):
            from rowsolver.compare.contenders import Contender

            self._own[name] = Contender(name, word_list, rules)

    def close(self) -> None:
        for contender in self._own.values():
            contender.close()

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
        relax: bool = False,
    ) -> Comparison:
        """With `relax`, it also solves the linear relaxation of CP-SAT's model, untimed."""
        pattern = parse_pattern(pattern, alphabet=self._alphabet)
        side_rules = side_rules.with_keywords(no_repeats, tiles)
        limit = options.time_limit if time_limit is None else time_limit
        options = replace(options, time_limit=limit, model=options.model or model)
        dp, greedy = (self._attempt(e, pattern, NO_SIDE_RULES, options) for e in ("dp", "greedy"))
        with_rules = self._attempt("dp", pattern, side_rules, options) if side_rules else None
        cpsat = self._attempt("cpsat", pattern, side_rules, options, effort=Effort())
        own = {name: self._own_attempt(name, pattern, limit) for name in self._own}
        result = Comparison(pattern, dp, cpsat, greedy, "", None, with_rules, own)
        rows = {each.fill.row for each in result.every_attempt.values() if each.fill}
        rulings = [
            [self._referee.check(pattern, row, rules) for row in rows]
            for rules in (NO_SIDE_RULES, side_rules)
        ]
        verdict = verdict_on(result, *([r.score for r in each if r.legal] for each in rulings))
        again = None
        if verdict == "disagree":  # presolve has been reported to claim a false optimum
            parameters = f"{options.parameters or ''} cp_model_presolve:false"
            again = self._attempt(
                "cpsat", pattern, side_rules, replace(options, parameters=parameters)
            )
        bound = None
        if relax:
            from rowsolver.cpsat.export import relaxed_optimum

            untimed = self._engines.problem(pattern, side_rules, replace(options, time_limit=None))
            bound = relaxed_optimum(untimed, limit)
        return replace(result, verdict=verdict, without_presolve=again, relaxation=bound)

    def _set_up(self, name: str, side_rules: SideRules) -> None:
        if (name, bool(side_rules)) not in self._ready:
            began = time.perf_counter()
            self._engines.dp.compile()  # However few the rows are, it is this DP that is timed.
            rules = side_rules and SideRules(tiles=self._alphabet.example("aeinrst"))
            for row in ("-a--e-", "------") if side_rules else ("-",):
                self._warm_up(row, rules, SolveOptions(name))
            taken = time.perf_counter() - began
            self.setup_seconds[name] = self.setup_seconds.get(name, 0) + taken
            self._ready.add((name, bool(side_rules)))

    def _warm_up(self, english_row: str, side_rules: SideRules, options: SolveOptions) -> None:
        with suppress(NoLegalFill, RefereeDisagrees):
            self._engines.solve(self._alphabet.example(english_row), side_rules, options)

    def _attempt(
        self,
        name: str,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        effort: Effort | None = None,
    ) -> Attempt:
        """A fill that the referee rejects is a result here, and no error."""
        self._set_up(name, side_rules)
        if name == "cpsat":
            options = replace(options, engine=name)
        else:
            options = SolveOptions(name, None, options.time_limit, on_progress=options.on_progress)
            if not side_rules:  # CP-SAT has pushed this engine out of the processor's cache.
                self._warm_up(_WARM_UP_ROW, side_rules, options)
        watch, fill, fault = Stopwatch(), None, None
        try:
            proved = (fill := self._engines.solve(pattern, side_rules, options, effort)).optimal
        except RefereeDisagrees as error:
            fill, fault, proved = error.fill, error.reason, error.fill.optimal
        except (NoLegalFill, OutOfTime) as error:
            proved = isinstance(error, NoLegalFill)
        cpu, seconds = watch.cpu_seconds, watch.seconds
        return Attempt(fill, seconds, proved, fault, effort, cpu, not proved and name != "greedy")

    def _own_attempt(self, name: str, pattern: str, limit: float | None) -> Attempt:
        """As in the course, a fault scores 0."""
        reply, seconds = self._own[name].answer(pattern, limit or limits.HAND_IN_SECONDS)
        self.setup_seconds[name] = self._own[name].setup_seconds
        answer, cpu = reply.answer, trusted(reply.cpu_seconds or reply.seconds, seconds)
        if not isinstance(answer, str):
            return Attempt(
                None, seconds, False, str(answer), None, cpu, answer.status == "timed out"
            )
        ruling = self._referee.check(pattern, answer)
        fill = Fill(pattern, answer, ruling.score, (), optimal=False)
        return Attempt(fill, seconds, False, ruling.reason, None, cpu)
