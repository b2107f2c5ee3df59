"""The rules of the board game, as data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from rowsolver.errors import InputError
from rowsolver.limits import require_between
from rowsolver.scoring import LETTER_VALUES, SCRABBLE_BAG, WILD

TILES = ascii_uppercase + WILD
RACK_SIZE = 7
LARGEST_BOARD = 26  # columns are lettered
START = "*"

_LETTER_MULTIPLIERS = {":": 2, ";": 3}
_WORD_MULTIPLIERS = {"-": 2, "=": 3}


@dataclass(frozen=True)
class RuleSet:
    """A square `layout` of . (plain), : ; (letter x2, x3), - = (word x2, x3) and one * (start).

    `values` and `bag` are keyed by A to Z, and `bag` by ? too. `bingo` is the bonus for playing
    all seven tiles. An exchange needs `exchange_needs` tiles in the bag. A game ends after
    `scoreless_to_end` turns in a row without a score, or `scoreless_to_end_at_nil` at 0-0.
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

    def __post_init__(self) -> None:
        squares = "".join(self.layout)
        if not 2 <= self.size <= LARGEST_BOARD or {len(row) for row in self.layout} != {self.size}:
            raise InputError(f"the layout must be a square of 2 to {LARGEST_BOARD} rows")
        if not re.fullmatch(r"[-.:;=]*\*[-.:;=]*", squares):
            raise InputError("the layout must have only . : ; - = and exactly one *")
        if stray := set(self.bag) - set(TILES):
            raise InputError(f"the bag has {stray.pop()!r}, but tiles are A to Z and ?")
        for letter in ascii_uppercase:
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


def _by_tile(numbers: str) -> dict[str, int]:
    return dict(zip(TILES, map(int, numbers.split()), strict=False))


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
    values={letter.upper(): value for letter, value in LETTER_VALUES.items()},
    bag={tile.upper(): count for tile, count in SCRABBLE_BAG.items()},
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
