"""Swindles, against a brute force in which the other player goes by equity."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from rowsolver.board import SCRABBLE, Board, PlayFinder, Position, RuleSet
from rowsolver.board.endgame.swindles import SwindleTrials, swindle
from tests.board.oracle import brute_force


def points(rack):
    return sum(SCRABBLE.values[tile] for tile in rack)


class Oracle:
    """`ties` is min or max: how plays of equal equity turn out for me."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.words = {"".join(rng.choices("abz", k=rng.choice([2, 2, 3, 3]))) for _ in range(10)}
        squares = ["*", *rng.choices("......:-", k=15)]
        layout = ["".join(squares[n : n + 4]) for n in range(0, 16, 4)]
        self.rules = RuleSet(layout, SCRABBLE.values, SCRABBLE.bag)
        self.rows = *("".join(rng.choices("..........AB", k=4)) for _ in range(3)), "A..."
        self.finder = PlayFinder(self.words, self.rules)
        self.plays, self.mine = cache(self.plays), cache(self.mine)

    def plays(self, rows, rack):
        found = []
        for tiles, score in brute_force(rows, rack, self.words, self.rules).items():
            new = dict(tiles)
            after = tuple("".join(new.get((r, c), rows[r][c]) for c in range(4)) for r in range(4))
            left = "".join(sorted((Counter(rack) - Counter(new.values())).elements()))
            found.append((after, score, left))
        return found

    def mine(self, rows, mine, theirs, ties):
        is_stuck = not self.plays(rows, theirs)
        passing = (
            points(theirs) - points(mine) if is_stuck else self.theirs(rows, mine, theirs, ties)
        )
        return max(
            [passing]
            + [
                score + (self.theirs(after, left, theirs, ties) if left else 2 * points(theirs))
                for after, score, left in self.plays(rows, mine)
            ]
        )

    def theirs(self, rows, mine, theirs, ties):
        def equity(play):
            return play[1] - 2 * points(play[2]) - 10 * bool(play[2])

        plays = self.plays(rows, theirs) or [(rows, 0, theirs)]
        return ties(
            (self.mine(after, mine, left, ties) if left else -2 * points(mine)) - score
            for after, score, left in plays
            if equity((after, score, left)) == max(map(equity, plays))
        )


@pytest.mark.filterwarnings("ignore:overflow")  # hashing means to, and warns with the JIT off
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.kernels), *range(1, 30)])
def test_the_most_that_can_be_reached(seed):
    oracle = Oracle(seed)
    racks = ["".join(sorted(oracle.rng.sample("AAABBZQ", oracle.rng.randint(2, 4)))) for _ in "12"]
    least, most = (7 + oracle.mine(oracle.rows, *racks, ties) for ties in (min, max))
    position = Position(Board(oracle.rows, oracle.rules), *racks, (10, 3))
    assert not swindle(oracle.finder, position, most + 1, 10**6)
    [move] = swindle(oracle.finder, position, least, 10**6)
    after = position.after(move)
    if move and move.leave:
        rest = oracle.theirs(after.board.rows, move.leave, racks[1], max)
        assert 7 + move.score + rest >= least


@pytest.mark.parametrize("seed", range(6))
def test_a_trial_with_the_last_tile_is_won_just_when_it_can_be(seed):
    oracle = Oracle(seed)
    mine, theirs = "AABQQQZ", "ABBQQQQ"
    board = Board(oracle.rows, oracle.rules)
    move = oracle.finder.best(board, mine)
    kept, deal = (
        "".join(sorted(move.leave + "A")),
        np.array([[*map(SCRABBLE.tiles.index, "A" + theirs)]]),
    )
    least, most = (
        move.score + oracle.theirs(board.after(move).rows, kept, theirs, ties)
        for ties in (min, max)
    )

    def wins(lead):
        trials = SwindleTrials(oracle.finder, Position(board, mine, None, (lead, 0)), 10**6)
        return trials.wins(move, deal).tolist()

    assert (wins(1 - least), wins(-most)) == ([1], [0])
