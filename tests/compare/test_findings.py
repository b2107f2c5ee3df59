"""A study's sentences, table and charts, from rows whose every figure is chosen."""

import re
from types import SimpleNamespace

import pytest

from rowsolver import Fill, SideRules
from rowsolver.compare import Attempt, Comparison, Effort
from rowsolver.compare.findings import Findings
from tests.pages import reading


def attempt(score, seconds, effort=None):
    fill = None if score is None else Fill("----", "----", score, ())
    return Attempt(fill, seconds, True, effort=effort)


@pytest.fixture
def findings():
    found, effort = Findings(SideRules(True)), Effort(10, 20, 30, 40, 2, 4)
    for dp, cpsat, greedy in ((50, 45, 40), (0, 0, 0), (None, None, None)):
        attempts = attempt(dp, 0.5), attempt(cpsat, 6, effort), attempt(greedy, 0.25)
        case = SimpleNamespace(combination="", pattern="----")
        found.add(case, Comparison("----", *attempts, "agree"))
    return found


def test_the_sentences(findings):
    assert list(findings.sentences()) == [
        "3 agree, 0 disagree, 0 inconclusive.",
        "DP was 12 times as fast as CP-SAT.",
        "Greedy lost 10 points (20.0%).",
        "The side rules cost 5 points (10.0%) on the proved rows. DP and greedy do not obey them.",
    ]


def test_the_table(findings):
    assert dict(zip(*findings.table(), strict=True)) == {
        "setting": "all",
        "rows": "3",
        "agree": "3",
        "dp": "500.0 ms",
        "greedy": "250.0 ms",
        "building": "2.00 s",
        "solving": "4.00 s",
        "variables": "10",
        "constraints": "20",
        "branches": "30",
        "conflicts": "40",
        "greedy loses": "20.0%",
        "rules cost": "10.0%",
    }


def test_the_chart_of_times_is_in_milliseconds_and_takes_the_pages_width(findings):
    page = findings.html("")
    assert reading.lines(page, "milliseconds-for-a-row-by-cells") == {
        "dp": {4: 500},
        "cpsat": {4: 6000},
        "greedy": {4: 250},
        "cpsat, building alone": {4: 2000},
    }
    times, sizes, losses = map(float, re.findall(r'<svg [^>]*width="([\d.]+)pt"', page))
    assert times == sizes + losses
