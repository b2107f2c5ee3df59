"""The full board: every legal play, the best play, and games between strategies."""

from rowsolver.doors import lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.board.advice import Suggestion, advise
    from rowsolver.board.board import Board, Exchange, Move, Play
    from rowsolver.board.endgame.solver import Endgame, solve_endgame
    from rowsolver.board.formats.gcg import gcg_files, read_gcg
    from rowsolver.board.formats.notation import parse_play
    from rowsolver.board.formats.reading import load_position, read_position
    from rowsolver.board.formats.replay import replay
    from rowsolver.board.game import Game, Strategy, Turn, play_game, scores_line
    from rowsolver.board.keyboard import KeyboardGame, players_in
    from rowsolver.board.lineup import Lineup
    from rowsolver.board.match import play_games
    from rowsolver.board.movegen.finder import PlayFinder
    from rowsolver.board.players.strategies import expert, greedy, leave
    from rowsolver.board.position import Position, in_groups
    from rowsolver.board.review import Review, Reviews, review_game, review_games
    from rowsolver.board.rules import GAMES, SCRABBLE, WWF, RuleSet
    from rowsolver.board.scorer import Breakdown, IllegalPlay, Scorer, WordScore
    from rowsolver.board.simulation.ranking import Chance, Estimate, Plan, simulate, winning_chances
    from rowsolver.board.state import GameState, TurnRecord

else:
    __getattr__ = lazily(__name__)

# The other names are for the command line, and may change.
__all__ = [
    "SCRABBLE", "WWF", "Board", "Breakdown", "Chance", "Endgame", "Estimate", "Exchange", "Game",
    "GameState", "IllegalPlay", "Move", "Play", "PlayFinder", "Position", "Review", "RuleSet",
    "Scorer", "Strategy", "Turn", "TurnRecord", "WordScore", "expert", "greedy", "leave",
    "load_position", "play_game", "play_games", "read_position", "review_game", "simulate",
    "solve_endgame", "winning_chances",
]  # fmt: skip
