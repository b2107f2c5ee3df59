"""A study's sentences, table and charts, from rows whose every figure is chosen."""

import math
import random

import pytest

from rowsolver import Fill
from rowsolver.compare import Attempt, Comparison, Effort
from rowsolver.compare.findings import SHARED, Findings
from rowsolver.compare.ratios import geometric_mean_of, median_of
from tests.pages import reading

EFFORT = Effort(10, 20, 30, 40, 2, 4)


def attempt(score, cpu, cut_off=False):
    """On the clock it took far longer, as on a busy machine."""
    fill = None if score is None else Fill("----", "----", score, ())
    return Attempt(fill, 99, not cut_off, None, EFFORT, cpu, cut_off)


@pytest.fixture
def findings():
    found = Findings(["spans"])
    for dp, ruled, greedy, cpu in ((50, 45, 40, 1), (0, 0, 0, 4), (None, None, None, 13)):
        attempts = attempt(dp, 0.5), attempt(ruled, cpu), attempt(greedy, 0.25)
        row = Comparison("----", *attempts, "agree", None, attempt(ruled, 2), relaxation=54)
        found.add("", "spans", row)
    return found


def test_the_sentences_take_cpu_time_and_the_dp_that_obeyed_the_rules(findings):
    assert list(findings.sentences()) == [
        "3 agree, 0 disagree, 0 inconclusive.",
        "DP was 2 times as fast as CP-SAT on the median row, and 1.87 times by the geometric mean.",
        "The side rules cost 5 points (10.0%) on the proved rows.",
        SHARED,
    ]


def test_the_table(findings):
    assert dict(zip(*findings.table(), strict=True)) == {
        "setting": "all",
        "rows": "3",
        "agree": "3",
        "dp": "2.00 s",
        "cpsat": "6.00 s",
        "building": "2.00 s",
        "solving": "4.00 s",
        "variables": "10",
        "constraints": "20",
        "branches": "30",
        "conflicts": "40",
        "rules cost": "10.0%",
    }


def test_the_charts(findings):
    page = findings.html([])
    assert reading.lines(page, "milliseconds-for-a-row-by-cells") == {
        "dp": {4: 2000},
        "cpsat": {4: 6000},
        "cpsat, building alone": {4: 2000},
    }
    assert reading.lines(page, "per-cent-above-the-optimum-by-cells") == {"spans": {4: 20}}
    assert "cpsat at 1000: 33.33; 4000: 66.67; 1.3e+04: 100<" in page
    assert "dp at 2000: 33.33; 2000: 66.67; 2000: 100<" in page


@pytest.mark.parametrize(
    ("cuts", "said"),
    [
        ([(0, 0), (0, 1)], "at least 4 times as fast as CP-SAT on the median row, and at least 4 "),
        ([(0, 0), (1, 0)], "at most 4 times as fast"),
        ([(0, 0), (1, 0), (0, 1)], "mean, but only on the 1 row that both finished."),
        ([(1, 1)], "No row tells"),
    ],
)
def test_a_figure_with_a_row_that_was_cut_off_says_so(cuts, said):
    found = Findings(["spans"])
    for dp, cpsat in cuts:
        attempts = attempt(9, 1), attempt(9, 4, cpsat), attempt(9, 1)
        found.add("", "spans", Comparison("----", *attempts, "agree", None, attempt(9, 1, dp)))
    assert said in list(found.sentences())[1]
    is_cut, table = any(cpsat for _, cpsat in cuts), dict(zip(*found.table(), strict=True))
    assert table["cpsat"] == "at least " * is_cut + "4.00 s"
    assert ("cpsat (at least) at 4" in (page := found.html([]))) == is_cut
    assert ("cpsat at 4000: 100<" in page.replace("4000: 50; ", "")) == (not is_cut)


def test_no_ratio_is_pooled_over_lengths_and_a_flat_relaxation_is_not_drawn():
    found = Findings(["spans"])
    for pattern, cpu in (("----", 3), ("-----", 50), ("----", 12)):
        attempts = attempt(9, 1), attempt(9, cpu), attempt(6, 1)
        found.add("", "spans", Comparison(pattern, *attempts, "agree", relaxation=9))
    assert list(found.sentences())[1:] == [
        f"{n} cells: DP was {a} times as fast as CP-SAT on the median row, "
        f"and {b} times by the geometric mean."
        for n, a, b in ((4, 7.5, 6), (5, 50, 50))
    ] + ["Greedy lost 9 points (33.3%)."]
    assert "linear relaxation" not in found.html([])


def test_the_intervals_are_the_textbook_ones():
    assert median_of(range(1, 101)) == (50.5, 40, 61)
    logs = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    reach = 2.262 * 3.02765 / math.sqrt(10)
    found = geometric_mean_of([math.exp(each) for each in logs])
    assert [*map(math.log, found)] == pytest.approx([5.5, 5.5 - reach, 5.5 + reach], abs=0.01)
    assert str(median_of([1, 2, 1234])) == "2 times"


@pytest.mark.parametrize("estimate", [median_of, geometric_mean_of])
@pytest.mark.parametrize("rows", [6, 9, 30])
def test_an_interval_holds_the_truth_95_times_in_100(estimate, rows):
    rng = random.Random(rows)
    found = [estimate([rng.lognormvariate(0, 1) for _ in range(rows)]) for _ in range(1000)]
    assert 935 <= sum(each.low < 1 < each.high for each in found) < 1000
