"""The options and the printing that the board commands share."""

from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rowsolver.cli.console import notice, styled
from rowsolver.errors import InputError
from rowsolver.files.atomic import write_text

if TYPE_CHECKING:
    from rowsolver.board import Board, Scorer

GameName = Annotated[Literal["scrabble", "wwf"], typer.Option(help="The rule set.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the board on a web page.")]
Position = Annotated[
    str,
    typer.Argument(
        metavar="POSITION",
        help="`empty`, CGP, plays such as '8H CAT, I7 BAD', or a file: those, a grid or GCG.",
    ),
]

Rack = Annotated[
    str | None,
    typer.Argument(metavar="RACK", help="Letters, and ? or _ for a blank. POSITION may give it."),
]
TurnNumber = Annotated[
    int | None, typer.Option("--turn", metavar="N", help="Of a GCG file: the position before it.")
]
Cgp = Annotated[bool, typer.Option("--cgp", help="Print only the resulting position, as CGP.")]

Table = list[tuple[object, ...]]

_PREMIUM_COLOURS = {":": "cyan", ";": "blue", "-": "magenta", "=": "red", "*": "magenta"}


def print_board(board: "Board") -> None:
    """The grid, which `board best` can read back. The last play is marked on a terminal."""
    print("\n    " + " ".join(ascii_uppercase[: board.rules.size]))
    for row in range(board.rules.size):
        squares = (_square(board, row, column) for column in range(board.rules.size))
        print(f"{row + 1:2}  {' '.join(squares)}")


def _square(board: "Board", row: int, column: int) -> str:
    tile, premium = board.rows[row][column], board.rules.layout[row][column]
    if (row, column) in board.last_squares:
        return styled(tile, "black on bright_yellow")
    if tile.isalpha():
        return styled(tile, "bold")
    return styled(premium, _PREMIUM_COLOURS.get(premium, "bright_black"))


def write_page(path: Path, title: str, about: str, board: "Board", table: Table) -> None:
    """The board, and beside it a table whose first row is its heading."""
    from rowsolver.pages import render

    write_text(path, render("board.html", title=title, about=about, board=board, table=table))


def refuse_both(as_cgp: bool, as_json: bool) -> None:
    if as_cgp and as_json:
        raise InputError("give --cgp or --json, not both: the JSON has a cgp field")


def note_unknown_words(scorer: "Scorer", board: "Board") -> None:
    if unknown := scorer.unknown_words(board):
        notice(f"On the board but not in the word list: {', '.join(map(str, unknown))}.")
