"""Positions, racks and plays as people type them."""

import logging
import os
import re
from itertools import islice
from pathlib import Path
from string import ascii_uppercase

from rowsolver.board.board import EMPTY, Board, Play, square_name
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.text import STANDARD_INPUT, display_name, numbered_lines
from rowsolver.tiles import WILD

log = logging.getLogger(__name__)

_MOST_LINES, _LONGEST_LINE = 200, 2_000
_EMPTY_MARKS = "._-=:;*\u00b7"  # with the premium squares, as `board best` prints them
_SPACING = re.compile(r"""[\s|,"]""")


def read_position(source: str | Path, rules: RuleSet = SCRABBLE) -> tuple[Board, str | None]:
    """The board, and the rack if one is given: from `empty`, CGP, or a file of a grid or CGP."""
    if isinstance(source, str) and source.lower() == "empty":
        return Board(rules=rules), None
    if isinstance(source, str) and source != STANDARD_INPUT and not os.path.exists(source):  # noqa: PTH110
        if _is_cgp(source):
            return _parse_cgp(source, rules)
        raise InputError(f"{source!r} is not a file, a CGP position or `empty`")
    name = display_name(source)
    lines = list(islice(numbered_lines(source, _LONGEST_LINE), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        raise InputError(f"{name} has more than {_MOST_LINES} lines, so it is not one position")
    lines = [(number, line) for number, line in lines if not line.lstrip().startswith(("#", "```"))]
    try:
        if len(lines) == 1 and _is_cgp(lines[0][1]):
            return _parse_cgp(lines[0][1], rules)
        return _parse_grid(lines, rules), None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _is_cgp(text: str) -> bool:
    return bool(re.match(r"\s*(cgp\s+)?[^\s/.]+(/[^\s/.]*){2,}(\s|$)", text))


def _parse_cgp(text: str, rules: RuleSet) -> tuple[Board, str | None]:
    layout, *rest = text.strip().removeprefix("cgp ").split()
    if layout.count("/") + 1 != rules.size:
        raise InputError(f"the CGP position has {layout.count('/') + 1} rows, not {rules.size}")
    rows = []
    for row, packed in enumerate(layout.split("/")):
        squares = re.sub("[0-9]{1,3}", lambda run: EMPTY * int(run[0]), packed)
        rows.append(_checked_row(squares, row, rules, f"CGP row {row + 1}"))
    rack = rest[0].partition("/")[0] if rest else ""
    return Board(rows, rules), parse_rack(rack, rules) if rack else None


def _parse_grid(lines: list[tuple[int, str]], rules: RuleSet) -> Board:
    size = rules.size
    headings = (ascii_uppercase[:size], "".join(str(column + 1) for column in range(size)))
    rows: list[str] = []
    for number, line in lines:
        squares = _SPACING.sub("", line)
        is_rule = re.fullmatch(r"[-+=]*", squares) and ("+" in squares or len(squares) != size)
        if squares.upper() in headings or is_rule:
            continue
        if len(rows) == size:
            raise InputError(f"line {number}: the grid has more than {size} rows")
        squares = _without_labels(squares, len(rows), size, number)
        squares = re.sub(f"[{re.escape(_EMPTY_MARKS)}]", EMPTY, squares.replace("\u2026", "..."))
        rows.append(_checked_row(squares, len(rows), rules, f"line {number}"))
    if len(rows) != size:
        raise InputError(f"the grid has {len(rows)} rows, not {size}")
    if "".join(rows).islower():
        log.warning("The grid is all in lower case, so its letters were read as tiles, not blanks.")
        rows = [row.upper() for row in rows]
    return Board(rows, rules)


def _without_labels(squares: str, row: int, size: int, number: int) -> str:
    labels = re.findall("^[0-9]{1,9}|[0-9]{1,9}$", squares)
    if any(int(label) != row + 1 for label in labels):
        raise InputError(f"line {number} is labelled {labels[0]}, but it is row {row + 1}")
    squares = squares.strip("0123456789")
    if labels and len(squares) == size + 1 and squares[0] in ".:)":  # as in `8.` or `8:`
        return squares[1:]
    return squares


def _checked_row(squares: str, row: int, rules: RuleSet, where: str) -> str:
    if stray := re.search("[^.A-Za-z]", squares[: rules.size]):
        square = square_name(row, stray.start())
        raise InputError(f"{where}: square {square} has {stray[0]!r}, not a letter or '.'")
    if len(squares) != rules.size:
        raise InputError(f"{where} has {len(squares)} squares, not {rules.size}")
    return squares


def parse_rack(text: str, rules: RuleSet) -> str:
    """The rack in upper case and in order, blanks first."""
    if stray := re.search(r"[^A-Za-z?_,\s]", text):
        raise InputError(
            f"the rack has {stray[0]!r} at position {stray.start() + 1}, "
            "but a tile is a letter, or ? or _ for a blank"
        )
    rack = "".join(text.replace(",", " ").split()).upper().replace("_", WILD)
    if not 1 <= len(rack) <= RACK_SIZE:
        raise InputError(f"the rack has {len(rack)} tiles, but it holds 1 to {RACK_SIZE}")
    blanks = rules.bag.get(WILD, 0)
    if rack.count(WILD) > blanks:
        raise InputError(f"the rack has {rack.count(WILD)} blanks, but the bag has {blanks}")
    return "".join(sorted(rack))


def parse_play(text: str, rules: RuleSet) -> Play:
    """`8D WORD` is across and `D8 WORD` is down. A tile on the board may be `.` or in brackets."""
    found = re.fullmatch(
        r"\s*(?:([0-9]{1,3})([A-Za-z])|([A-Za-z])([0-9]{1,3}))\s+([A-Za-z.()]*[A-Za-z][A-Za-z.()]*)\s*",
        text[:_LONGEST_LINE],
    )
    if not found:
        raise InputError(f"{text!r} is not a play such as '8D WORD' (across) or 'D8 WORD' (down)")
    row = int(found[1] or found[4]) - 1
    column = ascii_uppercase.index((found[2] or found[3]).upper())
    if not (0 <= row < rules.size and column < rules.size):
        raise InputError(f"there is no square {square_name(row, column)} on the board")
    word = re.sub("[()]", "", found[5])
    if word.islower() and len(word.replace(EMPTY, "")) > 2:
        log.warning("The play is all in lower case, so its letters were read as tiles, not blanks.")
        word = word.upper()
    return Play(row, column, found[1] is not None, word)
