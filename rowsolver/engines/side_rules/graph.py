"""Every step of a row in arrays, and parts of it."""

from collections.abc import Callable

import numpy as np

from rowsolver.engines.candidates import Span
from rowsolver.engines.many import NO_WORD, A
from rowsolver.engines.problem import Problem
from rowsolver.engines.side_rules.kernels import END, GROUP, START, Graph
from rowsolver.engines.side_rules.units import Units
from rowsolver.machine.instructions import Ints, ints
from rowsolver.patterns import BLANK


def graph_of(problem: Problem, units: Units, words_for: Callable[[Span], Ints]) -> Graph:
    """Group 0 is the step with no word. Resource `units.kinds` + n is the one use of word n."""
    matcher, padded = problem.matcher, problem.pattern + BLANK
    spans = [
        (cell, cell + 1 + (symbol != BLANK), 0)
        for cell, symbol in enumerate(padded)
        if symbol == BLANK or (padded[cell + 1] == BLANK and cell not in problem.must_cover)
    ]
    groups, blocks = [np.array([NO_WORD])], [np.zeros((1, 0), np.int32)]
    for span in problem.spans:
        cells, starts, _ = span
        if len(words := words_for(span)):
            spans += [(start, start + len(cells) + 1, len(groups)) for start in starts]
            limited = "" if problem.supply is None else cells
            blanks = [offset for offset, cell in enumerate(limited) if cell == BLANK]
            uses = [matcher.text[matcher.starts[words, None] + np.array(blanks, int)] - A]
            uses += [units.kinds + words[:, None]] * problem.side_rules.no_repeats
            groups.append(words)
            blocks.append(np.concatenate(uses, axis=1, dtype=np.int32))
    words, sizes = np.concatenate(groups), [*map(len, groups)]
    return Graph(
        spans=np.array(sorted(spans)),
        firsts=_starts_of(sizes),
        words=words,
        values=np.concatenate([ints(1), units.of_words(words[1:])]),
        use_starts=_starts_of(np.repeat([block.shape[1] for block in blocks], sizes)),
        uses=np.concatenate([block.ravel() for block in blocks]),
        text=matcher.text,
        text_starts=matcher.starts,
    )


def groups_of(graph: Graph) -> Ints:
    """The group of each candidate."""
    return np.repeat(np.arange(len(graph.firsts) - 1), np.diff(graph.firsts))


def part_of(graph: Graph, spans: np.ndarray, candidates: Ints) -> Graph:
    """With the chosen spans, and these candidates, which stand group by group."""
    sizes = np.bincount(groups_of(graph)[candidates], minlength=len(graph.firsts) - 1)
    kept = graph.spans[spans & (sizes[graph.spans[:, GROUP]] > 0)]
    kept[:, GROUP] = (np.cumsum(sizes > 0) - 1)[kept[:, GROUP]]
    return _with(graph, kept, sizes[sizes > 0], candidates)


def split(graph: Graph, cell: int, symbol: str) -> list[Graph]:
    """The steps that let a blank cell hold this symbol, and those that let it hold another."""
    covers = (graph.spans[:, START] <= cell) & (cell < graph.spans[:, END])
    over, others = graph.spans[covers], graph.spans[~covers]
    sizes = np.diff(graph.firsts)[over[:, GROUP]]
    candidates = _ranges(graph.firsts[over[:, GROUP]], sizes)
    owners = np.repeat(np.arange(len(over)), sizes)
    held, is_letter = np.full(len(candidates), ord(BLANK)), over[owners, END] - 1 > cell
    firsts = graph.text_starts[graph.words[candidates[is_letter]]]
    held[is_letter] = graph.text[firsts + cell - over[owners[is_letter], START]]
    shared, others[:, GROUP] = np.unique(others[:, GROUP], return_inverse=True)
    shared_sizes = np.diff(graph.firsts)[shared]
    kept = _ranges(graph.firsts[shared], shared_sizes)

    def part(chosen: np.ndarray) -> Graph:
        counts = np.bincount(owners[chosen], minlength=len(over))
        own = over[counts > 0]
        own[:, GROUP] = len(shared) + np.arange(len(own))
        spans = np.concatenate([others, own])
        spans = spans[np.argsort(spans[:, START], kind="stable")]
        every_size = np.concatenate([shared_sizes, counts[counts > 0]])
        return _with(graph, spans, every_size, np.concatenate([kept, candidates[chosen]]))

    return [part(held == ord(symbol)), part(held != ord(symbol))]


def row_of(problem: Problem, graph: Graph, candidates: list[int]) -> str:
    """The fill that takes these steps, from left to right."""
    steps, start = [], 0
    for word in graph.words[candidates].tolist():
        alone = problem.pattern[start : start + 1].strip(BLANK)
        steps.append(alone if word == NO_WORD else problem.matcher.words[word])
        start += len(steps[-1]) + 1
    return BLANK.join(steps)


def _with(graph: Graph, spans: Ints, sizes: Ints, candidates: Ints) -> Graph:
    first_uses = graph.use_starts[candidates]
    counts = graph.use_starts[candidates + 1] - first_uses
    chosen = graph.words[candidates], graph.values[candidates]
    uses = graph.uses[_ranges(first_uses, counts)]
    return Graph(spans, _starts_of(sizes), *chosen, _starts_of(counts), uses, *graph[-2:])


def _starts_of(sizes: Ints | list[int]) -> Ints:
    return np.concatenate([ints(1), np.cumsum(sizes, dtype=np.int64)])


def _ranges(firsts: Ints, sizes: Ints) -> Ints:
    """Each `range(first, first + size)`, end to end."""
    return np.repeat(firsts - _starts_of(sizes)[:-1], sizes) + np.arange(sizes.sum())
