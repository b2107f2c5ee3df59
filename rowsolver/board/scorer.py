"""The board's referee: scores one play in plain Python, sharing nothing with the kernel."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rowsolver.alphabet import WILD
from rowsolver.board.board import EMPTY, Board, Play, square_name
from rowsolver.board.formats.notation import parse_play, parse_rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.errors import RowsolverError
from rowsolver.rules import as_word_set

Square = tuple[int, int]


class IllegalPlay(RowsolverError, ValueError):
    """The message says why."""


class WordScore(NamedTuple):
    word: str
    score: int

    def __str__(self) -> str:
        return f"{self.word} {self.score}"


@dataclass(frozen=True)
class Breakdown:
    """A legal play with its score, the words that it forms (its own first), and its bonus."""

    play: Play
    words: tuple[WordScore, ...]
    bingo: int

    def __str__(self) -> str:
        parts = [*map(str, self.words), *([f"bingo {self.bingo}"] if self.bingo else [])]
        return f"{self.play} scores {self.play.score}: {', '.join(parts)}"


class Scorer:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = as_word_set(words)

    def unknown_words(self, board: Board) -> list[Play]:
        """The words already on the board that are not in the list."""
        lower = board.rules.alphabet.lower
        return [word for word in board.words() if lower(word.word) not in self._words]

    def score(self, board: Board, play: Play | str, rack: str | None = None) -> Breakdown:
        """Score a play, or raise IllegalPlay. With a rack, its tiles must come from that."""
        play = parse_play(play, board.rules) if isinstance(play, str) else play
        new = _tiles_placed(board, play)
        leave = "" if rack is None else _leave(parse_rack(rack, board.rules), new.values())
        tiles = _tiles_on(board) | new

        down, right = (0, 1) if play.across else (1, 0)
        main = _run_through(tiles, next(iter(new)), down, right)
        if len(main) != len(play.word):
            whole = "".join(tiles[square] for square in main)
            raise IllegalPlay(f"it runs into tiles on the board, which make it {whole}")
        runs = [main, *(_run_through(tiles, square, right, down) for square in new)]
        runs = [run for run in runs if len(run) > 1]
        if len(tiles) == len(new):
            if board.rules.start not in new:
                raise IllegalPlay(f"the first play must cover {square_name(*board.rules.start)}")
        elif all(square in new for run in runs for square in run):
            raise IllegalPlay("it touches no tile on the board")
        if not runs:
            raise IllegalPlay("a word needs at least two letters")

        words = tuple(self._score_word(board, run, tiles, new) for run in runs)
        bingo = board.rules.bingo if len(new) == RACK_SIZE else 0
        score = sum(word.score for word in words) + bingo
        spelt = "".join(tiles[square] for square in main)
        return Breakdown(play._replace(word=spelt, score=score, leave=leave), words, bingo)

    def _allows(self, word: str) -> bool:
        return word in self._words

    def _score_word(
        self, board: Board, run: list[Square], tiles: dict[Square, str], new: dict[Square, str]
    ) -> WordScore:
        word = "".join(tiles[square] for square in run)
        alphabet = board.rules.alphabet
        if not self._allows(alphabet.lower(word)):
            raise IllegalPlay(
                f"{alphabet.upper(word)}, from {square_name(*run[0])}, is not in the word list"
            )
        points, factor = 0, 1
        for square in run:
            letter_factor, word_factor = (
                board.rules.multipliers(*square) if square in new else (1, 1)
            )
            points += board.rules.value(tiles[square]) * letter_factor
            factor *= word_factor
        return WordScore(word, points * factor)


class TrustingScorer(Scorer):
    """Takes any letters for a word, as a record of a real game must be taken."""

    def __init__(self) -> None:
        super().__init__(())

    def _allows(self, word: str) -> bool:
        return True


def _tiles_on(board: Board) -> dict[Square, str]:
    return {
        (row, column): tile
        for row, squares in enumerate(board.rows)
        for column, tile in enumerate(squares)
        if tile != EMPTY
    }


def _tiles_placed(board: Board, play: Play) -> dict[Square, str]:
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


def _leave(rack: str, placed: Iterable[str]) -> str:
    needed = Counter(tile if tile.isupper() else WILD for tile in placed)
    if lacking := needed - Counter(rack):
        raise IllegalPlay(f"the rack {rack} lacks {''.join(lacking.elements())}")
    return "".join((Counter(rack) - needed).elements())


def _run_through(tiles: dict[Square, str], square: Square, down: int, right: int) -> list[Square]:
    """The unbroken line of tiles through a square."""
    row, column = square
    while (row - down, column - right) in tiles:
        row, column = row - down, column - right
    run = []
    while (row, column) in tiles:
        run.append((row, column))
        row, column = row + down, column + right
    return run
