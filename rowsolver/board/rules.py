"""The rules of the board game: its squares, its tiles, and how a game ends.

A `RuleSet` holds them as data, and all else in this package reads them from there. Scrabble and
Words with Friends are defined at the end.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rowsolver.alphabet import ENGLISH, WILD, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.limits import BOARD_LETTERS, require_between

RACK_SIZE = 7
LARGEST_BOARD = 26  # Each column is named by a letter.
START = "*"

_LETTER_MULTIPLIERS = {":": 2, ";": 3}
_WORD_MULTIPLIERS = {"-": 2, "=": 3}


@dataclass(frozen=True)
class RuleSet:
    """The rules of one kind of game.

    layout                   A square of text: . is plain, : and ; double and triple a letter,
                             - and = double and triple a word, and the one * is the start.
    values                   The points of each capital of the alphabet.
    bag                      How many tiles there are of each capital, and of ? for a blank.
    bingo                    The bonus for playing all seven tiles.
    start_word_multiplier    What the start square multiplies a word by.
    exchange_needs           The fewest tiles in the bag that allow an exchange.
    name                     What results and saved games call these rules.
    scoreless_to_end         How many scoreless turns in a row end the game.
    scoreless_to_end_at_nil  The same, while the score is 0-0.
    alphabet                 The letters on the tiles.
    """

    layout: Sequence[str]
    values: Mapping[str, int]
    bag: Mapping[str, int]
    bingo: int = 50
    start_word_multiplier: int = 2
    exchange_needs: int = RACK_SIZE
    name: str = "custom"
    scoreless_to_end: int = 6
    scoreless_to_end_at_nil: int = 6
    alphabet: Alphabet = ENGLISH

    def __post_init__(self) -> None:
        squares = "".join(self.layout)
        if not 2 <= self.size <= LARGEST_BOARD or {len(row) for row in self.layout} != {self.size}:
            raise InputError(f"the layout must be a square of 2 to {LARGEST_BOARD} rows")
        if not re.fullmatch(r"[-.:;=]*\*[-.:;=]*", squares):
            raise InputError("the layout must have only . : ; - = and exactly one *")
        letters, capitals = self.alphabet.letters, self.alphabet.capitals
        require_between("on the board, the number of letters", len(letters), 1, BOARD_LETTERS)
        if not all(map(str.islower, letters)) or not all(map(str.isupper, capitals)):
            raise InputError("the board shows a blank as a small letter, so letters need capitals")
        if stray := set(self.bag) - set(self.tiles):
            raise InputError(f"the bag has {stray.pop()!r}, but tiles are {capitals} and ?")
        for letter in capitals:
            if letter not in self.values:
                raise InputError(f"the tile values lack {letter}")
            require_between(f"the value of {letter}", self.values[letter], 0, 1000)
        for tile, count in self.bag.items():
            require_between(f"the count of {tile}", count, 0, 1000)
        require_between("bingo", self.bingo, 0, 1_000_000)
        require_between("start_word_multiplier", self.start_word_multiplier, 1, 3)
        for name in ("exchange_needs", "scoreless_to_end", "scoreless_to_end_at_nil"):
            require_between(name, getattr(self, name), 1)

    def with_alphabet(self, alphabet: Alphabet | str | Path) -> "RuleSet":
        """Return the same board with the values and bag of an alphabet, or of its name or file."""
        if (alphabet := load_alphabet(alphabet)) == self.alphabet:
            return self
        return replace(self, **_tiles_of(alphabet), alphabet=alphabet)

    @cached_property
    def tiles(self) -> str:
        """Each kind of tile, at the index by which kernels know it. The `?` is always last."""
        return self.alphabet.capitals.ljust(BOARD_LETTERS) + WILD

    @cached_property
    def are_squares(self) -> Callable[[str], object]:
        """A function that tells whether a text has only the alphabet's letters and dots."""
        return re.compile(f"[.{self.alphabet.letters}{self.alphabet.capitals}]*").fullmatch

    @property
    def size(self) -> int:
        """The number of rows, which is also the number of columns."""
        return len(self.layout)

    @property
    def start(self) -> tuple[int, int]:
        """The row and column of the square that the first play must cover."""
        return divmod("".join(self.layout).index(START), self.size)

    def value(self, tile: str) -> int:
        """Return a tile's points. A blank, whether `?` or a small letter, is worth nothing."""
        return self.values[tile] if tile.isupper() else 0

    def multipliers(self, row: int, column: int) -> tuple[int, int]:
        """Return what a new tile on this square multiplies its letter by, and its words by."""
        square = self.layout[row][column]
        word = self.start_word_multiplier if square == START else _WORD_MULTIPLIERS.get(square, 1)
        return _LETTER_MULTIPLIERS.get(square, 1), word


def _tiles_of(alphabet: Alphabet) -> dict[str, Any]:
    """Return the `values` and `bag` of a RuleSet that has this alphabet's tiles."""
    bag = zip(alphabet.capitals + WILD, alphabet.bag.values(), strict=True)
    return {"values": dict(zip(alphabet.capitals, alphabet.values, strict=True)), "bag": dict(bag)}


def _by_tile(numbers: str) -> dict[str, int]:
    """Pair these numbers with the tiles A to Z, and a 27th with the blank."""
    return dict(zip(ENGLISH.capitals + WILD, map(int, numbers.split()), strict=False))


SCRABBLE = RuleSet(
    name="scrabble",
    layout=(
        "=..:...=...:..=",
        ".-...;...;...-.",
        "..-...:.:...-..",
        ":..-...:...-..:",
        "....-.....-....",
        ".;...;...;...;.",
        "..:...:.:...:..",
        "=..:...*...:..=",
        "..:...:.:...:..",
        ".;...;...;...;.",
        "....-.....-....",
        ":..-...:...-..:",
        "..-...:.:...-..",
        ".-...;...;...-.",
        "=..:...=...:..=",
    ),
    **_tiles_of(ENGLISH),
)

# These data come from third-party descriptions of Words with Friends, and were not checked
# against the app.
WWF = RuleSet(
    name="wwf",
    layout=(
        "...=..;.;..=...",
        "..:..-...-..:..",
        ".:..:.....:..:.",
        "=..;...-...;..=",
        "..:...:.:...:..",
        ".-...;...;...-.",
        ";...:.....:...;",
        "...-...*...-...",
        ";...:.....:...;",
        ".-...;...;...-.",
        "..:...:.:...:..",
        "=..;...-...;..=",
        ".:..:.....:..:.",
        "..:..-...-..:..",
        "...=..;.;..=...",
    ),
    values=_by_tile("1 4 4 2 1 4 3 3 1 10 5 2 4 2 1 4 10 1 1 1 2 5 4 8 3 10"),
    bag=_by_tile("9 2 2 5 13 2 3 4 8 1 1 4 2 5 8 2 1 6 5 7 4 2 2 1 2 1 2"),
    bingo=35,
    start_word_multiplier=1,
    exchange_needs=1,
    scoreless_to_end=3,
    scoreless_to_end_at_nil=20,  # The real game would go on for ever.
)

GAMES = {rules.name: rules for rules in (SCRABBLE, WWF)}
