"""Trials: dealing the unseen tiles, and playing on from a move by equity."""

import threading
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from rowsolver.board.board import Move, Play
from rowsolver.board.game import Turn
from rowsolver.board.movegen.buffers import new_buffers
from rowsolver.board.movegen.equity import leave_of
from rowsolver.board.movegen.finder import as_fields, compiled_board
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.movegen.lines import PLAY_FIELDS
from rowsolver.board.movegen.racks import new_rack
from rowsolver.board.position import without
from rowsolver.board.rules import RuleSet
from rowsolver.board.simulation.kernel import FirstMove, Playout, run_trials
from rowsolver.machine.instructions import Floats, Ints, ints

PLIES = 2  # after the candidate: the other's reply, and one's own next move
TO_THE_END = 100


def _numbers(tiles: str, rules: RuleSet) -> Ints:
    return np.array([rules.tiles.index(tile) for tile in tiles], np.int64)


def deals(turn: Turn, rng: np.random.Generator, leaves: Sequence[str] = ("",)) -> Iterator[Ints]:
    """Orders of the unseen tiles. The other rack is at the back, with each of `leaves` in turn."""
    for leave in cycle(leaves):
        rest, kept = (_numbers(n, turn.board.rules) for n in (without(turn.unseen, leave), leave))
        yield np.concatenate([rng.permutation(rest), kept])


class Playouts:
    """Runs trials of so many `plies`, on any thread."""

    def __init__(self, turn: Turn, plies: int) -> None:
        self._turn, self._leaves, self._plies = turn, leave_table(turn.board.rules), plies
        self._data, self._lines = compiled_board(turn.finder, turn.board)
        self._thread, self._candidates = threading.local(), dict[Move, FirstMove]()

    def spreads(self, move: Move, deals: Ints) -> Floats:
        """What the move gains in each deal."""
        own, spreads = vars(self._thread), np.empty(len(deals))
        if not own:
            racks, lines = (new_rack(), new_rack()), np.stack([self._lines] * 2)
            tenths = self._leaves.tenths
            own["playout"] = Playout(
                lines, racks, ints(2), np.zeros(2), ints(1, PLAY_FIELDS), tenths
            )
            own["buffers"] = new_buffers()
        if move not in self._candidates:
            self._candidates[move] = self._candidate(move)
        playout, buffers, candidate = own["playout"], own["buffers"], self._candidates[move]
        run_trials(self._data, playout, buffers, candidate, deals, self._plies, spreads)
        return spreads

    def _candidate(self, move: Move) -> FirstMove:
        fields = as_fields(self._turn.board, move) if isinstance(move, Play) else [0] * 5
        leave = leave_of(self._turn.rack, move)
        value = float(self._leaves.value(leave))
        return FirstMove(
            np.array(fields), _numbers(leave, self._turn.board.rules), value, self._lines
        )
