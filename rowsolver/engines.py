"""The engines, and the one place that chooses among them.

    dp      is the recurrence in dp/. Under side rules, it is the searches in side_rules/.
    greedy  takes the best word at each start in turn. It is in dp/ too, and knows no side rules.
    cpsat   is the models in cpsat/, with or without side rules.

Under side rules either engine can be a thousand times as fast as the other, and nothing in a row
tells which. So if none is asked for, DP tries first, and then CP-SAT runs beside it.

An engine's modules are imported only when it is first used, since they load numba or OR-Tools.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rowsolver.dp.engine import DpEngine
from rowsolver.errors import InputError, Overtime
from rowsolver.fill import Fill
from rowsolver.machine import thresholds
from rowsolver.machine.measuring import Stopwatch
from rowsolver.options import DEFAULT_OPTIONS, Effort, SolveOptions
from rowsolver.rules import NO_SIDE_RULES, Rules, SideRules
from rowsolver.vocabulary import Vocabulary

if TYPE_CHECKING:
    from rowsolver.side_rules.prices import Relaxation
    from rowsolver.side_rules.problem import Matcher, Problem


def first_choice(side_rules: SideRules, options: SolveOptions) -> str:
    """Return the name of the engine that is asked for, or else of the one that is tried first.

    Raises InputError if the options do not go with the side rules.
    """
    if options.engine == "greedy" and side_rules:
        raise InputError(
            "the greedy engine picks each word on its own, but no-repeats and tiles "
            "tie the words of a row together: use dp or cpsat"
        )
    if options.model == "priced" and not side_rules:
        raise InputError("the priced model is for --tiles or --no-repeats: without them, use spans")
    return options.engine or ("cpsat" if options.needs_cpsat else "dp")


class Engines:
    """The engines for one word list and one set of rules. Each is set up on first use."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.vocabulary = Vocabulary(words, rules)
        self.dp = DpEngine(self.vocabulary)

    def __reduce__(self) -> tuple[object, ...]:
        """Send only the words and the rules to another process, which sets itself up again."""
        return Engines, (self.vocabulary.word_list, self.vocabulary.rules)

    @cached_property
    def matcher(self) -> Matcher:
        """What CP-SAT and the searches under side rules use to find the words for a span."""
        from rowsolver.side_rules.problem import Matcher

        return Matcher(self.vocabulary)

    def problem(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> Problem:
        """Return a row that is ready for a search. Its time limit runs from now."""
        from rowsolver.side_rules.problem import Problem

        return Problem(pattern, side_rules, options, self.vocabulary, self.matcher)

    def solve(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions = DEFAULT_OPTIONS,
        effort: Effort | None = None,
    ) -> Fill:
        """Return a fill of a clean pattern, or raise NoLegalFill or OutOfTime.

        The referee has confirmed the fill. If CP-SAT is the engine, its work is added to `effort`.
        """
        # The two tests with `is` only save time, for a caller who fills many plain rows.
        name = "dp" if options is DEFAULT_OPTIONS else first_choice(side_rules, options)
        if name != "cpsat" and (side_rules is NO_SIDE_RULES or not side_rules):
            return self.dp.solve(pattern, greedy=name == "greedy")
        if name == "cpsat" and not find_spec("ortools"):
            raise InputError(
                "this needs CP-SAT, but OR-Tools is not installed, and has no build for some "
                "Pythons: `pip install ortools` tells whether it has one for yours"
            )
        if options.export_model:
            from rowsolver.cpsat.export import export

            untimed = self.problem(pattern, side_rules, replace(options, time_limit=None))
            export(untimed, Path(options.export_model))
        problem = self.problem(pattern, side_rules, options)
        prover = None
        with suppress(Overtime):
            if name == "cpsat":
                _by_cpsat(problem, effort or Effort())
            elif options.engine or not find_spec("ortools"):
                for _ in _turns_of_dp(problem, _root_of(problem)):
                    pass
            else:
                prover = "dp"  # This stands if DP ends the search, which it does by raising.
                prover = _by_both(problem)
        return replace(problem.result(), engine=prover)


def _root_of(problem: Problem) -> Callable[[], Relaxation]:
    """Return a function that finds the row's first prices, once. Not every search needs them."""
    from rowsolver.side_rules.branching import relax

    return cache(lambda: relax(problem, problem.fitting))


def _turns_of_dp(problem: Problem, root: Callable[[], Relaxation]) -> Iterator[None]:
    """Run the search that suits the row. It yields after each short *turn* of work."""
    from rowsolver.side_rules.blanks import solve_blanks, solve_knapsack, usable_room
    from rowsolver.side_rules.branching import Tree

    if problem.is_blank and not problem.has_tiles:
        solve_knapsack(problem)
    elif problem.is_blank and usable_room(problem) <= thresholds.BLANK_ROW_CELLS:
        yield from solve_blanks(problem, root)
    else:
        yield from Tree(root()).grow()


def _by_cpsat(problem: Problem, effort: Effort) -> None:
    """Run CP-SAT. All the time that it does not spend on solving counts as building."""
    from rowsolver.cpsat.models import every_offer
    from rowsolver.cpsat.search import Search, solve_by_pricing

    watch = Stopwatch()
    search = Search(problem, effort)
    with suppress(Overtime):
        if problem.side_rules and problem.options.model in (None, "priced"):
            solve_by_pricing(search, _root_of(problem)())
        else:
            problem.limit(search.best_of(every_offer(problem)))
    effort.building_seconds = max(0, watch.cpu_seconds - effort.solving_seconds)


def _by_both(problem: Problem) -> str:
    """Run DP, and then CP-SAT beside it. Return the name of the one that finished the proof.

    They share the time evenly, and each gets the fills and bounds that the other finds.
    """
    root = _root_of(problem)
    turns = _turns_of_dp(problem, root)
    even_at: float  # Up to this time, DP has had its share.

    def run_dp(seconds: float) -> bool:
        """Take turns for so long, and at least one. Return whether DP has more to do.

        A proof ends the whole search at once, just as the clock would.
        """
        end = time.monotonic() + seconds
        has_more = any(problem.is_proved or time.monotonic() >= end for _ in turns)
        if problem.is_proved:
            raise Overtime
        return has_more

    def share(is_idle: bool) -> bool:
        """Give DP a turn while CP-SAT solves, and as much time as its models take to build.

        `is_idle` says that CP-SAT is solving, on a thread of its own. Otherwise it is building on
        this one. If that has taken 1 s since `even_at`, DP gets 1 s, and they are even 2 s later.
        Returns whether DP has more to do.
        """
        nonlocal even_at
        began = time.monotonic()
        has_more = True
        if is_idle:
            has_more = run_dp(0)
            even_at = time.monotonic()
        elif began >= even_at:
            has_more = run_dp(began - even_at)
            even_at += 2 * (time.monotonic() - began)
        return has_more

    run_dp(0)  # It may have to compile its kernels, which does not count.
    if "ortools" not in sys.modules or len(problem.pattern) <= thresholds.DP_ALONE_CELLS:
        run_dp(thresholds.DP_ALONE_SECONDS)
    even_at = time.monotonic()
    if problem.seconds_left:
        from rowsolver.cpsat.search import Search, solve_by_pricing

        solve_by_pricing(Search(problem, Effort(), share), root())
    if problem.is_proved:
        return "cpsat"
    run_dp(problem.seconds_left)
    return "dp"
