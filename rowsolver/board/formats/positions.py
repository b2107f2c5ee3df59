"""Positions as people type and save them: CGP, a list of plays, or a drawn grid.

Each form has a parser here. `load_position`, at the end, tells which form it was given. A position
can also be a turn of a GCG game, which gcg.py reads.
"""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from unicodedata import normalize

from rowsolver.board.board import EMPTY, Board, square_name
from rowsolver.board.formats.gcg import is_gcg, parse_gcg, read_board_file
from rowsolver.board.formats.notation import SQUARE, parse_play, parse_rack, require_our_alphabet
from rowsolver.board.formats.replay import position_at
from rowsolver.board.position import Position
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import IllegalPlay, TrustingScorer
from rowsolver.errors import InputError
from rowsolver.files import text
from rowsolver.files.columns import counted
from rowsolver.files.tables import Table
from rowsolver.files.text import STANDARD_INPUT, display_name

log = logging.getLogger(__name__)

# CGP: a position on one line, as `ROWS RACK/RACK SCORE/SCORE SCORELESS_TURNS OPTIONS`.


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


# A position as the plays that led to it: `8H CAT, I7 BAD`, or one to a line.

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


# A board drawn as a grid: typed, saved from a spreadsheet, or printed by Quackle or Macondo.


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
        rows = _rows(_typed_rows(lines, size), rules)
    if "".join(rows).islower():
        log.warning("The grid is all in lower case, so its letters were read as tiles, not blanks.")
        rows = [*map(rules.alphabet.upper, rows)]
    return Position(Board(rows, rules), rack)


def _typed_rows(lines: Lines, size: int) -> Iterator[tuple[int, str]]:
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


# Reading a position, in whichever form it was given.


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
