"""Any move as a player types it: a play, an exchange or a pass."""

import re
from collections import Counter

from rowsolver.board.board import Exchange, Move
from rowsolver.board.formats.notation import parse_play, parse_rack
from rowsolver.board.game import Turn
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.errors import InputError
from rowsolver.files.columns import counted


def parse_move(text: str, turn: Turn, scorer: Scorer) -> Move:
    """Raises IllegalPlay if it cannot be made in this turn."""
    rules, text = turn.board.rules, text.strip()
    if text.lower() in ("pass", "-"):
        return None
    if not (swap := re.fullmatch(r"(?i)(?:exchange\b|swap\b|-)(.*)", text)):
        return scorer.score(turn.board, parse_play(text, rules), turn.rack).play
    if not turn.exchange_limit:
        raise IllegalPlay(f"an exchange needs {counted(rules.exchange_needs, 'tile')} in the bag")
    if not swap[1].strip():
        raise InputError("name the tiles, as in exchange QV")
    tiles = parse_rack(swap[1], rules)
    if lacking := Counter(tiles) - Counter(turn.rack):
        raise IllegalPlay(f"your rack lacks {''.join(lacking.elements())}")
    if len(tiles) > turn.exchange_limit:
        raise IllegalPlay(f"the bag has only {counted(turn.tiles_in_bag, 'tile')}")
    return Exchange(tiles)
