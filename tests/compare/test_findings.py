"""A study's sentences, tables and charts, against pandas on its records."""

import html
import math
import random
import re
from pathlib import Path

import pandas
import pytest

from rowsolver import Fill
from rowsolver.compare import Attempt, Comparison, Effort
from rowsolver.compare.findings import Findings, geometric_mean_of, median_of
from rowsolver.compare.study import record_of
from rowsolver.pages import charts
from tests.pages import reading

STUDY = [
    "compare",
    "--words",
    "scowl-20",
    "--rounds",
    7,
    "--report",
    "r.html",
    "--output",
    "r.jsonl",
]
TIMES = "milliseconds-for-a-row-by-"
UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1}


def studied(cli, *flags):
    """What was printed, the page, and the records with each row's two ratios."""
    result = cli(*STUDY, *flags)
    assert result.status == 0
    frame = pandas.read_json("r.jsonl", lines=True, precise_float=True)
    frame["whole"] = frame.cpsat_cpu_seconds / frame.dp_cpu_seconds
    frame["alone"] = frame.solving_seconds / frame.dp_cpu_seconds
    return result.out, Path("r.html").read_text(), frame


def near(series):
    return pytest.approx(series.to_dict(), rel=0.006)


def numbers_in(cell):
    return [float(number.replace(",", "")) for number in re.findall(r"[\d.,]+", cell)]


def test_two_swept_settings_give_a_line_for_each_value_of_the_second(cli):
    out, page, frame = studied(cli, "--bp", "10,50,90", "--mb", "2,8")
    axis = "per-cent-chance-that-a-run-goes-on-bp-"
    medians = frame.groupby(["mb", "bp"]).median(numeric_only=True)
    fields = {
        "dp": "dp_cpu_seconds",
        "cpsat": "cpsat_cpu_seconds",
        "solving alone": "solving_seconds",
    }
    assert reading.lines(page, TIMES + axis) == {
        f"{name}, mb {mb}": near(1000 * medians[field][mb])
        for name, field in fields.items()
        for mb in (2, 8)
    }
    assert reading.lines(page, f"times-as-long-as-DP-by-{axis}") == {
        f"{name}, mb {mb}": near(medians[field][mb])
        for name, field in (("cpsat", "whole"), ("solving alone", "alone"))
        for mb in (2, 8)
    }
    assert reading.lines(page, f"size-of-the-model-by-{axis}")["variables, mb 8"] == near(
        medians.variables[8]
    )
    sums = frame.groupby(["mb", "bp"])[["dp", "greedy"]].sum()
    lost = 100 - 100 * sums.greedy / sums.dp
    assert reading.lines(page, f"per-cent-lost-by-{axis}")["greedy, mb 2"] == near(lost[2])

    heading, *rows = table = reading.table(page)
    assert [re.split(" {2,}", line.strip()) for line in out.splitlines()[2:9]] == table
    assert len(out.splitlines()) < 20
    for row, (setting, group) in zip(rows, frame.groupby(["mb", "bp"]), strict=True):
        cells = dict(zip(heading, row, strict=True))
        assert (int(cells["mb"]), int(cells["bp"]), cells["agree"]) == (*setting, "7")
        assert (cells["score"], cells["lost by greedy"]) == (
            f"{group.dp.mean():.1f}",
            f"{lost[setting]:.1f}%",
        )
        for title, ratios in (("cpsat / dp", group.whole), ("solving alone / dp", group.alone)):
            # Of seven rows, the interval is from the lowest to the highest.
            assert numbers_in(cells[title]) == pytest.approx(
                [ratios.median(), min(ratios), max(ratios)], 0.006
            )
        number, unit = cells["cpsat"].split()
        assert float(number) * UNITS[unit] == pytest.approx(group.cpsat_cpu_seconds.median(), 0.06)


def test_the_headline_has_both_ratios_and_one_setting_has_no_lone_dots(cli):
    out, page, frame = studied(cli)
    for rival, ratios in (("CP-SAT", frame.whole), ("CP-SAT's solving alone", frame.alone)):
        [line] = [line for line in out.splitlines() if f"as fast as {rival} on" in line]
        assert numbers_in(line.replace(", ", " ")[:-1])[::3] == pytest.approx(
            [ratios.median(), math.exp(ratios.map(math.log).mean())], 0.006
        )
        assert line in html.unescape(page)
    assert page.count("<svg") == 1


def test_every_list_meets_the_patterns_of_the_first(cli):
    _, page, frame = studied(cli, "--words", "scowl-10", "--words", "everyday")
    alone = [record["pattern"] for record in cli(*STUDY[:5], "--json").records]
    assert frame.groupby("words").pattern.agg(list).tolist() == [alone] * 3
    assert frame.words.unique().tolist() == ["scowl-20", "scowl-10", "everyday"]
    last = cli("compare", "--words", "everyday", "--json", "--", *alone).records
    assert frame.dp[14:].tolist() == [record["dp"] for record in last]
    line = reading.lines(page, "mean-score-of-a-row-by-word-list")["optimum"]
    assert {name.split()[0]: y for name, y in line.items()} == near(
        frame.groupby("words").dp.mean()
    )
    assert [name.split()[0] for name in line] == ["scowl-10", "scowl-20", "everyday"]


def test_under_side_rules_the_span_model_is_whole_and_dp_has_the_same_problem(cli):
    tiles = ["--tiles", "aeinrstlcdo"]
    out, page, frame = studied(cli, *tiles, "--model", "spans,priced", "--patlen", "12,24")
    assert frame.dp.equals(frame.cpsat) and frame.rule_cost.equals(frame.without_rules - frame.dp)
    assert f"rules cost {frame.rule_cost.sum():,} points" in out and "neither a rival" in out
    spans, priced = (frame[frame.model == model].iloc[-1] for model in ("spans", "priced"))
    cli("solve", *STUDY[1:3], *tiles, "--export-model", "m.txt", "--", spans.pattern)
    assert Path("m.txt").read_text().count("variables {") == spans.variables > priced.variables
    medians = frame.groupby(["model", "patlen"]).dp_cpu_seconds.median()
    lines = reading.lines(page, f"{TIMES}cells-in-a-row-patlen-")
    assert lines["dp, model spans"] == near(1000 * medians["spans"])
    colours = re.findall(r"<title>(dp|cpsat)\b.*?stroke: (#\w+)", page, re.S)
    assert {*colours} == {("dp", charts.COLOURS[0]), ("cpsat", charts.COLOURS[1])}


@pytest.mark.parametrize(
    ("name", "start"), [("f.pdf", b"%PDF"), ("f.PNG", b"\x89PNG"), ("f.svg", b"<svg")]
)
def test_a_report_that_is_named_as_a_picture_is_one(cli, few_words, name, start):
    for command in (
        ["compare", "--patlen", "9,20"],
        ["compare"],
        ["batch", "--bp", "0,50"],
        ["batch"],
    ):
        assert cli(*command, "--rounds", 2, "--report", name).status == 0
        assert Path(name).read_bytes().startswith(start)
        refused = cli(*command, "--report", "f.jpg", "--output", "o.csv")
        assert (refused.status, ".pdf" in refused.err, Path("o.csv").exists()) == (2, True, False)


def test_ticks_do_not_overprint():
    line = dict.fromkeys([1, 2, 3, 4, 500, 501, 1000], 1)
    svg = charts.curves({"a": line}, "x", "y").picture("svg").decode()
    assert re.findall(r"text-anchor: middle[^>]*>([\d,]+)<", svg) == ["1", "500", "1,000"]


def attempt(score, cpu, cut_off=False):
    """On the clock it took far longer, as on a busy machine. If cut off, it solved no model."""
    fill = None if score is None else Fill("----", "----", score, ())
    effort = Effort(building_seconds=cpu) if cut_off else Effort(10, 20, 30, 40, cpu / 2, cpu / 2)
    return Attempt(fill, 99, not cut_off, None, effort, cpu, cut_off)


def findings_of(*cuts):
    """A row for each pair, which says whether DP and CP-SAT were cut off. The rules cost 5."""
    found = Findings([], has_side_rules=True)
    for dp, cpsat in cuts:
        attempts = attempt(50, 0.5), attempt(45 - cpsat, 4, cpsat), attempt(40, 1)
        row = Comparison("----", *attempts, "agree", None, attempt(45 - dp, 1, dp))
        found.add({}, record_of(row, model="spans"))
    return found


@pytest.mark.parametrize(
    ("cuts", "said", "proved"),
    [
        ([(0, 0), (0, 1)], "DP was at least 4 times as fast as CP-SAT on", 2),
        ([(0, 0), (1, 0)], "DP was at most 4 times as fast as CP-SAT on", 2),
        ([(0, 0), (1, 0), (0, 1), (1, 1)], "DP was 4 times on 1 row as fast as CP-SAT on", 3),
    ],
)
def test_a_figure_uses_every_row_that_can_tell_it(cuts, said, proved):
    found = findings_of(*cuts)
    text, table = " ".join(found.sentences()), dict(zip(*found.table(), strict=True))
    assert said in text and f"cost {5 * proved} points (10.0%) on {proved} proved rows" in text
    assert table["cpsat"] == "at least " * any(cpsat for _, cpsat in cuts) + "4.00 s"
    assert (table["variables"], table["score"]) == ("10", "45.0")


def test_a_search_that_was_cut_off_has_an_exact_size_but_only_a_least_effort():
    found = Findings([])
    cut_off = Attempt(None, 99, False, None, Effort(10, 20, 30, 40, 2, 2), 4, True)
    row = Comparison("----", attempt(9, 1), cut_off, attempt(6, 1), "agree")
    found.add({}, record_of(row, model="spans"))
    cells = dict(zip(*found.table(), strict=True)) | dict(zip(*found.details()[0], strict=True))
    told = [cells[name] for name in ("variables", "branches", "conflicts")]
    assert told == ["10", "at least 30", "at least 40"]


def test_the_curve_of_proved_rows_stops_short_of_the_rows_that_were_cut_off():
    chart = charts.shares({("dp", ""): [1, 2, math.inf, math.inf]}, ["dp"], "x", "y")
    assert "dp at 1000: 25; 2000: 50<" in chart.picture("svg").decode()


def test_a_figure_that_no_row_can_tell_is_left_out():
    found = findings_of((1, 1))
    assert not re.search("times|cost", " ".join(found.sentences()))
    assert found.table()[0] == ["rows", "agree", "dp", "cpsat"]
    assert "The side rules cost 5 points" in " ".join(findings_of((0, 1)).sentences())


def test_no_ratio_is_pooled_over_lengths_and_a_flat_relaxation_is_not_drawn():
    found = Findings([])
    for pattern, cpu in (("----", 3), ("-----", 50), ("----", 12)):
        attempts = attempt(9, 1), attempt(9, cpu), attempt(6, 1)
        found.add(
            {}, record_of(Comparison(pattern, *attempts, "agree", relaxation=9), model="spans")
        )
    assert [(row[0], row[6]) for row in found.table()[1:]] == [(4, "7.5"), (5, "50")]
    assert [row[1] for row in found.details()[1][1:]] == ["6", "50"]
    assert list(found.sentences())[1:] == ["Greedy lost 9 points (33.3%)."]
    found.write_report(Path("r.html"), [])
    page = Path("r.html").read_text()
    assert "linear relaxation" not in page
    assert "cpsat at 3000: 33.33; 1.2e+04: 66.67; 5e+04: 100<" in page


def test_the_intervals_are_the_textbook_ones():
    assert median_of(range(1, 101))[:3] == (50.5, 40, 61)
    logs = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    reach = 2.262 * 3.02765 / math.sqrt(10)
    found = geometric_mean_of([math.exp(each) for each in logs])
    assert [*map(math.log, found[:3])] == pytest.approx([5.5, 5.5 - reach, 5.5 + reach], abs=0.01)
    assert median_of([1, 2, 1234]).spelt() == "2"


@pytest.mark.parametrize("estimate", [median_of, geometric_mean_of])
@pytest.mark.parametrize("rows", [6, 9, 30])
def test_an_interval_holds_the_truth_95_times_in_100(estimate, rows):
    rng = random.Random(rows)
    found = [estimate([rng.lognormvariate(0, 1) for _ in range(rows)]) for _ in range(1000)]
    assert 935 <= sum(each.low < 1 < each.high for each in found) < 1000
