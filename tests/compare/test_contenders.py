from pathlib import Path

import pytest

from tests.pages import reading
from tests.support import ROOT

MINE = """
from helper import WORD
def cats(pattern, words, scoring_f, minlen, maxlen): return WORD
def bats(*arguments): return "bats"
def divide(*arguments): return 1 / 0
def loop(pattern, *rest):
    while pattern == "-a--": pass
    return pattern.replace("c---", "cats")
"""


@pytest.fixture(autouse=True)
def mine(empty_surroundings, few_words):
    Path("mine.py").write_text(MINE)
    Path("helper.py").write_text("WORD = 'cats'")


def test_each_fault_is_the_contenders_own_result(cli):
    names = [f"mine.py:{name}" for name in ("cats", "bats", "divide", "loop")]
    names.append(f"{ROOT / 'scrabblerow.py'}:fill_words")
    flags = [part for name in names for part in ("--engine", name)]
    result = cli(
        "compare", "-a--", "c---", *flags, "--time-limit", 2, "--json", "--report", "r.html"
    )
    first, second = result.records
    assert (result.status, first["verdict"], second["verdict"]) == (0, "agree", "agree")
    assert [(first[name], second[name]) for name in names] == [
        (22, 22),
        (0, 0),
        (0, 0),
        (0, 22),
        (45, 22),
    ]
    assert "'bats' is not in the word list" in first["mine.py:bats_fault"]
    assert (
        "ZeroDivisionError: division by zero, in mine.py, line 5" in first["mine.py:divide_fault"]
    )
    assert [first[f"{name}_cut_off"] for name in names] == [False, False, False, True, False]
    page = Path("r.html").read_text()
    assert "mine.py:cats lost 23 points (34.3%)." in page
    assert "mine.py:loop lost 45 points (67.2%), and failed on 1 row." in page
    assert dict(zip(*reading.table(page), strict=True))["mine.py:loop"].startswith("at least ")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mine.py:dogs", "no such function"), ("mine.py", "give a file"), ("no.py:f", "give a file")],
)
def test_a_contender_that_is_not_there_is_refused(cli, name, cause):
    result = cli("compare", "-a--", "--engine", name)
    assert (result.status, result.out, cause in result.err) == (2, "", True)
