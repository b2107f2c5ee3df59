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
from rowsolver.machine.instructions import Floats, Ints, Ints32, Records, at, ints, read, record
from rowsolver.machine.jit import helper, kernel
from rowsolver.patterns import BLANK
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.graph import GROUP, START, Graph, groups_of
from rowsolver.side_rules.prices import IMPOSSIBLE, Relaxation, net_value
from rowsolver.side_rules.problem import KERNEL_WORK, Problem

_IMBALANCE = 8  # points, for a tile that is short or spare against the need
_MOST_TRIES = 50_000_000  # of a word on a label. A larger graph gets a narrower beam.
_KEYS = np.random.default_rng(0).integers(1 << 44, size=limits.ALPHABET_LETTERS + 1)  # [tile]

LABEL = record(
    "score bound "
    "rank "  # its bound, less the penalty
    "key "  # the sum of the _KEYS of the tiles that it has used, which tells labels apart
    "word scarce "  # its last word, and that word's resource if it is scarce
    "from_cell from_label"  # the label that it goes on from
)


class _Beam(NamedTuple):
    labels: Records  # [cell, label]
    tiles: Ints32  # [cell, label, tile] -> how many it leaves
    counts: Ints  # [cell] -> its labels
    left: Ints32  # the tiles of the label being made
    forfeits: Ints
    needs: Floats  # [cell, letter] -> how many the best fills place from there on
    weights: Floats  # [cell, letter, 1 if it is spare] -> the penalty for a tile off that, squared
    scarce: Ints  # [candidate] -> its word's resource, if that word could come twice; else 0
    users: Ints  # [resource] -> a bit for each label at the current start that has used that word
    paused_at: Ints  # the span, and how many of its candidates are done


def search_beam(relaxed: Relaxation, shares: Floats, width: int) -> None:
    """Offer the problem the best fill that it finds. The arguments are what `polled` gives.

    If time runs out, that fill may have words only in the first part of the row.
    """
    problem, graph, cells = relaxed.problem, relaxed.graph, len(relaxed.sweep.rest)
    places = np.bincount(graph.spans[:, GROUP])[groups_of(graph)]  # [candidate] -> its spans
    width, once = min(width, 1 + _MOST_TRIES // places.sum()), graph.candidates["once"]
    placed = shares[:, :-1] * np.array([[cell == BLANK] for cell in problem.pattern + BLANK])
    needs = np.cumsum(np.vstack([placed, 0 * placed[0]])[::-1], axis=0)[::-1].copy()
    short = _IMBALANCE * problem.point / (needs + 1) * problem.has_tiles
    spare = short * np.minimum(1, relaxed.prices[: len(problem.letters)] / problem.point)
    left = np.pad(problem.tile_counts.astype(np.int32), (0, -len(problem.tile_counts) % 8))
    beam = _Beam(
        labels=np.zeros((cells, width), LABEL),
        tiles=np.empty((cells, width, len(left)), np.int32),
        counts=ints(cells),
        left=left,
        forfeits=problem.forfeit_units,
        needs=needs,
        weights=np.dstack([short, spare]),
        scarce=once * (np.bincount(once, places)[once] > 1),
        users=ints(len(relaxed.prices)),
        paused_at=ints(2),
    )
    beam.counts[0], beam.labels["bound"][0], beam.tiles[0] = 1, relaxed.bound, left
    try:
        while not _search(
            graph, relaxed.prices, relaxed.sweep.rest, beam, problem.to_beat, KERNEL_WORK
        ):
            problem.check_the_time()
    finally:
        _offer_furthest(problem, beam)


def _offer_furthest(problem: Problem, beam: _Beam) -> None:
    """Follow the best label at the furthest cell back to the start, if that makes a legal fill."""
    cell, row = np.flatnonzero(beam.counts)[-1], list(problem.pattern)
    if cell > max(problem.must_cover, default=0):
        label = beam.labels[cell, beam.labels["score"][cell, : beam.counts[cell]].argmax()]
        while cell:
            if label.word != NO_WORD:
                row[label.from_cell : cell - 1] = problem.matcher.words[label.word]
            cell, label = label.from_cell, beam.labels[label.from_cell, label.from_label]
        problem.offer("".join(row))


@helper
def _mark_users(beam: _Beam, start: int, is_used: int) -> int:
    """Set or clear `users` for the labels at a cell. Return the work done."""
    work = 0
    for last in range(beam.counts[start] if len(beam.users) > len(beam.forfeits) + 1 else 0):
        cell, number = start, last
        while cell:
            label = beam.labels[cell, number]
            beam.users[label.scarce] = (beam.users[label.scarce] | np.int64(1) << last) * is_used
            cell, number, work = label.from_cell, label.from_label, work + 10
    return work


@helper
def _imbalance(beam: _Beam, cell: int) -> int:
    """Return the penalty for leaving the tiles in `left` to the rest of the row."""
    penalty = 0.0
    for letter in range(len(beam.forfeits)):
        over = beam.left[letter] - beam.needs[cell, letter]
        penalty += over * over * beam.weights[cell, letter, int(over > 0)]
    return int(penalty)


@helper
def _free_place(beam: _Beam, cell: int) -> tuple[int, int]:
    """Return where a cell's next label goes, and the rank that it needs to displace the weakest."""
    labels, weakest = beam.labels[cell], 0
    if beam.counts[cell] < len(labels):
        return beam.counts[cell], IMPOSSIBLE
    for label in range(len(labels)):
        weakest = label if labels[at(label)].rank < labels[at(weakest)].rank else weakest
    return weakest, labels[weakest].rank + 1


@kernel
def _search(graph: Graph, prices: Ints, rest: Ints, beam: _Beam, floor: int, work: int) -> bool:
    """Try each span's candidates on each label at its start. Return False if it has only paused."""
    labels, tiles, counts, left, forfeits, _, _, _, users, paused_at = beam
    wild, marked = len(forfeits), graph.spans[paused_at[0], START]
    for span in range(paused_at[0], len(graph.spans)):
        start, end, group = graph.spans[span]
        if rest[end] == IMPOSSIBLE or not counts[start]:
            continue
        if start != marked:
            work, marked = work - _mark_users(beam, marked, 0) - _mark_users(beam, start, 1), start
        first, paused_at[1] = graph.firsts[group] + paused_at[1], 0
        (free, least), highest = _free_place(beam, end), IMPOSSIBLE
        for old in labels[start, : counts[start]]:
            highest = max(highest, old.bound)
        for number in range(first, graph.firsts[group + 1]):
            if work < 0:
                paused_at[0], paused_at[1] = span, number - graph.firsts[group]
                return False
            candidate, scarce, work = graph.candidates[number], beam.scarce[number], work - 10
            # A word that is priced should be used somewhere, so a near tie goes to using it now.
            change = net_value(graph, prices, candidate) + rest[end] - rest[start]
            change += prices[scarce] // 8 if scarce else 0
            for label in range(counts[start] if highest + change >= max(least, floor) else 0):
                old, work = labels[start, at(label)], work - 1
                bound = old.bound + change
                if bound < max(least, floor) or (scarce and users[scarce] >> label & 1):
                    continue
                score, key, work = old.score + candidate.value, old.key + scarce, work - 100
                for tile in range(len(left)):
                    left[tile] = tiles[start, label, tile]
                for use in range(candidate.first_tile, candidate.end_tile):
                    tile = read(graph.tiles, use)
                    if not left[tile]:
                        bound += prices[tile] - prices[wild] - forfeits[tile]
                        score, tile = score - forfeits[tile], wild
                    left[tile], key = left[tile] - 1, key + _KEYS[tile]
                if left[wild] < 0 or bound < floor:
                    continue
                rank = bound - _imbalance(beam, end)
                if rank < least:
                    continue
                place = 0
                while place < counts[end] and labels[end, at(place)].key != key:
                    place += 1
                if place == counts[end]:  # No label there leaves the same tiles.
                    place, counts[end] = free, max(counts[end], free + 1)
                elif labels[end, place].score >= score:
                    continue
                new = labels[end, place]
                new.score, new.bound, new.rank, new.key = score, bound, rank, key
                new.word, new.scarce, new.from_cell, new.from_label = (
                    candidate.word,
                    scarce,
                    start,
                    label,
                )
                for tile in range(len(left)):
                    tiles[end, place, tile] = left[tile]
                free, least = _free_place(beam, end)
    return True
