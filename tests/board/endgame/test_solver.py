"""Endgames and swindles, against brute force and known values."""

import _thread
import json
import random
import threading
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rowsolver.board import SCRABBLE, Board, PlayFinder, Position, RuleSet, Scorer
from rowsolver.board.endgame.solver import SwindleTrials, search_endgame, swindle_searcher
from rowsolver.board.positions import load_position
from tests.board.oracle import brute_force
from tests.support import CASES, wait_until

SMALL, FULL = (
    [json.loads(line) for line in (CASES / name).read_text().splitlines()]
    for name in ("endgames.jsonl", "endgames_full.jsonl")
)


def points(rack):
    return sum(SCRABBLE.values.get(tile, 0) for tile in rack)


def value_of_line(scorer, position, line):
    """Plays the line through the Scorer, to the end of the game."""
    board, racks, value = position.board, [position.rack, position.other_rack], 0
    for ply, move in enumerate(line):
        if move:
            assert scorer.score(board, move, racks[ply % 2]).play == move
            board, racks[ply % 2] = board.after(move), move.leave
            value += (-1) ** ply * move.score
    scores = [1, *[0] * position.scoreless_turns, *(move.score if move else 0 for move in line)]
    assert not all(racks) or (scores[-7] and not any(scores[-6:]))
    return value + (1 if all(racks) else 2) * (points(racks[1]) - points(racks[0]))


@pytest.mark.filterwarnings("ignore:overflow")  # hashing means to, and warns with the JIT off
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.kernels), *range(1, 50)])
def test_against_brute_force(seed):
    rng = random.Random(seed)
    words = {"".join(rng.choices("abz", k=rng.choice([2, 2, 3, 3, 4]))) for _ in range(12)}
    squares = ["*", *rng.choices("....:;-=", k=15)]
    rules = RuleSet(
        ["".join(squares[n : n + 4]) for n in range(0, 16, 4)], SCRABBLE.values, SCRABBLE.bag
    )
    rows = tuple("".join(rng.choices("............ABZa", k=4)) for _ in range(4))
    racks = ["".join(sorted(rng.sample("AAABBZQ?", rng.randint(1, 3)))) for _ in range(2)]

    plays = cache(lambda rows, rack: brute_force(rows, rack, words, rules))

    @cache
    def best(rows, mine, theirs, scoreless):
        if scoreless == 6:
            return points(theirs) - points(mine)
        values = [-best(rows, theirs, mine, scoreless + 1)]
        for tiles, score in plays(rows, mine).items():
            new = dict(tiles)
            used = Counter("?" if tile.islower() else tile for tile in new.values())
            left = "".join((Counter(mine) - used).elements())
            after = tuple("".join(new.get((r, c), rows[r][c]) for c in range(4)) for r in range(4))
            turns = 0 if score else scoreless + 1
            values.append(
                score + (-best(after, theirs, left, turns) if left else 2 * points(theirs))
            )
        return max(values)

    position = Position(Board(rows, rules), *racks, scoreless_turns=seed % 6)
    result = search_endgame(PlayFinder(words, rules), position, jobs=1 + seed % 2)
    assert (result.value, result.proved) == (best(rows, *racks, seed % 6), True)
    assert value_of_line(Scorer(words), position, result.line) == result.value


def test_the_known_endgames(enable_words, enable_finder):
    finder, scorer = enable_finder, Scorer(enable_words)
    cases = [(case, turns) for case in SMALL for turns in range(5)]
    for case, turns in cases + [(case, 0) for case in FULL if case["exact"]]:
        position = replace(load_position(case["cgp"]), scoreless_turns=turns)
        result = search_endgame(finder, position)
        assert (result.value, result.proved) == (case["value"], True)
        assert value_of_line(scorer, position, result.line) == case["value"]


def test_a_limit_gives_a_whole_legal_line_that_is_not_called_proved(everyday, finder):
    position = load_position(FULL[0]["cgp"])
    for limit in ({"seconds": 1e-9}, {"nodes": 300}):
        result = search_endgame(finder, position, **limit)
        assert not result.proved
        assert value_of_line(Scorer(everyday), position, result.line) == result.value
    assert search_endgame(finder, position, nodes=300) == result


def test_ctrl_c_ends_the_search(enable_finder):
    finder, position = enable_finder, load_position(FULL[-1]["cgp"])
    search_endgame(finder, position, nodes=1)
    before = set(threading.enumerate())
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        search_endgame(finder, position, jobs=2)
    wait_until(lambda: set(threading.enumerate()) <= before, 20)


def test_the_command_infers_the_other_rack(cli, enable_words):
    cgp = (CASES / "as_saved/end.cgp").read_text().replace("/FOPR", "/")
    [record] = cli("board", "endgame", cgp, "--words", enable_words.name, "--json").records
    assert [record[n] for n in ("value", "proved", "line", "other_rack")] == [
        28,
        True,
        ["3A AISLE"],
        "FOPR",
    ]
    best = cli("board", "best", cgp, "--words", enable_words.name, "--by", "equity", "--json")
    assert (best.records[0]["play"], best.records[0]["equity"]) == ("3A AISLE", 28)
    assert "bag still has 86" in cli("board", "endgame", "empty", "AEINR").err


class SwindleOracle:
    """A brute force in which the other player goes by equity.

    `ties` is min or max: how plays of equal equity turn out for me.
    """

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.words = {"".join(rng.choices("abz", k=rng.choice([2, 2, 3, 3]))) for _ in range(10)}
        squares = ["*", *rng.choices("......:-", k=15)]
        layout = ["".join(squares[n : n + 4]) for n in range(0, 16, 4)]
        self.rules = RuleSet(layout, SCRABBLE.values, SCRABBLE.bag)
        self.rows = *("".join(rng.choices("..........AB", k=4)) for _ in range(3)), "A..."
        self.finder = PlayFinder(self.words, self.rules)
        self.plays, self.mine = cache(self.plays), cache(self.mine)

    def plays(self, rows, rack):
        found = []
        for tiles, score in brute_force(rows, rack, self.words, self.rules).items():
            new = dict(tiles)
            after = tuple("".join(new.get((r, c), rows[r][c]) for c in range(4)) for r in range(4))
            left = "".join(sorted((Counter(rack) - Counter(new.values())).elements()))
            found.append((after, score, left))
        return found

    def mine(self, rows, mine, theirs, ties):
        is_stuck = not self.plays(rows, theirs)
        passing = (
            points(theirs) - points(mine) if is_stuck else self.theirs(rows, mine, theirs, ties)
        )
        return max(
            [passing]
            + [
                score + (self.theirs(after, left, theirs, ties) if left else 2 * points(theirs))
                for after, score, left in self.plays(rows, mine)
            ]
        )

    def theirs(self, rows, mine, theirs, ties):
        def equity(play):
            return play[1] - 2 * points(play[2]) - 10 * bool(play[2])

        plays = self.plays(rows, theirs) or [(rows, 0, theirs)]
        return ties(
            (self.mine(after, mine, left, ties) if left else -2 * points(mine)) - score
            for after, score, left in plays
            if equity((after, score, left)) == max(map(equity, plays))
        )


@pytest.mark.filterwarnings("ignore:overflow")  # hashing means to, and warns with the JIT off
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.kernels), *range(1, 30)])
def test_the_most_that_can_be_reached(seed):
    oracle = SwindleOracle(seed)
    racks = ["".join(sorted(oracle.rng.sample("AAABBZQ", oracle.rng.randint(2, 4)))) for _ in "12"]
    least, most = (7 + oracle.mine(oracle.rows, *racks, ties) for ties in (min, max))
    position = Position(Board(oracle.rows, oracle.rules), *racks, (10, 3))
    assert not swindle_searcher(oracle.finder).at(position).can_lead_by(most + 1, 10**6)
    searcher = swindle_searcher(oracle.finder).at(position)
    assert searcher.can_lead_by(least, 10**6)
    move = searcher.first_move()
    after = position.after(move)
    if move and move.leave:
        rest = oracle.theirs(after.board.rows, move.leave, racks[1], max)
        assert 7 + move.score + rest >= least


@pytest.mark.parametrize("seed", range(6))
def test_a_trial_with_the_last_tile_is_won_just_when_it_can_be(seed):
    oracle = SwindleOracle(seed)
    mine, theirs = "AABQQQZ", "ABBQQQQ"
    board = Board(oracle.rows, oracle.rules)
    move = oracle.finder.best(board, mine)
    kept, deal = (
        "".join(sorted(move.leave + "A")),
        np.array([[*map(SCRABBLE.tiles.index, "A" + theirs)]]),
    )
    least, most = (
        move.score + oracle.theirs(board.after(move).rows, kept, theirs, ties)
        for ties in (min, max)
    )

    def wins(lead):
        trials = SwindleTrials(oracle.finder, Position(board, mine, None, (lead, 0)), 10**6)
        return trials.wins(move, deal).tolist()

    assert (wins(1 - least), wins(-most)) == ([1], [0])
