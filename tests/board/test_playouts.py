"""Trials, against the same games played in plain Python."""

from types import SimpleNamespace

import numpy as np
import pytest

from rowsolver.board import Board, GameState, Turn, leave, simulation
from rowsolver.board.movegen.finder import Equity
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.playouts import deals
from rowsolver.board.rules import SCRABBLE


def turns(finder, seed):
    state = GameState(seed=seed)
    while not state.is_over:
        turn = Turn(state.board, state.racks[state.player], len(state.bag), 0, finder)
        yield turn
        state.play(leave(turn))


def played_on(turn, move, deal):
    """A trial in plain Python. The order of a rack may break ties, so it is kept as dealt."""
    table, value = leave_table("scrabble", SCRABBLE.alphabet), turn.board.rules.value
    board, racks = (
        turn.board.after(move),
        [move.leave, "".join(deal.pop() for _ in range(min(7, len(deal))))],
    )
    spread, outlooks, passes = move.score, [table.value(move.leave), 0], 0
    racks[0] += "".join(deal.pop(0) for _ in range(min(7 - len(racks[0]), len(deal))))
    for ply in range(2 if turn.tiles_in_bag >= simulation.TO_THE_END_BELOW else 100):
        player = 1 - ply % 2
        if passes == 2 or not all(racks):
            break
        values = Equity(Turn(board, racks[player], len(deal), 0, turn.finder))._values
        play = turn.finder.best_with(board, racks[player], values)
        passes = 0 if play else passes + 1
        if play:
            board, spread = board.after(play), spread + (-1) ** player * play.score
            outlooks[player] = table.value(play.leave) * bool(deal)
            drawn = (deal.pop(-player) for _ in range(min(7 - len(play.leave), len(deal))))
            racks[player] = play.leave + "".join(drawn)
    left = sum(map(value, racks[1])) - sum(map(value, racks[0]))
    if not all(racks) or (passes == 2 and not deal):
        return spread + left * (1 if all(racks) else 2)
    return spread + outlooks[0] - outlooks[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_trial_is_the_game_played_on_by_equity(finder, seed):
    rng = np.random.default_rng(seed)
    for turn in turns(finder, seed):
        if move := finder.best(turn.board, turn.rack):
            deal = rng.permutation([*turn.unseen]).tolist()
            numbers = np.array([[SCRABBLE.tiles.index(tile) for tile in deal]])
            [spread] = simulation.playouts_of(turn).spreads(move, numbers)
            assert spread == pytest.approx(played_on(turn, move, deal))


def test_a_deal_gives_the_other_player_each_leave_in_turn():
    dealer = deals(
        SimpleNamespace(unseen="?AABEEIQRST", board=Board()), np.random.default_rng(0), ["?Q", "AA"]
    )
    texts = ["".join(SCRABBLE.tiles[tile] for tile in next(dealer)) for _ in range(4)]
    assert [text[-2:] for text in texts] == ["?Q", "AA"] * 2
    assert {"".join(sorted(text)) for text in texts} == {"?AABEEIQRST"} and len({*texts}) == 4
