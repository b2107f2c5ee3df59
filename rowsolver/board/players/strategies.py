"""The strategies that ship. Any function from a Turn to a Move is one too."""

from rowsolver.board.board import Exchange, Move
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.leaves import LeaveTable
from rowsolver.errors import InputError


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
    """The best chance of winning, by inference, simulation and search."""
    from rowsolver.board.players.expert import choose

    if turn.players > 2:
        raise InputError("expert plays only games of two")
    return choose(turn)


SHIPPED: dict[str, Strategy] = {"greedy": greedy, "leave": leave, "expert": expert}
