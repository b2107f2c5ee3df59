"""Swindles: endgames that are won if the other player goes by equity, whatever best play gives.

For example, one tile may make a place for the rest of my rack. A player who looks ahead blocks it,
but one who takes the most equity now leaves it open.
"""

from functools import cache, partial

import numpy as np

from rowsolver.board.board import Move
from rowsolver.board.endgame.solver import Searcher
from rowsolver.board.game import turn_in
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.state import GameState, position_of
from rowsolver.machine.instructions import Floats, Ints, ints

HOPELESS = 50  # points short, by the likeliest line: a trial then searches no further
_TABLE_ENTRIES = 1 << 17


def swindle(finder: PlayFinder, position: Position, goal: int, nodes: int) -> list[Move]:
    """The first move of a line that ends `goal` points ahead. It may be None, so it is listed."""
    searcher = _searcher(finder)
    return [searcher.first_move()] if _reaches(searcher, position, goal, nodes, np.inf) else []


def _searcher(finder: PlayFinder) -> Searcher:
    return Searcher(finder, ints(_TABLE_ENTRIES, 2), plain_replies=True)


def _reaches(
    searcher: Searcher, position: Position, goal: int, nodes: int, hopeless: float
) -> bool:
    searcher.at(position)
    goal -= position.scores[0] - position.scores[1]
    for found in searcher.deepened(partial(searcher.bound, goal), 0, nodes):
        value, is_sure = found or (goal - 1, True)
        if is_sure or not goal - hopeless < value < goal:
            break
    return value >= goal


class SwindleTrials:
    """Trials in which both go by equity until the bag is empty, and the mover then searches."""

    def __init__(self, finder: PlayFinder, position: Position, nodes: int) -> None:
        self._finder, searcher = finder, _searcher(finder)
        self._start = start = GameState(finder.rules)
        start.board, start.racks = position.board, (position.rack or "", "")
        start.scores, start.scoreless_turns = position.scores, position.scoreless_turns
        # With few tiles, the same deals and the same endgames come up again and again.
        self._trial = cache(self._play_on)
        self._can_win = cache(lambda end: _reaches(searcher, end, 1, nodes, HOPELESS))

    def wins(self, move: Move, deals: Ints) -> Floats:
        """1 for each deal that the move wins, and else 0."""
        texts = ("".join(self._finder.rules.tiles[tile] for tile in deal) for deal in deals)
        trials = (self._trial(move, t[:-RACK_SIZE], "".join(sorted(t[-RACK_SIZE:]))) for t in texts)
        return np.fromiter(trials, float)

    def _play_on(self, move: Move, bag: str, other_rack: str) -> bool:
        state = self._start.copy()
        state.bag, state.racks = bag, (state.racks[0], other_rack)
        state.play(move)
        while not state.is_over and (state.bag or state.player):
            state.play(Equity(turn_in(state, self._finder, "")).best())
        if not state.is_over:
            return self._can_win(position_of(state))
        mine, theirs = map(sum, zip(state.scores, state.adjustments, strict=True))
        return mine > theirs
