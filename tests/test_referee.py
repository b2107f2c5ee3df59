import pytest

from rowsolver import Referee, Rules, Ruling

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
