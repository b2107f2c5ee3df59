"""Each verdict, from engines that are made to give chosen answers, and the user's own engines."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest

from rowsolver import Fill, NoLegalFill, OutOfTime, Referee
from rowsolver.compare import Comparer, Effort
from rowsolver.options import ENGINES
from tests.pages import reading
from tests.support import FEW_WORDS, ROOT


def fill(row, score, optimal=True, bound=None):
    return Fill("-a--", row, score, (), optimal, bound)


JAZZ, CATS = fill("jazz", 45), fill("cats", 22)
WEAK = fill("cats", 22, optimal=False)


@pytest.fixture(scope="module")
def comparer():
    made = Comparer(FEW_WORDS)
    made.compare("-a--", tiles="cts")
    return made


class Says:
    def __init__(self, answer):
        self.answer = answer
        self.asked = []

    def solve(self, pattern, side_rules, options, effort=None):
        self.asked.append((pattern, options.parameters))
        if isinstance(self.answer, Fill):
            return Referee(FEW_WORDS).confirm(self.answer, side_rules)
        raise self.answer("no fill")


def replace_engines(monkeypatch, comparer, **fakes):
    real = comparer._engines.solve

    def solve(pattern, side_rules, options, effort=None):
        chosen = fakes[options.engine].solve if options.engine in fakes else real
        return chosen(pattern, side_rules, options, effort)

    monkeypatch.setattr(comparer._engines, "solve", solve)


@pytest.mark.parametrize(
    ("dp", "cpsat", "greedy", "verdict"),
    [
        (JAZZ, JAZZ, WEAK, "agree"),
        (JAZZ, JAZZ, JAZZ, "agree"),
        (NoLegalFill, NoLegalFill, NoLegalFill, "agree"),
        (JAZZ, CATS, WEAK, "disagree"),
        (CATS, JAZZ, WEAK, "disagree"),
        (CATS, CATS, JAZZ, "disagree"),
        (JAZZ, NoLegalFill, WEAK, "disagree"),
        (NoLegalFill, NoLegalFill, WEAK, "disagree"),
        (NoLegalFill, fill("cats", 22, False, 50), NoLegalFill, "disagree"),
        (CATS, fill("jazz", 45, False, 50), WEAK, "disagree"),
        (JAZZ, fill("cats", 22, False, 44), WEAK, "disagree"),
        (JAZZ, fill("cats", 22, False, 45), WEAK, "inconclusive"),
        (JAZZ, fill("jazz", 45, False, 46), WEAK, "inconclusive"),
        (JAZZ, OutOfTime, WEAK, "inconclusive"),
        (fill("cats", 45), JAZZ, WEAK, "disagree"),
        (JAZZ, fill("cats", 45), WEAK, "disagree"),
        (JAZZ, JAZZ, fill("cats", 23), "disagree"),
        (fill("bats", 45), fill("bats", 45), WEAK, "disagree"),
    ],
)
def test_the_verdict(monkeypatch, comparer, dp, cpsat, greedy, verdict):
    replace_engines(monkeypatch, comparer, dp=Says(dp), cpsat=Says(cpsat), greedy=Says(greedy))
    result = comparer.compare("-a--")
    assert result.verdict == verdict
    assert (result.without_presolve is not None) == (verdict == "disagree")


@pytest.mark.parametrize(
    ("tiles", "cpsat", "verdict", "cost"),
    [
        ("cts", CATS, "agree", 23),
        ("ctsjzz", CATS, "disagree", 23),  # DP's fill obeys the rule, and is better
        ("ctsjz?", CATS, "disagree", 23),
        ("cts", fill("-a--", 0), "disagree", 45),  # and so is greedy's
        ("cts", JAZZ, "disagree", 0),
        ("x", NoLegalFill, "disagree", None),  # the letter may stay alone
        ("cts", fill("-a--", 0, False, 22), "inconclusive", 23),
        ("cts", fill("-a--", 0, False, 21), "disagree", 23),
    ],
)
def test_under_side_rules_both_solve_one_problem(
    monkeypatch, comparer, tiles, cpsat, verdict, cost
):
    replace_engines(monkeypatch, comparer, cpsat=Says(cpsat))
    replace_engines(monkeypatch, comparer, greedy=Says(WEAK))
    result = comparer.compare("-a--", tiles=tiles)
    assert (result.verdict, result.rule_cost, result.dp.score) == (verdict, cost, 45)


def test_a_false_proof_is_caught_where_only_the_exact_dp_knows_better(monkeypatch, comparer):
    nothing = fill("-a--", 0)
    replace_engines(monkeypatch, comparer, cpsat=Says(nothing))
    replace_engines(monkeypatch, comparer, greedy=Says(fill("-a--", 0, False)))
    result = comparer.compare("-a--", tiles="cts")
    assert (result.verdict, result.dp_with_rules.score) == ("disagree", 22)


def test_a_disagreement_is_tried_again_without_presolve_and_a_failure_is_timed(monkeypatch):
    clock, cpu, cpsat = itertools.count(100), itertools.count(0, 0.5), Says(NoLegalFill)
    clocks = SimpleNamespace(perf_counter=clock.__next__, process_time=cpu.__next__)
    monkeypatch.setattr("rowsolver.machine.measuring.time", clocks)
    comparer = Comparer(FEW_WORDS)
    replace_engines(monkeypatch, comparer, cpsat=cpsat)
    result = comparer.compare("-a--")
    assert cpsat.asked == [("-a--", None), ("-a--", " cp_model_presolve:false")]
    assert (result.cpsat.seconds, result.cpsat.cpu_seconds, result.cpsat.effort) == (
        2,
        0.5,
        Effort(),
    )
    assert comparer.setup_seconds == dict.fromkeys(ENGINES, 1) | {"cpsat": 5}  # it reads it too


MINE = """
from helper import WORD
def cats(pattern, words, scoring_f, minlen, maxlen): return WORD
def bats(*arguments): return "bats"
def divide(*arguments): return 1 / 0
def loop(pattern, *rest):
    while pattern == "-a--": pass
    return pattern.replace("c---", "cats")
"""


@pytest.fixture
def mine(empty_surroundings, few_words):
    Path("mine.py").write_text(MINE)
    Path("helper.py").write_text("WORD = 'cats'")


def test_each_fault_is_the_contenders_own_result(cli, mine):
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
def test_a_contender_that_is_not_there_is_refused(cli, mine, name, cause):
    result = cli("compare", "-a--", "--engine", name)
    assert (result.status, result.out, cause in result.err) == (2, "", True)
