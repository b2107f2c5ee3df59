import runpy
import shutil
import sys
from pathlib import Path

import pytest

from tests.oracles import plain_score
from tests.support import FEW_WORDS, ROOT, SEEDED_RUNS, run

TESTER = ROOT / "scrabblerun.py"

REACHES_BACK = """
import random
import scrabblerun as tester
from scrabblerun import words as all_words, wordset, minlen

assert (tester.seed, minlen, tester.mb, tester.sep) == (9, 5, 5, "-")
assert "zebra" in wordset and "cats" not in all_words
assert tester.scrabble_value("zebra") + tester.length_squared("zebra") == 41
assert tester.scrabble_value("quiz") == tester.length_squared("quiz") == 0
assert (tester.letter_counts["z"], tester.letter_counts["j"]) == (2, 0)
assert tester.letter_values["q"] == 10 and len(tester.create_pattern(7, random.Random(1))) == 7
assert tester.score_answer("zebra", "z----", len) == 5
assert tester.score_answer("zebra", "a----", len) == 0
assert not any(hasattr(tester, name) for name in ("scoring_f", "scoring", "ban", "alphabet"))
answers = iter([lambda: 1 / 0, lambda: "x", lambda: "zebraszebra", lambda: None])

def fill_words(pattern, words, scoring_f, minlen, maxlen):
    assert words is all_words and scoring_f("quiz") == 0
    return next(answers)()

def author(): return "A, B"
def student_id(): return "7"
"""


def test_it_needs_only_python_and_a_word_list(any_python):
    for program in (TESTER, ROOT / "scrabblerow.py"):
        shutil.copy(program, ".")
    Path("words_sorted.txt").write_bytes(b"\xef\xbb\xbfCATS\r\n" + "\r\n".join(FEW_WORDS).encode())
    result = run(any_python, "-S", "-E", "-B", "scrabblerun.py", "--rounds", 2, "--ban", "quiz")
    lines = result.stdout.splitlines()
    assert lines[1] == "Settings seed=4444, patlen=40, rounds=2."
    assert [line[:9] for line in lines[2:-1]] == ["", "Pattern: ", "Result : "] * 2
    total = sum(int(line.split("(")[1][:-1]) for line in lines if line.startswith("Result"))
    assert total > 0
    assert lines[-1] == f"{total} Lastname, Firstname 000000000"
    assert (result.stderr, lines[0][-7:]) == ("", "8 kept.")


def test_with_rowsolver_and_no_list_it_takes_the_bundled_one():
    result = run(sys.executable, TESTER, "--rounds", 1)
    assert "Words: bundled" in result.stdout and "scores will differ" in result.stderr


@pytest.mark.parametrize("case", SEEDED_RUNS, ids=lambda case: str(case["seed"]))
def test_the_courses_runs(course_words, case):
    flags = [f"--{name}={case[name]}" for name in ("seed", "patlen", "rounds", "minlen", "maxlen")]
    lines = run(sys.executable, TESTER, "--words", course_words.name, *flags).stdout.splitlines()
    assert lines[3:-1:3] == [f"Pattern: {row['pattern']}" for row in case["rows"]]
    assert lines[-1].split()[0] == str(case["total"])


def test_a_hand_in_may_reach_back_and_may_fail(few_words, tmp_path):
    shutil.copy(TESTER, tmp_path)
    (tmp_path / "scrabblerow.py").write_text(REACHES_BACK)
    result = run(sys.executable, "scrabblerun.py", "--seed=9", "--minlen=5", "--rounds=3")
    assert result.stdout.count(" (0)\n") == 3
    assert result.stdout.endswith("0 A, B 7\n")
    assert "scrabblerow.py, line 15: ZeroDivisionError" in result.stderr
    ended = run(sys.executable, "scrabblerun.py", "--seed=9", "--minlen=5", "--rounds=5")
    assert (ended.returncode, "A, B" in ended.stdout, "No total" in ended.stderr) == (
        1,
        False,
        True,
    )


def test_as_in_the_course_its_scoring_cannot_be_pickled(few_words):
    shutil.copy(TESTER, ".")
    Path("scrabblerow.py").write_text(
        "import pickle\nauthor = student_id = str\ndef fill_words(p, w, f, *_): pickle.dumps(f)"
    )
    assert "local object" in run(sys.executable, "scrabblerun.py", "--rounds=1").stderr


@pytest.mark.parametrize(
    ("result", "score"),
    [
        ("cats-quiz", 60),
        ("-a-x--u--", 0),
        ("cats--u-z", 22),
        ("cats-jazz", 0),
        ("catsxquiz", 0),
        ("cats-quiz-", 0),
        ("cats-qu--", 0),
    ],
)
def test_its_own_referee(few_words, result, score):
    tester = runpy.run_path(str(TESTER))
    assert tester["score_answer"](result, "-a----u--", plain_score) == score


def test_with_no_list_it_says_what_it_needs():
    shutil.copy(TESTER, ".")
    result = run(sys.executable, "-S", "-E", "scrabblerun.py")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "put words_sorted.txt in the current folder" in result.stderr


def test_nonsense_gets_one_sentence():
    result = run(sys.executable, TESTER, "--minlen=9", "--maxlen=3")
    assert (result.returncode, result.stderr) == (2, "Error: minlen (9) is above maxlen (3).\n")


def test_it_says_which_hand_in_it_plays(tmp_path):
    (tmp_path / "scrabblerow.py").write_text("mine")
    (tmp_path / "words.txt").write_text("CATS\nQUIZ\n")
    result = run(sys.executable, TESTER, "--words", "words.txt")
    assert (result.returncode, "2 kept" in result.stdout) == (0, True)
    assert f"this plays {ROOT / 'scrabblerow.py'}, not the" in result.stderr
