import _thread
import json
import random
import threading
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from rowsolver.board import SCRABBLE, Board, PlayFinder, RuleSet, Scorer
from rowsolver.board.endgame.solver import search_endgame
from rowsolver.board.formats.positions import parse_cgp
from rowsolver.board.position import Position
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


def test_the_known_endgames(enable_words):
    finder, scorer = PlayFinder(enable_words), Scorer(enable_words)
    cases = [(case, turns) for case in SMALL for turns in range(5)]
    for case, turns in cases + [(case, 0) for case in FULL if case["exact"]]:
        position = replace(parse_cgp(case["cgp"], SCRABBLE), scoreless_turns=turns)
        result = search_endgame(finder, position)
        assert (result.value, result.proved) == (case["value"], True)
        assert value_of_line(scorer, position, result.line) == case["value"]


def test_a_limit_gives_a_whole_legal_line_that_is_not_called_proved(everyday):
    finder, position = PlayFinder(everyday), parse_cgp(FULL[0]["cgp"], SCRABBLE)
    for limit in ({"seconds": 1e-9}, {"nodes": 300}):
        result = search_endgame(finder, position, **limit)
        assert not result.proved
        assert value_of_line(Scorer(everyday), position, result.line) == result.value
    assert search_endgame(finder, position, nodes=300) == result


def test_ctrl_c_ends_the_search(enable_words):
    finder, position = PlayFinder(enable_words), parse_cgp(FULL[-1]["cgp"], SCRABBLE)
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
