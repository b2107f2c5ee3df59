"""Strategies by name: shipped ones, or the user's own as FILE.py:FUNCTION or MODULE:FUNCTION."""

import importlib
import sys
from functools import cache, partial
from pathlib import Path

from rowsolver.board.board import Move
from rowsolver.board.game import Strategy, Turn
from rowsolver.board.players.strategies import SHIPPED
from rowsolver.errors import InputError
from rowsolver.files.user_code import failure, function_name, load_function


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
