"""Ranking moves by their chance of winning, a tie counting half."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rowsolver import limits
from rowsolver.board.board import Move
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.position import Position
from rowsolver.board.search.endgame import require_not_over
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.finder import PlayFinder
from rowsolver.board.search.pre_endgame import Choice, PreEndgame
from rowsolver.board.search.simulation import TO_THE_END_BELOW, Plan, simulate_moves
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats
from rowsolver.machine.pools import job_count

EXACT_UP_TO = 2  # tiles in the bag
CANDIDATES = 20
# From `python -m tests.benchmarks.chances fit`: what the turn is worth, the points that are one
# unit of log-odds as a factor and an offset for the root of the bag, and those after a whole game.
CURVE = 20.8, 6.0, 9.6, 10.0
POINT = 1 / 4000  # points still count a little, to choose between moves in a game that is decided


@dataclass(frozen=True)
class Chance:
    """`win` lies between `low` and `high`: for certain if it was searched, and else at 95%.

    It is `proved` if it is exact, and no move that is ranked lower can be better.
    """

    move: Move
    win: float
    low: float
    high: float
    proved: bool = False


def chance_of(leads: Floats, tiles_in_bag: int, curve: Sequence[float] = CURVE) -> Floats:
    """From the lead at the end of a trial, which began with so many tiles in the bag."""
    turn, factor, offset, at_the_end = curve
    if tiles_in_bag < TO_THE_END_BELOW:
        turn, scale = 0, at_the_end
    else:
        scale = factor * math.sqrt(tiles_in_bag - TO_THE_END_BELOW + offset)
    return np.asarray(0.5 + np.tanh((leads - turn) / (2 * scale)) / 2)


def winning_chances(
    finder: PlayFinder,
    position: Position,
    top: int = 10,
    trials: int = 2000,
    *,
    seed: int = 0,
    jobs: int | None = 1,
    time_limit: float = 60,
    on_trials: Callable[[int], object] = id,
) -> list[Chance]:
    """The `top` moves: searched with up to two tiles in the bag, and simulated before that."""
    turn = turn_at(position, finder)
    limits.require_between("top", top, 1)
    limits.require_between("trials", trials, 1, limits.TRIALS)
    if not turn.unseen:
        raise InputError("the game is over: no tile is left for the other rack")
    if turn.tiles_in_bag <= EXACT_UP_TO:
        require_not_over(position)
        return searched(PreEndgame(finder, time_limit), position, top)[:top]
    limits.require_between("the moves to simulate", top, 1, limits.SIMULATED_MOVES)
    plan = Plan(trials, seed, job_count(jobs), time_limit, on_trials=on_trials)
    return simulated(turn, Equity(turn).ranked(max(top, CANDIDATES)) or [None], plan)[:top]


def simulated(turn: Turn, moves: Sequence[Move], plan: Plan) -> list[Chance]:
    def chance(spreads: Floats, points: float = 0) -> Floats:
        return chance_of(turn.lead + spreads, turn.tiles_in_bag) + points * spreads

    plan = replace(plan, worth=partial(chance, points=POINT), measure=chance)
    return [
        Chance(each.move, win, max(0, win - each.reach), min(1, win + each.reach))
        for each in simulate_moves(turn, moves, plan)
        for win in [float(each.spread)]
    ]


def searched(
    search: PreEndgame, position: Position, top: int, moves: Sequence[Move] = ()
) -> list[Chance]:
    """Every move that was looked at, of `moves` or else of all."""
    position = replace(position, other_rack=None)
    choice = Choice(position, moves or search.every_move(position))
    for wanted in dict.fromkeys((1, top)):
        search.settle(choice, wanted)
    chances, most_below = [], 0.0
    for number in reversed(choice.ranking()):
        low, guess, high = map(float, choice.odds[number])
        if choice.cells[number] or not number:
            chances.append(
                Chance(choice.moves[number], guess, low, high, low == high >= most_below)
            )
        most_below = max(most_below, high)
    return chances[::-1]
