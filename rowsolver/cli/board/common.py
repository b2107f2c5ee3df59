"""The options and the printing that the board commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_table, print_words, styled
from rowsolver.cli.groups import WordOptions
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_board_words
from rowsolver.files.columns import Table
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import write_file

if TYPE_CHECKING:
    from rowsolver import board as api

_FORMS = "`empty`, CGP, plays such as '8H CAT, I7 BAD', or a file: those, a grid or GCG."
Position = Annotated[str, argument("POSITION", _FORMS)]
Rack = Annotated[
    str | None, argument("RACK", "Letters, and ? or _ for a blank, unless in POSITION.")
]
TurnNumber = Annotated[int | None, option("N", "Of a GCG file: the position before it.", "--turn")]
Rows = list[Sequence[object]]

_PREMIUM_COLOURS = {":": "cyan", ";": "blue", "-": "magenta", "=": "red", "*": "magenta"}


@dataclass(frozen=True)
class BoardOptions(WordOptions):
    game: Annotated[Literal["scrabble", "wwf"], typer.Option(help="The rule set.")] = "scrabble"
    html: Annotated[Path | None, option("FILE", "Draw the result on a web page.")] = None
    cgp: Annotated[bool, flag("--cgp", "Print only the resulting position, as CGP.")] = False
    as_json: arg.Json = False

    def __post_init__(self) -> None:
        if self.cgp and self.as_json:
            raise InputError("give --cgp or --json, not both: the JSON has a cgp field")
        arg.require_apart({"--html": self.html}, *self.files_read())

    @property
    def is_text(self) -> bool:
        return not (self.as_json or self.cgp)

    @property
    def rules(self) -> "api.RuleSet":
        from rowsolver.board import GAMES

        return GAMES[self.game].with_alphabet(self.letters)

    @cached_property
    def word_list(self) -> WordList:
        return load_board_words(self.words, fold_accents=self.fold_accents, alphabet=self.letters)

    def position(self, source: str, rack: str | None, turn: int | None) -> "api.Position":
        from rowsolver.board import Scorer, load_position

        arg.require_apart({"--html": self.html}, ("POSITION", source))
        position = load_position(source, self.rules, rack, turn)
        if unknown := Scorer(self.word_list).unknown_words(position.board):
            notice(f"On the board but not in the word list: {', '.join(map(str, unknown))}.")
        return position

    def print_record(self, position: "api.Position", **fields: Any) -> None:
        """A result as JSON or as CGP, if either was asked for."""
        if self.as_json:
            print_json(**fields, cgp=position.cgp(), word_list=self.word_list.name)
        elif self.cgp:
            print(position.cgp())

    def print_table(self, table: Table, align: str) -> None:
        print_words(self.word_list)
        print()
        print_table(table, align)

    def write_page(self, title: str, about: str, board: "api.Board", table: Table) -> None:
        """The board, and beside it a table whose first row is its heading."""
        if self.html:
            from rowsolver.pages import render

            values = {"title": title, "about": f"{about}Words: {self.word_list}.", "table": table}
            write_file(self.html, render("board.html", self.letters, board=board, **values))


def print_board(board: "api.Board") -> None:
    """The grid, which `board best` can read back. The last play is marked on a terminal."""
    print("\n    " + " ".join(ascii_uppercase[: board.rules.size]))
    for row in range(board.rules.size):
        squares = (_square(board, row, column) for column in range(board.rules.size))
        print(f"{row + 1:2}  {' '.join(squares)}")
    # The legend is a comment, so that it does not stop the grid from being read.
    print("#   : double letter   ; triple letter   - double word   = triple word   * start")


def _square(board: "api.Board", row: int, column: int) -> str:
    tile, premium = board.rows[row][column], board.rules.layout[row][column]
    if (row, column) in board.last_squares:
        return styled(tile, "black on bright_yellow")
    if tile.isalpha():
        return styled(tile, "bold")
    return styled(premium, _PREMIUM_COLOURS.get(premium, "bright_black"))
