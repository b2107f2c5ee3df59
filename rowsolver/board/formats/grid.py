"""A board drawn as a grid: typed, saved from a spreadsheet, or printed by Quackle or Macondo."""

import logging
import re
from collections.abc import Iterator
from string import ascii_uppercase

from rowsolver.board.board import EMPTY, Board, square_name
from rowsolver.board.formats.notation import parse_rack
from rowsolver.board.position import Position
from rowsolver.board.rules import RuleSet
from rowsolver.errors import InputError
from rowsolver.files import text
from rowsolver.files.columns import counted
from rowsolver.files.tables import Table

log = logging.getLogger(__name__)

Lines = list[tuple[int, str]]  # each with its number in the file

_EMPTY_MARK = re.compile("[-._=:;*'\"~^ \u00b7\u2605]")  # premium squares are empty too
_PREMIUM_NAME = re.compile("(?i)[dt23][lw]s?|")
_ON_TURN = re.compile(r"->.*?\s((?:[^\W\d_a-z]|\?){1,7})\s+-?\d+\s*$")


def parse_grid(lines: Lines, rules: RuleSet) -> Position:
    size, rack = rules.size, None
    framed = re.compile(rf"\s*(\d+) ?\|((?:[^|] ){{{size - 1}}}[^|])(?: ?\|| |$)")
    # An older Macondo draws no right edge, and an editor may strip the spaces before it.
    padded = [(number, line.ljust(2 * size + 4)) for number, line in lines]
    table = Table(text.Lines("the grid", "\n".join(line for _, line in lines)))
    is_full = [line.count(table.delimiter) >= size - 1 for _, line in lines]
    if sum(bool(framed.match(line)) for _, line in padded) > size / 2:
        matches = ((number, framed.match(line)) for number, line in padded)
        squares = ((number, found[1] + found[2][::2]) for number, found in matches if found)
        on_turn = next(filter(None, (_ON_TURN.search(line) for _, line in lines)), None)
        rack = parse_rack(on_turn[1], rules) if on_turn else None
        rows = _rows(squares, rules)
    elif table.delimiter != "|" and sum(is_full) > size / 2:
        rows = _rows(_sheet(table, lines, size), rules)
    else:
        rows = _rows(_typed(lines, size), rules)
    if "".join(rows).islower():
        log.warning("The grid is all in lower case, so its letters were read as tiles, not blanks.")
        rows = [*map(rules.alphabet.upper, rows)]
    return Position(Board(rows, rules), rack)


def _typed(lines: Lines, size: int) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        squares = re.sub(r"""[\s|,"]""", "", line).replace("\u2026", "...")
        if not (re.fullmatch(r"[-+=]*", squares) and ("+" in squares or len(squares) != size)):
            yield number, squares


def _sheet(table: Table, lines: Lines, size: int) -> Iterator[tuple[int, str]]:
    """A spreadsheet has one square to a cell, so an empty cell is an empty square."""
    for row in table:
        number, cells = lines[table.lines.number - 1][0], [*map(str.strip, row)]
        if cells == [""] or _is_heading("".join(cells), size):
            continue
        label = cells.pop(0) if cells[0].isdigit() else ""
        while len(cells) > size and cells[-1] in ("", label):
            cells.pop()
        for cell in cells:
            if len(cell) > 1 and not _PREMIUM_NAME.fullmatch(cell):
                raise InputError(f"line {number}: a cell has {cell[:20]!r}, not one letter")
        yield number, label + "".join(EMPTY if len(cell) != 1 else cell for cell in cells)


def _is_heading(squares: str, size: int) -> bool:
    return squares.upper() in (ascii_uppercase[:size], "".join(map(str, range(1, size + 1))))


def _rows(lines: Iterator[tuple[int, str]], rules: RuleSet) -> list[str]:
    rows: list[str] = []
    for number, squares in lines:
        if _is_heading(squares, rules.size):
            continue
        if len(rows) == rules.size:
            raise InputError(f"line {number}: the grid has more than {rules.size} rows")
        squares = _without_labels(squares, len(rows), rules.size, number)
        squares = _EMPTY_MARK.sub(EMPTY, squares)
        rows.append(checked_row(squares, len(rows), rules, f"line {number}"))
    if len(rows) != rules.size:
        raise InputError(f"the grid has {counted(len(rows), 'row')}, not {rules.size}")
    return rows


def _without_labels(squares: str, row: int, size: int, number: int) -> str:
    labels = re.findall("^[0-9]{1,9}|[0-9]{1,9}$", squares)
    if any(int(label) != row + 1 for label in labels):
        raise InputError(f"line {number} is labelled {labels[0]}, but it is row {row + 1}")
    squares = squares.strip("0123456789")
    if labels and len(squares) == size + 1 and squares[0] in ".:)":  # as in `8.` or `8:`
        return squares[1:]
    return squares


def checked_row(squares: str, row: int, rules: RuleSet, where: str) -> str:
    letters = rules.alphabet.letters + rules.alphabet.capitals
    if stray := re.search(f"[^.{letters}]", squares[: rules.size]):
        square = square_name(row, stray.start())
        raise InputError(
            f"{where}: square {square} has {stray[0]!r}, not a letter of {rules.alphabet} or '.'"
        )
    if len(squares) != rules.size:
        raise InputError(f"{where} has {counted(len(squares), 'square')}, not {rules.size}")
    return squares
