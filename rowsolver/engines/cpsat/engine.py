"""The CP-SAT engine: an independent proof of the optimum, and the only way to obey side rules."""

import math
import re
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import wait
from dataclasses import replace

from ortools.sat.python import cp_model

from rowsolver import limits
from rowsolver.engines.base import PLAIN, Request, Vocabulary
from rowsolver.engines.cpsat.candidates import Matcher
from rowsolver.engines.cpsat.span_model import RowModel
from rowsolver.engines.points import whole_points
from rowsolver.errors import InputError, NoLegalFill, OutOfTime
from rowsolver.fill import Fill, PlacedWord
from rowsolver.machine.pools import threads
from rowsolver.tiles import parse_tiles


class CpSatEngine:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words, self.rules = vocabulary.words, vocabulary.rules
        self.is_word, self.as_fill = vocabulary.is_word, vocabulary.as_fill
        self._points, self._scale = whole_points(self.words, self.rules.score)
        self._matcher = Matcher(self.words, self._points)

    def solve(self, pattern: str, request: Request = PLAIN) -> Fill:
        """The best fill found in time. Building the model counts towards the limit."""
        if len(pattern) > limits.CPSAT_CELLS:
            raise InputError(f"the pattern is past CP-SAT's limit of {limits.CPSAT_CELLS:,} cells")
        no_repeats, tiles, time_limit = request.no_repeats, request.tiles, request.time_limit
        seconds = math.inf if time_limit is None else limits.require_time_limit(time_limit)
        deadline = time.monotonic() + seconds
        supply = None if tiles is None else parse_tiles(tiles, self.rules)
        model = self._build(pattern, no_repeats, supply, deadline)
        if model is None:
            best_rate = max(0, *(p / len(w) for w, p in zip(self.words, self._points, strict=True)))
            return self._untouched(pattern, math.ceil(best_rate * len(pattern)))

        solver = _solver(deadline, request.presolve)
        status = _search(solver, model.model)
        if status == cp_model.INFEASIBLE:
            given = re.finditer("[a-z]+", pattern)
            runs = [str(run.start() + 1) for run in given if self.is_word(run[0])]
            raise NoLegalFill(
                "no legal fill: no choice of words covers all the given letters that cannot stay "
                f"alone, at positions {', '.join(runs[:10])}{', ...' * (len(runs) > 10)}"
            )
        if status == cp_model.UNKNOWN:  # its objective and bound mean nothing
            return self._untouched(pattern, model.plain_bound())
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise InputError(f"CP-SAT refused the model: {solver.solution_info()}")

        fill = self.as_fill(pattern, model.row(solver))
        fill = (
            fill
            if supply is None
            else _charge_wilds(fill, supply, self.rules.score.letter_values or {})
        )
        if status == cp_model.OPTIMAL:
            return fill
        return self._unproved(fill, min(round(solver.best_objective_bound), model.plain_bound()))

    def _build(
        self, pattern: str, no_repeats: bool, supply: Counter[str] | None, deadline: float
    ) -> RowModel | None:
        model = RowModel(pattern)
        for cells, starts in self._matcher.spans(pattern).items():
            if time.monotonic() > deadline:
                return None
            # Only the best word can matter; with no repeats, as many as the row has room for.
            room = (len(pattern) + 1) // (len(cells) + 1) if no_repeats else 1
            candidates = self._matcher.matches(cells, room if supply is None else None, supply)
            if candidates:
                model.offer(cells, starts, candidates)
        if no_repeats:
            model.forbid_repeats()
        if supply is not None:
            values = self.rules.score.letter_values or {}
            model.limit_tiles(supply, {letter: values[letter] * self._scale for letter in values})
        model.finish(self.is_word)
        return model

    def _untouched(self, pattern: str, bound: int) -> Fill:
        """With no fill found, the pattern itself is one, unless it has letters to cover."""
        if any(map(self.is_word, re.findall("[a-z]+", pattern))):
            raise OutOfTime(
                f"the time limit passed before any fill was found (bound {self._unscaled(bound)})"
            )
        return self._unproved(self.as_fill(pattern, pattern), bound)

    def _unproved(self, fill: Fill, bound: int) -> Fill:
        return replace(fill, optimal=False, bound=self._unscaled(bound))

    def _unscaled(self, points: int) -> float:
        return points if self._scale == 1 else points / self._scale


def _solver(deadline: float, presolve: bool) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(0.0, deadline - time.monotonic())
    solver.parameters.cp_model_presolve = presolve
    solver.parameters.catch_sigint_signal = False  # or it swallows Ctrl-C
    # The linear relaxation is nearly the whole proof, so go straight to it.
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.add_lp_constraints_lazily = False
    solver.parameters.root_lp_iterations = 100_000
    solver.parameters.cut_level = 0
    solver.parameters.use_sat_inprocessing = False
    # Presolve's costly steps multiply the time with side rules, and gain nothing here.
    solver.parameters.max_presolve_iterations = 1
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.presolve_inclusion_work_limit = 0
    solver.parameters.merge_at_most_one_work_limit = 0
    solver.parameters.find_big_linear_overlap = False
    return solver


def _search(solver: cp_model.CpSolver, model: cp_model.CpModel) -> cp_model.CpSolverStatus:
    """Solve on another thread, which leaves this one free to hear Ctrl-C."""
    with threads(1) as pool:
        search = pool.submit(solver.solve, model)
        try:
            while not wait([search], timeout=0.1).done:
                pass
        finally:
            for _ in range(20):  # a stop that comes before the search begins is lost
                solver.stop_search()
                if wait([search], timeout=0.02).done:
                    break
        return search.result()


def _charge_wilds(fill: Fill, supply: Counter[str], values: Mapping[str, int]) -> Fill:
    """Take off the letter points of `?` tiles, which stand in once a letter has run out."""
    left = supply.copy()
    words = []
    for word, start, score in fill.words:
        for cell, letter in enumerate(word, start):
            if fill.pattern[cell] == "-":
                left[letter] -= 1
                score -= values.get(letter, 0) if left[letter] < 0 else 0
        words.append(PlacedWord(word, start, score))
    return replace(fill, words=tuple(words), score=sum(word.score for word in words))
