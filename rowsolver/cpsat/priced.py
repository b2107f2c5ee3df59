"""CP-SAT under side rules, with only the words that the prices show to be promising.

It gets a small core of the row's graph, and then larger ones, until no word that was left out could
be part of a better fill. That is reduced-cost fixing.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from rowsolver import limits
from rowsolver.cpsat.models import Offer
from rowsolver.cpsat.search import Search
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.graph import Graph
from rowsolver.side_rules.prices import Relaxation
from rowsolver.side_rules.problem import Problem

FIRST_WORDS = 100
_GROWTH = 3


def solve_by_pricing(search: Search, whole: Relaxation) -> None:
    """CP-SAT solves at least one model, even if the prices have proved the first fill."""
    problem = search.problem
    count = FIRST_WORDS + len(problem.pattern) // 20
    while problem.bound is not None:
        core, outside = whole.core(count, problem.to_beat)
        inside = search.best_of(_offers(problem, core.graph), 1 if outside is None else 1 / 3)
        problem.limit(inside, None if outside is None else problem.most_points(outside))
        is_spent = not problem.seconds_left or count > limits.CPSAT_CANDIDATES
        if problem.is_proved or outside is None or is_spent:
            return
        count = _GROWTH * max(count, len(core.graph.candidates) // 2)


def _offers(problem: Problem, graph: Graph) -> Iterator[Offer]:
    """Return the words and spans of the graph, and those of the best fill so far."""
    pattern, order = problem.pattern, problem.vocabulary.alphabet.encode
    starts: defaultdict[str, set[int]] = defaultdict(set)
    words: defaultdict[str, set[int]] = defaultdict(set)
    for start, end, group in graph.spans.tolist():
        own = graph.candidates["word"][graph.firsts[group] : graph.firsts[group + 1]]
        if own[0] != NO_WORD:
            starts[cells := pattern[start : end - 1]].add(start)
            words[cells] = words[cells] or set(own.tolist())
    for word, start, _ in (
        problem.vocabulary.as_fill(pattern, problem.row).words if problem.row else ()
    ):
        starts[cells := pattern[start : start + len(word)]].add(start)
        words[cells].add(bisect_left(problem.matcher.words, order(word), key=order))
    return (Offer(cells, sorted(starts[cells]), sorted(words[cells])) for cells in starts)
