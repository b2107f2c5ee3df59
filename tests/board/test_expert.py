import random
from collections import Counter

import pytest

from rowsolver.board import (
    SCRABBLE,
    WWF,
    Board,
    GameState,
    PlayFinder,
    Position,
    RuleSet,
    Scorer,
    Turn,
    expert,
    leave,
    play_game,
    solve_endgame,
    winning_chances,
)
from rowsolver.board.game import turn_in
from rowsolver.board.players import expert as thinking
from rowsolver.board.state import position_of


@pytest.fixture(scope="module")
def finder(everyday):
    return PlayFinder(everyday)


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr("rowsolver.board.simulation.ranking.CANDIDATES", {0: 4})
    for least, (first, _, last) in thinking.STAGES.items():
        brief = first._replace(trials=1), 4, last._replace(trials=1)
        monkeypatch.setitem(thinking.STAGES, least, brief)
    monkeypatch.setattr(thinking, "LEAVES", 40)


def played_on(finder, state, players, until=lambda state: False):
    state = state.copy()
    while not (state.is_over or until(state)):
        state.play(players[state.player](turn_in(state, finder, "")))
    return state


def game_at(finder, seed, bag):
    """The first turn with no more than so many tiles in the bag."""
    return played_on(finder, GameState(seed=seed), [leave] * 2, lambda state: len(state.bag) <= bag)


def with_lead(state, lead):
    state = state.copy()
    state.scores = (300 + lead, 300)[:: 1 - 2 * state.player]
    return state


def spread_against_leave(finder, state, strategy):
    end = played_on(finder, state, [strategy, leave][:: 1 - 2 * state.player])
    totals = [*map(sum, zip(end.scores, end.adjustments, strict=True))]
    return totals[state.player] - totals[1 - state.player]


@pytest.mark.parametrize("rules", [SCRABBLE, WWF], ids=lambda rules: rules.name)
def test_its_games_are_legal_and_repeatable(everyday, rules, hasty):
    finder = PlayFinder(everyday, rules)
    first, again = (
        play_game(finder, [expert, leave], 3, scorer=Scorer(everyday)) for _ in range(2)
    )
    assert first == again != play_game(finder, [leave, leave], 3)


@pytest.mark.parametrize("bag", [60, 20, 7])
def test_it_never_sees_the_other_rack_or_the_bag(finder, bag, hasty):
    state = with_lead(game_at(finder, 1, bag), -20)
    other, hidden = state.copy(), (state.racks[1 - state.player] + state.bag)[::-1]
    other.racks = (state.racks[state.player], hidden[:7])[:: 1 - 2 * state.player]
    other.bag = hidden[7:]
    other.history = tuple(
        r if r.player == state.player else r._replace(rack="QQ", leave="Q") for r in state.history
    )
    assert expert(turn_in(state, finder, "")) == expert(turn_in(other, finder, ""))


def test_it_swindles_in_a_lost_endgame_but_never_risks_a_win_or_a_tie(finder):
    state = game_at(finder, 4, 0)
    best = solve_endgame(finder, position_of(state))
    for final in (0, 1):
        assert expert(turn_in(with_lead(state, final - best.value), finder, "")) == best.line[0]
    lost = with_lead(state, -1 - best.value)
    assert expert(turn_in(lost, finder, "")) != best.line[0]
    assert spread_against_leave(finder, lost, expert) > 0


def test_with_the_last_tile_it_takes_a_certain_win_that_equity_misses():
    missed = 0
    for rng in map(random.Random, range(40)):
        words = {"ab", *("".join(rng.choices("abz", k=rng.choice([2, 3, 3]))) for _ in range(4))}
        mine, unseen = ("".join(sorted(rng.choices("AABZEEE", k=n))) for n in (7, 8))
        rules = RuleSet(["*.:", "-..", "..;"], SCRABBLE.values, Counter("AB" + mine + unseen))
        board, lead = Board(("AB.", "...", "..."), rules), rng.randint(-20, 20)
        turn = Turn(board, mine, 1, lead, PlayFinder(words, rules))
        chances = winning_chances(turn.finder, Position(board, mine, None, (lead, 0)), top=999)
        if certain := [each.move for each in chances if each.move and each.low == 1]:
            assert expert(turn) in certain
            missed += leave(turn) not in certain
    assert missed


@pytest.mark.parametrize("bag", [30, 18, 10, 5, 2])
def test_it_keeps_a_triple_word_for_itself(bag):
    """AB across lets the other make ABZ. AT down keeps the B, and draws a Z to go with it."""
    tiles = Counter("ABTVVVVV" + "Z" * (7 + bag))
    rules = RuleSet(["*:=", "...", "..."], SCRABBLE.values, tiles, exchange_needs=99)
    finder = PlayFinder(["ab", "at", "abz"], rules)
    turn = Turn(Board(("A..", "...", "..."), rules), "BTVVVVV", bag, -70, finder)
    assert str(leave(turn)) == "1A AB"
    assert str(expert(turn)) == "A1 AT"


def test_a_turn_with_no_history_or_no_play_is_answered(finder, hasty):
    assert not expert(Turn(Board(), "AEINRST", 86, 0, finder)).leave
    assert expert(Turn(Board(), "VVWWQXZ", 86, 0, finder)).tiles
