"""Side rules: those that tie the words of a row together."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from rowsolver.errors import InputError
from rowsolver.rules import Rules
from rowsolver.scoring import SCRABBLE_BAG, WILD


@dataclass(frozen=True)
class SideRules:
    """With `no_repeats`, no word may stand twice. With `tiles`, blanks take only those tiles.

    `tiles` has letters and `?`, as in "aeeinrst??", or is "scrabble" for the standard bag.
    """

    no_repeats: bool = False
    tiles: str | None = None

    def __post_init__(self) -> None:
        if stray := re.search(r"[^a-zA-Z?_,\s]", self.tiles or ""):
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
        tiles = re.sub(r"[,\s]", "", self.tiles).lower().replace("_", WILD)
        supply = Counter(SCRABBLE_BAG if tiles == "scrabble" else tiles)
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
