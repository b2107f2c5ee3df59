"""A study's rows and records: sweeps, cores, files, and the command that repeats it."""

import csv
import hashlib
import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path
from statistics import mean

import pandas
import pytest

from rowsolver import SideRules, WordList, load_words, sweep
from rowsolver.batch import read_patterns
from rowsolver.compare import Study
from tests.pages import reading
from tests.support import FEW_WORDS

SWEEP = ["compare", "--words", "scowl-20", "--rounds", 3, "--patlen", "12,24", "--minlen", "3,5"]


def untimed(records):
    return [
        {name: value for name, value in r.items() if not re.search("seconds|command", name)}
        for r in records
    ]


def test_every_combination_is_run_as_if_alone_on_any_number_of_cores(cli, monkeypatch):
    records = cli(*SWEEP, "--jobs", 1, "--json").records
    alone = [
        record
        for minlen in (3, 5)
        for patlen in (12, 24)
        for record in cli(*SWEEP[:5], "--patlen", patlen, "--minlen", minlen, "--json").records
    ]
    assert untimed(records) == untimed(alone)
    assert [(r["minlen"], r["patlen"], r["round"]) for r in records[2:4]] == [
        (3, 12, 3),
        (3, 24, 1),
    ]
    monkeypatch.setattr("rowsolver.machine.thresholds.COMPARE_ALONE_SECONDS", 0)
    assert untimed(cli(*SWEEP, "--jobs", 2, "--json").records) == untimed(records)


def test_a_record_and_both_files(cli, few_words):
    command = ["compare", "j--------", "xx", "--no-repeats", "--json", "--output"]
    first, second = cli(*command, "o.jsonl").records
    assert [first[n] for n in ("without_rules", "dp", "rule_cost", "patlen", "mb", "seed")] == [
        90,
        83,
        7,
        9,
        None,
        None,
    ]
    assert (second["verdict"], second["rule_cost"]) == ("agree", None)
    assert first["variables"] > 0 < first["constraints"]
    assert (
        0
        < first["building_seconds"] + first["solving_seconds"]
        <= first["cpu_seconds"]["cpsat"] + 1e-5
    )
    assert json.loads(Path("o.jsonl").read_text().splitlines()[0]).items() <= first.items()
    cli(*command, "o.csv")
    row = next(csv.DictReader(Path("o.csv").read_text().splitlines()))
    assert (row["pattern"], row["cpsat"], row["bound"], row["no_repeats"]) == (
        "'j--------",
        "83",
        "",
        "True",
    )
    assert list(read_patterns("o.csv")) == ["j--------", "xx"]


def test_the_letters_model_agrees_and_is_larger(cli):
    flags = "--patlen", 10, "--model", "spans,letters", "--report", "r.html", "--json"
    records = cli(*SWEEP[:5], *flags).records
    spans, letters = records[:3], records[3:]
    assert [r["relaxation"] for r in spans] == [r["dp"] for r in spans]
    gap = mean(100 * r["relaxation"] / r["dp"] - 100 for r in letters)
    assert [row[-1] for row in reading.table(Path("r.html").read_text(), 1)[1:]] == [
        "0.00% above",
        f"{gap:.2f}% above",
    ]
    assert all(r["relaxation"] >= r["dp"] for r in letters)
    assert [(r["cpsat"], r["verdict"]) for r in letters] == [(r["dp"], "agree") for r in spans]
    assert all(b["variables"] > a["variables"] for a, b in zip(spans, letters, strict=True))


def test_impossible_combinations_are_left_out_with_a_notice(cli, few_words):
    result = cli("compare", "----", "--minlen", "4,6", "--maxlen", "5,7", "--json")
    assert [(r["minlen"], r["maxlen"]) for r in result.records] == [(4, 5), (4, 7), (6, 7)]
    assert "Left out 1 combination" in result.err


def test_the_record_says_how_it_was_measured_and_its_command_repeats_the_run(cli):
    flags = (
        "--seeds",
        "1-2",
        "--parameters",
        "default num_search_workers:2",
        "--no-repeats",
        "--json",
    )
    records = cli(*SWEEP[:5], *flags).records
    assert [r["seed"] for r in records] == [1, 1, 1, 2, 2, 2]
    first = records[0]
    assert (first["workers"], first["version"]) == (2, 4)
    assert first["parameters"] == "catch_sigint_signal:false num_workers:2"
    assert all(
        r["building_seconds"] + r["solving_seconds"] <= r["cpsat_cpu_seconds"] for r in records
    )
    assert (
        first["words_sha256"]
        == hashlib.sha256("\n".join(load_words("scowl-20")).encode()).hexdigest()
    )
    assert "--jobs" in first["command"]
    assert f"ortools {version('ortools')}" in first["versions"]
    again = cli(*shlex.split(first["command"])[1:], "--json").records
    assert [(r["pattern"], r["parameters"], r["dp"]) for r in again] == [
        (r["pattern"], r["parameters"], r["cpsat"]) for r in records
    ]


def test_pandas_takes_the_records():
    study = Study(FEW_WORDS, SideRules(no_repeats=True))
    table = pandas.DataFrame(study.records(sweep(minlen=[4, 5]), patterns=["j--------"]))
    assert table[["minlen", "without_rules", "dp", "cpsat"]].values.tolist()[0] == [4, 90, 83, 83]
    assert all(pandas.api.types.is_scalar(value) for value in table.values.flat)


def test_each_setting_is_solved_with_its_own_list_when_sweeps_are_joined():
    cats, jazz = WordList(["cats"], "one"), WordList(["jazz"], "two")
    records = Study(cats).records(sweep(words=[cats]) + sweep(words=[jazz]), patterns=["-a--"])
    assert [(r["words"], r["dp"]) for r in records] == [("one", 22), ("two", 45)]


@pytest.mark.parametrize("model", ["spans", "letters"])
@pytest.mark.parametrize("side_rules", [SideRules(), SideRules(True, "jazc?ts")])
def test_a_relaxation_is_a_bound_even_on_a_row_with_no_word(model, side_rules):
    study = Study(FEW_WORDS, side_rules, models=[model], relax=True)
    wordless, unfillable, row = study.records(patterns=["x", "xx", "-a-------"])
    assert (wordless["relaxation"], unfillable["relaxation"]) == (0, None)
    assert row["relaxation"] >= row["dp"] > 0
