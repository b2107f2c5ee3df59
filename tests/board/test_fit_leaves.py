"""Fitting the values of leaves from self-play."""

from rowsolver.board import leave, play_games
from rowsolver.board.fit_leaves import fit


def test_the_fit_learns_what_players_know(everyday):
    weights = fit(play_games(everyday, [leave, leave], 300, seed=2))
    assert weights["?"] > weights["S"] > 0 > weights["Q"]
