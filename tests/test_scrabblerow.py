import doctest
import importlib
import shutil
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings

import scrabblerow
from tests.oracles import all_fills, course_patterns, plain_score, puzzles
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS, ROOT, SEEDED_RUNS, run

fill_words = scrabblerow.fill_words


@pytest.fixture(params=["standard library", "compiled"])
def path(request, monkeypatch):
    """Makes every call take one path."""
    importlib.reload(scrabblerow)
    if request.param == "compiled":
        monkeypatch.setattr(scrabblerow, "COMPILE_AFTER", 0)
    return request.param


@pytest.mark.parametrize("case", SEEDED_RUNS, ids=lambda case: str(case["seed"]))
def test_the_known_optima(course_words, case, path, monkeypatch):
    if path == "compiled":
        monkeypatch.delattr(scrabblerow, "best_fill")
    words = [word for word in course_words if case["minlen"] <= len(word) <= case["maxlen"]]
    listed = set(words)
    for row in case["rows"]:
        fill = fill_words(row["pattern"], words, plain_score, case["minlen"], case["maxlen"])
        assert all(old in ("-", new) for old, new in zip(row["pattern"], fill, strict=True))
        assert all(len(block) < 2 or block in listed for block in fill.split("-"))
        assert (
            sum(plain_score(block) for block in fill.split("-") if block in listed)
            == row["optimum"]
        )


@settings(max_examples=300)
@given(puzzles())
def test_the_fill_is_brute_forces_first(path, puzzle):
    arguments = (
        puzzle.pattern,
        puzzle.words,
        puzzle.scores.__getitem__,
        puzzle.minlen,
        puzzle.maxlen,
    )
    if fills := all_fills(puzzle):
        assert fill_words(*arguments) == fills[0][1]
        assert bool(scrabblerow.last_index.compiled) == (path == "compiled")
    else:
        with pytest.raises(ValueError, match="no legal fill"):
            fill_words(*arguments)


def test_it_never_answers_from_a_stale_index(path):
    words = ["cats", "dogs"]
    assert fill_words("-----", words, plain_score, 4, 30) == "-cats"
    words[1] = "quiz"
    assert fill_words("-----", words, plain_score, 4, 30) == "-quiz"
    words.append("zebra")
    assert fill_words("-----", words, plain_score, 4, 30) == "zebra"
    assert fill_words("-----", words, plain_score, 4, 4) == "-quiz"
    assert fill_words("-----", words, lambda word: word.count("t"), 4, 4) == "-cats"
    assert fill_words("-----", {"frog"}, plain_score, 4, 4) == "-frog"
    assert words == ["cats", "quiz", "zebra"]


@pytest.mark.parametrize(
    ("pattern", "words", "fill"),
    [
        ("-ä----", ["häät", "käsi", "yö"], "häät--"),
        ("--т-本-", ["кот", "本当", "a-b"], "кот-本当"),
        ("A---", ["abcd"], "A---"),
        ("-.--", ["abcd"], "-.--"),
        ("", ["abcd"], ""),
    ],
)
def test_any_alphabet(path, pattern, words, fill):
    assert fill_words(pattern, words, len, 2, 9) == fill


def test_scores_that_the_compiled_solver_refuses_cost_only_one_try(path):
    calls = Counter()

    def scoring_f(word):
        calls[word] += 1
        return float("-inf") if word == "jazz" else len(word)

    for _ in range(5):
        assert fill_words("-a--", FEW_WORDS, scoring_f, 4, 30) == "cats"
    assert max(calls.values()) <= 2


def test_fifty_rounds_score_no_word_twice(everyday):
    calls, words = Counter(), list(everyday)

    def scoring_f(word):
        calls[word] += 1
        return plain_score(word)

    for pattern in course_patterns(4444, COURSE_LETTER_COUNTS, 40, 50):
        fill_words(pattern, words, scoring_f, 4, 30)
    assert max(calls.values()) == 1
    assert len(calls) < len(words) / 2


ALONE = f"""
import os, sys
sys.path.insert(0, os.getcwd())
import scrabblerow
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(args))
scrabblerow.COMPILE_AFTER = 10  # the second call looks for rowsolver, in vain
for _ in range(2):
    assert scrabblerow.fill_words("-a----u--", {FEW_WORDS}, len, 4, 30) == "cats-quiz"
assert (scrabblerow.author(), opened) == ("Lastname, Firstname", [])
assert isinstance(scrabblerow.student_id(), str)
"""


def test_alone_it_is_silent_and_touches_no_file(any_python, tmp_path):
    shutil.copy(ROOT / "scrabblerow.py", tmp_path)
    result = run(any_python, "-I", "-S", "-B", "-c", ALONE)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert [path.name for path in tmp_path.iterdir()] == ["scrabblerow.py"]


@pytest.mark.parametrize(
    ("scores", "fill"),
    [
        ({"cats": np.uint8(200), "zebra": np.uint8(200)}, "cats-cats"),
        (
            {"cats": Decimal("0.5" + "0" * 30 + "1"), "zebra": Decimal("1." + "0" * 31 + "1")},
            "cats-cats",
        ),
    ],
)
def test_numpy_and_decimal_scores_add_exactly(path, scores, fill):
    assert fill_words("-" * 9, [*scores], scores.get, 4, 30) == fill


def test_the_worked_example_is_true():
    assert doctest.testmod(scrabblerow) == (0, 1)
