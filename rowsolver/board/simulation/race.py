"""Which moves are tried, and racing them: few trials go to those that cannot be the best.

A move's estimate is the mean of its trials and of a prior, which counts as so many trials more.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Move
from rowsolver.board.game import Turn
from rowsolver.board.movegen.equity import Equity
from rowsolver.machine.instructions import Floats, Ints

# From so many tiles in the bag up, so many moves. The later it is, the less equity says.
CANDIDATES = {25: 26, 15: 30, 9: 56, 3: 160, 0: 200}
PASS_BELOW = 9  # tiles in the bag
ROUND_TRIALS = 16, 256  # the fewest and the most
_CLEARLY = 2.0  # standard errors


def candidates(turn: Turn, scoreless_turns: int = 0) -> list[Move]:
    """The best by equity. Late in a game, one pass may be better still."""
    count = next(count for least, count in CANDIDATES.items() if turn.tiles_in_bag >= least)
    moves: list[Move] = [*Equity(turn).ranked(count)]
    is_late = turn.tiles_in_bag < PASS_BELOW and not scoreless_turns
    return [*moves, None] if is_late or not moves else moves


def stakes(chance: float) -> float:
    """1 in a close game, and down to 0 in one that is decided."""
    return min(1, max(0, 6 * chance * (1 - chance)))


class Field(NamedTuple):
    """The race after a round. A move that has dropped out keeps its distance from the leader."""

    estimates: Floats
    alive: Ints
    trials: int  # of each move that is alive
    spent: int  # on all moves


def race(
    run: Callable[[list[int], Ints], Floats],
    dealer: Iterator[Ints],
    prior: Floats,
    weight: int,
    margin: Callable[[float], float],
    kept: Collection[int] = (),
) -> Iterator[Field]:
    """Round after round, until the deals run out. `run` gives [move, deal] for these moves.

    `margin` is told the leader's estimate. A move stays in while it may be within that of the
    leader, or is `kept`.
    """
    alive, worths = np.arange(len(prior)), np.empty((len(prior), 0))
    gaps, spent, trials = prior.max() - prior, 0, 0
    while dealt := [*islice(dealer, int(np.clip(trials // 4, *ROUND_TRIALS)))]:
        worths = np.hstack([worths, run(alive.tolist(), np.array(dealt))])
        spent, trials = spent + len(alive) * len(dealt), worths.shape[1]
        means = (weight * prior[alive] + worths.sum(axis=1)) / (weight + trials)
        best, leader = means.max(), means.argmax()
        gaps[alive] = best - means
        # All met the same deals, so only the differences scatter. A few trials may happen to show
        # no scatter at all, so each borrows a little from the others.
        variances = (worths - worths[leader]).var(axis=1)
        variances += (variances.sum() / max(1, len(alive) - 1) - variances) * 8 / (trials + 8)
        errors = np.sqrt(variances / (weight + trials))
        stays = (gaps[alive] < _CLEARLY * errors + margin(best)) | np.isin(alive, [*kept])
        stays[leader] = True
        alive, worths = alive[stays], worths[stays]
        yield Field(best - gaps, alive, trials, spent)
