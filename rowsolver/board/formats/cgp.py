"""CGP: a position on one line, as `ROWS RACK/RACK SCORE/SCORE SCORELESS_TURNS OPTIONS`."""

import logging
import re

from rowsolver.board.board import EMPTY, Board
from rowsolver.board.formats.grid import checked_row
from rowsolver.board.formats.notation import parse_rack, require_our_alphabet
from rowsolver.board.position import Position
from rowsolver.board.rules import RuleSet
from rowsolver.errors import InputError

log = logging.getLogger(__name__)

_IGNORED = {
    "lex": "lexicon {}: --words chooses the list",
    "bdn": "layout {}: --game chooses the board",
    "ld": "letter distribution {}: --alphabet chooses the tiles",
    "var": "variant {}",
    "bb": "bingo bonus {}: --game chooses it",
    "etl": "exchange limit {}: --game chooses it",
    "mcnz": "limit of {} scoreless turns: --game chooses it",
}


def is_cgp(text: str) -> bool:
    return bool(re.match(r"\s*(cgp\s+)?[^\s/.]+(/[^\s/.]*){2,}(\s|$)", text))


def parse_cgp(text: str, rules: RuleSet) -> Position:
    layout, *rest = text.strip().removeprefix("cgp ").split()
    if (size := layout.count("/") + 1) != rules.size:
        cause = ": it is of a larger board" * (size > rules.size)
        raise InputError(f"the CGP position has {size} rows, not {rules.size}{cause}")
    require_our_alphabet(" ".join([layout, *rest[:1]]), rules)
    rows = []
    for row, packed in enumerate(layout.split("/")):
        squares = re.sub("[0-9]{1,3}", lambda run: EMPTY * int(run[0]), packed)
        rows.append(checked_row(squares, row, rules, f"CGP row {row + 1}"))
    for option, value in re.findall(rf"\b({'|'.join(_IGNORED)}) ([^;]+)", " ".join(rest[1:])):
        if (option, value.lower()) != ("ld", rules.alphabet.label.lower()):
            log.warning(f"Ignored the CGP position's {_IGNORED[option].format(value)}.")
    typed = (rest[0] if rest else "").partition("/")[::2]
    rack, other = (parse_rack(each, rules) if each else None for each in typed)
    figures = re.match(r"(-?\d{1,9})/(-?\d{1,9})(?: (\d{1,9}))?", " ".join(rest[1:]))
    mine, theirs, scoreless = map(int, figures.groups("0")) if figures else (0, 0, 0)
    return Position(Board(rows, rules), rack, other, (mine, theirs), scoreless)
