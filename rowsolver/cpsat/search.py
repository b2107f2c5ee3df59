"""Running CP-SAT on a model: within a time limit, hearing Ctrl-C, and exactly for any points."""

from __future__ import annotations  # Older OR-Tools has no name for a status's type.

import logging
import re
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from functools import lru_cache

from google.protobuf import text_format
from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpSolver, LinearExpr
from ortools.sat.sat_parameters_pb2 import SatParameters

from rowsolver import limits
from rowsolver.cpsat.models import Offer, RowModel, Term, new_model
from rowsolver.errors import InputError
from rowsolver.machine import LONG_CALL
from rowsolver.machine.pools import threads
from rowsolver.machine.stopwatch import Stopwatch
from rowsolver.machine.thresholds import CPSAT_SAME_THREAD_CELLS
from rowsolver.options import Effort
from rowsolver.side_rules.problem import Problem

log = logging.getLogger(__name__)

_OBJECTIVE_BITS = 48  # CP-SAT reports its objective and bound as floats, which hold 53.
_ALWAYS = "catch_sigint_signal:false"  # Otherwise it swallows Ctrl-C.
_OURS = {
    "letters": "num_workers:1",
    # The span model's linear relaxation is nearly the whole proof, so go straight to it.
    # Presolve's costly steps multiply the time with side rules, and gain nothing here.
    "spans": """num_workers:1 linearization_level:2 add_lp_constraints_lazily:false
        root_lp_iterations:100000 cut_level:0 use_sat_inprocessing:false max_presolve_iterations:1
        cp_model_probing_level:0 symmetry_level:0 presolve_inclusion_work_limit:0
        merge_at_most_one_work_limit:0 find_big_linear_overlap:false""",
}


@lru_cache
def changed_parameters(model: str, given: str | None) -> str:
    """Return all of CP-SAT's parameters that are not at their defaults, in its text form.

    Those that the user has `given` go over ours, or replace them if they begin with `default`.
    """
    text, parameters = (given or "").strip(), SatParameters()
    own = re.sub(r"^default\b[\s,;]*", "", text)
    try:  # CP-SAT refuses the old name for the workers beside the new.
        for each in (_OURS.get(model, _OURS["spans"]) if own == text else "", own, _ALWAYS):
            text_format.Merge(each.replace("num_search_workers", "num_workers"), parameters)
    except text_format.ParseError as error:
        raise InputError(f"CP-SAT cannot take these parameters: {str(error).rstrip('.')}") from None
    for field, value in parameters.ListFields():
        if value == field.default_value:
            parameters.ClearField(field.name)  # type: ignore[arg-type]
    return text_format.MessageToString(parameters, as_one_line=True).replace(": ", ":")


class Search:
    """Solves models of one row, offers the problem their fills, and adds its work to `effort`.

    `other_work` is called often, and told whether this thread would be idle without it. It returns
    whether it has more to do.
    """

    def __init__(
        self, problem: Problem, effort: Effort, other_work: Callable[[bool], bool] = lambda _: False
    ) -> None:
        self.problem, self._effort, self._other_work = problem, effort, other_work
        self._options, self._model = problem.options, problem.options.model or "spans"

    def best_of(self, offers: Iterable[Offer], share: float = 1) -> int | None:
        """Seek a better fill among these offers, in a `share` of the time that is left.

        Returns a bound on such fills, or None if there is no such fill.
        """

        def may_go_on() -> float:
            self._other_work(False)
            return self.problem.seconds_left

        model = new_model(self.problem)
        if model.build(offers, may_go_on):
            return self._maximise(model, share)
        if self._options.model in ("spans", "letters") and model.size > limits.CPSAT_CANDIDATES:
            log.warning(f"Gave up on a {self._model} model of {model.size:,} words or more.")
        return self.problem.bound

    def _maximise(self, model: RowModel, share: float) -> int | None:
        """Points that are too long for CP-SAT are maximised in stages, the high bits first.

        Dropping the low bits costs each word less than one unit. So the best fill is among those
        that come within a unit a word of a stage's optimum, and the next stage decides among them.
        """
        problem = self.problem
        terms, settled, bound = model.terms, 0, problem.bound or 0
        slack = 2 * len(problem.pattern)  # for its words and its `?` tiles
        while True:
            reach = sum(abs(points) * most for _, points, most in terms)
            shift = max(0, reach.bit_length() - _OBJECTIVE_BITS)
            weights = [term.points >> shift for term in terms]
            total = LinearExpr.weighted_sum([term.variable for term in terms], weights)
            if (
                problem.side_rules
                and problem.points is not None
                and terms is model.terms
                and not shift
            ):
                model.add(total > max(-reach - 1, min(problem.points, reach)))
            model.maximize(total)
            status, solver = self._solve(model, share)
            if status == cp_model.INFEASIBLE:
                return None
            if status == cp_model.UNKNOWN:  # Its objective and bound mean nothing then.
                return bound
            # With a gap allowed, OPTIMAL proves nothing. With none, the bound may stay high.
            gap = solver.parameters.absolute_gap_limit >= 1 or solver.parameters.relative_gap_limit
            is_optimal = status == cp_model.OPTIMAL and not gap
            reached = solver.value(total) if is_optimal else round(solver.best_objective_bound)
            problem.offer(model.row(solver))
            bound = min(bound, settled + ((reached + slack) << shift if shift else reached))
            if not is_optimal or not shift:
                return bound
            excess = model.new_int_var(0, slack, "")
            model.add(total == reached - slack + excess)
            settled += (reached - slack) << shift
            low_bits = [term._replace(points=term.points % (1 << shift)) for term in terms]
            terms = [*low_bits, Term(excess, 1 << shift, slack)]

    def _solve(self, model: RowModel, share: float) -> tuple[cp_model.CpSolverStatus, CpSolver]:
        problem, effort, solver = self.problem, self._effort, CpSolver()
        parameters, text = (
            solver.parameters,
            changed_parameters(self._model, self._options.parameters),
        )
        if hasattr(parameters, "merge_text_format"):
            parameters.merge_text_format(text)
        else:  # Before OR-Tools 9.15 they are a protocol buffer.
            text_format.Merge(text, parameters)  # type: ignore[type-var]
        parameters.max_time_in_seconds = min(
            share * problem.seconds_left, parameters.max_time_in_seconds
        )
        if self._options.log or parameters.log_search_progress:
            parameters.log_search_progress, parameters.log_to_stdout = True, False
            solver.log_callback = self._options.log or log.info

        is_plain = self._model == "spans" and not (problem.side_rules or self._options.parameters)
        is_quick, watch = is_plain and len(problem.pattern) <= CPSAT_SAME_THREAD_CELLS, Stopwatch()
        status = solver.solve(model) if is_quick else self._solve_on_a_thread(solver, model)
        if status == cp_model.MODEL_INVALID:
            raise InputError(f"CP-SAT refused the model: {solver.solution_info()}")
        effort.variables, effort.constraints = (
            len(model.proto.variables),
            len(model.proto.constraints),
        )
        effort.branches += solver.num_branches
        effort.conflicts += solver.num_conflicts
        effort.solving_seconds += watch.cpu_seconds
        return status, solver

    def _solve_on_a_thread(self, solver: CpSolver, model: RowModel) -> cp_model.CpSolverStatus:
        """That leaves this thread free to hear Ctrl-C and the clock, and to do other work."""
        with threads(1, LONG_CALL) as pool:
            search, is_busy = pool.submit(solver.solve, model), False
            try:
                while not wait([search], timeout=0 if is_busy else 0.02).done:
                    self.problem.check_the_time()  # CP-SAT does not look while it loads a model.
                    is_busy = self._other_work(True)
            finally:
                for _ in range(15):  # A stop that comes before the search begins is lost.
                    solver.stop_search()
                    if wait([search], timeout=0.02).done:
                        break
            return search.result()
