"""The strategies that come with rowsolver, and loading the user's own.

A strategy is any function from a Turn to a Move. `greedy` and `leave` are here, and `expert` has a
module of its own. On the command line, the user's is named as FILE.py:FUNCTION or MODULE:FUNCTION.
"""

import importlib
import sys
from functools import cache, partial
from pathlib import Path

from rowsolver.board.board import Exchange, Move
from rowsolver.board.expert_player import expert
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.movegen.finder import Equity
from rowsolver.errors import InputError
from rowsolver.files.user_code import failure, function_name, load_function


def greedy(turn: Turn) -> Move:
    """Choose the play with the highest score. With no play, exchange as many tiles as allowed."""
    play = turn.finder.best(turn.board, turn.rack)
    if not play and turn.exchange_limit:
        return Exchange(turn.rack[-turn.exchange_limit :])
    return play


def leave(turn: Turn) -> Move:
    """Choose the move with the most equity: its score plus the worth of the tiles it keeps."""
    return Equity(turn).best()


SHIPPED: dict[str, Strategy] = {"greedy": greedy, "leave": leave, "expert": expert}


def strategy_named(name: str) -> Strategy:
    """Return the strategy with this name.

    The user's own code is imported only when it first plays, in the process that plays it.
    """
    if name in SHIPPED:
        return SHIPPED[name]
    if not function_name(name):
        raise InputError(
            f"there is no strategy {name!r}: use {', '.join(SHIPPED)} or FILE.py:FUNCTION"
        )
    return partial(_play, name)


def _play(name: str, turn: Turn) -> Move:
    """Ask the user's strategy for a move. If it fails, say on which line of their file."""
    strategy, file = _load(name)
    try:
        return strategy(turn)
    except (Exception, SystemExit) as error:
        cause = failure(error, file)
        raise InputError(f"the strategy {name} failed on the rack {turn.rack}: {cause}") from error


@cache
def _load(name: str) -> tuple[Strategy, Path]:
    """Return the user's function and its file. A module is a file here, or an installed package."""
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
