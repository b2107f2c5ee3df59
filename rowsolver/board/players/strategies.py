"""The strategies that ship. Any function from a Turn to a Move is one too."""

import importlib
import sys
from functools import partial
from pathlib import Path

import numpy as np

from rowsolver.board.game import Exchange, Move, Strategy, Turn
from rowsolver.board.search.leaves import LeaveTable, endgame_values, leave_table, tiles_kept
from rowsolver.errors import InputError


def greedy(turn: Turn) -> Move:
    """The highest score. With no play, exchange all that it may."""
    play = turn.finder.best(turn.board, turn.rack)
    return play or (Exchange(turn.rack[-turn.exchange_limit :]) if turn.exchange_limit else None)


def leave(turn: Turn) -> Move:
    """The highest score plus value of the tiles kept; an exchange, where that is worth more."""
    return best_equity(leave_table(turn.board.rules.name), turn)


def best_equity(table: LeaveTable, turn: Turn) -> Move:
    if not turn.tiles_in_bag:
        values = endgame_values(turn.rack, turn.board.rules)
        return turn.finder.best_with(turn.board, turn.rack, values)
    values = table.values(turn.rack)
    play = turn.finder.best_with(turn.board, turn.rack, values)
    if not turn.exchange_limit:
        return play
    swapped = len(turn.rack) - np.bitwise_count(np.arange(len(values)))
    kept = int(np.where((swapped > 0) & (swapped <= turn.exchange_limit), values, -np.inf).argmax())
    if play and play.score + table.value(play.leave) >= values[kept]:
        return play
    return Exchange(tiles_kept(turn.rack, ~kept))


SHIPPED: dict[str, Strategy] = {"greedy": greedy, "leave": leave}


def strategy_named(name: str) -> Strategy:
    """A shipped strategy, or `module:function` from the current folder or an installed package."""
    if name in SHIPPED:
        return SHIPPED[name]
    module, colon, function = name.partition(":")
    if not colon:
        raise InputError(f"there is no strategy {name!r}: use greedy, leave or module:function")
    sys.path.append(str(Path.cwd()))
    try:
        strategy: Strategy = getattr(importlib.import_module(module.removesuffix(".py")), function)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the strategy {name}: {error!r}") from error
    return partial(_naming_its_errors, name, strategy)


def _naming_its_errors(name: str, strategy: Strategy, turn: Turn) -> Move:
    try:
        return strategy(turn)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"the strategy {name} failed on the rack {turn.rack}: {error!r}"
        ) from error
