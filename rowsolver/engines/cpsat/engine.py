"""The CP-SAT engine: an independent proof of the optimum."""

import logging
import math
import time
from collections.abc import Iterator

from rowsolver import limits
from rowsolver.engines.base import Effort, Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.cpsat.letter_model import LinearLetterModel
from rowsolver.engines.cpsat.model import Offer
from rowsolver.engines.cpsat.search import PRICED, Search
from rowsolver.engines.cpsat.span_model import SpanModel
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules

log = logging.getLogger(__name__)


class CpSatEngine:
    def __init__(self, vocabulary: Vocabulary, matcher: Matcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher

    def solve(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        effort: Effort | None = None,
    ) -> Fill:
        """The best fill found in time. Building the model counts towards the limit."""
        began, effort = time.perf_counter(), effort or Effort()
        best = Incumbent(Problem(pattern, side_rules, self._vocabulary, self._matcher), options)
        search = Search(best, options, effort)
        if side_rules and search.model == "spans":
            from rowsolver.engines.cpsat.widening import solve_by_pricing  # it loads numba

            solve_by_pricing(search)
        else:
            best.limit(search.best_of(every_offer(best.problem, search.model)))
        effort.building_seconds = time.perf_counter() - began - effort.solving_seconds
        if options.export_model and side_rules and search.model == "spans":
            log.warning(f"{options.export_model} is not the whole problem. {PRICED}")
        return best.result()

    def relaxation(
        self, pattern: str, side_rules: SideRules, options: SolveOptions
    ) -> float | None:
        """The optimum of the whole model's linear relaxation; None if that is past a limit."""
        from rowsolver.engines.cpsat.linear import relaxed_optimum

        problem, name = Problem(pattern, side_rules, self._vocabulary, self._matcher), options.model
        offers, matcher = list(every_offer(problem, name)), self._matcher
        size = sum(len(o.candidates) * (len(o.starts) if name == "letters" else 1) for o in offers)
        if size > limits.CPSAT_CANDIDATES or matcher.largest >> 40 or min(matcher.forfeits) < 0:
            return None
        model = LinearLetterModel(problem) if name == "letters" else SpanModel(problem)
        for offer in offers:
            model.offer(offer)
        model.finish()
        model.model.maximize(sum(term.points * term.variable for term in model.terms))
        points = relaxed_optimum(model.model, options.time_limit or math.inf)
        return None if points is None else round(points / matcher.scale, 6)


def every_offer(problem: Problem, model: str | None) -> Iterator[Offer]:
    """The letter model is the plain one, so it is not told that only the best word matters."""
    matcher = problem.matcher
    for span in matcher.spans(problem.pattern):
        if model == "letters":
            numbers = matcher.matches(span).tolist()
        else:
            numbers = problem.fitting(span).tolist() if problem.side_rules else [matcher.best(span)]
        if numbers:
            yield Offer(span.cells, span.starts, matcher.candidates(numbers))
