"""The rules of the board game, as data."""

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
LARGEST_BOARD = 26  # columns are lettered
START = "*"

_LETTER_MULTIPLIERS = {":": 2, ";": 3}
_WORD_MULTIPLIERS = {"-": 2, "=": 3}


@dataclass(frozen=True)
class RuleSet:
    """A square `layout` of . (plain), : ; (letter x2, x3), - = (word x2, x3) and one * (start).

    `values` and `bag` are keyed by the alphabet's capitals, and `bag` by ? too. `bingo` is the
    bonus for playing all seven tiles. An exchange needs `exchange_needs` tiles in the bag. A game
    ends after `scoreless_to_end` scoreless turns in a row, or `scoreless_to_end_at_nil` at 0-0.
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
        require_between("exchange_needs", self.exchange_needs, 1)
        require_between("scoreless_to_end", self.scoreless_to_end, 1)
        require_between("scoreless_to_end_at_nil", self.scoreless_to_end_at_nil, 1)

    def with_alphabet(self, alphabet: Alphabet | str | Path) -> "RuleSet":
        """The same board, with that alphabet's values and bag. It may be a name or a file."""
        if (alphabet := load_alphabet(alphabet)) == self.alphabet:
            return self
        return replace(self, **_tiles_of(alphabet), alphabet=alphabet)

    @cached_property
    def tiles(self) -> str:
        """By the numbers that kernels know them by. The `?` always has the same one."""
        return self.alphabet.capitals.ljust(BOARD_LETTERS) + WILD

    @cached_property
    def are_squares(self) -> Callable[[str], object]:
        return re.compile(f"[.{self.alphabet.letters}{self.alphabet.capitals}]*").fullmatch

    @property
    def size(self) -> int:
        return len(self.layout)

    @property
    def start(self) -> tuple[int, int]:
        """The row and column of the square that the first play must cover."""
        return divmod("".join(self.layout).index(START), self.size)

    def value(self, tile: str) -> int:
        """A blank, whether `?` or a lower-case letter, is worth nothing."""
        return self.values[tile] if tile.isupper() else 0

    def multipliers(self, row: int, column: int) -> tuple[int, int]:
        """What a new tile on this square multiplies: its letter, and its words."""
        square = self.layout[row][column]
        word = self.start_word_multiplier if square == START else _WORD_MULTIPLIERS.get(square, 1)
        return _LETTER_MULTIPLIERS.get(square, 1), word


def _tiles_of(alphabet: Alphabet) -> dict[str, Any]:
    bag = zip(alphabet.capitals + WILD, alphabet.bag.values(), strict=True)
    return {"values": dict(zip(alphabet.capitals, alphabet.values, strict=True)), "bag": dict(bag)}


def _by_tile(numbers: str) -> dict[str, int]:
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

# From third-party descriptions of Words with Friends; not checked against the app.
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
    scoreless_to_end_at_nil=20,  # the game itself goes on for ever
)

GAMES = {rules.name: rules for rules in (SCRABBLE, WWF)}
