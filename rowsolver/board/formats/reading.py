"""Reading a position, in whichever form it was given."""

import logging
import os
import re
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from rowsolver.board.board import Board
from rowsolver.board.formats.cgp import is_cgp, parse_cgp
from rowsolver.board.formats.gcg import is_gcg, parse_gcg, read_board_file
from rowsolver.board.formats.grid import Lines, parse_grid
from rowsolver.board.formats.notation import parse_rack
from rowsolver.board.formats.play_lists import is_play_list, parse_play_list
from rowsolver.board.formats.replay import position_at
from rowsolver.board.position import Position
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.text import STANDARD_INPUT, display_name

log = logging.getLogger(__name__)

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_position(source: str | Path, rules: RuleSet = SCRABBLE) -> tuple[Board, str | None]:
    """The board, and the rack if one is given: from `empty`, CGP, plays, or a file."""
    position = load_position(source, rules)
    return position.board, position.rack


def load_position(
    source: str | Path, rules: RuleSet = SCRABBLE, rack: str | None = None, turn: int | None = None
) -> Position:
    """All that the source tells. `rack` replaces the one that it gives; `turn` is of a GCG file."""
    text = "" if _is_typed(source) else read_board_file(source, rules)
    if is_gcg(text):
        position = position_at(parse_gcg(text, source, rules), turn)
    elif turn is not None:
        raise InputError("--turn needs a game, as a GCG file")
    else:
        position = _typed(source, rules) if _is_typed(source) else _from_file(text, source, rules)
    if rack is not None:
        position = replace(position, rack=parse_rack(rack, position.board.rules))
    for oddity in position.oddities():
        log.warning(oddity)
    return position


def _is_typed(source: str | Path) -> bool:
    if isinstance(source, Path) or source == STANDARD_INPUT:
        return False
    return source.lower() == "empty" or not os.path.lexists(source)


def _typed(source: str | Path, rules: RuleSet) -> Position:
    text = normalize("NFC", str(source))
    if text.lower() == "empty":
        return Position(Board(rules=rules))
    if is_cgp(text):
        return parse_cgp(text, rules)
    if is_play_list(text):
        return parse_play_list(text, rules)
    raise InputError(f"{text!r} is not a file, a CGP position, a list of plays or `empty`")


def _from_file(text: str, path: str | Path, rules: RuleSet) -> Position:
    lines = [
        (number, line)
        for number, line in enumerate(_COLOUR.sub("", text).split("\n"), 1)
        if line and not line.lstrip().startswith(("#", "```"))
    ]
    try:
        return _from_lines(lines, rules)
    except InputError as error:
        raise InputError(f"{display_name(path)}: {error}") from None


def _from_lines(lines: Lines, rules: RuleSet) -> Position:
    text = "\n".join(line for _, line in lines)
    if not text.strip():
        raise InputError("it is empty, or all comments")
    if is_play_list(text):
        return parse_play_list(text, rules)
    positions = [(number, line) for number, line in lines if is_cgp(line)]
    if len(positions) > 1:
        raise InputError(
            f"it holds {len(positions)} CGP positions, from line {positions[0][0]} to line "
            f"{positions[-1][0]}: give just one, typed or in a file of its own"
        )
    return parse_cgp(positions[0][1], rules) if positions else parse_grid(lines, rules)
