"""A fill is a finished row with its words and its score. Every engine returns one."""

from dataclasses import dataclass, field
from typing import NamedTuple


class PlacedWord(NamedTuple):
    """A word of a fill. `start` counts from 0."""

    word: str
    start: int
    score: float

    def __str__(self) -> str:
        return f"{self.word} at {self.start + 1} ({self.score})"


@dataclass(frozen=True, init=False)
class Fill:
    """A finished `row` for a `pattern`, with its `score` and its `words` from left to right.

    `optimal` says that it is proved best. If a search ran out of time, no fill scores above
    `bound`.

    With limited tiles, `wild_cells` are where the `?` tiles stand, counted from 0, and `tiles_left`
    has the unused tiles. If DP and CP-SAT ran side by side, `engine` names the one that finished.
    """

    pattern: str
    row: str
    score: float
    words: tuple[PlacedWord, ...]
    optimal: bool = True
    bound: float | None = None
    wild_cells: tuple[int, ...] = ()
    tiles_left: str | None = None
    engine: str | None = field(default=None, compare=False, repr=False)

    def __init__(
        self,
        pattern: str,
        row: str,
        score: float,
        words: tuple[PlacedWord, ...],
        optimal: bool = True,
        bound: float | None = None,
        wild_cells: tuple[int, ...] = (),
        tiles_left: str | None = None,
        engine: str | None = None,
    ) -> None:
        # A frozen dataclass's own constructor takes half as long as finding the fill.
        vars(self).update(
            pattern=pattern,
            row=row,
            score=score,
            words=words,
            optimal=optimal,
            bound=bound,
            wild_cells=wild_cells,
            tiles_left=tiles_left,
        )
        if engine:
            vars(self)["engine"] = engine

    def __str__(self) -> str:
        return f"{self.row} ({self.score})"
