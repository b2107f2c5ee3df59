"""The full board: every legal play, the best play, and games between strategies."""

from importlib import import_module
from typing import TYPE_CHECKING

from rowsolver.board.board import Board, Exchange, Move, Play
from rowsolver.board.formats.reading import load_position, read_position
from rowsolver.board.game import Game, Strategy, Turn, play_game
from rowsolver.board.position import Position
from rowsolver.board.rules import SCRABBLE, WWF, RuleSet
from rowsolver.board.scorer import Breakdown, IllegalPlay, Scorer, WordScore
from rowsolver.board.state import GameState, TurnRecord

if TYPE_CHECKING:
    from rowsolver.board.match import play_games
    from rowsolver.board.players.strategies import expert, greedy, leave
    from rowsolver.board.review import Review, review_game
    from rowsolver.board.search.endgame import Endgame, solve_endgame
    from rowsolver.board.search.finder import PlayFinder
    from rowsolver.board.search.simulation import Estimate, simulate
    from rowsolver.board.search.winning import Chance, winning_chances
else:
    # numpy and numba load only for the names that need them: scoring a play does not.
    _HOMES = "search.finder players.strategies match search.endgame search.simulation"
    _HOMES += " search.winning review"

    def __getattr__(name):
        for home in _HOMES.split() if name in __all__ else []:
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "SCRABBLE",
    "WWF",
    "Board",
    "Breakdown",
    "Chance",
    "Endgame",
    "Estimate",
    "Exchange",
    "Game",
    "GameState",
    "IllegalPlay",
    "Move",
    "Play",
    "PlayFinder",
    "Position",
    "Review",
    "RuleSet",
    "Scorer",
    "Strategy",
    "Turn",
    "TurnRecord",
    "WordScore",
    "expert",
    "greedy",
    "leave",
    "load_position",
    "play_game",
    "play_games",
    "read_position",
    "review_game",
    "simulate",
    "solve_endgame",
    "winning_chances",
]  # fmt: skip
