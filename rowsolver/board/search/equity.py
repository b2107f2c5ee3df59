"""Equity: a move's score, plus what the tiles that it keeps are worth."""

import numpy as np

from rowsolver.board.board import Exchange, Move, Play
from rowsolver.board.game import Turn
from rowsolver.board.position import points_of, without
from rowsolver.board.search.finder import ranked_plays
from rowsolver.board.search.leaves import (
    TURN_COST,
    LeaveTable,
    endgame_values,
    leave_table,
    tiles_kept,
)


class Equity:
    """The equities of one turn's moves. `leave` and `board best --by equity` both ask this."""

    def __init__(self, turn: Turn, table: LeaveTable | None = None) -> None:
        self._turn, self._table = turn, table or leave_table(turn.board.rules.name)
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
        exchange, worth = self._best_exchange()
        return play if not exchange or (play and self.of(play) >= worth) else exchange

    def ranked(self, top: int | None) -> list[Play | Exchange]:
        """The plays and the best exchange, best first."""
        turn = self._turn
        moves: list[Play | Exchange] = [
            *ranked_plays(turn.finder, turn.board, turn.rack, self._values, top)
        ]
        exchange, worth = self._best_exchange()
        if exchange:
            moves.insert(
                next((n for n, m in enumerate(moves) if self.of(m) < worth), len(moves)), exchange
            )
        return moves[:top]

    def _best_exchange(self) -> tuple[Exchange | None, float]:
        rack, limit = self._turn.rack, self._turn.exchange_limit
        if not limit:
            return None, 0
        swapped = len(rack) - np.bitwise_count(np.arange(len(self._values)))
        kept = int(np.where((swapped > 0) & (swapped <= limit), self._values, -np.inf).argmax())
        return Exchange(tiles_kept(rack, ~kept)), self._values[kept]


def leave_of(rack: str, move: Move) -> str:
    return move.leave if isinstance(move, Play) else without(rack, move.tiles if move else "")
