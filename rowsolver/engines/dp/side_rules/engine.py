"""The DP engine under side rules. It chooses the search that suits the row."""

from rowsolver.engines.base import Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.dp.side_rules.blanks import solve_blanks, solve_knapsack, usable_room
from rowsolver.engines.dp.side_rules.branching import Tree
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.pricing.root import relax
from rowsolver.engines.problem import Problem
from rowsolver.fill import Fill
from rowsolver.machine import thresholds
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules


class SideRuleEngine:
    def __init__(self, vocabulary: Vocabulary, matcher: Matcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher

    def solve(self, pattern: str, side_rules: SideRules, options: SolveOptions) -> Fill:
        problem = Problem(pattern, side_rules, self._vocabulary, self._matcher)
        best = Incumbent(problem, options)
        if problem.is_blank and problem.supply is None:
            solve_knapsack(best)
        elif problem.is_blank and usable_room(problem) <= thresholds.BLANK_ROW_CELLS:
            solve_blanks(best)
        else:
            Tree(best, relax(best)).grow()
        return best.result()
