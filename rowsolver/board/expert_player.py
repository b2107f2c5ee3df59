"""The `expert` strategy, which plays for the best chance of winning.

It guesses what the other player kept, and then simulates its candidates in two stages. The second
stage takes the best few moves of the first, with their estimates as a prior, and has trials that
are truer but cost more. The prior of the first stage comes from equity. At the end of a game it
searches instead.

Every limit here is on work, and none is on time, so the same seed gives the same game.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Board, Move, Play, Position, as_rack_tiles
from rowsolver.board.endgame.pre_endgame import PreEndgame
from rowsolver.board.endgame.solver import SwindleTrials, search_endgame, swindle_searcher
from rowsolver.board.game import Turn, TurnRecord
from rowsolver.board.movegen.finder import Equity, PlayFinder
from rowsolver.board.playouts import PLIES, TO_THE_END, Playouts, deals
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.simulation import (
    CHANCE_OF_A_POINT,
    TO_THE_END_BELOW,
    candidates,
    chance_of,
    closeness,
    eliminate,
)
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats, Ints


class Stage(NamedTuple):
    """One stage of simulation.

    trials  The trials of all moves together, in a close game. A decided one gets fewer.
    weight  How many trials the prior counts as.
    margin  A move stays in while its chance may be within this of the leader's.
    plies   For how many turns a trial goes on after the move.
    nodes   Unless it is 0, each trial's endgame is searched this far for a swindle.
    """

    trials: int
    weight: int
    margin: float
    plies: int = TO_THE_END
    nodes: int = 0


# With at least so many tiles in the bag: the first stage, how many moves go on, and their stage.
# A prior's weight is about the variance of one trial, over that of the prior's error. The margin
# of a last stage is below 0, since it is not worth telling nearly equal moves apart.
STAGES = {
    25: (Stage(5000, 24, 0.005, PLIES), 6, Stage(8000, 220, -0.001, 2 * PLIES)),
    15: (Stage(4000, 24, 0.008, PLIES), 7, Stage(8000, 250, -0.001)),
    9: (Stage(4500, 24, 0.014, PLIES), 12, Stage(12000, 100, -0.001)),
    3: (Stage(9000, 4, 0.025), 18, Stage(3600, 50, -0.002, nodes=300)),
    1: (Stage(7000, 4, 0.025), 24, Stage(7200, 8, -0.002, nodes=1500)),
}
LEAVES = 2000  # In a close game, so many samples are drawn of what the other player kept.
PILOT_TRIALS = 32  # These turn equities into the first prior.
NODES = 40_000  # Each search of an endgame, or of the last tile, stops at so many positions.
DECIDED = 0.08  # In a game with less closeness than this, one stage is enough.
EDGE = 12  # Its searches are likely to gain so many points later, over a trial's play by equity.


def expert(turn: Turn) -> Move:
    """Choose the move with the best chance of winning, by inference, simulation and search."""
    if turn.players > 2:
        raise InputError("expert plays only games of two")
    if not turn.unseen:
        return Equity(turn).best()
    position = turn.position
    if not position.tiles_in_bag:
        return _in_the_endgame(turn.finder, replace(position, other_rack=turn.unseen))
    return _before_the_endgame(turn)


def _in_the_endgame(finder: PlayFinder, position: Position) -> Move:
    """Choose the best line. Only if that loses, look for a swindle that wins, or else that ties."""
    best = search_endgame(finder, position, nodes=NODES)
    if position.lead + best.value < 0:
        for lead in (1, 0):
            searcher = swindle_searcher(finder).at(position)
            if searcher.can_lead_by(lead, NODES):
                return searcher.first_move()
    return best.line[0]


def _before_the_endgame(turn: Turn) -> Move:
    """Choose by simulation, unless a search finds a certain win with the last tile in the bag."""
    first, finalists, last = next(
        stages for least, stages in STAGES.items() if turn.tiles_in_bag >= least
    )
    moves, safest = candidates(turn), None
    if turn.tiles_in_bag == 1 and any(moves):
        search = PreEndgame(turn.finder, math.inf, NODES)
        safest = search.chances(turn, 1, [*filter(None, moves)])[0]
        if safest.low == 1:
            return safest.move
    if len(moves) == 1:
        return moves[0]

    rng = np.random.default_rng(turn.random.getrandbits(32))
    chances = _by_equity(turn, moves, first.plies, rng)
    leaves = likely_leaves(turn, int(LEAVES * max(0.25, closeness(chances[0]))), turn.random)
    dealer = deals(turn, rng, rng.permutation(leaves).tolist())
    chances = _run_stage(_trials(turn, first), moves, dealer, chances, first)
    if closeness(chances.max()) < DECIDED:
        return moves[chances.argmax()]
    if safest:  # It is played unless the trials show a better move.
        chances[moves.index(safest.move)] = chances.max() + 0.01
    best = np.argsort(-chances, kind="stable")[:finalists]
    moves = [moves[number] for number in best]
    return moves[_run_stage(_trials(turn, last), moves, dealer, chances[best], last).argmax()]


def _run_stage(
    trials: Callable[[Move, Ints], Floats],
    moves: list[Move],
    dealer: Iterator[Ints],
    prior: Floats,
    stage: Stage,
) -> Floats:
    """Return each move's chance, once one move is left or the stage's trials are spent."""

    def run(numbers: list[int], dealt: Ints) -> Floats:
        return np.array([trials(moves[number], dealt) for number in numbers])

    for last in eliminate(
        run, dealer, prior, stage.weight, lambda best: stage.margin * closeness(best)
    ):
        if len(last.alive) == 1 or last.spent > stage.trials * closeness(last.estimates.max()):
            break
    return last.estimates


def _by_equity(turn: Turn, moves: list[Move], plies: int, rng: np.random.Generator) -> Floats:
    """Estimate each move's chance from its equity.

    A few trials of the first move show its chance, and what a point adds to that.
    """
    dealt = np.array([*islice(deals(turn, rng), PILOT_TRIALS)])
    spreads = Playouts(turn, plies).spreads(moves[0], dealt)
    low, chance, high = (_chances(turn, plies, spreads + more).mean() for more in (-10, 0, 10))
    equities = np.array([*map(Equity(turn).of, moves)])
    return np.asarray(chance + (high - low) / 20 * (equities - equities[0]))


def _trials(turn: Turn, stage: Stage) -> Callable[[Move, Ints], Floats]:
    """Return a function that runs a stage's trials of a move, and gives its chance in each deal."""
    if stage.nodes:
        return SwindleTrials(turn.finder, turn.position, stage.nodes).wins
    playouts = Playouts(turn, stage.plies)
    return lambda move, dealt: _chances(turn, stage.plies, playouts.spreads(move, dealt))


def _chances(turn: Turn, plies: int, spreads: Floats) -> Floats:
    """Turn the spreads that trials of so many plies gained into chances of winning."""
    bag = 0
    if plies < TO_THE_END:
        # The curve was fitted on trials of two plies. Each further ply draws about four tiles.
        bag = max(TO_THE_END_BELOW, turn.tiles_in_bag - 4 * (plies - PLIES))
    return chance_of(turn.lead + EDGE + spreads, bag) + CHANCE_OF_A_POINT * spreads


# Inference: what the other player's last plays say about the tiles that they kept.
#
# A leave is as likely as the play was good with it. For example, someone who scored 12 where an S
# would have made 40 hardly kept an S. It is not ruled out, since people overlook plays.

TURNS = 4  # Earlier plays than these tell next to nothing.
SLACK = 0.5  # A play that lost so many points of equity is an eighth as likely.


class _Evidence(NamedTuple):
    """The tiles that one play used, and how likely that play was with each sorted leave."""

    played: str
    likelihood: Callable[[str], float]


def likely_leaves(turn: Turn, count: int, random: Random) -> list[str]:
    """Draw `count` samples of what the other player kept. With no evidence, return one empty leave.

    This is Metropolis's method: swap a kept tile for another, and undo the swap more often the less
    likely it makes their plays.
    """
    if not (evidence := _evidence(turn)):
        return [""]
    # Each leave is the front of an order: of the unseen tiles, or of the rack of the turn after.
    sizes = len(turn.unseen), *[RACK_SIZE] * (len(evidence) - 1)
    orders = [random.sample(range(size), size) for size in sizes]

    def weigh(least: float) -> tuple[float, str]:
        """Return how likely the orders are, and the latest leave. Give up below `least`."""
        weight, tiles, leaves = 1.0, turn.unseen, []
        for (played, likelihood), order in zip(evidence, orders, strict=True):
            leaves.append("".join([tiles[n] for n in order[: RACK_SIZE - len(played)]]))
            tiles, weight = played + leaves[-1], weight * likelihood("".join(sorted(leaves[-1])))
            if weight < least:
                break
        return weight, leaves[0]

    (weight, leave), samples = weigh(0), []
    for _ in range(count + count // 10):
        for (played, _), order in zip(evidence, orders, strict=True):
            size = RACK_SIZE - len(played)
            kept, other = random.randrange(size), random.randrange(size, len(order))
            order[kept], order[other] = order[other], order[kept]
            least = random.random() * weight
            if (proposal := weigh(least))[0] >= least:
                weight, leave = proposal
            else:
                order[kept], order[other] = order[other], order[kept]
        samples.append(leave)
    return samples[-count:]  # The first few still show where it started.


def _evidence(turn: Turn) -> list[_Evidence]:
    """Return what the other player's last plays show, with the latest first.

    Nothing is known from before a bingo, an exchange or a pass. Nor is anything known of a player
    who plainly does not go by equity, since a guess would mislead.
    """
    board, evidence = Board(rules=turn.board.rules), list[_Evidence]()
    for record in turn.history:
        play = record.move if isinstance(record.move, Play) else None
        if record.player == turn.history[-1].player:
            played = as_rack_tiles(board.new_tiles(play).values()) if play else ""
            if play and record.score < _most_for_all_tiles(turn.finder, board, played):
                return []
            if 0 < len(played) < RACK_SIZE:
                likelihood = partial(_likelihood, turn.finder, board, record, played)
                evidence.insert(0, _Evidence(played, cache(likelihood)))
            else:
                evidence.clear()
        if play:
            board = board.after(play)
    return evidence[:TURNS]


def _most_for_all_tiles(finder: PlayFinder, board: Board, tiles: str) -> int:
    """Return the best score of a play that uses all these tiles, or 0 if there is none."""
    keeping_costs = np.arange(1 << len(tiles), dtype=float) * -1e9
    best = finder.best_with(board, tiles, keeping_costs)
    return best.score if best and not best.leave else 0


def _likelihood(
    finder: PlayFinder, board: Board, record: TurnRecord, played: str, leave: str
) -> float:
    """Return how likely a player was to make the recorded play, if they also held this leave."""
    equity = Equity(Turn(board, played + leave, record.tiles_in_bag, 0, finder))
    loss = equity.of(equity.best()) - equity.of(Play(0, 0, True, "", record.score, leave))
    return (1 + max(0, loss) / SLACK) ** -3
