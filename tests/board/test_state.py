import pytest

from rowsolver import InputError
from rowsolver.board import (
    WWF,
    Board,
    Exchange,
    GameState,
    PlayFinder,
    Turn,
    greedy,
    play_game,
    play_games,
)
from rowsolver.board.match import Match
from rowsolver.board.movegen.finder import compiled_board
from rowsolver.board.movegen.lines import CROSSING, LETTER, NONE


@pytest.fixture(scope="module")
def finder(everyday):
    return PlayFinder(everyday)


def test_a_state_is_played_on_copied_and_taken_back(finder):
    state = GameState(seed=1)
    state.play(finder.best(state.board, state.racks[0]))
    before, other = (str(state), state.racks, state.bag), state.copy()
    assert len(state.unseen) == 100 - 7 - len(state.board.last_squares)
    state.play(Exchange(state.racks[1][:3]))
    after = state.racks, state.bag
    assert (str(other), other.racks, other.bag) == before != (str(state), *after)
    state.take_back()
    assert (str(state), state.racks, state.bag) == before
    for each in (state, other):
        each.play(Exchange(each.racks[1][:3]))
        assert (each.racks, each.bag) == after
    state.take_back(), state.take_back()
    assert (state.board, state.history, state.scores) == (Board(), (), (0, 0))
    with pytest.raises(InputError, match="no move"):
        state.take_back()


def test_cross_checks_follow_tiles_as_they_come_and_go(everyday, finder):
    boards = [game.board for game in play_games(everyday, [greedy, greedy], 3)]
    for board in [*boards, Board(), boards[0]]:
        kept, fresh = (compiled_board(each, board)[1] for each in (finder, PlayFinder(everyday)))
        gaps = (fresh[LETTER] == NONE) & (fresh[CROSSING] > 0)
        assert (kept[:, gaps] == fresh[:, gaps]).all()


def test_words_with_friends_ends_after_three_scoreless_turns_unless_at_nil(everyday):
    def only_opens(turn):
        return None if turn.history else greedy(turn)

    finder = PlayFinder(everyday, WWF)
    assert len(play_game(finder, [only_opens, only_opens]).turns) == 4
    assert len(play_game(finder, [lambda turn: None] * 2).turns) == 20


def test_a_turn_tells_what_its_player_may_know_and_is_still_five_fields(finder):
    seen = []

    def watcher(turn):
        seen.append((turn, turn.random.random()))
        return greedy(turn)

    def swapper(turn):
        return Exchange(turn.rack[:2]) if len(turn.history) == 1 else greedy(turn)

    game = play_game(finder, [watcher, swapper], 5)
    numbers, turn = [number for _, number in seen], seen[2][0]
    assert len(turn) == len(Turn._fields) == 5
    assert len(turn.unseen) == turn.tiles_in_bag + 7
    assert turn.history[0::2] == game.turns[0:4:2]
    assert [(r.rack, r.leave) for r in turn.history[1::2]] == [("", "")] * 2
    assert (turn.history[1].move, turn.history[3].move.leave) == (Exchange(".."), "")
    play_game(finder, [watcher, swapper], 5)
    assert [number for _, number in seen] == numbers * 2 and len(set(numbers)) == len(numbers)


def test_paired_games_swap_sides_so_that_equal_players_tie_exactly(everyday):
    games, match = list(play_games(everyday, [greedy, greedy], 6, paired=True)), Match(paired=True)
    for game in games:
        match.add(game)
    assert [g.scores for g in games[1::2]] == [g.scores[::-1] for g in games[::2]]
    assert (match.spread.count, match.spread.estimate()) == (3, (0, 0))
    assert match.verdict(["a", "b"]).endswith("could be chance.")
    assert match.standings[0].moves == sum(len(game.turns) for game in games) / 2


def test_a_real_difference_is_called_real(everyday):
    match = Match(paired=False)
    for game in play_games(everyday, [lambda turn: None, greedy], 4):
        match.add(game)
    mean, reach = match.spread.estimate()
    assert match.verdict(["idle", "greedy"]) == (
        f"greedy is ahead by {-mean:.1f} points a game "
        f"({-mean - reach:.1f} to {reach - mean:.1f}). The difference is real."
    )
