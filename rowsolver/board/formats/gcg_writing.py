"""A finished game as GCG."""

import re

from rowsolver.board.board import EMPTY, Board, Play
from rowsolver.board.game import Game


def as_gcg(game: Game, names: list[str], description: str) -> str:
    """Player 1 is the one who went first, as other programs expect."""
    nicks = [re.sub(r"\W", "_", name) for name in names]
    nicks = nicks if nicks[0] != nicks[1] else [f"{nick}_{n}" for n, nick in enumerate(nicks, 1)]
    lines = ["#character-encoding UTF-8", f"#description {' '.join(description.split())}"]
    for number, player in enumerate((game.first, 1 - game.first), 1):
        lines.append(f"#player{number} {nicks[player]} {' '.join(names[player].split())}")
    board, totals = Board(rules=game.board.rules), [0, 0]
    for turn in game.turns:
        move, totals[turn.player] = turn.move, totals[turn.player] + turn.score
        if isinstance(move, Play):
            new = board.new_tiles(move)
            word = "".join(new.get(square, EMPTY) for square in move.squares())
            text = str(move._replace(word=word))
            board = board.after(move)
        else:
            text = f"-{move.tiles if move else ''}"
        nick, total = nicks[turn.player], totals[turn.player]
        lines.append(f">{nick}: {turn.rack} {text} +{turn.score} {total}")
    for player in sorted((0, 1), key=game.racks.__getitem__):
        rack, points = game.racks[player], game.adjustments[player]
        tiles = rack or game.racks[1 - player]
        lines.append(f">{nicks[player]}: {rack} ({tiles}) {points:+} {game.scores[player]}")
    return "\n".join([*lines, ""])
