"""The full board: every legal play, the best move, reviews of real games, and games between
strategies.

Each of these groups of modules builds on those above it.

    rules, board                   Rule sets, moves, boards and positions.
    notation, scorer               Reading a rack or a play, and the referee.
    game                           One game: its state, and what a strategy sees of it.
    gcg, positions                 The files that hold games and positions.
    movegen/                       The compiled search for plays, and what a leave is worth.
    endgame/                       Exact search, once the bag is empty or nearly so.
    playouts, simulation           Trials, while it is not.
    strategies, expert_player      The computer's players.
    advice, review, match, keyboard, fit_leaves
                                   What the commands do.
"""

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
