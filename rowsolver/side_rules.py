"""Side rules: those that tie the words of a row together."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from rowsolver.alphabet import WILD
from rowsolver.errors import InputError
from rowsolver.rules import Rules


@dataclass(frozen=True)
class SideRules:
    """With `no_repeats`, no word may stand twice. With `tiles`, blanks take only those tiles.

    `tiles` has letters and `?`, as in "aeeinrst??", or is "scrabble" for the alphabet's bag.
    """

    no_repeats: bool = False
    tiles: str | None = None

    def __post_init__(self) -> None:
        if stray := re.search(r"[^\w\u0300-\u036f?,\s]|\d", self.tiles or ""):
            raise InputError(
                f"the tiles have {stray[0]!r} at position {stray.start() + 1}, "
                "but a tile is a letter or '?'"
            )

    def __bool__(self) -> bool:
        return self.no_repeats or self.tiles is not None

    def supply(self, rules: Rules) -> Counter[str] | None:
        """How many there are of each tile; None if there is no limit."""
        if self.tiles is None:
            return None
        alphabet, typed = rules.alphabet, re.sub(r"[,\s]", "", self.tiles).replace("_", WILD)
        supply = Counter(alphabet.bag if typed.lower() == "scrabble" else alphabet.lower(typed))
        if strays := [tile for tile in supply if tile not in alphabet.bag]:
            raise InputError(f"the tiles have {strays[0]!r}, which is no letter of {alphabet}")
        if supply[WILD] and rules.score.letter_values is None:
            raise InputError(
                "a '?' tile forfeits its letter points, so the scoring function must tell them: "
                "set its letter_values to a dictionary, which is {} if letters have no points"
            )
        return supply

    def flags(self) -> list[str]:
        """As they are typed."""
        tiles = [] if self.tiles is None else ["--tiles", self.tiles]
        return ["--no-repeats"] * self.no_repeats + tiles

    def with_keywords(self, no_repeats: bool, tiles: str | None) -> SideRules:
        """Public methods also take each rule as a keyword of its own."""
        return SideRules(self.no_repeats or no_repeats, self.tiles if tiles is None else tiles)


NO_SIDE_RULES = SideRules()
