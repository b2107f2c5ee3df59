from collections import Counter

import pytest

from rowsolver.board import (
    SCRABBLE,
    WWF,
    Board,
    Exchange,
    IllegalPlay,
    Play,
    PlayFinder,
    Scorer,
    Turn,
    greedy,
    leave,
    play_game,
    play_games,
)
from rowsolver.board.fit_leaves import fit
from rowsolver.board.match import Standing
from rowsolver.board.movegen.leaves import leave_table, tiles_kept


@pytest.fixture(scope="module")
def finder(everyday):
    return PlayFinder(everyday)


@pytest.mark.parametrize("rules", [SCRABBLE, WWF], ids=lambda rules: rules.name)
def test_every_play_passes_the_scorer_and_no_tile_is_lost_or_made(everyday, rules):
    scorer, exchanges = Scorer(everyday), 0
    for number, game in enumerate(play_games(everyday, [greedy, leave], 30, seed=1, rules=rules)):
        board, totals = Board(rules=rules), [0, 0]
        for step, turn in enumerate(game.turns):
            assert turn.player == (number + step) % 2
            if isinstance(turn.move, Play):
                assert scorer.score(board, turn.move, turn.rack).play == turn.move
                board = board.after(turn.move)
                totals[turn.player] += turn.move.score
            exchanges += isinstance(turn.move, Exchange)
        on_board = ["?" if tile.islower() else tile for tile in str(board) if tile.isalpha()]
        assert Counter([*on_board, *game.bag, *"".join(game.racks)]) == rules.bag
        left = [sum(rules.values.get(tile, 0) for tile in rack) for rack in game.racks]
        ends = [-left[player] if game.racks[player] else sum(left) for player in (0, 1)]
        assert game.scores == (totals[0] + ends[0], totals[1] + ends[1])
        assert all(game.racks) or not game.bag
    assert exchanges


@pytest.mark.parametrize("idle", [lambda turn: None, lambda turn: Exchange(turn.rack[:3])])
def test_six_scoreless_turns_end_the_game(finder, idle):
    game = play_game(finder, [idle, idle])
    assert (len(game.turns), len(game.bag)) == (6, 86)
    assert game.scores == tuple(-sum(map(SCRABBLE.value, rack)) for rack in game.racks)


@pytest.mark.parametrize("move", [Play(7, 7, True, "ZZZ"), Exchange("ZZ"), Exchange(""), "pass"])
def test_a_users_strategy_cannot_cheat(everyday, move):
    with pytest.raises(IllegalPlay, match="a strategy"):
        next(play_games(everyday, [lambda turn: move, greedy], 1))


def test_games_are_the_same_for_any_jobs(everyday, monkeypatch):
    monkeypatch.setattr("rowsolver.board.match.GAMES_TO_A_PROCESS", 1)
    alone, shared = (list(play_games(everyday, [greedy, leave], 50, jobs=jobs)) for jobs in (1, 2))
    assert alone == shared
    assert len({game.board for game in alone}) == 50


def test_leave_exchanges_a_bad_rack_only_while_it_may(finder):
    assert isinstance(leave(Turn(Board(), "IIIIUUV", 86, 0, finder)), Exchange)
    assert leave(Turn(Board(), "IIIIUUV", 6, 0, finder)) is None


def test_all_leaves_at_once_equal_each_alone():
    table, rack = leave_table(SCRABBLE), "?AEEQSU"
    each = [table.value(tiles_kept(rack, kept)) for kept in range(128)]
    assert table.values(rack).tolist() == pytest.approx(each)


def test_the_fit_learns_what_players_know(everyday):
    weights = fit(play_games(everyday, [leave, leave], 300, seed=2))
    assert weights["?"] > weights["S"] > 0 > weights["Q"]


def test_leave_wins_sixty_per_cent_on_seeds_it_was_not_fitted_on(enable_words):
    standing = Standing()
    for game in play_games(enable_words, [leave, greedy], 2000, seed=4444, jobs=None):
        standing.add(*game.scores)
    assert standing.win_rate()[0] >= 0.6


def test_intervals():
    standing = Standing()
    for score in [400] * 60 + [300] * 40:
        standing.add(score, 350)
    assert standing.win_rate() == pytest.approx((0.6, 0.5020, 0.6906), abs=1e-4)
    assert standing.scores.estimate() == pytest.approx((360, 9.770), abs=1e-3)


def test_a_strategy_is_told_its_own_lead(finder):
    leads = []

    def watched(turn):
        leads.append(turn.lead)
        return greedy(turn)

    game, totals, expected = play_game(finder, [watched, watched]), [0, 0], []
    for turn in game.turns:
        expected.append(totals[turn.player] - totals[1 - turn.player])
        totals[turn.player] += turn.score
    assert leads == expected
    assert leads[1] == -game.turns[0].score < 0
