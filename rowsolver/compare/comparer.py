"""One row, put to each engine in turn.

Each engine makes an *attempt*, which is timed. The referee then scores all the fills again, and the
*verdict* is whether DP and CP-SAT agree. Scores are compared and fills are not, since ties may
differ.

Under side rules, DP makes two attempts. One obeys the rules, as CP-SAT does. The other is plain,
as greedy and the user's own engines are, and shows what the rules cost.

An engine of the user's own runs as a hand-in does, in another process. Whatever it does wrong is
its own result, and never changes the verdict.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rowsolver import limits
from rowsolver.engines import Engines
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RefereeDisagrees
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.user_code import function_name
from rowsolver.files.wordlist import WordList
from rowsolver.fill import Fill
from rowsolver.machine.measuring import Stopwatch, trusted
from rowsolver.options import DEFAULT_OPTIONS, ENGINES, Effort, SolveOptions
from rowsolver.patterns import parse_pattern
from rowsolver.rules import COURSE_RULES, NO_SIDE_RULES, Rules, SideRules, rules_for
from rowsolver.running.driver import (
    Allowance,
    Driver,
    NotGraded,
    Reply,
    Status,
    Surroundings,
    Tester,
    Trouble,
    Workspace,
)
from rowsolver.scoring import OwnFunction, shortfall
from rowsolver.seeded import DEFAULT_SEED, Settings

_WARM_UP_ROW = "-a--e--i---o-n--r-s--t-e--l-a--c---u-d--"


@dataclass(frozen=True)
class Attempt:
    """One engine's answer to one row.

    Attributes:
        fill: The fill that it gave, if any.
        seconds: How long it took on the clock.
        proved: Whether it proved that its fill is the best, or else that there is none.
        fault: What the referee found wrong, or why there is no answer.
        effort: The size of CP-SAT's model, and its work.
        cpu_seconds: The CPU time that it took, over all threads.
        cut_off: Whether a limit stopped it, so that it would have needed at least this time.
    """

    fill: Fill | None
    seconds: float
    proved: bool
    fault: str | None = None
    effort: Effort | None = None
    cpu_seconds: float = 0.0
    cut_off: bool = False

    @property
    def score(self) -> float | None:
        """The score of its fill, or None if it has no fill."""
        return self.fill.score if self.fill else None

    def __str__(self) -> str:
        return f"{self.fill or 'no fill'}" + (f"  (referee: {self.fault})" if self.fault else "")


@dataclass(frozen=True)
class Comparison:
    """What all the engines made of one row.

    Attributes:
        dp, greedy: Their attempts, which never obey side rules.
        cpsat, dp_with_rules: The attempts that do. Without side rules, the second is None.
        verdict: "agree", "disagree" or "inconclusive".
        without_presolve: CP-SAT's second attempt, which it makes after a disagreement.
        engines: The attempts of your own engines, by their names.
        relaxation: The optimum of the model's linear relaxation, if it was asked for.
    """

    pattern: str
    dp: Attempt
    cpsat: Attempt
    greedy: Attempt
    verdict: str
    without_presolve: Attempt | None = None
    dp_with_rules: Attempt | None = None
    engines: dict[str, Attempt] = field(default_factory=dict, hash=False)
    relaxation: float | None = None

    @property
    def rival(self) -> Attempt:
        """DP's attempt at the same problem that CP-SAT had."""
        return self.dp_with_rules or self.dp

    @property
    def rule_cost(self) -> float | None:
        """The points that the side rules cost, if either engine has proved the best under them."""
        best = next((each.fill for each in (self.cpsat, self.rival) if each.proved), None)
        return shortfall(self.dp.fill.score, best.score) if self.dp.fill and best else None

    @property
    def attempts(self) -> dict[str, Attempt]:
        """The fields `dp`, `cpsat` and `greedy`, by those names."""
        return {"dp": self.dp, "cpsat": self.cpsat, "greedy": self.greedy}

    @property
    def every_attempt(self) -> dict[str, Attempt]:
        """All attempts by their names in a record, where `dp` had the same problem as `cpsat`."""
        plain = {"without_rules": self.dp} if self.dp_with_rules else {}
        return self.attempts | {"dp": self.rival} | plain | self.engines

    @property
    def contest(self) -> dict[str, Attempt]:
        """Those of `every_attempt` whose times are worth showing side by side.

        Under side rules that leaves out greedy, and plain DP too unless your engines need a rival.
        """
        attempts = self.every_attempt
        if self.dp_with_rules:
            del attempts["greedy"]
            if not self.engines:
                del attempts["without_rules"]
        return attempts

    def __str__(self) -> str:
        attempts = {**self.every_attempt, "cpsat, no presolve": self.without_presolve}
        lines = [f"  {name:18} {attempt}" for name, attempt in attempts.items() if attempt]
        return "\n".join([f"{self.verdict:21}{self.pattern}", *lines])


class Comparer:
    """Compares the engines on one row at a time.

    It sets them up once, so that the times of rows hold no set-up. `setup_seconds` has how long
    that took for each.

    Args:
        words: The word list.
        rules: Which words may be played, and what they score.
        engines: Your own, each as "FILE.py:FUNCTION". With any, call `close` when you are done.
    """

    def __init__(
        self, words: Iterable[str], rules: Rules = COURSE_RULES, engines: Iterable[str] = ()
    ) -> None:
        rules = rules_for(words, rules)
        self._engines = Engines(words, rules)
        self._alphabet = rules.alphabet
        self._referee = self._engines.vocabulary.referee
        self._is_set_up_for_side_rules = False
        self.setup_seconds = defaultdict[str, float](float)
        self._set_up(ENGINES, ["-"], NO_SIDE_RULES)
        word_list = self._engines.vocabulary.word_list
        self._own = {name: _OwnEngine(name, word_list, rules) for name in dict.fromkeys(engines)}

    def close(self) -> None:
        """End the processes of your own engines."""
        for engine in self._own.values():
            engine.close()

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
        """Put a pattern to each engine in turn, and judge their answers.

        `side_rules` and `options` are as for `Solver.solve`. `time_limit`, `no_repeats`, `tiles`
        and `model` are short for their fields of those names. With `relax`, the linear relaxation
        of CP-SAT's model is solved too, but not timed.
        """
        pattern = parse_pattern(pattern, alphabet=self._alphabet)
        side_rules = side_rules.with_keywords(no_repeats, tiles)
        limit = options.time_limit if time_limit is None else time_limit
        options = replace(options, engine="cpsat", time_limit=limit, model=options.model or model)
        by_dp = SolveOptions("dp", time_limit=limit, on_progress=options.on_progress)
        if side_rules and not self._is_set_up_for_side_rules:
            tiled = SideRules(tiles=self._alphabet.example("aeinrst"))
            self._set_up(["dp", "cpsat"], ["-a--e-", "------"], tiled)
            self._is_set_up_for_side_rules = True

        result = Comparison(
            pattern,
            dp=self._attempt(pattern, NO_SIDE_RULES, by_dp),
            greedy=self._attempt(pattern, NO_SIDE_RULES, SolveOptions("greedy")),
            dp_with_rules=self._attempt(pattern, side_rules, by_dp) if side_rules else None,
            cpsat=self._attempt(pattern, side_rules, options, Effort()),
            engines={name: self._own_attempt(name, pattern, limit) for name in self._own},
            verdict="",
        )
        result = replace(result, verdict=self._verdict(result, side_rules))
        if result.verdict == "disagree":  # Presolve has been reported to claim a false optimum.
            parameters = f"{options.parameters or ''} cp_model_presolve:false"
            again = self._attempt(pattern, side_rules, replace(options, parameters=parameters))
            result = replace(result, without_presolve=again)
        if relax:
            from rowsolver.cpsat.export import relaxed_optimum

            untimed = self._engines.problem(pattern, side_rules, replace(options, time_limit=None))
            result = replace(result, relaxation=relaxed_optimum(untimed, limit))
        return result

    def _set_up(self, names: Iterable[str], rows: list[str], side_rules: SideRules) -> None:
        """Have these engines fill some rows, so that they load and compile all that they need."""
        for name in names:
            watch = Stopwatch()
            self._engines.dp.compile()  # However few the rows are, it is this DP that is timed.
            for row in rows:
                self._warm_up(row, side_rules, SolveOptions(name))
            self.setup_seconds[name] += watch.seconds

    def _warm_up(self, english_row: str, side_rules: SideRules, options: SolveOptions) -> None:
        """Fill a row that is like this one but in our alphabet, and ignore what comes of it."""
        with suppress(NoLegalFill, RefereeDisagrees):
            self._engines.solve(self._alphabet.example(english_row), side_rules, options)

    def _attempt(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        effort: Effort | None = None,
    ) -> Attempt:
        """Time the engine that `options` name. A fill that the referee rejects is no error here."""
        if options.engine != "cpsat" and not side_rules:
            # CP-SAT has pushed this engine out of the processor's cache, which is not its fault.
            self._warm_up(_WARM_UP_ROW, side_rules, options)
        fill = fault = None
        watch = Stopwatch()
        try:
            fill = self._engines.solve(pattern, side_rules, options, effort)
            proved = fill.optimal
        except RefereeDisagrees as error:
            fill, fault, proved = error.fill, error.reason, error.fill.optimal
        except (NoLegalFill, OutOfTime) as error:
            proved = isinstance(error, NoLegalFill)
        cpu_seconds = watch.cpu_seconds
        cut_off = not proved and options.engine != "greedy"
        return Attempt(fill, watch.seconds, proved, fault, effort, cpu_seconds, cut_off)

    def _own_attempt(self, name: str, pattern: str, limit: float | None) -> Attempt:
        """Time one of the user's engines. As in the course, an illegal fill scores 0."""
        reply, seconds = self._own[name].answer(pattern, limit or limits.HAND_IN_SECONDS)
        self.setup_seconds[name] = self._own[name].setup_seconds
        cpu_seconds = trusted(reply.cpu_seconds or reply.seconds, seconds)
        answer = reply.answer
        if isinstance(answer, Trouble):
            cut_off = answer.status == Status.TIMED_OUT
            return Attempt(None, seconds, False, str(answer), None, cpu_seconds, cut_off)
        ruling = self._referee.check(pattern, answer)
        fill = Fill(pattern, answer, ruling.score, (), optimal=False)
        return Attempt(fill, seconds, False, ruling.reason, None, cpu_seconds)

    def _verdict(self, result: Comparison, side_rules: SideRules) -> str:
        """Return whether what DP and CP-SAT claim holds up against every engine's fill."""
        rows = {each.fill.row for each in result.every_attempt.values() if each.fill}
        claims = (result.dp, NO_SIDE_RULES), (result.rival, side_rules), (result.cpsat, side_rules)
        for attempt, rules in claims:
            rulings = (self._referee.check(result.pattern, row, rules) for row in rows)
            is_beaten = any(ruling.legal and _refutes(ruling.score, attempt) for ruling in rulings)
            if is_beaten or attempt.fault or result.greedy.fault:
                return "disagree"
        return "agree" if result.cpsat.proved and result.rival.proved else "inconclusive"


def _refutes(score: float, attempt: Attempt) -> bool:
    """Tell whether a legal fill of this score beats what an attempt says is the most."""
    if attempt.fill is None:
        return attempt.proved
    most = attempt.fill.score if attempt.proved else attempt.fill.bound
    return most is not None and shortfall(score, most) > 0


class _OwnEngine:
    """A function of the user's own, named as "FILE.py:FUNCTION", in a process of its own.

    After a crash or a time-out, the next row gets a new process.
    """

    def __init__(self, name: str, words: WordList, rules: Rules) -> None:
        file, function = function_name(name) or ("", "")
        program = Path(file)
        if not program.is_file():
            raise InputError(
                f"cannot run {name!r}: give a file that exists, as in mine.py:fill_words"
            )
        if isinstance(rules.score, OwnFunction):
            raise InputError("a contender runs in another process, so give the scoring by its name")
        self._name = name
        allowance = Allowance(math.inf, limits.HAND_IN_MEGABYTES)
        self._workspace = Workspace(Tester(words, rules, DEFAULT_SEED, Settings(), allowance))
        files = _files_of(program)
        self._driver = Driver(self._workspace, files, program.name, Surroundings.OPEN, function)
        # Most programs set themselves up on their first row, so they get one that is not timed.
        self._warm_up_row = rules.alphabet.example("-a--e---")
        self.setup_seconds = 0.0

    def answer(self, pattern: str, seconds: float) -> tuple[Reply, float]:
        """Return its reply within so many `seconds`, and how long that took on the clock."""
        try:
            while not self._driver.is_running:
                watch = Stopwatch()
                reply = self._driver.load(seconds)
                if isinstance(trouble := reply.answer, Trouble):
                    is_ours = trouble.status == Status.RAISED and not trouble.place
                    if is_ours and "no attribute" in trouble.detail:
                        raise NotGraded("the file has no such function")
                    return reply, watch.seconds
                if self._warm_up_row:
                    self._driver.fill(self._warm_up_row, seconds)
                if not self._driver.is_running:  # That row stopped it, so it starts again without.
                    self._warm_up_row = ""
                self.setup_seconds += watch.seconds
            watch = Stopwatch()
            return self._driver.fill(pattern, seconds), watch.seconds
        except NotGraded as error:
            raise InputError(f"cannot run {self._name}: {error}") from None

    def close(self) -> None:
        """End its process, and remove its folder."""
        self._driver.close()
        self._workspace.close()


def _files_of(program: Path) -> dict[str, Path]:
    """Return the files that a program needs, by the names that they get in its folder.

    They are the program itself, and the files beside it that it names or that those name.
    """
    beside = [each for each in program.parent.iterdir() if each.is_file()]
    files = [program]
    for file in files:  # The list grows while it is read.
        if file == program or file.suffix == ".py":
            names = set(re.findall(r"[\w.-]+", file.read_text("latin-1")))
            names |= {name.partition(".")[0] + ".py" for name in names}
            files += [each for each in beside if each.name in names and each not in files]
    return {file.name: file for file in files} | {HAND_IN.name: program}
