"""A game as GCG."""

import re

from rowsolver.alphabet import ENGLISH
from rowsolver.board.board import EMPTY, Board, Play
from rowsolver.board.game import Game


def as_gcg(game: Game, names: list[str], description: str) -> str:
    """Player 1 is the one who went first, as other programs expect."""
    nicks = [re.sub(r"\W", "_", name) for name in names]
    if len(set(nicks)) < len(nicks):
        nicks = [f"{nick}_{n}" for n, nick in enumerate(nicks, 1)]
    order = [*range(game.first, len(names)), *range(game.first)]
    lines = ["#character-encoding UTF-8", f"#description {' '.join(description.split())}"]
    if (alphabet := game.board.rules.alphabet) != ENGLISH:
        lines.append(f"#tile-distribution {alphabet.label}")
    for number, player in enumerate(order, 1):
        lines.append(f"#player{number} {nicks[player]} {' '.join(names[player].split())}")
    board, totals = Board(rules=game.board.rules), [0] * len(names)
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
        lines.append(f">{nick}: {turn.rack} {text} {turn.score:+} {total}")
    left = "".join(game.racks)
    if not game.adjustments:
        lines += [f"#rack{n} {game.racks[player]}" for n, player in enumerate(order, 1)]
    elif len(names) == 2 and "" in game.racks:  # other programs expect one line, of twice the value
        points = 2 * game.adjustments[out := game.racks.index("")]
        lines.append(f">{nicks[out]}: ({left}) {points:+} {totals[out] + points}")
    else:
        for player in sorted(order, key=game.racks.__getitem__):
            rack, points = game.racks[player], game.adjustments[player]
            # Without the space in front, Quackle takes this line for a play.
            told = f"{rack} ({rack or left}) {points:+} {game.scores[player]}"
            lines.append(f"{' ' if len(names) == 2 else ''}>{nicks[player]}: {told}")
    return "\n".join([*lines, ""])
