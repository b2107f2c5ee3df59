import statistics
from types import SimpleNamespace

import numpy as np
import pytest

from rowsolver.board import (
    Board,
    Exchange,
    GameState,
    Play,
    PlayFinder,
    Position,
    Turn,
    leave,
    simulate,
)
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.rules import SCRABBLE
from rowsolver.board.simulation import ranking as simulation
from rowsolver.board.simulation.playouts import Playouts, deals
from rowsolver.board.simulation.ranking import Plan, simulate_moves


@pytest.fixture(scope="module")
def finder(everyday):
    return PlayFinder(everyday)


def turns(finder, seed):
    state = GameState(seed=seed)
    while not state.is_over:
        turn = Turn(state.board, state.racks[state.player], len(state.bag), 0, finder)
        yield turn
        state.play(leave(turn))


def played_on(turn, move, deal):
    """A trial in plain Python. The order of a rack may break ties, so it is kept as dealt."""
    table, value = leave_table(SCRABBLE), turn.board.rules.value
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


def test_a_seed_gives_one_result_for_any_jobs_and_drops_what_is_clearly_behind(finder):
    turn = Turn(Board(), "ADEIRST", 86, 0, finder)
    moves = [Exchange("ST"), *finder.plays(turn.board, turn.rack, top=3)]
    alone, shared, other = (
        [each.estimate for each in simulate_moves(turn, moves, Plan(100, seed, jobs), False)]
        for seed, jobs in ((1, 1), (1, 3), (2, 1))
    )
    assert alone == shared != other
    assert (alone[0].trials, alone[-1].move, alone[-1].trials) == (100, Exchange("ST"), 16)
    assert abs(alone[0].spread - other[0].spread) < alone[0].reach + other[0].reach < 30


def test_the_command_never_sees_the_other_rack(cli):
    def ranking(other):
        cgp = f"15/15/15/15/15/15/15/7CAT5/15/15/15/15/15/15/15 EIQRSTU/{other} 0/0 0"
        records = cli(
            "board",
            "best",
            cgp,
            "--by",
            "simulation",
            "--trials",
            40,
            "--words",
            "everyday",
            "--json",
        ).records
        return [(r["play"], r["spread"], r["interval"], r["trials"]) for r in records]

    assert ranking("??EIRST") == ranking("IIUUVVW") == ranking("")
    assert all(low < spread < high for _, spread, (low, high), _ in ranking(""))


def test_a_deal_gives_the_other_player_each_leave_in_turn():
    dealer = deals(
        SimpleNamespace(unseen="?AABEEIQRST", board=Board()), np.random.default_rng(0), ["?Q", "AA"]
    )
    texts = ["".join(SCRABBLE.tiles[tile] for tile in next(dealer)) for _ in range(4)]
    assert [text[-2:] for text in texts] == ["?Q", "AA"] * 2
    assert {"".join(sorted(text)) for text in texts} == {"?AABEEIQRST"} and len({*texts}) == 4


def test_the_best_by_equity_is_what_leave_plays(finder, cli):
    for turn in [*turns(finder, 1), Turn(Board(), "AIIIUUU", 86, 0, finder)]:
        equity = Equity(turn)
        moves = equity.ranked(None)
        worths = [round(equity.of(move), 6) for move in moves]
        assert (moves or [None])[0] == leave(turn)
        assert worths == sorted(worths, reverse=True)
    assert not isinstance(moves[0], Play)
    result = cli(
        "board", "best", "empty", "AIIIUUU", "--by", "equity", "--words", "everyday", "--json"
    )
    assert result.records[0]["play"] == str(moves[0])


def test_the_interval_is_that_of_the_trials(finder, monkeypatch):
    spreads = np.array([10.0, 20.0, 60.0, 30.0])
    monkeypatch.setattr(Playouts, "spreads", lambda *_, **__: spreads)
    [estimate] = simulate(finder, Position(Board(), "ADEIRST"), candidates=1, trials=4)
    assert (estimate.spread, estimate.trials) == (30, 4)
    assert estimate.reach == pytest.approx(1.96 * statistics.stdev(spreads) / 2, 1e-3)
