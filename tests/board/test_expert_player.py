"""The expert: its moves, its stages of trials, and its guesses at the other rack."""

import random
from collections import Counter
from functools import cache
from itertools import combinations, count
from random import Random
from statistics import fmean

import numpy as np
import pytest

from rowsolver.board import (
    SCRABBLE,
    WWF,
    Board,
    Exchange,
    GameState,
    PlayFinder,
    Position,
    RuleSet,
    Scorer,
    Turn,
    expert,
    expert_player,
    leave,
    play_game,
    solve_endgame,
    winning_chances,
)
from rowsolver.board.expert_player import Stage, _run_stage, likely_leaves
from rowsolver.board.movegen.leaves import leave_table
from tests.board.oracle import brute_force


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr("rowsolver.board.simulation.CANDIDATES", {0: 4})
    for least, (first, _, last) in expert_player.STAGES.items():
        brief = first._replace(trials=1), 4, last._replace(trials=1)
        monkeypatch.setitem(expert_player.STAGES, least, brief)
    monkeypatch.setattr(expert_player, "LEAVES", 40)


def played_on(finder, state, players, until=lambda state: False):
    state = state.copy()
    while not (state.is_over or until(state)):
        state.play(players[state.player](state.turn(finder)))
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
    assert expert(state.turn(finder)) == expert(other.turn(finder))


def test_it_swindles_in_a_lost_endgame_but_never_risks_a_win_or_a_tie(finder):
    state = game_at(finder, 4, 0)
    best = solve_endgame(finder, state.position())
    for final in (0, 1):
        assert expert(with_lead(state, final - best.value).turn(finder)) == best.line[0]
    lost = with_lead(state, -1 - best.value)
    assert expert(lost.turn(finder)) != best.line[0]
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


def staged(truth, prior, stage, scatter=0.0):
    """The estimates, and each move's number of trials. A deal's luck is the same for all."""
    rng, trials = np.random.default_rng(0), Counter()

    def run(number, dealt):
        trials[number] += len(dealt)
        return truth[number] + 0.2 * (-1.0) ** dealt + rng.normal(0, scatter, len(dealt))

    return _run_stage(run, [*range(len(truth))], count(), np.array(prior), stage), [
        trials[n] for n in range(len(truth))
    ]


def test_the_prior_counts_as_so_many_trials():
    chances, trials = staged([0.4, 0.6], [0.5, 0.2], Stage(1000, 48, 0))
    assert chances == pytest.approx([0.475, 0.3]) and trials == [16, 16]


def test_trials_go_to_the_close_rivals_and_overturn_the_prior():
    chances, trials = staged([0.5, 0.2, 0.52], [0.52, 0.5, 0.48], Stage(9999, 16, 0), scatter=0.1)
    assert chances.argmax() == 2 and chances[2] == pytest.approx(0.52, abs=0.02)
    assert trials[1] == 16 and trials[0] == trials[2] > 48


@pytest.mark.parametrize(
    ("chance", "least", "most"), [(0.5, 1000, 1250), (0.95, 285, 360), (1, 32, 32)]
)
def test_a_decided_game_gets_fewer_trials(chance, least, most):
    _, trials = staged([chance] * 2, [chance] * 2, Stage(1000, 16, 0.1))
    assert least <= sum(trials) <= most


@pytest.mark.parametrize(("margin", "is_kept"), [(0.04, True), (0.02, False)])
def test_a_move_within_the_margin_stays_in(margin, is_kept):
    _, trials = staged([0.5, 0.47], [0.5, 0.47], Stage(100, 16, margin))
    assert (trials[1] > 16) == is_kept


WORDS = ["at", "as", "ax", "ex", "ta", "ate", "eat", "sat", "tax", "sex", "axe", "tea", "seat"]


LAYOUT = ["..:..=", ".-...:", "..*..;", ":....-", "...;..", "=..:.."]


RULES = RuleSet(LAYOUT, SCRABBLE.values, Counter(A=7, E=7, S=4, T=7, X=3, V=4), exchange_needs=99)


def likelihood(rows, played, score):
    value = leave_table("scrabble", SCRABBLE.alphabet).value
    plays = {
        ("".join(sorted(dict(tiles).values())), points)
        for tiles, points in brute_force(rows, "".join(RULES.bag) * 4, WORDS, RULES).items()
    }

    @cache
    def of_sorted(kept):
        rack = Counter(played + kept)
        best = max(
            points + value("".join((rack - Counter(tiles)).elements()))
            for tiles, points in plays
            if Counter(tiles) <= rack
        )
        return (1 + 2 * (best - score - value(kept))) ** -3

    return lambda kept: of_sorted("".join(sorted(kept)))


def shares(weights):
    return {
        tile: sum(w * kept.count(tile) for kept, w in weights.items()) / weights.total()
        for tile in RULES.bag
    }


@pytest.mark.parametrize("seed", [14, 21])
def test_two_plays_against_every_deal(seed):
    finder, state, clues = PlayFinder(WORDS, RULES), GameState(RULES, seed), []
    for _ in range(3):
        before, move = state.board, leave(state.turn(finder))
        played = "".join(before.new_tiles(move).values())
        clues.append((played, likelihood(before.rows, played, move.score)))
        state.play(move)
    (first, earlier), _, (last, later) = clues
    turn = state.turn(finder)
    ways = Counter(map("".join, combinations(turn.unseen, 7 - len(last))))
    from_the_last = Counter({kept: count * later(kept) for kept, count in ways.items()})
    from_both = Counter(
        {
            kept: weight * fmean(map(earlier, combinations(last + kept, 7 - len(first))))
            for kept, weight in from_the_last.items()
        }
    )
    found = shares(Counter(likely_leaves(turn, 30_000, Random(0))))
    assert found == pytest.approx(shares(from_both), abs=0.06)
    assert found != pytest.approx(shares(from_the_last), abs=0.06)


def test_a_bingo_an_exchange_or_a_pass_tells_nothing(finder):
    start = GameState()
    start.racks = ("AEINRST", start.racks[1])
    assert likely_leaves(start.turn(finder), 9, Random(0)) == [""]
    for move in (finder.best(start.board, "AEINRST"), Exchange("AE"), None):
        state = start.copy()
        state.play(move)
        assert likely_leaves(state.turn(finder), 9, Random(0)) == [""]


def test_nothing_is_inferred_once_the_same_tiles_could_have_scored_more(finder):
    start = GameState()
    start.racks = ("EIQTUVV", start.racks[1])
    plays = [play for play in finder.plays(start.board, "EIQTUVV") if play.leave == "VV"]
    for first, kept in ((plays[0], True), (plays[-1], False)):
        state = start.copy()
        state.play(first)
        state.play(None)
        state.play(finder.best(state.board, state.racks[0]))
        assert any(likely_leaves(state.turn(finder), 9, Random(0))) == kept
