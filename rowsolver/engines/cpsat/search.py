"""Running CP-SAT on a model: within a time limit, hearing Ctrl-C, and exactly for any points."""

from __future__ import annotations  # older OR-Tools has no name for a status's type

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import wait

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, LinearExpr

from rowsolver import limits
from rowsolver.engines.base import Effort
from rowsolver.engines.cpsat.letter_model import LetterModel
from rowsolver.engines.cpsat.model import Offer, RowModel, Term
from rowsolver.engines.cpsat.parameters import new_solver
from rowsolver.engines.cpsat.span_model import SpanModel
from rowsolver.engines.incumbent import Incumbent
from rowsolver.errors import InputError
from rowsolver.machine import LONG_CALL
from rowsolver.machine.pools import threads
from rowsolver.machine.stopwatch import Stopwatch
from rowsolver.machine.thresholds import CPSAT_SAME_THREAD_CELLS
from rowsolver.options import MODELS, SolveOptions

log = logging.getLogger(__name__)

MODEL_CLASSES = {"spans": SpanModel, "letters": LetterModel}
_OBJECTIVE_BITS = 48  # CP-SAT reports its objective and bound as floats, which hold 53


class Search:
    """The settings for all the models of one row.

    `rival` is given the chance of other work. It is told whether this thread would else be idle,
    and tells whether it has more to do.
    """

    def __init__(
        self,
        best: Incumbent,
        options: SolveOptions,
        effort: Effort,
        rival: Callable[[bool], bool] = lambda _: False,
    ) -> None:
        self.best, self._options, self._effort, self._rival = best, options, effort, rival
        self.model = options.model or MODELS[0]

    def best_of(self, offers: Iterable[Offer], share: float = 1) -> int | None:
        """Seek a better fill among these offers, in a `share` of the time that is left.

        Returns a bound on such fills, or None if there is none.
        """
        model, size = MODEL_CLASSES[self.model](self.best.problem), 0
        for offer in offers:
            size += len(offer.candidates)
            if size > limits.CPSAT_CANDIDATES and self.model == "letters":
                log.warning(f"Gave up on a letters model of {size:,} words or more.")
            if not self.best.seconds_left or size > limits.CPSAT_CANDIDATES:
                return self.best.bound
            model.offer(offer)
            self._rival(False)
        model.finish()
        return self._maximise(model, share)

    def _maximise(self, model: RowModel, share: float) -> int | None:
        """Points that are too long for CP-SAT are maximised in stages, the high bits first.

        Dropping the low bits costs each word less than one unit. So the best fill is among those
        that come within a unit a word of a stage's optimum, and the next stage decides among them.
        """
        terms, settled, bound = model.terms, 0, self.best.bound or 0
        slack = 2 * len(self.best.problem.pattern)  # its words and its `?` tiles
        floor = self.best.points if self.best.problem.side_rules else None
        while True:
            reach = sum(abs(term.points) * term.most for term in terms)
            shift = max(0, reach.bit_length() - _OBJECTIVE_BITS)
            weights = [term.points >> shift for term in terms]
            total = LinearExpr.weighted_sum([term.variable for term in terms], weights)
            if floor is not None and terms is model.terms and not shift:
                model.model.add(total > max(-reach - 1, min(floor, reach)))
            model.model.maximize(total)
            status, solver = self._solve(model.model, share)
            if status == cp_model.INFEASIBLE:
                return None
            if status == cp_model.UNKNOWN:  # its objective and bound mean nothing
                return bound
            # With a gap allowed, OPTIMAL proves nothing. With none, the bound may stay high.
            gap = solver.parameters.absolute_gap_limit >= 1 or solver.parameters.relative_gap_limit
            is_optimal = status == cp_model.OPTIMAL and not gap
            reached = solver.value(total) if is_optimal else round(solver.best_objective_bound)
            self.best.offer(model.row(solver))
            bound = min(bound, settled + ((reached + slack) << shift if shift else reached))
            if not is_optimal or not shift:
                return bound
            excess = model.model.new_int_var(0, slack, "")
            model.model.add(total == reached - slack + excess)
            settled += (reached - slack) << shift
            low_bits = [term._replace(points=term.points % (1 << shift)) for term in terms]
            terms = [*low_bits, Term(excess, 1 << shift, slack)]

    def _solve(self, model: CpModel, share: float) -> tuple[cp_model.CpSolverStatus, CpSolver]:
        solver = new_solver(self.model, self._options, share * self.best.seconds_left)
        is_quick = self.model == "spans" and not (
            self.best.problem.side_rules or self._options.parameters
        )
        watch = Stopwatch()
        is_small = is_quick and len(self.best.problem.pattern) <= CPSAT_SAME_THREAD_CELLS
        status = solver.solve(model) if is_small else self._interruptibly(solver, model)
        if status == cp_model.MODEL_INVALID:
            raise InputError(f"CP-SAT refused the model: {solver.solution_info()}")
        effort = self._effort
        effort.variables = len(model.proto.variables)
        effort.constraints = len(model.proto.constraints)
        effort.branches += solver.num_branches
        effort.conflicts += solver.num_conflicts
        effort.solving_seconds += watch.cpu_seconds
        return status, solver

    def _interruptibly(self, solver: CpSolver, model: CpModel) -> cp_model.CpSolverStatus:
        """Solve on another thread, which leaves this one free to hear Ctrl-C and the clock."""
        with threads(1, LONG_CALL) as pool:
            search, is_busy = pool.submit(solver.solve, model), False
            try:
                while not wait([search], timeout=0 if is_busy else 0.02).done:
                    self.best.problem.deadline.check()  # it does not look while it loads a model
                    is_busy = self._rival(True)
            finally:
                for _ in range(15):  # a stop that comes before the search begins is lost
                    solver.stop_search()
                    if wait([search], timeout=0.02).done:
                        break
            return search.result()
