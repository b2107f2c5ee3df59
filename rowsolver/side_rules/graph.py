"""Every step of a row in arrays, and parts of that.

The cells are the nodes of a graph, and a span leads from its start to the next start. Spans that
read the same share a *group* of *candidates*: the words that can stand there. A *resource* is
something that the side rules limit. The first are the letters' tiles, then come the `?` tiles, and
then, if words may not repeat, the one use of each word.

A *symbol* is what a cell holds: a letter's place in the alphabet, or after the last letter, a
blank.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Bytes, Ints, Records, record
from rowsolver.patterns import BLANK
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.matcher import Span
from rowsolver.side_rules.problem import Problem

START, END, GROUP = range(3)  # the fields of a span
CANDIDATE = record(
    "word "  # its number, or NO_WORD for a step that has none
    "value "  # its score, in units
    "first_tile end_tile "  # where the graph's `tiles` has the letters that it puts into blanks
    "once"  # the resource that is its one use, or 0
)


class Graph(NamedTuple):
    spans: Ints  # [span, field], from left to right
    firsts: Ints  # [group] -> its first candidate; one more entry ends the last
    candidates: Records
    tiles: Bytes  # This and the rest are shared by all the parts of a graph.
    text: Bytes  # the matcher's
    text_starts: Ints


def graph_of(problem: Problem, words_for: Callable[[Span], Ints]) -> Graph:
    """Return the graph with these words for each span. Group 0 is the step with no word."""
    matcher, padded = problem.matcher, problem.pattern + BLANK
    spans = [
        (cell, cell + 1 + (symbol != BLANK), 0)
        for cell, symbol in enumerate(padded)
        if symbol == BLANK or (padded[cell + 1] == BLANK and cell not in problem.must_cover)
    ]
    groups, tiles = [np.array([NO_WORD])], [np.zeros((1, 0), np.uint8)]
    for span in problem.spans:
        if len(words := words_for(span)):
            spans += [(start, start + len(span.cells) + 1, len(groups)) for start in span.starts]
            blanks = np.flatnonzero([problem.has_tiles and cell == BLANK for cell in span.cells])
            groups.append(words)
            tiles.append(matcher.text[matcher.starts[words, None] + blanks])
    words, sizes = np.concatenate(groups), [*map(len, groups)]
    tile_starts = _starts_of(np.repeat([block.shape[1] for block in tiles], sizes))
    candidates = np.zeros(len(words), CANDIDATE)
    candidates["word"], candidates["value"][1:] = words, problem.units(matcher.points[words[1:]])
    candidates["first_tile"], candidates["end_tile"] = tile_starts[:-1], tile_starts[1:]
    if problem.no_repeats:
        candidates["once"][1:] = len(problem.tile_counts) + words[1:]
    shared = np.concatenate(tiles, axis=None), matcher.text, matcher.starts
    return Graph(np.array(sorted(spans)), _starts_of(sizes), candidates, *shared)


def groups_of(graph: Graph) -> Ints:
    """Return the group of each candidate."""
    return np.repeat(np.arange(len(graph.firsts) - 1), np.diff(graph.firsts))


def part_of(graph: Graph, spans: Ints, chosen: NDArray[np.bool]) -> Graph:
    """Return the graph of these spans and the chosen candidates, less what that leaves idle."""
    groups, count = groups_of(graph), len(graph.firsts)
    chosen = chosen & (np.bincount(spans[:, GROUP], minlength=count) > 0)[groups]
    sizes = np.bincount(groups[chosen], minlength=count)
    spans = spans[sizes[spans[:, GROUP]] > 0]
    spans[:, GROUP] = (np.cumsum(sizes > 0) - 1)[spans[:, GROUP]]
    return Graph(spans, _starts_of(sizes[sizes > 0]), graph.candidates.compress(chosen), *graph[3:])


def split(graph: Graph, cell: int, symbol: int, blank: int) -> list[Graph]:
    """Return the steps that let a blank cell hold this symbol, and those that let it hold another.

    Each span over the cell first gets a copy of its group, since other spans may share that.
    """
    covers = (graph.spans[:, START] <= cell) & (cell < graph.spans[:, END])
    over = graph.spans[covers]
    firsts, sizes = graph.firsts[over[:, GROUP]], np.diff(graph.firsts)[over[:, GROUP]]
    own_firsts = _starts_of(sizes)
    copies = graph.candidates.take(
        np.repeat(firsts - own_firsts[:-1], sizes) + np.arange(own_firsts[-1])
    )
    starts, ends, _ = np.repeat(over, sizes, axis=0).T
    held, is_letter = np.full(len(copies), blank), ends - 1 > cell
    held[is_letter] = graph.text[
        graph.text_starts[copies["word"][is_letter]] + cell - starts[is_letter]
    ]

    over[:, GROUP] = len(graph.firsts) - 1 + np.arange(len(over))
    spans = np.concatenate([graph.spans[~covers], over])
    spans, others = spans[spans[:, START].argsort(kind="stable")], np.ones(graph.firsts[-1], bool)
    graph = graph._replace(
        firsts=np.append(graph.firsts, len(others) + own_firsts[1:]),
        candidates=np.concatenate([graph.candidates, copies], dtype=CANDIDATE),
    )
    return [
        part_of(graph, spans, np.append(others, own)) for own in (held == symbol, held != symbol)
    ]


def _starts_of(sizes: Ints | list[int]) -> Ints:
    """Return where runs of these sizes begin if they lie end to end, and where the last ends."""
    return np.append(0, np.cumsum(sizes, dtype=np.int64))
