"""Good legal fills, quickly: a beam search from left to right, guided by prices.

A *label* is a fill up to a cell, with the tiles that it leaves. Each cell keeps a few: those with
the highest priced bounds, less a penalty for tiles that do not suit the rest of the row. Of labels
that leave the same tiles, it keeps only the best.

For example, a z costs 16, and the rest of the row is worth 22 at that price. `quiz-` has 38 points,
so its bound is 38 + 22. `cats-` has 22 and still holds the z: 22 + 16 + 22. `acts-` leaves the same
tiles as `cats-` and scores no more, so it is dropped.
"""

from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.engines.deadline import KERNEL_WORK
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.side_rules.graph import groups_of, row_of
from rowsolver.engines.side_rules.kernels import GROUP, IMPOSSIBLE, START, Graph, net_value
from rowsolver.engines.side_rules.relaxation import Poll, Relaxation, to_beat
from rowsolver.machine.instructions import Floats, Ints, Ints32, at, ints
from rowsolver.machine.jit import helper, kernel

_IMBALANCE = 8  # points, for a tile that is short or spare against the need
_MOST_TRIES = 50_000_000  # of a word on a label. A larger graph gets a narrower beam
RANK, BOUND, SCORE, KEY, PARENT, CANDIDATE, WORD = range(7)  # the fields of a label
_KEYS = np.random.default_rng(0).integers(1 << 44, size=limits.ALPHABET_LETTERS + 1)


class Beam(NamedTuple):
    labels: Ints  # [cell, field, label]; PARENT is its cell times the width, plus its label
    tiles: Ints32  # [cell, label, tile]
    counts: Ints  # [cell] -> its labels
    left: Ints32  # the tiles of the label being made
    keys: Ints  # [tile] -> a random number, for telling labels apart
    forfeits: Ints
    needs: Floats  # [cell, letter] -> how many the best fills place from there on
    weights: Floats  # [cell, letter, 1 if it is spare] -> the penalty for a tile off that, squared
    scarce: Ints  # [candidate] -> its word's resource, if that word could come twice; else 0
    users: Ints  # [resource] -> a bit for each label at the current start that has used that word
    paused_at: Ints  # the span, and how many of its candidates are done


def search_beam(best: Incumbent, poll: Poll, width: int) -> None:
    """Offer the best fill that it finds. If time runs out, that may have only the row's start."""
    relaxed, shares = poll
    graph, units, cells = relaxed.graph, relaxed.units, relaxed.units.cells + 2
    pairs = int(np.diff(graph.firsts)[graph.spans[:, GROUP]].sum())  # of a span and a word
    width = min(width, 1 + _MOST_TRIES // pairs)
    placed = shares[:, : units.letters] * ~best.problem.is_given[:, None]
    needs = np.cumsum(np.vstack([placed, 0 * placed[0]])[::-1], axis=0)[::-1].copy()
    short = _IMBALANCE * units.point / (needs + 1) * (best.problem.supply is not None)
    weights = np.dstack(
        [short, short * np.minimum(1, relaxed.prices[: units.letters] / units.point)]
    )
    labels, tiles = (
        np.empty((cells, 7, width), np.int64),
        np.empty((cells, width, -units.kinds // 8 * -8), np.int32),
    )
    labels[0, :, 0], labels[0, BOUND, 0], tiles[0, 0, : units.kinds] = 0, relaxed.bound, units.tiles
    counts, left = np.eye(1, cells, dtype=np.int64)[0], tiles[0, 0].copy()
    rest = needs, weights, _scarce(relaxed), ints(len(relaxed.prices)), ints(2)
    beam = Beam(labels, tiles, counts, left, _KEYS[: units.kinds], units.forfeits, *rest)
    state = graph, relaxed.prices, relaxed.sweep.rest, beam, to_beat(best, units)
    try:
        while not _search(*state, KERNEL_WORK):
            units.deadline.check()
    finally:
        _offer_furthest(best, graph, beam)


def _offer_furthest(best: Incumbent, graph: Graph, beam: Beam) -> None:
    problem, labels, taken = best.problem, beam.labels, []
    end = cell = int(np.flatnonzero(beam.counts)[-1])
    if end > max(problem.must_cover, default=0):
        label = int(labels[cell, SCORE, : beam.counts[cell]].argmax())
        while cell:
            taken.append(int(labels[cell, CANDIDATE, label]))
            cell, label = divmod(int(labels[cell, PARENT, label]), labels.shape[2])
        best.offer(row_of(problem, graph, taken[::-1]) + problem.pattern[end - 1 :])


def _scarce(relaxed: Relaxation) -> Ints:
    graph, words = relaxed.graph, ints(len(relaxed.graph.words))
    if len(relaxed.prices) > relaxed.units.kinds:
        has_word = graph.words >= 0
        words[has_word] = graph.uses[graph.use_starts[1:][has_word] - 1]
        places = np.bincount(graph.spans[:, GROUP], minlength=len(graph.firsts))[groups_of(graph)]
        words *= np.bincount(words, places)[words] > 1
    return words


@helper
def _mark_used(beam: Beam, start: int, is_used: int) -> int:
    """Set or clear `users` for the labels at a cell. Returns the work done."""
    labels, work = beam.labels, 0
    for last in range(beam.counts[start] if len(beam.users) > len(beam.keys) else 0):
        cell, label = start, last
        while cell:
            word, work = labels[cell, WORD, label], work + 10
            beam.users[word] = (beam.users[word] | 1 << last) * is_used
            cell, label = divmod(labels[cell, PARENT, label], labels.shape[2])
    return work


@helper
def _imbalance(beam: Beam, cell: int) -> int:
    penalty = 0.0
    for letter in range(len(beam.forfeits)):
        over = beam.left[letter] - beam.needs[cell, letter]
        penalty += over * over * beam.weights[cell, letter, int(over > 0)]
    return int(penalty)


@helper
def _weakest(beam: Beam, cell: int) -> int:
    bounds, weakest = beam.labels[cell, RANK], 0
    for label in range(beam.counts[cell]):
        weakest = label if bounds[label] < bounds[weakest] else weakest
    return weakest


@helper
def _least_rank(beam: Beam, cell: int) -> int:
    """What a new label needs."""
    is_full = beam.counts[cell] == beam.labels.shape[2]
    return int(beam.labels[cell, RANK, _weakest(beam, cell)]) + 1 if is_full else IMPOSSIBLE


@helper
def _place_for(beam: Beam, cell: int, key: int, score: int) -> int:
    """Of a label with the same tiles, if it is worse; else a free one, or the weakest's. Or -1."""
    labels, count = beam.labels[cell], beam.counts[cell]
    for label in range(count):
        if labels[KEY, label] == key:
            return label if labels[SCORE, label] < score else -1
    if count < labels.shape[1]:
        beam.counts[cell] += 1
        return int(count)
    return _weakest(beam, cell)


@kernel
def _search(graph: Graph, prices: Ints, rest: Ints, beam: Beam, floor: int, work: int) -> bool:
    """Returns False if it has paused, after so much work."""
    labels, left, width = beam.labels, beam.left, beam.labels.shape[2]
    wild, marked = len(beam.forfeits), graph.spans[beam.paused_at[0], START]
    for span in range(beam.paused_at[0], len(graph.spans)):
        start, end, group = graph.spans[span]
        if rest[end] == IMPOSSIBLE or not beam.counts[start]:
            continue
        if start != marked:
            work -= _mark_used(beam, marked, 0) + _mark_used(beam, start, 1)
            marked = start
        first, beam.paused_at[1] = graph.firsts[group] + beam.paused_at[1], 0
        least = _least_rank(beam, end)
        highest = IMPOSSIBLE
        for bound in labels[start, BOUND, : beam.counts[start]]:
            highest = max(highest, bound)
        for candidate in range(first, graph.firsts[group + 1]):
            if work < 0:
                beam.paused_at[0], beam.paused_at[1] = span, candidate - graph.firsts[group]
                return False
            work -= 10
            word = beam.scarce[candidate]
            # A word that is priced should be used somewhere, so a near tie goes to using it now.
            change = net_value(graph, prices, candidate) + rest[end] - rest[start]
            change += prices[word] // 8 if word else 0
            for label in range(beam.counts[start] if highest + change >= max(least, floor) else 0):
                bound = labels[start, BOUND, label] + change
                work -= 1
                if bound < max(least, floor) or (word and beam.users[word] >> label & 1):
                    continue
                work -= 100
                score = labels[start, SCORE, label] + graph.values[candidate]
                key = labels[start, KEY, label] + word
                for tile in range(len(left)):
                    left[tile] = beam.tiles[start, label, tile]
                for use in range(graph.use_starts[candidate], graph.use_starts[candidate + 1]):
                    tile = int(graph.uses[at(use)])
                    if tile < wild:
                        if not left[tile]:
                            bound += prices[tile] - prices[wild] - beam.forfeits[tile]
                            score, tile = score - beam.forfeits[tile], wild
                        left[tile], key = left[tile] - 1, key + beam.keys[tile]
                if left[wild] < 0 or bound < floor:
                    continue
                rank = bound - _imbalance(beam, end)
                if rank < least:
                    continue
                place = _place_for(beam, end, key, score)
                if place >= 0:
                    new = labels[end, :, place]
                    new[BOUND], new[SCORE], new[KEY], new[WORD] = bound, score, key, word
                    new[RANK], new[PARENT], new[CANDIDATE] = rank, start * width + label, candidate
                    for tile in range(len(left)):
                        beam.tiles[end, place, tile] = left[tile]
                    least = _least_rank(beam, end)
    return True
