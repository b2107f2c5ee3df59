"""The play finder, against brute force, the Scorer and known positions."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from rowsolver.board import (
    SCRABBLE,
    WWF,
    Board,
    Play,
    PlayFinder,
    RuleSet,
    Scorer,
    Turn,
    greedy,
    leave,
    play_games,
    read_position,
)
from rowsolver.board.movegen.finder import Equity
from rowsolver.board.movegen.leaves import tiles_kept
from rowsolver.board.movegen.lines import CROSSING, LETTER, NONE
from tests.board.oracle import brute_force
from tests.board.test_playouts import turns
from tests.support import CASES

RULES = json.loads((CASES / "board_rules.json").read_text())


POSITIONS = [
    json.loads(line) for line in (CASES / "board_positions.jsonl").read_text().splitlines()
]


def test_the_sixty_positions(enable_words, enable_finder):
    finder, scorer = enable_finder, Scorer(enable_words)
    assert len(POSITIONS) == 60
    for case in POSITIONS:
        board, rack = read_position(case["cgp"])
        assert (board, rack) == (Board(case["board"]), "".join(sorted(case["rack"])))
        scores = [play.score for play in finder.plays(board, rack)]
        assert (len(scores), sum(scores)) == (case["plays"], case["score_sum"])
        assert scores[0] == finder.best(board, rack).score == case["best_score"]
        assert scorer.score(board, case["best"], rack).play.score == case["best_score"]


@pytest.mark.parametrize(("values", "score"), [(SCRABBLE.values, 116), (WWF.values, 132)])
def test_the_worked_example(enable_words, values, score):
    rules = replace(WWF, values=values)
    finder, board = PlayFinder(enable_words, rules), Board(RULES["example"]["board"], rules)
    plays = finder.plays(board, "ABCHKNQ")
    assert (len(finder.anchors(board)), len(plays)) == (53, 370)
    assert (str(plays[0]), plays[0].score, plays[0].leave) == ("8D BACKBENCH", score, "Q")


def test_the_scorer_and_the_unpruned_search_agree_on_real_positions(everyday, finder):
    scorer = Scorer(everyday)
    for case in POSITIONS:
        board, rack = Board(case["board"]), case["rack"]
        for by in ("score", "equity"):
            plays = finder.plays(board, rack, by)
            assert finder.best(board, rack, by) == (plays[0] if plays else None)
        for play in plays[:: len(plays) // 100 + 1]:
            assert scorer.score(board, play, rack).play == play


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(60))
def test_against_brute_force(seed):
    rng = random.Random(seed)
    size = rng.choice([3, 5, 7])
    words = {"".join(rng.choices("abz", k=rng.choice([1, 2, 2, 3, 3, 4, 5, 7]))) for _ in range(25)}
    squares = rng.choices("....:;-=", k=size * size)
    squares[rng.randrange(size * size)] = "*"
    layout = ["".join(squares[row * size :][:size]) for row in range(size)]
    rules = RuleSet(layout, SCRABBLE.values, SCRABBLE.bag, 11, rng.choice([1, 2]))
    emptiness = "." * rng.choice([12, 30, 90]) + "ABZab" * bool(seed % 6)
    rows = ["".join(rng.choices(emptiness, k=size)) for _ in range(size)]
    rack = "".join(rng.sample("AAABBZZ??", rng.choice([1, 3, 7, 7])))

    board, finder, scorer = Board(rows, rules), PlayFinder(words, rules), Scorer(words)
    plays = finder.plays(board, rack)
    found = {frozenset(board.new_tiles(play).items()): play.score for play in plays}
    assert len(found) == len(plays)
    assert found == brute_force(rows, rack, words, rules)
    assert [scorer.score(board, play, rack).play for play in plays] == plays
    assert finder.best(board, rack) == (plays[0] if plays else None)


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(12))
def test_many_blanks_and_a_finder_that_is_used_again(seed):
    rng = random.Random(seed)
    words = {"".join(rng.choices("abqz", k=rng.randint(2, 6))) for _ in range(60)}
    layout = ["=.:..=", ".-..;.", ":.*...", "...-.:", ".;..-.", "=..:.="]
    rules = RuleSet(layout, SCRABBLE.values, {**SCRABBLE.bag, "?": 7}, 11, 2)
    finder = PlayFinder(words, rules)
    for blanks in (3, 0, 4, 2, 1):
        rows = ["".join(rng.choices("." * 20 + "ABQZa", k=6)) for _ in range(6)]
        board, rack = Board(rows, rules), ("?" * blanks + "".join(rng.sample("AABBQZ", 5)))[:5]
        plays = finder.plays(board, rack)
        found = {frozenset(board.new_tiles(play).items()): play.score for play in plays}
        assert len(found) == len(plays)
        assert found == brute_force(rows, rack, words, rules)
        assert finder.best(board, rack) == (plays[0] if plays else None)


def test_every_word_can_be_made_from_any_of_its_letters_and_the_rest_on_the_board(everyday):
    rules = replace(SCRABBLE, bag=dict.fromkeys(SCRABBLE.bag, 15))
    finder, rng = PlayFinder(everyday, rules), random.Random(0)
    for word in rng.sample([word.upper() for word in everyday if 2 < len(word) <= 15], 1500):
        gaps = rng.sample(range(len(word)), rng.randint(1, min(7, len(word) - 1)))
        row = "".join("." if n in gaps else letter for n, letter in enumerate(word))
        board = Board([row.ljust(15, "."), *["." * 15] * 14], rules)
        plays = finder.plays(board, "".join(word[n] for n in gaps))
        assert f"1A {word}" in map(str, plays)


def test_a_fraction_of_a_point_in_a_leave_decides_the_best_play(finder):
    rng = np.random.default_rng(0)
    for case in POSITIONS:
        board, rack = read_position(case["cgp"])
        tops = {play.leave: play.score for play in finder.plays(board, rack)[::-1]}
        for _ in range(3):  # each leave makes up for what its best play scores less
            values = rng.random(128) - [tops.get(tiles_kept(rack, n), 0) for n in range(128)]
            best = finder.plays_with(board, rack, values, 1)
            assert [finder.best_with(board, rack, values)] == best


def test_an_empty_list_has_no_plays():
    assert PlayFinder([]).plays(Board(), "AB") == []


def test_cross_checks_follow_tiles_as_they_come_and_go(everyday, finder):
    boards = [game.board for game in play_games(everyday, [greedy, greedy], 3)]
    for board in [*boards, Board(), boards[0]]:
        kept, fresh = (each.lines_of(board) for each in (finder, PlayFinder(everyday)))
        gaps = (fresh[LETTER] == NONE) & (fresh[CROSSING] > 0)
        assert (kept[:, gaps] == fresh[:, gaps]).all()


def test_the_best_by_equity_is_what_leave_plays(finder, cli):
    for turn in [*turns(finder, 1), Turn(Board(), "AIIIUUU", 86, 0, finder)]:
        equity = Equity(turn)
        moves = equity.ranked(None)
        worths = [round(equity.of(move), 6) for move in moves]
        assert (moves or [None])[0] == leave(turn)
        assert worths == sorted(worths, reverse=True)
    assert not isinstance(moves[0], Play)
    result = cli(
        "board", "best", "empty", "AIIIUUU", "--by", "equity", "--words", "everyday", "--json"
    )
    assert result.records[0]["play"] == str(moves[0])
