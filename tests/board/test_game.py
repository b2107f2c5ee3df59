"""One game: its state, its end, and what a strategy is told."""

import json
from collections import Counter

import pytest

from rowsolver import InputError
from rowsolver.board import (
    SCRABBLE,
    WWF,
    Board,
    Exchange,
    GameState,
    Play,
    PlayFinder,
    RuleSet,
    Scorer,
    greedy,
    leave,
    play_game,
    play_games,
)
from rowsolver.board.gcg import read_gcg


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


def test_words_with_friends_ends_after_three_scoreless_turns_unless_at_nil(everyday):
    def only_opens(turn):
        return None if turn.history else greedy(turn)

    finder = PlayFinder(everyday, WWF)
    assert len(play_game(finder, [only_opens, only_opens]).turns) == 4
    assert len(play_game(finder, [lambda turn: None] * 2).turns) == 20


def test_a_turn_tells_what_its_player_may_know(finder):
    seen = []

    def watcher(turn):
        seen.append((turn, turn.random.random()))
        return greedy(turn)

    def swapper(turn):
        return Exchange(turn.rack[:2]) if len(turn.history) == 1 else greedy(turn)

    game = play_game(finder, [watcher, swapper], 5)
    numbers, turn = [number for _, number in seen], seen[2][0]
    assert len(turn.unseen) == turn.tiles_in_bag + 7
    assert turn.history[0::2] == game.turns[0:4:2]
    assert [(r.rack, r.leave) for r in turn.history[1::2]] == [("", "")] * 2
    assert (turn.history[1].move, turn.history[3].move.leave) == (Exchange(".."), "")
    play_game(finder, [watcher, swapper], 5)
    assert [number for _, number in seen] == numbers * 2 and len(set(numbers)) == len(numbers)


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


@pytest.mark.parametrize("count", [3, 4])
def test_three_and_four_players(cli, finder, count):
    seen = []
    players = [lambda turn: seen.append(turn) or greedy(turn), *[leave] * (count - 1)]
    game = play_game(finder, players, number=2)
    assert [turn.player for turn in game.turns] == [
        n % count for n in range(2, len(game.turns) + 2)
    ]
    assert {record.player for record in seen[-1].history if record.rack} == {0}
    left = [sum(map(SCRABBLE.value, rack)) for rack in game.racks]
    assert game.adjustments == tuple(
        -n if r else sum(left) for n, r in zip(left, game.racks, strict=True)
    )
    names = ",".join(["leave"] * count)
    scores = json.loads(
        cli(
            "board",
            "play",
            "--words",
            "scowl-20",
            "--seed",
            5,
            "--players",
            names,
            "--gcg",
            "out",
            "--json",
        ).out
    )["scores"]
    assert [*read_gcg("out/game-1.gcg", SCRABBLE).events[-1].totals] == scores
    assert (
        "needs a game of two"
        in cli(
            "board", "play", "--words", "scowl-20", "--seed", 5, "--players", "expert,leave,leave"
        ).err
    )


@pytest.mark.parametrize(("in_the_bag", "most"), [(6, 0), (7, 7), (8, 7)])
def test_an_exchange_needs_seven_tiles_in_the_bag(in_the_bag, most):
    rules, limits = RuleSet(SCRABBLE.layout, SCRABBLE.values, {"E": 14 + in_the_bag}), set()
    play_game(PlayFinder(["cat"], rules), [lambda turn: limits.add(turn.exchange_limit)] * 2)
    assert limits == {most}
