"""The strategies that ship. Any function from a Turn to a Move is one too."""

import importlib
import sys
from functools import cache, partial
from pathlib import Path

from rowsolver.board.board import Exchange, Move
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.leaves import LeaveTable
from rowsolver.errors import InputError
from rowsolver.files.user_code import failure, function_name, load_function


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


# Strategies by name: shipped ones, or the user's own as FILE.py:FUNCTION or MODULE:FUNCTION.


def strategy_named(name: str) -> Strategy:
    """The user's own code is imported only when it first plays, in the process that plays it."""
    if name in SHIPPED:
        return SHIPPED[name]
    if not function_name(name):
        raise InputError(
            f"there is no strategy {name!r}: use {', '.join(SHIPPED)} or FILE.py:FUNCTION"
        )
    return partial(_play, name)


def _play(name: str, turn: Turn) -> Move:
    strategy, file = _load(name)
    try:
        return strategy(turn)
    except (Exception, SystemExit) as error:
        cause = failure(error, file)
        raise InputError(f"the strategy {name} failed on the rack {turn.rack}: {cause}") from error


@cache
def _load(name: str) -> tuple[Strategy, Path]:
    """From a file, or else an installed package."""
    module, function = function_name(name) or ("", "")
    file = Path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py").absolute()
    if module.endswith(".py") or (file.is_file() and "." not in module):
        try:
            return load_function(file, function), file
        except InputError as error:
            raise InputError(f"cannot load the strategy {name}: {error}") from error
    sys.path.append(str(Path.cwd()))
    try:
        loaded = importlib.import_module(module)
        return getattr(loaded, function), Path(getattr(loaded, "__file__", None) or file)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the strategy {name}: {failure(error, file)}") from error
