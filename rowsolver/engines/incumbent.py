"""The state of a search for one row: the best fill so far, and the lowest bound."""

from dataclasses import replace
from fractions import Fraction

from rowsolver.engines.points import rounded_up
from rowsolver.engines.problem import Problem
from rowsolver.errors import OutOfTime
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions


class Incumbent:
    """In whole points. A `bound` of None says that there is no legal fill."""

    def __init__(self, problem: Problem, options: SolveOptions) -> None:
        self.problem, self._on_progress = problem, options.on_progress
        self.row = None if problem.must_cover else problem.pattern
        self.points = None if problem.must_cover else 0
        self.bound: int | None = problem.plain_bound

    @property
    def seconds_left(self) -> float:
        return self.problem.deadline.seconds_left

    @property
    def is_proved(self) -> bool:
        return self.bound == self.points

    def offer(self, row: str | None) -> None:
        """A legal fill, which is kept if it is better."""
        if row is not None:
            points = self.problem.points_of(row)
            if self.points is None or points > self.points:
                self.row, self.points = row, points
                self._report()

    def limit(self, *bounds: int | None) -> None:
        """Any better fill is under one of these bounds. With none, there is no better fill."""
        highest = max((n for n in (*bounds, self.points) if n is not None), default=None)
        self.bound = None if highest is None or self.bound is None else min(self.bound, highest)
        self._report()

    def _report(self) -> None:
        if self._on_progress and self.bound is not None:
            best = None if self.points is None else self._as_score(self.points)
            self._on_progress(best, self._as_score(self.bound))

    def _as_score(self, points: int) -> float:
        return rounded_up(Fraction(points, self.problem.matcher.scale))

    def result(self) -> Fill:
        if self.bound is None:
            raise self.problem.no_legal_fill()
        bound = self._as_score(self.bound)
        if self.row is None:
            raise OutOfTime(f"the search was stopped before it found a fill (bound {bound})")
        fill = self.problem.as_fill(self.row)
        if self.is_proved:
            return fill
        return replace(fill, optimal=False, bound=max(bound, fill.score))
