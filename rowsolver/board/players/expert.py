"""How `expert` chooses. Limits on work, and not on time, keep its games repeatable.

Moves are raced in stages. Each stage takes the best of the one before, and its estimates as a
prior, and has trials that are truer but cost more. The first prior is equity.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Move
from rowsolver.board.endgame.pre_endgame import PreEndgame
from rowsolver.board.endgame.solver import search_endgame
from rowsolver.board.endgame.swindles import SwindleTrials, swindle
from rowsolver.board.game import Turn, position_in
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position
from rowsolver.board.simulation.inference import likely_leaves
from rowsolver.board.simulation.playouts import PLIES, TO_THE_END, Playouts, deals
from rowsolver.board.simulation.ranking import (
    POINT,
    TO_THE_END_BELOW,
    candidates,
    chance_of,
    race,
    searched,
    stakes,
)
from rowsolver.machine.instructions import Floats, Ints


class Stage(NamedTuple):
    trials: int  # of all moves together, in a close game
    weight: int  # of the prior, in trials
    margin: float  # a move stays in while it may be within this of the leader
    plies: int = TO_THE_END
    nodes: int = 0  # if any, a trial's endgame is searched for a swindle


# From so many tiles in the bag up: a stage for all candidates, how many go on, and their stage.
# A prior's weight is about the variance of one trial, over that of the prior's error. A last
# stage's margin is below 0: it is not worth telling twins apart.
STAGES = {
    25: (Stage(5000, 24, 0.005, PLIES), 6, Stage(8000, 220, -0.001, 2 * PLIES)),
    15: (Stage(4000, 24, 0.008, PLIES), 7, Stage(8000, 250, -0.001)),
    9: (Stage(4500, 24, 0.014, PLIES), 12, Stage(12000, 100, -0.001)),
    3: (Stage(9000, 4, 0.025), 18, Stage(3600, 50, -0.002, nodes=300)),
    1: (Stage(7000, 4, 0.025), 24, Stage(7200, 8, -0.002, nodes=1500)),
}
LEAVES, PILOT_TRIALS = 2000, 32
NODES = 40_000  # for each search of an endgame, or of the last tile
DECIDED = 0.08  # with lower stakes, one stage is enough
EDGE = 12  # points that its searches are likely to gain later, over a trial's plain play


def choose(turn: Turn) -> Move:
    position = position_in(turn)
    if not turn.unseen:
        return Equity(turn).best()
    if not position.tiles_in_bag:
        return _in_the_endgame(turn.finder, replace(position, other_rack=turn.unseen))
    return _before_the_endgame(turn, position)


def _in_the_endgame(finder: PlayFinder, position: Position) -> Move:
    """It plays for the other's errors only where best play loses."""
    best = search_endgame(finder, position, nodes=NODES)
    for goal in (1, 0) if position.scores[0] + best.value < 0 else ():
        for move in swindle(finder, position, goal, NODES):
            return move
    return best.line[0]


def _before_the_endgame(turn: Turn, position: Position) -> Move:
    first, finalists, last = next(s for least, s in STAGES.items() if turn.tiles_in_bag >= least)
    moves, safest = candidates(turn, position.scoreless_turns), []
    if position.tiles_in_bag == 1 and any(moves):
        search = PreEndgame(turn.finder, math.inf, NODES)
        exact = searched(search, position, 1, [*filter(None, moves)])[0]
        if exact.low == 1:
            return exact.move
        safest = [exact.move]
    if len(moves) == 1:
        return moves[0]

    rng = np.random.default_rng(turn.random.getrandbits(32))
    chances = _by_equity(turn, moves, first.plies, rng)
    leaves = likely_leaves(turn, int(LEAVES * max(0.25, stakes(chances[0]))), turn.random)
    dealer = deals(turn, rng, rng.permutation(leaves).tolist())
    chances = _raced(_trials(turn, position, moves, first), dealer, chances, first)
    if stakes(chances.max()) < DECIDED:
        return moves[chances.argmax()]
    for move in safest:  # it is played unless the trials show better
        chances[moves.index(move)] = chances.max() + 0.01
    best = np.argsort(-chances, kind="stable")[:finalists]
    moves = [moves[number] for number in best]
    chances = _raced(_trials(turn, position, moves, last), dealer, chances[best], last)
    return moves[chances.argmax()]


def _raced(
    trials: Callable[[int, Ints], Floats], dealer: Iterator[Ints], prior: Floats, stage: Stage
) -> Floats:
    """Each move's chance, once one move is left or the stage's trials are spent."""

    def run(numbers: list[int], dealt: Ints) -> Floats:
        return np.array([trials(number, dealt) for number in numbers])

    for field in race(run, dealer, prior, stage.weight, lambda best: stage.margin * stakes(best)):
        if len(field.alive) == 1 or field.spent > stage.trials * stakes(field.estimates.max()):
            break
    return field.estimates


def _by_equity(turn: Turn, moves: list[Move], plies: int, rng: np.random.Generator) -> Floats:
    """A few trials of the first move show its chance, and what a point adds to that."""
    dealt = np.array([*islice(deals(turn, rng), PILOT_TRIALS)])
    spreads = Playouts(turn, plies).spreads(moves[0], dealt)
    low, chance, high = (_chances(turn, plies, spreads + more).mean() for more in (-10, 0, 10))
    equities = np.array([*map(Equity(turn).of, moves)])
    return np.asarray(chance + (high - low) / 20 * (equities - equities[0]))


def _trials(
    turn: Turn, position: Position, moves: list[Move], stage: Stage
) -> Callable[[int, Ints], Floats]:
    if stage.nodes:
        trials = SwindleTrials(turn.finder, position, stage.nodes)
        return lambda number, dealt: trials.wins(moves[number], dealt)
    playouts = Playouts(turn, stage.plies)
    return lambda number, dealt: _chances(turn, stage.plies, playouts.spreads(moves[number], dealt))


def _chances(turn: Turn, plies: int, spreads: Floats) -> Floats:
    """The curve was fitted on trials of two plies. Each further ply draws about four tiles."""
    bag = max(TO_THE_END_BELOW, turn.tiles_in_bag - 4 * (plies - PLIES)) * (plies < TO_THE_END)
    return chance_of(turn.lead + EDGE + spreads, bag) + POINT * spreads
