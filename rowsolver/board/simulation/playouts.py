"""Trials: dealing the unseen tiles, and playing on from a move by equity.

A kernel plays each trial. After it comes the Python that deals the tiles and calls it.
"""

import threading
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Move, Play
from rowsolver.board.game import Turn
from rowsolver.board.movegen.buffers import BEST, HELD, WANTED, Buffers, new_buffers
from rowsolver.board.movegen.equity import leave_of
from rowsolver.board.movegen.finder import as_fields, compiled_board
from rowsolver.board.movegen.generator import generate
from rowsolver.board.movegen.leaves import Tenths, fill_leave_values, leave_table
from rowsolver.board.movegen.lines import (
    LEAVE,
    PLAY_FIELDS,
    SCORE,
    START,
    GameData,
    copy_lines,
    make_play,
)
from rowsolver.board.movegen.racks import Rack, fill_endgame_values, index_rack, new_rack
from rowsolver.board.position import without
from rowsolver.board.rules import RACK_SIZE, RuleSet
from rowsolver.machine.instructions import Floats, Ints, Ints32, ints
from rowsolver.machine.jit import helper, kernel

# Playing on from a candidate move, compiled: both sides choose by equity, from one deal.
#
# For example, the candidate scores 30, the reply 24, and one's own next move 20. If the last leaves
# are worth 5 and 2, this trial's spread is 30 - 24 + 20 + 5 - 2 = 29.


class FirstMove(NamedTuple):
    play: Ints  # an exchange has no START
    leave: Ints  # its tiles
    leave_value: float
    lines: Ints32  # the board before it


class Playout(NamedTuple):
    """Where one thread plays. Player 0 made the candidate move."""

    lines: Ints32  # [after the candidate, now]
    racks: tuple[Rack, Rack]
    sizes: Ints
    outlooks: Floats  # what each player's last leave is worth
    best: Ints
    tenths: Tenths


@helper
def points_held(data: GameData, playout: Playout, player: int) -> int:
    points = 0
    for tile in playout.racks[player].tiles[: playout.sizes[player]]:
        points += data.values[tile]
    return points


@helper
def choose(data: GameData, playout: Playout, buffers: Buffers, player: int, has_bag: bool) -> bool:
    """Put the player's best play in `best`, if there is one."""
    rack, size = playout.racks[player], playout.sizes[player]
    index_rack(data, rack, size)
    if has_bag:
        fill_leave_values(playout.tenths, rack.tiles[:size], rack.leave_values)
    else:
        fill_endgame_values(rack, size)
    buffers.notes[HELD], buffers.notes[WANTED] = (1 << size) - 1, BEST
    return generate(data, playout.lines[1], rack, buffers, playout.best) > 0


@helper
def play_on(data: GameData, playout: Playout, buffers: Buffers, deal: Ints, plies: int) -> float:
    """The spread that player 0 gains, once their leave is on their rack.

    They draw from the deal's front and the other from its back, so that every candidate meets
    nearly the same tiles.
    """
    front, back, spread, passes, player = 0, len(deal), 0.0, 0, 1
    for ply in range(plies + 1):
        for drawer in (player, 1 - player):  # only the very first time has either of them room
            while playout.sizes[drawer] < RACK_SIZE and front < back:
                playout.racks[drawer].tiles[playout.sizes[drawer]] = deal[
                    back - 1 if drawer else front
                ]
                playout.sizes[drawer] += 1
                front, back = front + 1 - drawer, back - drawer
        if ply == plies or passes == 2 or not (playout.sizes[0] and playout.sizes[1]):
            break
        rack, play = playout.racks[player], playout.best[0]
        passes += 1
        if choose(data, playout, buffers, player, front < back):
            if ply < plies - 1:
                make_play(data, playout.lines[1], play)
            spread += (1 - 2 * player) * play[SCORE]
            playout.outlooks[player] = rack.leave_values[play[LEAVE]] * (front < back)
            passes = playout.sizes[player] = 0
            for tile in range(RACK_SIZE):
                if play[LEAVE] >> tile & 1:
                    rack.tiles[playout.sizes[player]] = rack.tiles[tile]
                    playout.sizes[player] += 1
        player = 1 - player
    mine, theirs = points_held(data, playout, 0), points_held(data, playout, 1)
    if not (playout.sizes[0] and playout.sizes[1]):
        return spread + 2 * (theirs - mine)
    if passes == 2 and front == back:
        return spread + theirs - mine
    return float(spread + playout.outlooks[0] - playout.outlooks[1])


@kernel
def run_trials(
    data: GameData,
    playout: Playout,
    buffers: Buffers,
    candidate: FirstMove,
    deals: Ints,
    plies: int,
    spreads: Floats,
) -> None:
    copy_lines(candidate.lines, playout.lines[0])
    if candidate.play[START]:
        make_play(data, playout.lines[0], candidate.play)
    for trial, deal in enumerate(deals):
        copy_lines(playout.lines[0], playout.lines[1])
        for place, tile in enumerate(candidate.leave):
            playout.racks[0].tiles[place] = tile
        playout.sizes[0], playout.sizes[1] = len(candidate.leave), 0
        playout.outlooks[0], playout.outlooks[1] = candidate.leave_value, 0
        spreads[trial] = candidate.play[SCORE] + play_on(data, playout, buffers, deal, plies)


# Trials: dealing the unseen tiles, and playing on from a move by equity.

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
