"""A position as the plays that led to it: `8H CAT, I7 BAD`, or one to a line."""

import re
from dataclasses import replace

from rowsolver.board.board import Board
from rowsolver.board.formats.notation import SQUARE, parse_play
from rowsolver.board.position import Position
from rowsolver.board.rules import RuleSet
from rowsolver.board.scorer import IllegalPlay, TrustingScorer
from rowsolver.errors import InputError

_MOVE = rf"(?:\d{{1,2}}[A-Za-z]|[A-Za-z]\d{{1,2}})\s+{SQUARE}+|(?i:pass)"


def is_play_list(text: str) -> bool:
    return bool(re.match(rf"\s*(?:{_MOVE})(?:[\s,;]|$)", text))


def parse_play_list(text: str, rules: RuleSet) -> Position:
    position = Position(Board(rules=rules))
    for number, (move, stray) in enumerate(re.findall(rf"({_MOVE})|([^\s,;]+)", text), 1):
        try:
            play = None if move.lower() == "pass" else parse_play(move or stray, rules)
            position = position.after(play and TrustingScorer().score(position.board, play).play)
        except (InputError, IllegalPlay) as error:
            raise InputError(f"play {number}, {(move or stray)[:40]}: {error}") from None
    return replace(position, rack=None, other_rack=None)
