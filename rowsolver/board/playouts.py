"""The trials of a simulation: deal the unseen tiles, and let both sides play on from a move by
equity.

A *ply* is one player's turn. For example, the candidate move scores 30, the reply 24, and one's own
next move 20. If the last leaves are worth 5 and 2, this trial's spread is 30 - 24 + 20 + 5 - 2 =
29.

A kernel plays the trials. After it comes the Python that deals the tiles and calls it.
"""

import threading
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from rowsolver.board.board import Move, leave_of, score_of, without
from rowsolver.board.game import Turn
from rowsolver.board.movegen.generator import generate
from rowsolver.board.movegen.leaves import Tenths, fill_leave_values
from rowsolver.board.movegen.lines import LEAVE, PLAY_FIELDS, SCORE, GameData, copy_lines, make_play
from rowsolver.board.movegen.racks import (
    BEST,
    HELD,
    WANTED,
    Buffers,
    Rack,
    fill_endgame_values,
    index_rack,
    new_buffers,
    new_rack,
)
from rowsolver.board.rules import RACK_SIZE, RuleSet
from rowsolver.machine.instructions import Floats, Ints, Ints32, ints
from rowsolver.machine.jit import helper, kernel

PLIES = 2  # A short trial has the other player's reply, and one's own next move.
TO_THE_END = 100  # No game lasts for so many plies.


# The kernel


class FirstMove(NamedTuple):
    """The candidate move, with which every trial begins. `lines` is the board after it."""

    lines: Ints32
    score: int
    leave: Ints
    leave_value: float


class Playout(NamedTuple):
    """The arrays in which one thread plays. Player 0 is the one who made the candidate move.

    lines         The board of the trial that is under way.
    racks, sizes  Each player's rack, and how many tiles it has.
    leave_worths  What each player's last leave is worth.
    best          Room for the play that is chosen.
    tenths        The table of leave values.
    """

    lines: Ints32
    racks: tuple[Rack, Rack]
    sizes: Ints
    leave_worths: Floats
    best: Ints
    tenths: Tenths


@helper
def points_held(data: GameData, playout: Playout, player: int) -> int:
    """Return the points on a player's rack."""
    points = 0
    for tile in playout.racks[player].tiles[: playout.sizes[player]]:
        points += data.values[tile]
    return points


@helper
def choose(data: GameData, playout: Playout, buffers: Buffers, player: int, has_bag: bool) -> bool:
    """Put the player's best play by equity in `playout.best`, and return whether there is one."""
    rack, size = playout.racks[player], playout.sizes[player]
    index_rack(data, rack, size)
    if has_bag:
        fill_leave_values(playout.tenths, rack.tiles[:size], rack.leave_values)
    else:
        fill_endgame_values(rack, size)
    buffers.control[HELD], buffers.control[WANTED] = (1 << size) - 1, BEST
    return generate(data, playout.lines, rack, buffers, playout.best) > 0


@helper
def play_on(data: GameData, playout: Playout, buffers: Buffers, deal: Ints, plies: int) -> float:
    """Play so many plies after the candidate, and return the spread that player 0 gains in them.

    Player 0 draws from the front of the deal, and the other from its back, so that every candidate
    meets nearly the same tiles.
    """
    front, back, spread, passes, player = 0, len(deal), 0.0, 0, 1
    for ply in range(plies + 1):
        for drawer in (player, 1 - player):  # Only on the first ply can both have room to draw.
            while playout.sizes[drawer] < RACK_SIZE and front < back:
                drawn = deal[back - 1 if drawer else front]
                playout.racks[drawer].tiles[playout.sizes[drawer]] = drawn
                playout.sizes[drawer] += 1
                front, back = front + 1 - drawer, back - drawer
        if ply == plies or passes == 2 or not (playout.sizes[0] and playout.sizes[1]):
            break
        rack, play = playout.racks[player], playout.best[0]
        passes += 1
        if choose(data, playout, buffers, player, front < back):
            if ply < plies - 1:
                make_play(data, playout.lines, play)
            spread += (1 - 2 * player) * play[SCORE]
            playout.leave_worths[player] = rack.leave_values[play[LEAVE]] * (front < back)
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
    return float(spread + playout.leave_worths[0] - playout.leave_worths[1])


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
    """Play a trial for each of the deals, and put what the candidate gains in `spreads`."""
    for trial, deal in enumerate(deals):
        copy_lines(candidate.lines, playout.lines)
        for place, tile in enumerate(candidate.leave):
            playout.racks[0].tiles[place] = tile
        playout.sizes[0], playout.sizes[1] = len(candidate.leave), 0
        playout.leave_worths[0], playout.leave_worths[1] = candidate.leave_value, 0
        spreads[trial] = candidate.score + play_on(data, playout, buffers, deal, plies)


# Dealing the tiles, and calling the kernel


def _numbers(tiles: str, rules: RuleSet) -> Ints:
    """Return tiles as the numbers by which kernels know them."""
    return np.array([rules.tiles.index(tile) for tile in tiles], np.int64)


def deals(turn: Turn, rng: np.random.Generator, leaves: Sequence[str] = ("",)) -> Iterator[Ints]:
    """Yield random orders of the unseen tiles, without end.

    The other player's rack is at the back, and includes each of the `leaves` in turn.
    """
    for leave in cycle(leaves):
        rest, kept = (_numbers(n, turn.board.rules) for n in (without(turn.unseen, leave), leave))
        yield np.concatenate([rng.permutation(rest), kept])


class Playouts:
    """Runs trials of so many `plies` from one turn. Several threads may use it at once."""

    def __init__(self, turn: Turn, plies: int) -> None:
        self._turn, self._plies = turn, plies
        self._thread, self._first_moves = threading.local(), dict[Move, FirstMove]()

    def spreads(self, move: Move, deals: Ints) -> Floats:
        """Return the spread that a move gains in each of the deals."""
        if move not in self._first_moves:
            self._first_moves[move] = self._as_first_move(move)
        finder, first, own = self._turn.finder, self._first_moves[move], self._thread
        if not vars(own):  # Each thread needs arrays of its own to work in.
            own.buffers = new_buffers()
            own.playout = Playout(
                lines=first.lines.copy(),
                racks=(new_rack(), new_rack()),
                sizes=ints(2),
                leave_worths=np.zeros(2),
                best=ints(1, PLAY_FIELDS),
                tenths=finder.leaves.tenths,
            )
        spreads = np.empty(len(deals))
        run_trials(finder.data, own.playout, own.buffers, first, deals, self._plies, spreads)
        return spreads

    def _as_first_move(self, move: Move) -> FirstMove:
        """Make a move, and return the result as the kernel takes it."""
        finder, after = self._turn.finder, self._turn.position.after(move)
        leave = leave_of(self._turn.rack, move)
        tiles, value = _numbers(leave, finder.rules), float(finder.leaves.value(leave))
        return FirstMove(finder.lines_of(after.board), score_of(move), tiles, value)
