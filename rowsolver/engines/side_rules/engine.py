"""The DP engine under side rules. It chooses the search that suits the row."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from rowsolver.engines.base import Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.deadline import Deadline, Overtime
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.engines.side_rules.blanks import solve_blanks, solve_knapsack, usable_room
from rowsolver.engines.side_rules.branching import Tree
from rowsolver.engines.side_rules.relaxation import Relaxation
from rowsolver.engines.side_rules.root import relax
from rowsolver.fill import Fill
from rowsolver.machine import thresholds
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules


class SideRuleEngine:
    def __init__(self, vocabulary: Vocabulary, matcher: Matcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher

    def solve(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> Fill:
        deadline = Deadline(options.time_limit)
        problem = Problem(pattern, side_rules, self._vocabulary, self._matcher, deadline)
        best = Incumbent(problem, options)
        with suppress(Overtime):
            for _ in turns_of_dp(best, cache(lambda: relax(best))):
                pass
        return best.result()


def turns_of_dp(best: Incumbent, root: Callable[[], Relaxation]) -> Iterator[None]:
    """The search, which yields wherever other work can be done. Not every row needs its `root`."""
    problem = best.problem
    if problem.is_blank and problem.supply is None:
        solve_knapsack(best)
    elif problem.is_blank and usable_room(problem) <= thresholds.BLANK_ROW_CELLS:
        yield from solve_blanks(best, root)
    else:
        yield from Tree(best, root()).grow()
