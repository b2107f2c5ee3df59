"""A fill: what every engine returns."""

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
    """A finished row. `optimal` says that it is proved best; no fill scores above `bound`."""

    pattern: str
    row: str
    score: float
    words: tuple[PlacedWord, ...]
    optimal: bool = True
    bound: float | None = None  # set where a proof was left unfinished
    wild_cells: tuple[int, ...] = ()  # with limited tiles: where `?` tiles stand, counted from 0
    tiles_left: str | None = None
    engine: str | None = field(default=None, compare=False, repr=False)  # if two of them raced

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
