"""Ranking moves by trials, and dropping those that fall behind."""

import statistics

import numpy as np
import pytest

from rowsolver.board import (
    Board,
    Exchange,
    Position,
    Turn,
    load_position,
    simulate,
    simulation,
    winning_chances,
)
from rowsolver.board.playouts import Playouts
from rowsolver.board.simulation import TrialOptions, eliminate, rank_by_trials


def test_a_seed_gives_one_result_for_any_jobs_and_drops_what_is_clearly_behind(finder, monkeypatch):
    turn = Turn(Board(), "ADEIRST", 86, 0, finder)
    moves = [Exchange("ST"), *finder.plays(turn.board, turn.rack, top=3)]
    monkeypatch.setattr(simulation, "candidates", lambda turn: moves)
    alone, shared, other = (
        [each.estimate for each in rank_by_trials(turn, 1, TrialOptions(100, seed, jobs))]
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


def test_the_interval_is_that_of_the_trials(finder, monkeypatch):
    spreads = np.array([10.0, 20.0, 60.0, 30.0])
    monkeypatch.setattr(Playouts, "spreads", lambda *_, **__: spreads)
    [estimate] = simulate(finder, Position(Board(), "ADEIRST"), candidates=1, trials=4)
    assert (estimate.spread, estimate.trials) == (30, 4)
    assert estimate.reach == pytest.approx(1.96 * statistics.stdev(spreads) / 2, 1e-3)


@pytest.mark.parametrize(("errors", "kept", "alive"), [(1.95, [], 2), (2.05, [], 1), (9, [0], 2)])
def test_a_move_is_dropped_past_two_standard_errors_behind_unless_it_is_kept(errors, kept, alive):
    """The luck of a deal is shared, so only the scatter of the differences counts."""
    luck, scatter = np.arange(16) * 100.0, np.array([1.0, -1.0] * 8)
    worths = np.array([luck - scatter - errors / 4, luck])
    [field] = eliminate(lambda *_: worths, iter(range(16)), np.zeros(2), 0, lambda _: 0, kept)
    assert len(field.alive) == alive


def test_a_simulated_chance_follows_the_score(finder):
    def chance(scores):
        cgp = f"15/15/15/15/15/15/15/7CAT5/15/15/15/15/15/15/15 EINORUV/ {scores} 0"
        [best] = winning_chances(finder, load_position(cgp), top=1, trials=32)
        assert best.low < best.win < best.high and not best.proved
        return best.win

    assert chance("0/300") < 0.05 < 0.3 < chance("10/10") < 0.7 < 0.95 < chance("300/0")
