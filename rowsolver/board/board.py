"""Moves, boards and positions: the values that the rest of this package passes around.

    rack      The tiles in a player's hand, as capitals, with ? for a blank.
    play      A word laid on the board.
    move      A play, an exchange of tiles, or a pass.
    leave     The tiles that a move keeps on the rack.
    position  A board, with whatever is known of the racks and the scores.

On a board and in a play, a capital is a tile, and a small letter is a blank that stands for that
letter. None of these values ever changes: `after` returns a new one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from rowsolver.alphabet import ENGLISH, WILD
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.errors import InputError

EMPTY = "."
Square = tuple[int, int]  # This is a row and a column, both counted from 0.


def square_name(row: int, column: int) -> str:
    """Return the name that players use for a square, such as H8."""
    return f"{ascii_uppercase[column]}{row + 1}"


class Play(NamedTuple):
    """A word on the board, including the tiles already there that it runs through.

    It starts at `row` and `column`, which count from 0, and runs `across` or else down. `score` is
    its points, and `leave` is what stays on the rack.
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

    def squares(self) -> list[Square]:
        """Return the square of each letter of the word."""
        if self.across:
            return [(self.row, self.column + step) for step in range(len(self.word))]
        return [(self.row + step, self.column) for step in range(len(self.word))]


class Exchange(NamedTuple):
    """A move that swaps these `tiles` for new ones from the bag."""

    tiles: str

    def __str__(self) -> str:
        return f"exchange {self.tiles}"


Move = Play | Exchange | None  # None is a pass.


def move_name(move: Move) -> str:
    """Return a move as a player would type it."""
    return str(move or "pass")


def score_of(move: Move) -> int:
    """Return the points of a move. Only a play has any."""
    return move.score if isinstance(move, Play) else 0


def leave_of(rack: str, move: Move) -> str:
    """Return the tiles of the rack that a move keeps."""
    if isinstance(move, Play):
        return move.leave
    return without(rack, move.tiles) if move else rack


# Boards


@dataclass(frozen=True, init=False)
class Board:
    """The tiles on the squares.

    `rows` has a string for each row, with `.` for an empty square; without it the board is empty.
    `rules` give its size and premium squares. `last_squares` are those that the last play filled.
    """

    rows: tuple[str, ...]
    rules: RuleSet
    last_squares: tuple[Square, ...]

    def __init__(
        self,
        rows: Sequence[str] | None = None,
        rules: RuleSet = SCRABBLE,
        last_squares: Sequence[Square] = (),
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
        """Return the drawing that a notebook shows."""
        from rowsolver.pages import render

        return render("board_in_notebook.html", board=self)

    def tiles(self) -> dict[Square, str]:
        """Return the tile on each square that has one."""
        return {
            (row, column): tile
            for row, squares in enumerate(self.rows)
            for column, tile in enumerate(squares)
            if tile != EMPTY
        }

    def new_tiles(self, play: Play) -> dict[Square, str]:
        """Return the tiles that a play would add, by their squares."""
        return {
            (row, column): tile
            for (row, column), tile in zip(play.squares(), play.word, strict=True)
            if self.rows[row][column] == EMPTY
        }

    def after(self, play: Play) -> "Board":
        """Return the board with the play on it. Only a Scorer checks that the play is legal."""
        if not self.rules.are_squares(play.word):
            raise InputError(f"{play} has something other than letters")
        rows, row, column, filled = list(self.rows), play.row, play.column, []
        down, right = (0, 1) if play.across else (1, 0)
        for tile in play.word:
            if rows[row][column] == EMPTY:
                rows[row] = rows[row][:column] + tile + rows[row][column + 1 :]
                filled.append((row, column))
            row, column = row + down, column + right
        board = object.__new__(Board)  # Checking every square again would slow games down.
        vars(board).update(rows=tuple(rows), rules=self.rules, last_squares=tuple(filled))
        return board

    def words(self) -> Iterator[Play]:
        """Yield each run of two or more tiles, as a play with no score."""
        columns = map("".join, zip(*self.rows, strict=True))
        for number, (row, column) in enumerate(zip(self.rows, columns, strict=True)):
            for run in re.finditer("[^.]{2,}", row):
                yield Play(number, run.start(), True, run[0])
            for run in re.finditer("[^.]{2,}", column):
                yield Play(run.start(), number, False, run[0])


# Positions


@dataclass(frozen=True)
class Position:
    """A board, and whatever else is known about the game at that point.

    `rack` and the first of `scores` belong to the player on turn. A rack that is not known is None.
    `scoreless_turns` counts the turns in a row that have just scored nothing.
    """

    board: Board
    rack: str | None = None
    other_rack: str | None = None
    scores: tuple[int, int] = (0, 0)
    scoreless_turns: int = 0

    def seen(self) -> Counter[str]:
        """Count the tiles on the board and on the rack of the player on turn."""
        squares = "".join(self.board.rows).replace(EMPTY, "")
        return Counter(as_rack_tiles(squares) + (self.rack or ""))

    def unseen(self) -> str:
        """Return the tiles in the bag and on the other rack, in alphabetical order."""
        return "".join(sorted((Counter(self.board.rules.bag) - self.seen()).elements()))

    @property
    def tiles_in_bag(self) -> int:
        """The size of the bag. While it has tiles, both racks are full, even if not all known."""
        return max(0, len(self.unseen()) + len(self.rack or "") - 2 * RACK_SIZE)

    @property
    def lead(self) -> int:
        """The score of the player on turn, less the other's."""
        return self.scores[0] - self.scores[1]

    def rack_points(self) -> tuple[int, int]:
        """Return the points on the rack of the player on turn, and those on the other rack."""
        rules = self.board.rules
        return points_of(self.rack, rules), points_of(self.other_rack, rules)

    def after(self, move: Move) -> "Position":
        """Return the position that the other player finds after a move.

        What the mover draws is not known, so their rack is only their leave.
        """
        board = self.board.after(move) if isinstance(move, Play) else self.board
        score = score_of(move)
        scores = self.scores[1], self.scores[0] + score
        scoreless = 0 if score else self.scoreless_turns + 1
        leave = leave_of(self.rack or "", move) if move else self.rack
        return Position(board, self.other_rack, leave, scores, scoreless)

    def cgp(self) -> str:
        """Return the position in CGP, the one-line form that other programs read."""
        rows = re.sub(r"\.+", lambda run: str(len(run[0])), "/".join(self.board.rows))
        racks = f"{self.rack or ''}/{self.other_rack or ''}"
        alphabet = self.board.rules.alphabet
        own = "" if alphabet == ENGLISH else f" ld {alphabet.label};"
        return f"{rows} {racks} {self.scores[0]}/{self.scores[1]} {self.scoreless_turns}{own}"

    def oddities(self) -> list[str]:
        """Return a sentence for each thing here that no real game could have led to.

        Such a position is allowed, but it is likely to be a slip.
        """
        found = []
        surplus = self.seen() + Counter(self.other_rack) - Counter(self.board.rules.bag)
        if surplus:
            tiles = ", ".join(f"{count} {tile}" for tile, count in sorted(surplus.items()))
            found.append(f"The position has more tiles than the bag: {tiles} too many.")
        if (pieces := _count_pieces(self.board)) > 1:
            found.append(f"The tiles on the board are in {pieces} separate pieces.")
        return found


# Sets of tiles


def without(rack: str, tiles: str) -> str:
    """Return the rack less these tiles."""
    return "".join((Counter(rack) - Counter(tiles)).elements())


def as_rack_tiles(squares: Iterable[str]) -> str:
    """Return tiles of the board as a rack shows them, with ? for each blank."""
    return "".join(tile if tile.isupper() else WILD for tile in squares)


def in_groups(tiles: str) -> str:
    """Return the tiles with a space between different ones, as in "AA B EEE"."""
    return " ".join(tile * count for tile, count in Counter(tiles).items())


def points_of(tiles: str | None, rules: RuleSet) -> int:
    """Return the sum of the tiles' values."""
    return sum(map(rules.value, tiles or ""))


def _count_pieces(board: Board) -> int:
    """Count the groups of tiles on the board that do not touch each other."""
    left = set(board.tiles())
    pieces = 0
    while left:
        pieces += 1
        waiting = [left.pop()]
        while waiting:
            row, column = waiting.pop()
            beside = {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
            touching = left & beside
            left -= touching
            waiting += touching
    return pieces
