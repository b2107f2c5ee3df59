"""The strategies that ship. Any function from a Turn to a Move is one too."""

import math
from dataclasses import replace
from itertools import takewhile

from rowsolver.board.board import Exchange, Move
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.leaves import LeaveTable
from rowsolver.errors import InputError

# How hard `expert` thinks. Limits on work, and not on time, keep its games repeatable.
CANDIDATES, EQUITY_WINDOW = 14, 22
LATE_BAG, LATE_CANDIDATES, LAST_CANDIDATES = 8, 40, 120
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
    from rowsolver.board.search.pre_endgame import PreEndgame
    from rowsolver.board.search.simulation import Plan
    from rowsolver.board.search.winning import searched, simulated

    if turn._players > 2:
        raise InputError("expert plays only games of two")
    scoreless = sum(1 for _ in takewhile(lambda record: not record.score, turn.history[::-1]))
    position = Position(turn.board, turn.rack, None, (turn.lead, 0), scoreless)
    if not turn.tiles_in_bag and 0 < len(turn.unseen) <= RACK_SIZE:
        position = replace(position, other_rack=turn.unseen)
        return search_endgame(turn.finder, position, nodes=ENDGAME_NODES).line[0]
    equity = Equity(turn)
    if turn.tiles_in_bag == position.tiles_in_bag == 1 and (
        moves := equity.ranked(LAST_CANDIDATES)
    ):
        search = PreEndgame(turn.finder, math.inf, ENDGAME_NODES)
        return searched(search, position, 1, moves)[0].move
    is_late = turn.tiles_in_bag < LATE_BAG  # equity says less there, and trials are short
    moves = equity.ranked(LATE_CANDIDATES if is_late else CANDIDATES)
    least = equity.of(moves[0]) - EQUITY_WINDOW if moves and not is_late else -math.inf
    if len(moves := [move for move in moves if equity.of(move) >= least]) < 2:
        return moves[0] if moves else None
    plan = Plan(TRIALS, turn.random.getrandbits(32), until_decided=True)
    return simulated(turn, moves, plan)[0].move


SHIPPED: dict[str, Strategy] = {"greedy": greedy, "leave": leave, "expert": expert}
