"""Each model of a row, against brute force."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError, Rules, SolveOptions, Solver
from tests.oracles import SCORES, VALUES, plain_score, puzzles, side_rule_puzzles
from tests.side_rules.support import assert_equals_brute_force
from tests.support import FEW_WORDS

pytestmark = pytest.mark.oldest


@pytest.fixture(params=["priced", "spans", "letters"])
def way(request, monkeypatch):
    """The options for each model. The priced one begins with so few words that it has to grow."""
    monkeypatch.setattr("rowsolver.cpsat.search.FIRST_WORDS", 1)
    # With no model named, a row gets the priced one if it has side rules.
    return SolveOptions("cpsat", None if request.param == "priced" else request.param)


@settings(max_examples=400)
@given(st.data())
def test_any_scores_and_tiles_against_brute_force(way, data):
    case = data.draw(side_rule_puzzles(SCORES[:3] if way.model == "letters" else SCORES))
    assert_equals_brute_force(*case, way)


@settings(max_examples=150)
@given(puzzles(SCORES[:1]), st.booleans(), st.text("abz??", max_size=6))
def test_the_courses_scoring_against_brute_force(way, puzzle, no_repeats, tiles):
    puzzle = puzzle._replace(scores={word: plain_score(word) for word in puzzle.words})
    assert_equals_brute_force(puzzle, VALUES, {"no_repeats": no_repeats, "tiles": tiles}, way)


def test_the_output_shows_the_wild_tiles_and_the_tiles_left(cli, few_words):
    lines = cli("solve", "j---", "--tiles", "az?xe").out.splitlines()
    assert lines[3:8] == [
        "Fill     jazz",
        "Given    ^",
        "? tiles     ?",
        "Left     ex",
        "  jazz  at 1  35",
    ]


def test_the_scrabble_bag_has_one_z_and_two_blanks():
    fill = Solver(["jazz"]).solve("j----j---", tiles="scrabble")
    assert (fill.row.count("jazz"), fill.score) == (1, 35)


def test_wild_tiles_need_the_courses_scoring():
    with pytest.raises(InputError, match="letter points"):
        Solver(FEW_WORDS, Rules(scoring=len)).solve("----", tiles="cat?")
