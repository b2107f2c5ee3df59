"""Inference: what the other player's last plays say about the tiles that they kept.

A leave is as likely as the play was good with it. For example, someone who scored 12 where an S
would have made 40 hardly kept an S. Hardly, and not never: people overlook plays.
"""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Board, Play
from rowsolver.board.game import Turn
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.position import as_rack_tiles
from rowsolver.board.rules import RACK_SIZE

TURNS = 4  # earlier plays tell next to nothing
SLACK = 0.5  # points of equity: a play that lost so many is an eighth as likely


class _Clue(NamedTuple):
    played: str
    likelihood: Callable[[str], float]  # of a leave, in alphabetical order


def likely_leaves(turn: Turn, count: int, random: Random) -> list[str]:
    """Samples of what the other player kept, by Metropolis's method: swap two tiles at a time."""
    if not (clues := _clues(turn)):
        return [""]
    # Each leave is the front of an order: of the unseen tiles, or of the rack of the turn after.
    sizes = len(turn.unseen), *[RACK_SIZE] * (len(clues) - 1)
    orders = [random.sample(range(size), size) for size in sizes]

    def weigh(least: float) -> tuple[float, str]:
        weight, tiles, leaves = 1.0, turn.unseen, []
        for (played, likelihood), order in zip(clues, orders, strict=True):
            leaves.append("".join([tiles[n] for n in order[: RACK_SIZE - len(played)]]))
            tiles, weight = played + leaves[-1], weight * likelihood("".join(sorted(leaves[-1])))
            if weight < least:
                break
        return weight, leaves[0]

    (weight, leave), samples = weigh(0), []
    for _ in range(count + count // 10):
        for (played, _), order in zip(clues, orders, strict=True):
            size = RACK_SIZE - len(played)
            kept, other = random.randrange(size), random.randrange(size, len(order))
            order[kept], order[other] = order[other], order[kept]
            least = random.random() * weight
            if (proposal := weigh(least))[0] >= least:
                weight, leave = proposal
            else:
                order[kept], order[other] = order[other], order[kept]
        samples.append(leave)
    return samples[-count:]  # the first few still show where it started


def _clues(turn: Turn) -> list[_Clue]:
    """The latest first. Nothing is known from before a bingo, an exchange or a pass.

    Nor is anything known of a player who plainly does not go by equity: a guess would mislead.
    """
    board, clues = Board(rules=turn.board.rules), list[_Clue]()
    for record in turn.history:
        play = record.move if isinstance(record.move, Play) else None
        if record.player == turn.history[-1].player:
            tiles = board.new_tiles(play).values() if play else ()
            played = as_rack_tiles(tiles)
            then = Turn(board, played, record.tiles_in_bag, 0, turn.finder)
            if play and record.score < _most_for_all_tiles(then):
                return []
            clue = _Clue(played, _likelihood(then, record.score))
            clues = [clue, *clues] if 0 < len(played) < RACK_SIZE else []
        board = board.after(play) if play else board
    return clues[:TURNS]


def _most_for_all_tiles(turn: Turn) -> int:
    keeping_costs = np.arange(1 << len(turn.rack), dtype=float) * -1e9
    best = turn.finder.best_with(turn.board, turn.rack, keeping_costs)
    return best.score if best and not best.leave else 0


def _likelihood(then: Turn, score: int) -> Callable[[str], float]:
    """`then` has the tiles that were played for its rack."""

    @cache
    def likelihood(leave: str) -> float:
        equity = Equity(then._replace(rack=then.rack + leave))
        loss = equity.of(equity.best()) - equity.of(Play(0, 0, True, "", score, leave))
        return (1 + max(0, loss) / SLACK) ** -3

    return likelihood
