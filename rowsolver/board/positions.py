"""Reading positions as people type and save them: CGP, a list of plays, or a drawn grid.

Each form has a parser here. `load_position`, near the end, tells which form it was given. A
position can also be a turn of a GCG game, which gcg.py reads.
"""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from unicodedata import normalize

from rowsolver.board.board import EMPTY, Board, Position, square_name
from rowsolver.board.gcg import is_gcg, parse_gcg, position_at, read_board_file
from rowsolver.board.notation import SQUARE, parse_play, parse_rack, require_our_alphabet
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import IllegalPlay, score_play
from rowsolver.errors import InputError
from rowsolver.files import text
from rowsolver.files.columns import counted
from rowsolver.files.tables import Table
from rowsolver.files.text import STANDARD_INPUT, display_name

log = logging.getLogger(__name__)

# CGP: a position on one line, as `ROWS RACK/RACK SCORE/SCORE SCORELESS_TURNS OPTIONS`.


# These options get a notice, which says why they have no effect.
_IGNORED = {
    "lex": "lexicon {}: --words chooses the list",
    "bdn": "layout {}: --game chooses the board",
    "ld": "letter distribution {}: --alphabet chooses the tiles",
    "var": "variant {}",
    "bb": "bingo bonus {}: --game chooses it",
    "etl": "exchange limit {}: --game chooses it",
    "mcnz": "limit of {} scoreless turns: --game chooses it",
}


def _is_cgp(text: str) -> bool:
    """Tell whether a text starts with rows that have slashes between them."""
    return bool(re.match(r"\s*(cgp\s+)?[^\s/.]+(/[^\s/.]*){2,}(\s|$)", text))


def _parse_cgp(text: str, rules: RuleSet) -> Position:
    """Read a position in CGP, where a number stands for so many empty squares.

    All that comes after the rows may be left out.
    """
    layout, *rest = text.strip().removeprefix("cgp ").split()
    if (size := layout.count("/") + 1) != rules.size:
        cause = ": it is of a larger board" if size > rules.size else ""
        raise InputError(f"the CGP position has {size} rows, not {rules.size}{cause}")
    require_our_alphabet(" ".join([layout, *rest[:1]]), rules)
    rows = []
    for row, packed in enumerate(layout.split("/")):
        squares = re.sub("[0-9]{1,3}", lambda run: EMPTY * int(run[0]), packed)
        rows.append(_checked_row(squares, row, rules, f"CGP row {row + 1}"))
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


def _is_play_list(text: str) -> bool:
    """Tell whether a text starts with a play or a pass."""
    return bool(re.match(rf"\s*(?:{_MOVE})(?:[\s,;]|$)", text))


def _parse_play_list(text: str, rules: RuleSet) -> Position:
    """Make the plays in turn on an empty board. Their words need not be in any list."""
    position = Position(Board(rules=rules))
    for number, (move, stray) in enumerate(re.findall(rf"({_MOVE})|([^\s,;]+)", text), 1):
        try:
            play = None if move.lower() == "pass" else parse_play(move or stray, rules)
            position = position.after(play and score_play(position.board, play).play)
        except (InputError, IllegalPlay) as error:
            raise InputError(f"play {number}, {(move or stray)[:40]}: {error}") from None
    return replace(position, rack=None, other_rack=None)


# A board drawn as a grid: typed, saved from a spreadsheet, or printed by Quackle or Macondo.


Lines = list[tuple[int, str]]  # Each line comes with its number in the file.

# A premium square with no tile is empty too, however it is drawn.
_EMPTY_MARK = re.compile("[-._=:;*'\"~^ \u00b7\u2605]")
_PREMIUM_NAME = re.compile("(?i)[dt23][lw]s?|")
# Quackle and Macondo put an arrow before the player on turn, and then their rack and score.
_ON_TURN = re.compile(r"->.*?\s((?:[^\W\d_a-z]|\?){1,7})\s+-?\d+\s*$")


def _parse_grid(lines: Lines, rules: RuleSet) -> Position:
    """Read a drawn board, by the layout that most of its rows have.

    A program draws it in a frame, with a space after each square. A spreadsheet has a cell for each
    square. Anything else is taken as typed.
    """
    size, rack = rules.size, None
    framed = re.compile(rf"\s*(\d+) ?\|((?:[^|] ){{{size - 1}}}[^|])(?: ?\|| |$)")
    # An older Macondo draws no right edge, and an editor may strip the spaces before it.
    in_frame = [
        (number, found[1] + found[2][::2])
        for number, line in lines
        if (found := framed.match(line.ljust(2 * size + 4)))
    ]
    table = Table(text.Lines("the grid", "\n".join(line for _, line in lines)))
    is_full = [line.count(table.delimiter) >= size - 1 for _, line in lines]
    if len(in_frame) > size / 2:
        on_turn = next(filter(None, (_ON_TURN.search(line) for _, line in lines)), None)
        rack = parse_rack(on_turn[1], rules) if on_turn else None
        rows = _clean_rows(in_frame, rules)
    elif table.delimiter != "|" and sum(is_full) > size / 2:
        rows = _clean_rows(_spreadsheet_rows(table, lines, size), rules)
    else:
        rows = _clean_rows(_typed_rows(lines, size), rules)
    if "".join(rows).islower():
        log.warning("The grid is all in lower case, so its letters were read as tiles, not blanks.")
        rows = [*map(rules.alphabet.upper, rows)]
    return Position(Board(rows, rules), rack)


def _typed_rows(lines: Lines, size: int) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its squares, without spaces, separators or borders."""
    for number, line in lines:
        squares = re.sub(r"""[\s|,"]""", "", line).replace("\u2026", "...")
        is_border = re.fullmatch(r"[-+=]*", squares) and ("+" in squares or len(squares) != size)
        if not is_border:
            yield number, squares


def _spreadsheet_rows(table: Table, lines: Lines, size: int) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its squares. An empty cell is an empty square."""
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
    """Tell whether a line only names the columns, by letters or by numbers."""
    return squares.upper() in (ascii_uppercase[:size], "".join(map(str, range(1, size + 1))))


def _clean_rows(lines: Iterable[tuple[int, str]], rules: RuleSet) -> list[str]:
    """Return the rows of a Board from numbered lines, which may have headings and labels."""
    rows: list[str] = []
    for number, squares in lines:
        if _is_heading(squares, rules.size):
            continue
        if len(rows) == rules.size:
            raise InputError(f"line {number}: the grid has more than {rules.size} rows")
        squares = _without_labels(squares, len(rows), rules.size, number)
        squares = _EMPTY_MARK.sub(EMPTY, squares)
        rows.append(_checked_row(squares, len(rows), rules, f"line {number}"))
    if len(rows) != rules.size:
        raise InputError(f"the grid has {counted(len(rows), 'row')}, not {rules.size}")
    return rows


def _without_labels(squares: str, row: int, size: int, number: int) -> str:
    """Return a line without its row's number at either end, after checking that number."""
    labels = re.findall("^[0-9]{1,9}|[0-9]{1,9}$", squares)
    if any(int(label) != row + 1 for label in labels):
        raise InputError(f"line {number} is labelled {labels[0]}, but it is row {row + 1}")
    squares = squares.strip("0123456789")
    # A label such as `8.` or `8:` leaves its punctuation behind.
    if labels and len(squares) == size + 1 and squares[0] in ".:)":
        return squares[1:]
    return squares


def _checked_row(squares: str, row: int, rules: RuleSet, where: str) -> str:
    """Return the squares if they make one row. `where` begins the message if they do not."""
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
    """Return only the board and the rack of `load_position`. The rack may be None."""
    position = load_position(source, rules)
    return position.board, position.rack


def load_position(
    source: str | Path, rules: RuleSet = SCRABBLE, rack: str | None = None, turn: int | None = None
) -> Position:
    """Read a position, and give a notice of anything in it that no game could have led to.

    `source` is `empty`, CGP or a list of plays, or else a file that holds one of those, a grid or a
    GCG game. `rules` are those of the board. A `rack` replaces the one that the source gives. For a
    game, `turn` picks the position before that turn, and not the last.
    """
    is_typed = _is_typed(source)
    text = "" if is_typed else read_board_file(source, rules)
    if is_gcg(text):
        position = position_at(parse_gcg(text, source, rules), turn)
    elif turn is not None:
        raise InputError("--turn needs a game, as a GCG file")
    elif is_typed:
        position = _from_typed(normalize("NFC", str(source)), rules)
    else:
        try:
            position = _from_file(text, rules)
        except InputError as error:
            raise InputError(f"{display_name(source)}: {error}") from None
    if rack is not None:
        position = replace(position, rack=parse_rack(rack, position.board.rules))
    for oddity in position.oddities():
        log.warning(oddity)
    return position


def _is_typed(source: str | Path) -> bool:
    """Tell whether the source is the position itself, and not the name of a file."""
    if isinstance(source, Path) or source == STANDARD_INPUT:
        return False
    return source.lower() == "empty" or not os.path.lexists(source)


def _from_typed(text: str, rules: RuleSet) -> Position:
    """Read a position that was given in place of a file's name."""
    if text.lower() == "empty":
        return Position(Board(rules=rules))
    if _is_cgp(text):
        return _parse_cgp(text, rules)
    if _is_play_list(text):
        return _parse_play_list(text, rules)
    raise InputError(f"{text!r} is not a file, a CGP position, a list of plays or `empty`")


def _from_file(text: str, rules: RuleSet) -> Position:
    """Read the position in a file's text, which may have comments and a terminal's colours."""
    lines = [
        (number, line)
        for number, line in enumerate(_COLOUR.sub("", text).split("\n"), 1)
        if line and not line.lstrip().startswith(("#", "```"))
    ]
    text = "\n".join(line for _, line in lines)
    if not text.strip():
        raise InputError("it is empty, or all comments")
    if _is_play_list(text):
        return _parse_play_list(text, rules)
    positions = [(number, line) for number, line in lines if _is_cgp(line)]
    if len(positions) > 1:
        raise InputError(
            f"it holds {len(positions)} CGP positions, from line {positions[0][0]} to line "
            f"{positions[-1][0]}: give just one, typed or in a file of its own"
        )
    return _parse_cgp(positions[0][1], rules) if positions else _parse_grid(lines, rules)
