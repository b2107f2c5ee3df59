"""A beam search, which finds good legal fills quickly. It is guided by the prices.

It goes from left to right. A *label* is a fill up to a cell, with the tiles that it leaves. Each
cell keeps only a few labels, and their number is the beam's *width*. They are those with the
highest bounds at the given prices, less a penalty for tiles that do not suit the rest of the row.
Of labels that leave the same tiles, a cell keeps only the best.

For example, a z costs 16, and the rest of the row is worth 22 at that price. `quiz-` has 38 points,
so its bound is 38 + 22. `cats-` has 22 and still holds the z: 22 + 16 + 22. `acts-` leaves the same
tiles as `cats-` and scores no more, so it is dropped.

The search proves nothing. A good fill lets branch and bound discard more cases, and sooner.
"""

from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.machine.instructions import Floats, Ints, Ints32, Records, at, ints, read, record
from rowsolver.machine.jit import helper, kernel
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.prices import (
    GROUP,
    IMPOSSIBLE,
    START,
    Graph,
    Relaxation,
    groups_of,
    net_value,
)
from rowsolver.side_rules.problem import KERNEL_WORK, Problem

_PENALTY_POINTS = 8  # This sets the penalty for a tile that is short or spare.
_MOST_TRIES = 50_000_000  # A graph gets a narrower beam if it would try more words on labels.
_TILE_HASHES = np.random.default_rng(0).integers(1 << 44, size=limits.ALPHABET_LETTERS + 1)

LABEL = record(
    "score bound "
    "rank "  # its bound, less the penalty
    "key "  # a hash of the tiles and scarce words that it has used, which tells labels apart
    "word scarce "  # its last word, and that word's resource if it is scarce
    "from_cell from_label"  # the label that it goes on from
)


class _Beam(NamedTuple):
    """The state of the search. A word is *scarce* if it may come only once, but fits twice."""

    labels: Records  # [cell, label]
    tiles: Ints32  # [cell, label, tile] -> how many that label leaves
    counts: Ints  # [cell] -> how many labels it has
    left: Ints32  # [tile] -> how many the label that is being made leaves
    forfeits: Ints  # [letter] -> what a `?` tile loses by standing for it
    needs: Floats  # [cell, letter] -> how many DP's fills place from there on, on average
    weights: Floats  # [cell, letter, 0 if short or 1 if spare] -> the weight of its penalty
    scarce: Ints  # [candidate] -> its word's resource if the word is scarce, or else 0
    users: Ints  # [resource] -> a bit for each label at the present start that has used that word
    paused_at: Ints  # the span, and how many of its candidates are done


def search_beam(relaxed: Relaxation, shares: Floats, width: int) -> None:
    """Offer the problem the best fill that a beam of this `width` finds. That is at most 64.

    `relaxed` and `shares` are what `Relaxation.sample_nearby` returns. If time runs out, the fill
    may have words only in the first part of the row.
    """
    problem, graph, prices, rest = (
        relaxed.problem,
        relaxed.graph,
        relaxed.prices,
        relaxed.table.rest,
    )
    places = np.bincount(graph.spans[:, GROUP])[groups_of(graph)]  # [candidate] -> its spans
    width = min(width, 1 + _MOST_TRIES // places.sum())
    once = graph.candidates["once"]

    # A missing tile matters most where few are needed. A spare one matters only if it has a price.
    needs = np.cumsum(shares[::-1, :-1], axis=0)[::-1].copy()
    penalty = _PENALTY_POINTS * problem.point if problem.has_tiles else 0
    if_short = penalty / (needs + 1)
    if_spare = if_short * np.minimum(1, prices[: len(problem.letters)] / problem.point)

    # The tile counts are padded to a multiple of 8, so that vector instructions can copy them.
    left = np.pad(problem.tile_counts.astype(np.int32), (0, -len(problem.tile_counts) % 8))
    beam = _Beam(
        labels=np.zeros((len(rest), width), LABEL),
        tiles=np.empty((len(rest), width, len(left)), np.int32),
        counts=ints(len(rest)),
        left=left,
        forfeits=problem.forfeit_units,
        needs=needs,
        weights=np.dstack([if_short, if_spare]),
        scarce=np.where(np.bincount(once, places)[once] > 1, once, 0),
        users=ints(len(prices)),
        paused_at=ints(2),
    )
    # The first cell has one label: the empty fill, which leaves every tile.
    beam.counts[0] = 1
    beam.labels["bound"][0] = relaxed.bound
    beam.tiles[0] = left
    try:
        while not _search(graph, prices, rest, beam, problem.to_beat, KERNEL_WORK):
            problem.check_the_time()
    finally:
        _offer_furthest(problem, beam)


def _offer_furthest(problem: Problem, beam: _Beam) -> None:
    """Offer the fill of the best label at the furthest cell, if the rest may stay as it is."""
    cell = np.flatnonzero(beam.counts)[-1]
    if cell > max(problem.must_cover, default=0):
        row = list(problem.pattern)
        label = beam.labels[cell, beam.labels["score"][cell, : beam.counts[cell]].argmax()]
        while cell:
            if label.word != NO_WORD:
                row[label.from_cell : cell - 1] = problem.matcher.words[label.word]
            cell = label.from_cell
            label = beam.labels[cell, label.from_label]
        problem.offer("".join(row))


@helper
def _mark_users(beam: _Beam, start: int, is_used: int) -> int:
    """Set or clear the bits in `users` for the labels at a cell. Return the work done."""
    work = 0
    if len(beam.users) > len(beam.forfeits) + 1:  # Otherwise the only resources are tiles.
        for last in range(beam.counts[start]):
            cell = start
            number = last
            while cell:
                label = beam.labels[cell, number]
                users = beam.users[label.scarce] | np.int64(1) << last
                beam.users[label.scarce] = users if is_used else 0
                cell = label.from_cell
                number = label.from_label
                work += 10
    return work


@helper
def _penalty(beam: _Beam, cell: int) -> int:
    """Return the penalty for leaving the tiles in `left` to the row from this cell on."""
    penalty = 0.0
    for letter in range(len(beam.forfeits)):
        over = beam.left[letter] - beam.needs[cell, letter]
        penalty += over * over * beam.weights[cell, letter, int(over > 0)]
    return int(penalty)


@helper
def _free_place(beam: _Beam, cell: int) -> tuple[int, int]:
    """Return where a cell's next label goes, and the rank that it needs to displace the weakest."""
    labels = beam.labels[cell]
    if beam.counts[cell] < len(labels):
        return beam.counts[cell], IMPOSSIBLE
    weakest = 0
    for label in range(len(labels)):
        if labels[at(label)].rank < labels[at(weakest)].rank:
            weakest = label
    return weakest, labels[weakest].rank + 1


@kernel
def _search(graph: Graph, prices: Ints, rest: Ints, beam: _Beam, floor: int, work: int) -> bool:
    """Try each span's candidates on each label at its start, and keep the best labels at its end.

    A label whose bound is below `floor` is dropped. After so much `work` it pauses, and returns
    False.
    """
    labels, tiles, counts, left, forfeits, _, _, _, users, paused_at = beam
    wild = len(forfeits)
    marked = graph.spans[paused_at[0], START]  # `users` describes the labels at this cell.
    for span in range(paused_at[0], len(graph.spans)):
        start, end, group = graph.spans[span]
        if rest[end] == IMPOSSIBLE or not counts[start]:
            continue
        if start != marked:
            work -= _mark_users(beam, marked, 0) + _mark_users(beam, start, 1)
            marked = start
        first = graph.firsts[group] + paused_at[1]
        paused_at[1] = 0
        free, least = _free_place(beam, end)
        highest = IMPOSSIBLE
        for old in labels[start, : counts[start]]:
            highest = max(highest, old.bound)

        for number in range(first, graph.firsts[group + 1]):
            if work < 0:
                paused_at[0] = span
                paused_at[1] = number - graph.firsts[group]
                return False
            work -= 10
            candidate = graph.candidates[number]
            scarce = beam.scarce[number]
            change = net_value(graph, prices, candidate) + rest[end] - rest[start]
            if (
                scarce
            ):  # A priced word should be used somewhere, so a near tie goes to using it now.
                change += prices[scarce] // 8
            if highest + change < max(least, floor):
                continue

            for label in range(counts[start]):
                work -= 1
                old = labels[start, at(label)]
                bound = old.bound + change
                if bound < max(least, floor) or (scarce and users[scarce] >> label & 1):
                    continue

                # Take the word's tiles from those that the label leaves.
                work -= 100
                score = old.score + candidate.value
                key = old.key + scarce
                for tile in range(len(left)):
                    left[tile] = tiles[start, label, tile]
                for use in range(candidate.first_tile, candidate.end_tile):
                    tile = read(graph.tiles, use)
                    if not left[tile]:  # A `?` tile has to stand in.
                        bound += prices[tile] - prices[wild] - forfeits[tile]
                        score -= forfeits[tile]
                        tile = wild
                    left[tile] -= 1
                    key += _TILE_HASHES[tile]
                if left[wild] < 0 or bound < floor:
                    continue
                rank = bound - _penalty(beam, end)
                if rank < least:
                    continue

                # The new label replaces a worse one with the same tiles, or takes the free place.
                place = 0
                while place < counts[end] and labels[end, at(place)].key != key:
                    place += 1
                if place == counts[end]:
                    place = free
                    counts[end] = max(counts[end], free + 1)
                elif labels[end, place].score >= score:
                    continue
                new = labels[end, place]
                new.score = score
                new.bound = bound
                new.rank = rank
                new.key = key
                new.word = candidate.word
                new.scarce = scarce
                new.from_cell = start
                new.from_label = label
                for tile in range(len(left)):
                    tiles[end, place, tile] = left[tile]
                free, least = _free_place(beam, end)
    return True
