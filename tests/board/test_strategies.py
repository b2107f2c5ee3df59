"""The strategies that come with rowsolver, and the user's own."""

from pathlib import Path

import numpy as np
import pytest

from rowsolver.board import Board, Exchange, IllegalPlay, Play, Turn, greedy, leave, play_games


def test_leave_exchanges_a_bad_rack_only_while_it_may(finder):
    assert isinstance(leave(Turn(Board(), "IIIIUUV", 86, 0, finder)), Exchange)
    assert leave(Turn(Board(), "IIIIUUV", 6, 0, finder)) is None


def test_leave_wins_sixty_per_cent_on_seeds_it_was_not_fitted_on(enable_words):
    games = play_games(enable_words, [leave, greedy], 2000, seed=4444, jobs=None)
    signs = np.sign([game.scores[0] - game.scores[1] for game in games])
    assert (signs.mean() + 1) / 2 >= 0.6


@pytest.mark.parametrize("move", [Play(7, 7, True, "ZZZ"), Exchange("ZZ"), Exchange(""), "pass"])
def test_a_users_strategy_cannot_cheat(everyday, move):
    with pytest.raises(IllegalPlay, match="a strategy"):
        next(play_games(everyday, [lambda turn: move, greedy], 1))


WORDS = ["--words", "scowl-20"]


def test_a_strategy_in_a_file_named_like_a_library_and_six_passes(cli):
    Path("random.py").write_text("def idle(turn): return None")
    assert (
        cli("board", "play", *WORDS, "--players", "random.py:idle,random:idle", "--gcg", "g").status
        == 0
    )
    *_, last_pass, one, other = Path("g/game-1.gcg").read_text().splitlines()
    assert (last_pass[0], one[:2], other[:2]) == (">", " >", " >")
