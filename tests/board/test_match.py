"""Many games, and what they show."""

from dataclasses import replace

import numpy as np

from rowsolver.board import Board, greedy, leave, play_games
from rowsolver.board.game import Game
from rowsolver.board.match import Match


def test_games_are_the_same_for_any_jobs(everyday, monkeypatch):
    monkeypatch.setattr("rowsolver.board.match.GAMES_TO_A_PROCESS", 1)
    alone, shared = (list(play_games(everyday, [greedy, leave], 50, jobs=jobs)) for jobs in (1, 2))
    assert alone == shared
    assert len({game.board for game in alone}) == 50


def test_intervals():
    match = Match("greedy,leave")
    for score in [400] * 60 + [300] * 40:
        match.add(Game((score, 350), 0, (), (), (), "", Board()))
    assert match.table()[1] == ("greedy", "360.0", "350.2 to 369.8", "60.0%", "50.2% to 69.1%")
    assert match.verdict() == (
        "greedy is ahead by 10.0 points a game (0.2 to 19.8). The difference is real."
    )


def test_those_who_draw_share_the_win():
    match = Match("greedy,greedy,leave")
    for scores in [(5, 5, 1), (1, 1, 1)]:
        match.add(Game(scores, 0, (), (), (), "", Board(), (0, 0, 0)))
    assert [row[3] for row in match.table()[1:]] == ["41.7%", "41.7%", "16.7%"]


def test_paired_games_swap_sides_so_that_equal_players_tie_exactly(everyday):
    games = list(play_games(everyday, [greedy, greedy], 6, paired=True))
    match = Match("greedy,greedy", paired=True)
    for game in games:
        match.add(replace(game, seconds=(len(game.turns), 0)))
    assert [g.scores for g in games[1::2]] == [g.scores[::-1] for g in games[::2]]
    assert match.verdict().endswith("by 0.0 points a game (0.0 to 0.0). That could be chance.")
    assert match.pace() == "A move took 2.00 s for greedy 1 and 0 us for greedy 2."


def test_a_real_difference_is_called_real(everyday):
    match, spreads = Match("human,greedy"), []
    for game in play_games(everyday, [lambda turn: None, greedy], 4):
        match.add(game)
        spreads.append(game.scores[1] - game.scores[0])
    mean, reach = np.mean(spreads), 3.182 * np.std(spreads, ddof=1) / 2
    assert match.verdict() == (
        f"greedy is ahead by {mean:.1f} points a game "
        f"({mean - reach:.1f} to {mean + reach:.1f}). The difference is real."
    )
