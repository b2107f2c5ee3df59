"""The strategies that ship. Any function from a Turn to a Move is one too."""

import math

import numpy as np

from rowsolver.board.board import Exchange, Move
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.leaves import LeaveTable
from rowsolver.machine.instructions import Floats

# How hard `expert` thinks. Limits on work, and not on time, keep its games repeatable.
CANDIDATES, EQUITY_WINDOW = 14, 22
TRIALS = 256
ENDGAME_NODES = 40_000


def greedy(turn: Turn) -> Move:
    """The highest score. With no play, exchange all that it may."""
    play = turn.finder.best(turn.board, turn.rack)
    return play or (Exchange(turn.rack[-turn.exchange_limit :]) if turn.exchange_limit else None)


def leave(turn: Turn) -> Move:
    """The highest score plus value of the tiles kept; an exchange, where that is worth more."""
    return Equity(turn).best()


def best_equity(table: LeaveTable, turn: Turn) -> Move:
    return Equity(turn, table).best()


def expert(turn: Turn) -> Move:
    """The best chance of winning, by simulation; with the bag empty, the endgame's best line."""
    from rowsolver.board.search.endgame import search_endgame
    from rowsolver.board.search.simulation import Plan, simulate_moves

    if not turn.tiles_in_bag and 0 < len(turn.unseen) <= RACK_SIZE:
        position = Position(turn.board, turn.rack, turn.unseen)
        return search_endgame(turn.finder, position, nodes=ENDGAME_NODES).line[0]
    equity = Equity(turn)
    moves = equity.ranked(CANDIDATES)
    moves = [move for move in moves if equity.of(move) >= equity.of(moves[0]) - EQUITY_WINDOW]
    if len(moves) < 2:
        return moves[0] if moves else None

    def chance(spreads: Floats) -> Floats:
        """A lead is safer the fewer tiles are left. Points still count a little once it is safe."""
        leads = turn.lead + spreads
        return np.asarray(np.tanh(leads / (12 * math.sqrt(turn.tiles_in_bag + 4))) + leads / 1000)

    plan = Plan(TRIALS, turn.random.getrandbits(32), until_decided=True, worth=chance)
    return simulate_moves(turn, moves, plan)[0].move


SHIPPED: dict[str, Strategy] = {"greedy": greedy, "leave": leave, "expert": expert}
