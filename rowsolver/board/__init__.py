"""The full board: every legal play, the best play, and games between strategies."""

from importlib import import_module
from typing import TYPE_CHECKING

from rowsolver.board.board import Board, Exchange, Move, Play
from rowsolver.board.formats.reading import read_position
from rowsolver.board.game import Game, Strategy, Turn, play_game
from rowsolver.board.rules import SCRABBLE, WWF, RuleSet
from rowsolver.board.scorer import Breakdown, IllegalPlay, Scorer, WordScore
from rowsolver.board.state import GameState, TurnRecord

if TYPE_CHECKING:
    from rowsolver.board.match import play_games
    from rowsolver.board.players.strategies import expert, greedy, leave
    from rowsolver.board.search.finder import PlayFinder
else:

    def __getattr__(name):
        """Load numpy and numba only for the names that need them: scoring a play does not."""
        homes = {
            "PlayFinder": "search.finder",
            "play_games": "match",
            "expert": "players.strategies",
            "greedy": "players.strategies",
            "leave": "players.strategies",
        }
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{homes[name]}"), name)


__all__ = [
    "SCRABBLE",
    "WWF",
    "Board",
    "Breakdown",
    "Exchange",
    "Game",
    "GameState",
    "IllegalPlay",
    "Move",
    "Play",
    "PlayFinder",
    "RuleSet",
    "Scorer",
    "Strategy",
    "Turn",
    "TurnRecord",
    "WordScore",
    "expert",
    "greedy",
    "leave",
    "play_game",
    "play_games",
    "read_position",
]
