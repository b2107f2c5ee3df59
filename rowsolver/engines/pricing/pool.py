"""Every candidate of a row, in arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rowsolver.engines.candidates import Numbers
from rowsolver.engines.problem import Problem, counts_of


@dataclass(frozen=True)
class Group:
    """The spans that read the same, and the numbers of the words that fit them."""

    cells: str
    starts: list[int]
    words: Numbers


class Pool:
    """Candidates are numbered group by group. `pattern` shows the letters still to be covered."""

    def __init__(self, pattern: str, groups: list[Group]) -> None:
        self.pattern = pattern
        self.groups = [group for group in groups if group.starts and len(group.words)]
        self.sizes = np.array([len(group.words) for group in self.groups], np.int64)
        self.firsts = np.cumsum(self.sizes) - self.sizes
        self.words = np.concatenate([np.empty(0, np.int64), *(g.words for g in self.groups)])
        self.givens = np.array([counts_of(g.cells) for g in self.groups], np.int64).reshape(-1, 26)
        spans = [(start, n) for n, group in enumerate(self.groups) for start in group.starts]
        # Each span's start, the start after it, and its group; from left to right.
        self.spans = [(s, s + len(self.groups[n].cells) + 1, n) for s, n in sorted(spans)]

    @cached_property
    def span_arrays(self) -> Numbers:
        return np.array(self.spans, np.int64).reshape(-1, 3).T

    def group_of(self, candidate: int) -> int:
        return int(np.searchsorted(self.firsts, candidate, "right")) - 1

    def members(self, group: int) -> slice:
        return slice(self.firsts[group], self.firsts[group] + self.sizes[group])


def pool_of(problem: Problem) -> Pool:
    spans = problem.matcher.spans(problem.pattern).items()
    return Pool(
        problem.pattern, [Group(cells, starts, problem.fitting(cells)) for cells, starts in spans]
    )
