from itertools import product

import pytest
from hypothesis import given, settings

from rowsolver import Referee, Rules, Ruling
from tests.oracles import SCORES, scoring_of, side_rule_puzzles, side_rule_scores

WORDS = ["a", "at", "cats", "quiz", "attacks"]


@pytest.mark.parametrize(
    ("pattern", "row", "rules", "score"),
    [
        ("-a----u--", "cats-quiz", Rules(), 60),
        ("---------", "cats-cats", Rules(), 44),
        ("-a---", "-a-x-", Rules(), 0),
        ("-a---", "-a-x-", Rules(1, 30), 2),
        ("----", "cats", Rules(scoring=lambda word: -1.5), -1.5),
    ],
)
def test_legal_fills(pattern, row, rules, score):
    assert Referee(WORDS, rules).check(pattern, row) == Ruling(True, score)


@pytest.mark.parametrize(
    ("pattern", "row", "side_rules", "position", "reason"),
    [
        ("-----", "cats", {}, 5, "has 4 cells but the pattern has 5"),
        ("--x-", "cats", {}, 3, "'x' became 't'"),
        ("--x-", "----", {}, 3, "'x' became '-'"),
        ("------", "--dogs", {}, 3, "'dogs' is not in the word list"),
        ("----", "CATS", {}, 1, "'CATS' is not in the word list"),
        ("----x-", "quizx-", {}, 1, "the word 'quiz' touches the given 'x' at 5"),
        ("-x----x", "-xquizx", {}, 2, "'quiz' touches the given 'x' at 2 and 'x' at 7"),
        ("------", "quizx-", {}, 1, "'quizx' is not in the word list"),
        ("--------", "catsquiz", {}, 1, "'cats' and 'quiz' have no blank between them"),
        ("-----", "cats ", {}, 1, "' ' at 5 is neither a letter nor '-'"),
        ("----", "-at-", {}, 2, "shorter than minlen 4"),
        ("-------", "attacks", {}, 1, "above maxlen 6"),
        ("---------", "cats-cats", {"no_repeats": True}, 6, "already at position 1"),
        ("c---", "cats", {"tiles": "as"}, 3, "no tile is left for 't'"),
        ("c-----", "cats-x", {"tiles": "ats"}, 6, "no tile is left for 'x'"),
    ],
)
def test_faults(pattern, row, side_rules, position, reason):
    ruling = Referee(WORDS, Rules(4, 6)).check(pattern, row, **side_rules)
    assert (ruling.legal, ruling.score, ruling.position) == (False, 0, position)
    assert reason in ruling.reason


def test_a_wild_tile_scores_no_letter_points_and_goes_to_an_idle_letter_first():
    assert Referee(WORDS).check("q---", "quiz", tiles="ui?").score == 28
    assert Referee(WORDS).check("--q---", "z-quiz", tiles="uiz?").score == 38


@settings(max_examples=60)
@given(side_rule_puzzles(SCORES[:1]))
def test_every_row_is_judged_as_brute_force_has_it(case):
    puzzle, values, side_rules = case
    puzzle = puzzle._replace(pattern=puzzle.pattern[:5])
    referee = Referee(puzzle.words, Rules(puzzle.minlen, puzzle.maxlen, scoring_of(puzzle, values)))
    scores = side_rule_scores(puzzle, **side_rules, values=values)
    for row in map("".join, product("-abz", repeat=len(puzzle.pattern))):
        ruling = referee.check(puzzle.pattern, row, **side_rules)
        if all(len(block) != 1 for block in row.split("-")) or row in scores:  # no idle letter
            assert (ruling.legal, ruling.score) == (row in scores, scores.get(row, 0))


@pytest.mark.parametrize(
    ("pattern", "row", "reason"),
    [
        ("-----", "-quiz", "position 2: 'quiz' is banned"),
        (
            "-----",
            "-CATS",
            "position 2: 'CATS' is not in the word list, whose words are in lower case",
        ),
        (
            "-x----",
            "-xcats",
            "position 2: the word 'cats' touches the given 'x' at 2, and 'xcats' is no word",
        ),
        ("------", "-cat_s", "position 2: '_' at 5 is neither a letter nor '-'"),
        ("-----", "-atat", "position 2: the words 'at' and 'at' have no blank between them"),
        ("-------", "-catsat", "position 2: the words 'cats' and 'at' have no blank between them"),
        ("-------", "-xxxxxx", "position 2: a block of 6 letters is above maxlen 5"),
        ("------", "-xxxxx", "position 2: 'xxxxx' is not in the word list"),
        ("---", "-xx", "position 2: 'xx' is not in the word list"),
        (
            "--x",
            "atx",
            "position 1: the word 'at' touches the given 'x' at 3, and 'atx' is no word",
        ),
        ("----", "atxx", "position 1: 'atxx' is not in the word list"),
        ("--", "AT", "position 1: 'AT' is not in the word list, whose words are in lower case"),
        ("--", "---", "position 3: the fill has 3 cells but the pattern has 2"),
    ],
)
def test_whole_reasons(pattern, row, reason):
    assert Referee(WORDS, Rules(2, 5, banned=["quiz"])).check(pattern, row).reason == reason


def test_a_function_gets_the_words_as_they_are_spelt():
    assert Referee(["Cats"], Rules(scoring=len)).check("----", "Cats").score == 4


def test_a_ban_holds_from_two_letters_and_a_ruling_says_what_it_is():
    referee = Referee(["a", "at"], Rules(1, 5, banned=["a", "at"]))
    assert str(referee.check("a-", "a-")) == "legal (0)"
    assert str(referee.check("a-", "at")) == "illegal at position 1: 'at' is banned"
