"""Reduced-cost fixing: CP-SAT gets the most promising words, until none left out could matter."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from rowsolver import limits
from rowsolver.engines.cpsat.model import Offer
from rowsolver.engines.cpsat.search import Search
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.many import NO_WORD
from rowsolver.engines.side_rules.kernels import Graph
from rowsolver.engines.side_rules.relaxation import Relaxation, to_beat

FIRST_WORDS = 100
_GROWTH = 3


def solve_by_pricing(search: Search, whole: Relaxation) -> None:
    """CP-SAT solves at least one model, even if the prices have proved the first fill."""
    best = search.best
    count = FIRST_WORDS + whole.units.cells // 20
    while best.bound is not None:
        core, outside = whole.core(count, to_beat(best, whole.units))
        inside = search.best_of(_offers(best, core.graph), 1 if outside is None else 1 / 3)
        best.limit(inside, None if outside is None else whole.units.as_points(outside))
        is_spent = not best.seconds_left or count > limits.CPSAT_CANDIDATES
        if best.is_proved or outside is None or is_spent:
            return
        count = _GROWTH * max(count, len(core.graph.words) // 2)


def _offers(best: Incumbent, graph: Graph) -> Iterator[Offer]:
    """The words and spans of the graph, and those of the fill at hand."""
    pattern, matcher = best.problem.pattern, best.problem.matcher
    order = matcher.alphabet.encode
    starts: defaultdict[str, set[int]] = defaultdict(set)
    words: defaultdict[str, set[int]] = defaultdict(set)
    for start, end, group in graph.spans.tolist():
        if graph.words[graph.firsts[group]] != NO_WORD:
            starts[cells := pattern[start : end - 1]].add(start)
            if not words[cells]:
                words[cells].update(graph.words[slice(*graph.firsts[group : group + 2])].tolist())
    for word, start, _ in best.problem.as_fill(best.row).words if best.row else ():
        starts[cells := pattern[start : start + len(word)]].add(start)
        words[cells].add(bisect_left(matcher.words, order(word), key=order))
    return (Offer(c, sorted(starts[c]), matcher.candidates(sorted(words[c]))) for c in starts)
