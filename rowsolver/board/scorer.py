"""The board's referee, which scores one play or says why it is illegal.

It lays the new tiles on the board, finds each run of tiles through them, and checks and scores
those runs. It is plain Python and shares no logic with the play generator, so each is a check on
the other.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rowsolver.board.board import EMPTY, Board, Play, Square, as_rack_tiles, square_name, without
from rowsolver.board.notation import parse_play, parse_rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.errors import RowsolverError
from rowsolver.rules import as_word_set


class IllegalPlay(RowsolverError, ValueError):
    """A move breaks the rules of the game. The message says how."""


class WordScore(NamedTuple):
    """One word that a play forms, and its points."""

    word: str
    score: int

    def __str__(self) -> str:
        return f"{self.word} {self.score}"


@dataclass(frozen=True)
class Breakdown:
    """A legal `play` with its score, the `words` that it forms (its own first), and its bonus."""

    play: Play
    words: tuple[WordScore, ...]
    bingo: int

    def parts(self) -> list[WordScore]:
        """Return all that adds up to the score: each word, and the bonus if there is one."""
        return [*self.words, WordScore("bingo", self.bingo)] if self.bingo else [*self.words]

    def __str__(self) -> str:
        return f"{self.play} scores {self.play.score}: {', '.join(map(str, self.parts()))}"


class Scorer:
    """Checks and scores plays against a list of `words`."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = as_word_set(words)

    def unknown_words(self, board: Board) -> list[Play]:
        """Return the words already on the board that are not in the list."""
        lower = board.rules.alphabet.lower
        return [word for word in board.words() if lower(word.word) not in self._words]

    def score(self, board: Board, play: Play | str, rack: str | None = None) -> Breakdown:
        """Score a play on a board, or raise IllegalPlay.

        `play` may be text such as "8H CAT". If a `rack` is given, the play's tiles must come from
        it, and the result has the leave.
        """
        play = parse_play(play, board.rules) if isinstance(play, str) else play
        return score_play(board, play, rack, self._words)


def score_play(
    board: Board, play: Play, rack: str | None = None, words: Container[str] | None = None
) -> Breakdown:
    """Do as `Scorer.score` does. Without `words`, any letters count as a word.

    The record of a real game must be read in that way, since it may have used another list.
    """
    rules, new = board.rules, _tiles_placed(board, play)
    leave = "" if rack is None else _leave(parse_rack(rack, rules), as_rack_tiles(new.values()))
    tiles = board.tiles() | new

    down, right = (0, 1) if play.across else (1, 0)
    main = _run_through(tiles, next(iter(new)), down, right)
    spelt = "".join(tiles[square] for square in main)
    if len(spelt) != len(play.word):
        raise IllegalPlay(f"it runs into tiles on the board, which make it {spelt}")
    runs = [main, *(_run_through(tiles, square, right, down) for square in new)]
    runs = [run for run in runs if len(run) > 1]
    if tiles == new:
        if rules.start not in new:
            raise IllegalPlay(f"the first play must cover {square_name(*rules.start)}")
    elif all(square in new for run in runs for square in run):
        raise IllegalPlay("it touches no tile on the board")
    if not runs:
        raise IllegalPlay("a word needs at least two letters")

    formed = []
    for run in runs:
        word = "".join(tiles[square] for square in run)
        if words is not None and rules.alphabet.lower(word) not in words:
            word, start = rules.alphabet.upper(word), square_name(*run[0])
            raise IllegalPlay(f"{word}, from {start}, is not in the word list")
        points, factor = 0, 1
        for square in run:
            letter_factor, word_factor = rules.multipliers(*square) if square in new else (1, 1)
            points += rules.value(tiles[square]) * letter_factor
            factor *= word_factor
        formed.append(WordScore(word, points * factor))
    bingo = rules.bingo if len(new) == RACK_SIZE else 0
    score = sum(word.score for word in formed) + bingo
    return Breakdown(play._replace(word=spelt, score=score, leave=leave), tuple(formed), bingo)


def _tiles_placed(board: Board, play: Play) -> dict[Square, str]:
    """Return the tiles that a play adds, by their squares, if it fits the board as it is."""
    new, upper = {}, board.rules.alphabet.upper
    for (row, column), tile in zip(play.squares(), play.word, strict=True):
        if not (0 <= row < board.rules.size and 0 <= column < board.rules.size):
            raise IllegalPlay("it runs off the board")
        there, name = board.rows[row][column], square_name(row, column)
        if there == tile == EMPTY:
            raise IllegalPlay(f"there is no tile on {name} to play through")
        if there == EMPTY:
            new[row, column] = tile
        elif tile != EMPTY and upper(tile) != upper(there):
            raise IllegalPlay(f"{name} already has {there}, not {tile}")
    if not 1 <= len(new) <= RACK_SIZE:
        raise IllegalPlay(f"it places {len(new)} tiles, but a play places 1 to {RACK_SIZE}")
    return new


def _leave(rack: str, used: str) -> str:
    """Return what is left of the rack, which must have all the tiles that are used."""
    if lacking := without(used, rack):
        raise IllegalPlay(f"the rack {rack} lacks {lacking}")
    return without(rack, used)


def _run_through(tiles: dict[Square, str], square: Square, down: int, right: int) -> list[Square]:
    """Return the squares of the unbroken line of tiles through a square, in one direction."""
    row, column = square
    while (row - down, column - right) in tiles:
        row, column = row - down, column - right
    run = []
    while (row, column) in tiles:
        run.append((row, column))
        row, column = row + down, column + right
    return run
