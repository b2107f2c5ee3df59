"""The board's referee."""

import pytest

from rowsolver.board import Board, IllegalPlay, Play, Scorer

SCORER = Scorer(["at", "ah", "cat", "cats", "he", "te", "quickly", "so", "a"])


CAT = Board().after(Play(7, 7, True, "CaT"))


@pytest.mark.parametrize(
    ("board", "play", "words", "total"),
    [
        (Board(), "8D QUICKLY", [("QUICKLY", 70)], 120),
        (Board(), "8d quickly", [("QUICKLY", 70)], 120),
        (CAT, "8H (CAT)S", [("CaTS", 5)], 5),
        (CAT, "8H ...s", [("CaTs", 4)], 4),
        (CAT, "9I HE", [("HE", 9), ("aH", 8), ("TE", 2)], 19),
    ],
)
def test_scores_word_by_word(board, play, words, total):
    result = SCORER.score(board, play)
    assert (list(result.words), result.play.score) == (words, total)


@pytest.mark.parametrize(
    ("board", "play", "reason"),
    [
        (Board(), "1A CAT", "must cover H8"),
        (Board(), "8H A", "at least two letters"),
        (Board(), "8H QUICKLIES", "runs off the board"),
        (Board(), "8A QUICKEST", "places 8 tiles"),
        (Board(), "8H A.", "no tile on I8"),
        (CAT, "1A CAT", "touches no tile"),
        (CAT, "8H CAT", "places 0 tiles"),
        (CAT, "8H COTS", "I8 already has a, not O"),
        (CAT, "8K SO", "make it CaTSO"),
        (CAT, "9H SO", "CS, from H8, is not in the word list"),
    ],
)
def test_illegal_plays(board, play, reason):
    with pytest.raises(IllegalPlay, match=reason):
        SCORER.score(board, play)


def test_the_rack_must_have_the_tiles():
    assert SCORER.score(Board(), "8H CaT", "TC?E").play.leave == "E"
    with pytest.raises(IllegalPlay, match="lacks A"):
        SCORER.score(Board(), "8H CAT", "TC?E")


def test_the_drawing_has_premiums_values_and_the_last_play():
    html = CAT._repr_html_()
    assert (html.count(">TW<"), html.count(' last"')) == (8, 3)
    assert 'wild last">A<sub>0</sub>' in html and ">C<sub>3</sub>" in html
