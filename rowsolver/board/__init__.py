"""The full board: every legal play, the best play, and games between strategies."""

import lazy_loader

# The names are listed in __init__.pyi.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

# The other names are for the command line, and may change.
__all__ = [
    "SCRABBLE", "WWF", "Board", "Breakdown", "Chance", "Endgame", "Estimate", "Exchange", "Game",
    "GameState", "IllegalPlay", "Move", "Play", "PlayFinder", "Position", "Review", "RuleSet",
    "Scorer", "Strategy", "Turn", "TurnRecord", "WordScore", "expert", "greedy", "leave",
    "load_position", "play_game", "play_games", "read_position", "review_game", "simulate",
    "solve_endgame", "winning_chances",
]  # fmt: skip
