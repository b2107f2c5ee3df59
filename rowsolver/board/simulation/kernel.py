"""Playing on from a candidate move, compiled: both sides choose by equity, from one deal.

For example, the candidate scores 30, the reply 24, and one's own next move 20. If the last leaves
are worth 5 and 2, this trial's spread is 30 - 24 + 20 + 5 - 2 = 29.
"""

from typing import NamedTuple

from rowsolver.board.movegen.buffers import BEST, HELD, WANTED, Buffers
from rowsolver.board.movegen.generator import generate
from rowsolver.board.movegen.leaves import Tenths, fill_leave_values
from rowsolver.board.movegen.lines import LEAVE, SCORE, START, GameData, copy_lines, make_play
from rowsolver.board.movegen.racks import Rack, fill_endgame_values, index_rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import Floats, Ints, Ints32
from rowsolver.machine.jit import helper, kernel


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
