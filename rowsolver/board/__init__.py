"""The full board: every legal play, the best play, and games between strategies."""

from importlib import import_module
from typing import TYPE_CHECKING

from rowsolver.board.board import Board, Play
from rowsolver.board.game import Exchange, Game, Move, Strategy, Turn, play_game
from rowsolver.board.notation import read_position
from rowsolver.board.rules import SCRABBLE, WWF, RuleSet
from rowsolver.board.scorer import IllegalPlay, Scorer

if TYPE_CHECKING:
    from rowsolver.board.finder import PlayFinder
    from rowsolver.board.match import play_games
    from rowsolver.board.strategies import greedy, leave
else:

    def __getattr__(name):
        """Load numpy and numba only for the names that need them: scoring a play does not."""
        homes = {
            "PlayFinder": "finder",
            "play_games": "match",
            "greedy": "strategies",
            "leave": "strategies",
        }
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{homes[name]}"), name)


__all__ = [
    "SCRABBLE",
    "WWF",
    "Board",
    "Exchange",
    "Game",
    "IllegalPlay",
    "Move",
    "Play",
    "PlayFinder",
    "RuleSet",
    "Scorer",
    "Strategy",
    "Turn",
    "greedy",
    "leave",
    "play_game",
    "play_games",
    "read_position",
]
