"""Equity: a move's score, plus what the tiles that it keeps are worth."""

import numpy as np

from rowsolver.board.board import Exchange, Move, Play
from rowsolver.board.game import Turn
from rowsolver.board.movegen.finder import ranked_plays
from rowsolver.board.movegen.leaves import (
    TURN_COST,
    LeaveTable,
    endgame_values,
    leave_table,
    tiles_kept,
)
from rowsolver.board.position import points_of, without
from rowsolver.board.rules import RACK_SIZE

EXCHANGES = 5  # of up to 127, which would crowd out the plays of a bad rack
_SIZES = np.bitwise_count(np.arange(1 << RACK_SIZE))


class Equity:
    """The equities of one turn's moves. `leave` and `board best --by equity` both ask this."""

    def __init__(self, turn: Turn, table: LeaveTable | None = None) -> None:
        self._turn, self._table = turn, table or leave_table(turn.board.rules)
        rack, rules = turn.rack, turn.board.rules
        self._values = (
            self._table.values(rack) if turn.tiles_in_bag else endgame_values(rack, rules)
        )

    def of(self, move: Move) -> float:
        """With the bag empty, it counts on going out first, and so gaining for the other rack."""
        turn, leave = self._turn, leave_of(self._turn.rack, move)
        score = move.score if isinstance(move, Play) else 0
        if turn.tiles_in_bag:
            return score + self._table.value(leave)
        mine, theirs = (points_of(tiles, turn.board.rules) for tiles in (leave, turn.unseen))
        return score + 2 * (theirs - mine) - TURN_COST * bool(leave)

    def best(self) -> Move:
        turn = self._turn
        play = turn.finder.best_with(turn.board, turn.rack, self._values)
        for worth, exchange in self._exchanges(1):
            return play if play and self.of(play) >= worth else exchange
        return play

    def ranked(self, top: int | None) -> list[Play | Exchange]:
        """The plays and the best few exchanges, best first."""
        turn = self._turn
        moves: list[Play | Exchange]
        moves = [*ranked_plays(turn.finder, turn.board, turn.rack, self._values, top)]
        place = 0
        for worth, exchange in self._exchanges(EXCHANGES):
            while place < len(moves) and self.of(moves[place]) >= worth:
                place += 1
            moves.insert(place, exchange)
            place += 1
        return moves[:top]

    def _exchanges(self, count: int) -> list[tuple[float, Exchange]]:
        rack, limit, found = self._turn.rack, self._turn.exchange_limit, dict[str, float]()
        swapped = _SIZES[len(self._values) - 1 :: -1]
        worths = np.where((swapped > 0) & (swapped <= limit), self._values, -np.inf)
        while len(found) < count and worths[kept := int(worths.argmax())] > -np.inf:
            found.setdefault(tiles_kept(rack, ~kept), worths[kept])
            worths[kept] = -np.inf
        return [(worth, Exchange(tiles)) for tiles, worth in found.items()]


def leave_of(rack: str, move: Move) -> str:
    return move.leave if isinstance(move, Play) else without(rack, move.tiles if move else "")
