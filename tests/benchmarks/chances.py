"""Whether estimated chances come true in self-play. With `fit`, it finds `simulation.CURVE`.

`python -m tests.benchmarks.chances [fit]`
"""

import sys

import numpy as np

from rowsolver import load_words
from rowsolver.board import PlayFinder, leave, play_game
from rowsolver.board.rules import SCRABBLE
from rowsolver.board.simulation import CURVE, EXACT_UP_TO, chance_of, playouts_of
from tests.benchmarks.measuring import table
from tests.support import find_list

TRIALS, TURNS_TO_A_GAME = 24, 3


def samples(words, seed, games):
    """For some turns of each game: the tiles in the bag, the leads after trials, and the result."""
    finder, rng, found = PlayFinder(words), np.random.default_rng(seed), []
    for number in range(games):
        turns = []
        game = play_game(finder, [lambda t, s=turns: s.append(t) or leave(t)] * 2, seed, number)
        early = [n for n, turn in enumerate(turns) if turn.tiles_in_bag > EXACT_UP_TO]
        for n in rng.permutation(early)[:TURNS_TO_A_GAME]:
            turn, record = turns[n], game.turns[n]
            deals = rng.permuted([[*map(SCRABBLE.tiles.index, turn.unseen)]] * TRIALS, axis=1)
            leads = turn.lead + playouts_of(turn).spreads(record.move, deals)
            spread = game.scores[record.player] - game.scores[1 - record.player]
            found.append((turn.tiles_in_bag, leads, (np.sign(spread) + 1) / 2))
    return [np.array(column) for column in zip(*found, strict=True)]


def estimates(bags, leads, curve):
    chances = np.empty(len(bags))
    for bag in set(bags):
        chances[bags == bag] = chance_of(leads[bags == bag], bag, curve).mean(axis=1)
    return chances


def fit(bags, leads, results):
    def error(curve):
        chances = estimates(bags, leads, curve).clip(1e-4, 1 - 1e-4)
        return -(results * np.log(chances) + (1 - results) * np.log(1 - chances)).mean()

    curve = np.array(CURVE)
    for step in np.geomspace(0.4, 0.02, 25):
        for unit in np.eye(len(curve)):
            curve = min((curve * (1 + side * step * unit) for side in (0, -1, 1)), key=error)
    return curve.round(1).tolist()


def report(words, seed=20261226):
    bags, leads, results = samples(words, seed, 16_000)
    chances = estimates(bags, leads, CURVE)
    tenths = [np.minimum(9, 10 * chances // 1) == tenth for tenth in range(10)]
    table(
        ["Estimated", "Won", "Turns"],
        *([f"{chances[t].mean():.1%}", f"{results[t].mean():.1%}", f"{t.sum():,}"] for t in tenths),
    )


if __name__ == "__main__":
    enable = load_words(find_list("enable"))
    print(fit(*samples(enable, 1_000_004, 4_000))) if sys.argv[1:] else report(enable)
