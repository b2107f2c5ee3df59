"""Racing: finding the likeliest move to win in few trials, by not trying those that cannot be it.

A move's estimate is the mean of its trials and of a prior, which counts as so many trials more.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rowsolver.machine.instructions import Floats, Ints

ROUND_TRIALS = 16
_CLEARLY = 2.0  # standard errors


class Effort(NamedTuple):
    trials: int  # of all moves together, in a close game
    weight: int  # of the prior, in trials
    margin: float  # a move stays in while it may be within this of the leader


def stakes(chance: float) -> float:
    """1 in a close game, and down to 0 in one that is decided."""
    return min(1, max(0, 6 * chance * (1 - chance)))


def race(
    run: Callable[[int, Ints], Floats], dealer: Iterator[Ints], prior: Floats, effort: Effort
) -> Floats:
    """Each move's chance. `run` gives the chances of the move with some number, deal by deal."""
    alive, chances = np.arange(len(prior)), np.empty((len(prior), 0))
    best, gaps, spent = prior.max(), prior.max() - prior, 0
    while len(alive) > 1 and not spent > effort.trials * stakes(best):
        dealt = np.array([*islice(dealer, max(ROUND_TRIALS, chances.shape[1] // 4))])
        chances = np.hstack([chances, [run(number, dealt) for number in alive.tolist()]])
        spent, trials = spent + len(alive) * len(dealt), chances.shape[1]
        means = (effort.weight * prior[alive] + chances.sum(axis=1)) / (effort.weight + trials)
        best, leader = means.max(), means.argmax()
        gaps[alive] = best - means
        # All met the same deals, so only the differences scatter. A few trials may happen to show
        # no scatter at all, so each borrows a little from the others.
        variances = (chances - chances[leader]).var(axis=1)
        variances += (variances.sum() / (len(alive) - 1) - variances) * 8 / (trials + 8)
        errors = np.sqrt(variances / (effort.weight + trials))
        stays = gaps[alive] < _CLEARLY * errors + effort.margin * stakes(best)
        stays[leader] = True
        alive, chances = alive[stays], chances[stays]
    return np.asarray(best - gaps)
