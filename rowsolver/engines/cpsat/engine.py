"""The CP-SAT engine: an independent proof of the optimum."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rowsolver import limits
from rowsolver.engines.base import Effort, Vocabulary
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.cpsat.letter_model import LinearLetterModel
from rowsolver.engines.cpsat.model import Offer, RowModel
from rowsolver.engines.cpsat.search import MODEL_CLASSES, Search
from rowsolver.engines.cpsat.span_model import SpanModel
from rowsolver.engines.deadline import Deadline, Overtime
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.problem import Problem
from rowsolver.errors import InputError
from rowsolver.fill import Fill
from rowsolver.machine.stopwatch import Stopwatch
from rowsolver.options import SolveOptions
from rowsolver.side_rules import SideRules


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
        problem = Problem(pattern, side_rules, self._vocabulary, self._matcher)
        if options.export_model:
            from rowsolver.engines.cpsat.export import export

            export(_whole_model(problem, options), Path(options.export_model))
        watch, effort = Stopwatch(), effort or Effort()
        best = Incumbent(replace(problem, deadline=Deadline(options.time_limit)), options)
        search = Search(best, options, effort)
        with suppress(Overtime):
            if side_rules and search.model == "spans":
                from rowsolver.engines.cpsat.widening import solve_by_pricing  # these load numba
                from rowsolver.engines.side_rules.root import relax

                solve_by_pricing(search, relax(best))
            else:
                best.limit(search.best_of(every_offer(best.problem, search.model)))
        effort.solving_seconds = min(effort.solving_seconds, whole := watch.cpu_seconds)
        effort.building_seconds = whole - effort.solving_seconds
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


def _whole_model(problem: Problem, options: SolveOptions) -> RowModel:
    offers, size = [], 0
    for offer in every_offer(problem, options.model):
        offers.append(offer)
        if (size := size + len(offer.candidates)) > limits.CPSAT_CANDIDATES:
            raise InputError(
                f"the whole model is past the limit of {limits.CPSAT_CANDIDATES:,} words, so it "
                "cannot be exported: take a shorter row, fewer tiles or a smaller list"
            )
    model = MODEL_CLASSES[options.model or "spans"](problem)
    for offer in offers:
        model.offer(offer)
    model.finish()
    return model


def every_offer(problem: Problem, model: str | None) -> Iterator[Offer]:
    """The letter model is the plain one, so it is not told that only the best word matters."""
    matcher = problem.matcher
    for span in problem.spans:
        problem.deadline.check()
        if model == "letters":
            numbers = matcher.matches(span).tolist()
        else:
            numbers = problem.fitting(span).tolist() if problem.side_rules else [matcher.best(span)]
        if numbers:
            yield Offer(span.cells, span.starts, matcher.candidates(numbers))
