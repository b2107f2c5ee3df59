"""A position: a board, and whatever else is known about the game at that point."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rowsolver.alphabet import ENGLISH, WILD
from rowsolver.board.board import EMPTY, Board, Exchange, Move, Play
from rowsolver.board.rules import RACK_SIZE, RuleSet


@dataclass(frozen=True)
class Position:
    """`rack` and the first of `scores` belong to the player on turn."""

    board: Board
    rack: str | None = None
    other_rack: str | None = None
    scores: tuple[int, int] = (0, 0)
    scoreless_turns: int = 0

    def seen(self) -> Counter[str]:
        """The tiles on the board and on the rack."""
        squares = "".join(self.board.rows).replace(EMPTY, "")
        return Counter(as_rack_tiles(squares) + (self.rack or ""))

    def unseen(self) -> str:
        """The tiles in the bag and on the other rack, in alphabetical order."""
        return "".join(sorted((Counter(self.board.rules.bag) - self.seen()).elements()))

    @property
    def tiles_in_bag(self) -> int:
        """While the bag has any, both racks are full, however little of them is given."""
        return max(0, len(self.unseen()) + len(self.rack or "") - 2 * RACK_SIZE)

    def after(self, move: Move) -> "Position":
        """As the other player finds it. The mover's draw is unknown, so they keep their leave."""
        board, leave, score = self.board, self.rack, 0
        if isinstance(move, Play):
            board, leave, score = board.after(move), move.leave, move.score
        elif isinstance(move, Exchange):
            leave = without(self.rack or "", move.tiles)
        scores = self.scores[1], self.scores[0] + score
        scoreless = 0 if score else self.scoreless_turns + 1
        return Position(board, self.other_rack, leave, scores, scoreless)

    def cgp(self) -> str:
        """On one line, as other programs read it."""
        rows = re.sub(r"\.+", lambda run: str(len(run[0])), "/".join(self.board.rows))
        racks = f"{self.rack or ''}/{self.other_rack or ''}"
        alphabet = self.board.rules.alphabet
        own = "" if alphabet == ENGLISH else f" ld {alphabet.label};"
        return f"{rows} {racks} {self.scores[0]}/{self.scores[1]} {self.scoreless_turns}{own}"

    def oddities(self) -> list[str]:
        """What no real game could have led to. It is allowed, but likely a slip."""
        found = []
        surplus = self.seen() + Counter(self.other_rack) - Counter(self.board.rules.bag)
        if surplus:
            tiles = ", ".join(f"{count} {tile}" for tile, count in sorted(surplus.items()))
            found.append(f"The position has more tiles than the bag: {tiles} too many.")
        if (pieces := _count_pieces(self.board)) > 1:
            found.append(f"The tiles on the board are in {pieces} separate pieces.")
        return found


def without(rack: str, tiles: str) -> str:
    return "".join((Counter(rack) - Counter(tiles)).elements())


def as_rack_tiles(squares: Iterable[str]) -> str:
    """The tiles of these squares, as a rack has them."""
    return "".join(tile if tile.isupper() else WILD for tile in squares)


def in_groups(tiles: str) -> str:
    """As in "AA B EEE"."""
    return " ".join(tile * count for tile, count in Counter(tiles).items())


def points_of(tiles: str | None, rules: RuleSet) -> int:
    return sum(map(rules.value, tiles or ""))


def _count_pieces(board: Board) -> int:
    left = {(r, c) for r, row in enumerate(board.rows) for c, t in enumerate(row) if t != EMPTY}
    pieces = 0
    while left:
        pieces += 1
        waiting = [left.pop()]
        while waiting:
            r, c = waiting.pop()
            touching = left & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}
            left -= touching
            waiting += touching
    return pieces
