"""The default engine under side rules: DP first, and if that is not enough, CP-SAT beside it.

Either can be a thousand times as fast as the other, and nothing in a row tells which. So they share
the time evenly, and each gets the fills and bounds that the other finds.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from rowsolver.engines.base import Effort, Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.deadline import Deadline, Overtime
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.engines.side_rules.engine import turns_of_dp
from rowsolver.engines.side_rules.root import relax
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules

FIRST_TRY_SECONDS = 0.7  # most rows need less, and are spared loading OR-Tools


class _ProvedByDp(Exception):
    pass


class RacingEngine:
    def __init__(self, vocabulary: Vocabulary, matcher: Matcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher

    def solve(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> Fill:
        deadline = Deadline(options.time_limit)
        problem = Problem(pattern, side_rules, self._vocabulary, self._matcher, deadline)
        best, engine = Incumbent(problem, options), "dp"
        root = cache(lambda: relax(best))
        dp = _Turns(best, turns_of_dp(best, root))
        with suppress(Overtime, _ProvedByDp):
            dp.take(is_idle=True)  # it may have to compile its kernels first
            dp.take_for(FIRST_TRY_SECONDS)
            if best.seconds_left:
                from rowsolver.engines.cpsat.search import Search
                from rowsolver.engines.cpsat.widening import solve_by_pricing

                solve_by_pricing(Search(best, options, Effort(), dp.take), root())
                engine = "cpsat" if best.is_proved else engine
            dp.take_for(best.seconds_left)
        return replace(best.result(), engine=engine)


class _Turns:
    """DP's share of the time."""

    def __init__(self, best: Incumbent, turns: Iterator[None]) -> None:
        self._best, self._turns = best, turns
        self._is_over, self._owed, self._last = False, 0.0, time.monotonic()

    def take(self, is_idle: bool) -> bool:
        """One turn while CP-SAT's thread is solving, or as long as its model has taken to build.

        Returns whether DP has more to do.
        """
        began = time.monotonic()
        self._owed += 0 if is_idle else began - self._last
        self.take_for(1e-9 if is_idle else self._owed)
        self._last = time.monotonic()
        self._owed -= 0 if is_idle else self._last - began
        return not self._is_over

    def take_for(self, seconds: float) -> None:
        end, is_due = time.monotonic() + seconds, seconds > 0
        while is_due and not self._is_over and not self._best.is_proved:
            self._is_over = next(self._turns, True) is True
            if self._best.is_proved:
                raise _ProvedByDp
            is_due = time.monotonic() < end
        self._last = time.monotonic()
