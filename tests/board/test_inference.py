"""What the other player kept, against Bayes's rule over every deal."""

from collections import Counter
from functools import cache
from itertools import combinations
from random import Random
from statistics import fmean

import pytest

from rowsolver.board import SCRABBLE, Exchange, GameState, PlayFinder, RuleSet, leave
from rowsolver.board.game import turn_in
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.simulation.inference import likely_leaves
from tests.board.oracle import brute_force

WORDS = ["at", "as", "ax", "ex", "ta", "ate", "eat", "sat", "tax", "sex", "axe", "tea", "seat"]
LAYOUT = ["..:..=", ".-...:", "..*..;", ":....-", "...;..", "=..:.."]
RULES = RuleSet(LAYOUT, SCRABBLE.values, Counter(A=7, E=7, S=4, T=7, X=3, V=4), exchange_needs=99)


def likelihood(rows, played, score):
    value = leave_table(SCRABBLE).value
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
        before, move = state.board, leave(turn_in(state, finder, ""))
        played = "".join(before.new_tiles(move).values())
        clues.append((played, likelihood(before.rows, played, move.score)))
        state.play(move)
    (first, earlier), _, (last, later) = clues
    turn = turn_in(state, finder, "")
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


def test_a_bingo_an_exchange_or_a_pass_tells_nothing(everyday):
    finder, start = PlayFinder(everyday), GameState()
    start.racks = ("AEINRST", start.racks[1])
    assert likely_leaves(turn_in(start, finder, ""), 9, Random(0)) == [""]
    for move in (finder.best(start.board, "AEINRST"), Exchange("AE"), None):
        state = start.copy()
        state.play(move)
        assert likely_leaves(turn_in(state, finder, ""), 9, Random(0)) == [""]


def test_nothing_is_inferred_once_the_same_tiles_could_have_scored_more(everyday):
    finder, start = PlayFinder(everyday), GameState()
    start.racks = ("EIQTUVV", start.racks[1])
    plays = [play for play in finder.plays(start.board, "EIQTUVV") if play.leave == "VV"]
    for first, kept in ((plays[0], True), (plays[-1], False)):
        state = start.copy()
        state.play(first)
        state.play(None)
        state.play(finder.best(state.board, state.racks[0]))
        assert any(likely_leaves(turn_in(state, finder, ""), 9, Random(0))) == kept
