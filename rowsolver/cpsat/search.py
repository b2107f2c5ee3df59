"""Running CP-SAT on the models of a row.

`Search.best_of` solves one model. It keeps to the time limit, lets Ctrl-C through, and is exact for
points of any size, none of which CP-SAT does by itself.

`solve_by_pricing` is the *priced model*, for side rules. It gives CP-SAT only the words that the
prices show to be most promising, and then more of them, until no word that was left out could be
part of a better fill. That is reduced-cost fixing. side_rules/prices.py explains its terms.
"""

from __future__ import annotations  # Older OR-Tools has no name for a status's type.

import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from functools import lru_cache
from typing import TYPE_CHECKING

from google.protobuf import text_format
from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpSolver, LinearExpr
from ortools.sat.sat_parameters_pb2 import SatParameters

from rowsolver import limits
from rowsolver.cpsat.models import Offer, RowModel, Term, new_model
from rowsolver.errors import InputError
from rowsolver.machine import LONG_CALL
from rowsolver.machine.measuring import Stopwatch
from rowsolver.machine.pools import threads
from rowsolver.machine.thresholds import CPSAT_SAME_THREAD_CELLS
from rowsolver.options import Effort
from rowsolver.side_rules.problem import Problem

if TYPE_CHECKING:  # This loads numba, which a row with no side rules can do without.
    from rowsolver.side_rules.prices import Graph, Relaxation

log = logging.getLogger(__name__)

FIRST_WORDS = 100  # The priced model begins with this many words, and a few more on a long row.
_GROWTH = 3  # Each of its models has about this many times the words of the one before.
_OBJECTIVE_BITS = 48  # CP-SAT reports its objective and bound as floats, which hold 53.

_ALWAYS = "catch_sigint_signal:false"  # Otherwise CP-SAT swallows Ctrl-C.
_FOR_LETTERS = "num_workers:1"
# The span model's linear relaxation is nearly the whole proof, so go straight to it.
# Presolve's costly steps multiply the time with side rules, and gain nothing here.
_FOR_SPANS = """num_workers:1 linearization_level:2 add_lp_constraints_lazily:false
    root_lp_iterations:100000 cut_level:0 use_sat_inprocessing:false max_presolve_iterations:1
    cp_model_probing_level:0 symmetry_level:0 presolve_inclusion_work_limit:0
    merge_at_most_one_work_limit:0 find_big_linear_overlap:false"""


@lru_cache
def changed_parameters(model: str | None, given: str | None) -> str:
    """Return all of CP-SAT's parameters that are not at their defaults, in its text form.

    We have our own for each `model`. Those that the user has `given` go over ours, or replace them
    if they begin with `default`.
    """
    given, drops_ours = re.subn(r"^\s*default\b[\s,;]*", "", given or "")
    ours = _FOR_LETTERS if model == "letters" else _FOR_SPANS
    parameters = SatParameters()
    try:
        for each in ("" if drops_ours else ours, given.strip(), _ALWAYS):
            # CP-SAT refuses the old name for the workers beside the new.
            text_format.Merge(each.replace("num_search_workers", "num_workers"), parameters)
    except text_format.ParseError as error:
        raise InputError(f"CP-SAT cannot take these parameters: {str(error).rstrip('.')}") from None
    for field, value in parameters.ListFields():
        if value == field.default_value:
            parameters.ClearField(field.name)  # type: ignore[arg-type]
    return text_format.MessageToString(parameters, as_one_line=True).replace(": ", ":")


class Search:
    """Solves models of one row, and offers the problem the fills that it finds.

    CP-SAT's work is added to `effort`. `other_work` lets another search share the time: it is
    called often, is told whether this thread would be idle without it, and returns whether it has
    more to do.
    """

    def __init__(
        self, problem: Problem, effort: Effort, other_work: Callable[[bool], bool] = lambda _: False
    ) -> None:
        self.problem = problem
        self._options = problem.options
        self._effort = effort
        self._other_work = other_work

    def best_of(self, offers: Iterable[Offer], share: float = 1) -> int | None:
        """Seek a better fill among these offers, in a `share` of the time that is left.

        Returns a bound on the points of such fills, or None if there is no such fill.
        """

        def may_go_on() -> float:
            self._other_work(False)
            return self.problem.seconds_left

        model = new_model(self.problem)
        if model.build(offers, may_go_on):
            return self._maximise(model, share)
        name = self._options.model
        if name in ("spans", "letters") and model.size > limits.CPSAT_CANDIDATES:
            log.warning(f"Gave up on a {name} model of {model.size:,} words or more.")
        return self.problem.bound

    def _maximise(self, model: RowModel, share: float) -> int | None:
        """Solve a model that is built, and return what `best_of` does.

        Points that are too long for CP-SAT are maximised in stages, the high bits first. Dropping
        the low bits takes less than 1 from each word's weight. So the best fill is among those that
        come within 1 a word of a stage's optimum, and the next stage decides among them. For all
        usual scores, there is only one stage.
        """
        problem = self.problem
        terms = model.terms
        bound = problem.bound or 0
        settled = 0  # These are the points that the earlier stages have accounted for.
        slack = 2 * len(problem.pattern)  # A fill has no more words and `?` tiles than this.
        while True:
            reach = sum(abs(points) * most for _, points, most in terms)
            shift = max(0, reach.bit_length() - _OBJECTIVE_BITS)
            weights = [term.points >> shift for term in terms]
            total = LinearExpr.weighted_sum([term.variable for term in terms], weights)
            is_only_stage = terms is model.terms and not shift
            if problem.side_rules and problem.points is not None and is_only_stage:
                # CP-SAT is quicker if it is told to seek only a better fill.
                model.add(total > max(-reach - 1, min(problem.points, reach)))
            model.maximize(total)
            status, solver = self._solve(model, share)
            if status == cp_model.INFEASIBLE:
                return None
            if status == cp_model.UNKNOWN:  # Its objective and bound mean nothing then.
                return bound
            problem.offer(model.row(solver))

            # With a gap allowed, OPTIMAL proves nothing. With none, CP-SAT's bound may stay high.
            gap = solver.parameters.absolute_gap_limit >= 1 or solver.parameters.relative_gap_limit
            is_optimal = status == cp_model.OPTIMAL and not gap
            reached = solver.value(total) if is_optimal else round(solver.best_objective_bound)
            bound = min(bound, settled + ((reached + slack) << shift if shift else reached))
            if not is_optimal or not shift:
                return bound

            excess = model.new_int_var(0, slack, "")
            model.add(total == reached - slack + excess)
            settled += (reached - slack) << shift
            terms = [term._replace(points=term.points % (1 << shift)) for term in terms]
            terms.append(Term(excess, 1 << shift, slack))

    def _solve(self, model: RowModel, share: float) -> tuple[cp_model.CpSolverStatus, CpSolver]:
        """Run CP-SAT once. Return its status, and the solver, which holds any solution."""
        problem, options, effort = self.problem, self._options, self._effort
        solver = CpSolver()
        parameters = solver.parameters
        text = changed_parameters(options.model, options.parameters)
        if hasattr(parameters, "merge_text_format"):
            parameters.merge_text_format(text)
        else:  # Before OR-Tools 9.15 they are a protocol buffer.
            text_format.Merge(text, parameters)  # type: ignore[type-var]
        seconds = share * problem.seconds_left
        parameters.max_time_in_seconds = min(seconds, parameters.max_time_in_seconds)
        if options.log or parameters.log_search_progress:
            parameters.log_search_progress = True
            parameters.log_to_stdout = False
            solver.log_callback = options.log or log.info

        may_be_slow = (
            problem.side_rules
            or options.parameters
            or options.model == "letters"
            or len(problem.pattern) > CPSAT_SAME_THREAD_CELLS
        )
        watch = Stopwatch()
        status = self._solve_on_a_thread(solver, model) if may_be_slow else solver.solve(model)
        if status == cp_model.MODEL_INVALID:
            raise InputError(f"CP-SAT refused the model: {solver.solution_info()}")
        effort.variables = len(model.proto.variables)
        effort.constraints = len(model.proto.constraints)
        effort.branches += solver.num_branches
        effort.conflicts += solver.num_conflicts
        effort.solving_seconds += watch.cpu_seconds
        return status, solver

    def _solve_on_a_thread(self, solver: CpSolver, model: RowModel) -> cp_model.CpSolverStatus:
        """Run CP-SAT on another thread, while this one minds Ctrl-C, the time and other work."""
        with threads(1, LONG_CALL) as pool:
            search = pool.submit(solver.solve, model)
            is_busy = False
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


def solve_by_pricing(search: Search, whole: Relaxation) -> None:
    """Solve ever larger cores of the `whole` row, until the best fill is proved or time is over.

    CP-SAT solves at least one model, even if the prices have proved the first fill.
    """
    problem = search.problem
    count = FIRST_WORDS + len(problem.pattern) // 20
    while problem.bound is not None:
        core, outside = whole.core(count, problem.to_beat)
        offers = _offers(problem, core.graph)
        if outside is None:  # The core has every word that could be part of a better fill.
            problem.limit(search.best_of(offers))
            return
        problem.limit(search.best_of(offers, share=1 / 3), problem.most_points(outside))
        if problem.is_proved or not problem.seconds_left or count > limits.CPSAT_CANDIDATES:
            return
        count = _GROWTH * max(count, len(core.graph.candidates) // 2)


def _offers(problem: Problem, graph: Graph) -> Iterator[Offer]:
    """Return the words and spans of a core, and those of the best fill so far."""
    pattern, vocabulary = problem.pattern, problem.vocabulary
    starts: defaultdict[str, set[int]] = defaultdict(set)
    words: defaultdict[str, set[int]] = defaultdict(set)
    for start, end, group in graph.spans.tolist():
        if group:  # Group 0 is the step with no word.
            cells = pattern[start : end - 1]
            starts[cells].add(start)
            if cells not in words:
                own = graph.candidates[graph.firsts[group] : graph.firsts[group + 1]]
                words[cells].update(own["word"].tolist())
    if problem.row:
        order = vocabulary.alphabet.encode
        for word, start, _ in vocabulary.as_fill(pattern, problem.row).words:
            cells = pattern[start : start + len(word)]
            starts[cells].add(start)
            words[cells].add(bisect_left(vocabulary.words, order(word), key=order))
    return (Offer(cells, sorted(starts[cells]), sorted(words[cells])) for cells in starts)
