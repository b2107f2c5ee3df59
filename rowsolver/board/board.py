"""A board and a play. On both, upper case is a tile and lower case is a blank."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.errors import InputError

EMPTY = "."


def square_name(row: int, column: int) -> str:
    return f"{ascii_uppercase[column]}{row + 1}"


class Play(NamedTuple):
    """A word from its first square (counted from 0), with the board's tiles that it runs through.

    `leave` is what stays on the rack.
    """

    row: int
    column: int
    across: bool
    word: str
    score: int = 0
    leave: str = ""

    def __str__(self) -> str:
        column, row = ascii_uppercase[self.column], self.row + 1
        return f"{row}{column} {self.word}" if self.across else f"{column}{row} {self.word}"

    def squares(self) -> list[tuple[int, int]]:
        if self.across:
            return [(self.row, self.column + step) for step in range(len(self.word))]
        return [(self.row + step, self.column) for step in range(len(self.word))]


@dataclass(frozen=True, init=False)
class Board:
    """An unchanging position. `last_squares` are those that the last play filled."""

    rows: tuple[str, ...]
    rules: RuleSet
    last_squares: tuple[tuple[int, int], ...]

    def __init__(
        self,
        rows: Sequence[str] | None = None,
        rules: RuleSet = SCRABBLE,
        last_squares: Sequence[tuple[int, int]] = (),
    ) -> None:
        size = rules.size
        rows = (EMPTY * size,) * size if rows is None else tuple(rows)
        if (
            len(rows) != size
            or set(map(len, rows)) != {size}
            or not rules.are_squares("".join(rows))
        ):
            raise InputError(f"a board is {size} rows of {size} squares, each a letter or '.'")
        vars(self).update(rows=rows, rules=rules, last_squares=tuple(last_squares))

    def __hash__(self) -> int:
        return hash(self.rows)

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def _repr_html_(self) -> str:
        from rowsolver.pages import render

        return render("board_in_notebook.html", board=self)

    def new_tiles(self, play: Play) -> dict[tuple[int, int], str]:
        """The tiles that a play adds, by square."""
        return {
            (row, column): tile
            for (row, column), tile in zip(play.squares(), play.word, strict=True)
            if self.rows[row][column] == EMPTY
        }

    def after(self, play: Play) -> "Board":
        """The board with the play on it. Only a Scorer says whether that is legal."""
        if not self.rules.are_squares(play.word):
            raise InputError(f"{play} has something other than letters")
        rows, row, column, filled = list(self.rows), play.row, play.column, []
        down, right = (0, 1) if play.across else (1, 0)
        for tile in play.word:
            if rows[row][column] == EMPTY:
                rows[row] = rows[row][:column] + tile + rows[row][column + 1 :]
                filled.append((row, column))
            row, column = row + down, column + right
        board = object.__new__(Board)  # all else was checked before
        vars(board).update(rows=tuple(rows), rules=self.rules, last_squares=tuple(filled))
        return board

    def words(self) -> Iterator[Play]:
        """Each run of two or more tiles."""
        columns = map("".join, zip(*self.rows, strict=True))
        for number, (row, column) in enumerate(zip(self.rows, columns, strict=True)):
            for run in re.finditer("[^.]{2,}", row):
                yield Play(number, run.start(), True, run[0])
            for run in re.finditer("[^.]{2,}", column):
                yield Play(run.start(), number, False, run[0])


class Exchange(NamedTuple):
    """Swap these tiles for new ones."""

    tiles: str

    def __str__(self) -> str:
        return f"exchange {self.tiles}"


Move = Play | Exchange | None  # None is a pass


def move_name(move: Move) -> str:
    return "pass" if move is None else str(move)
