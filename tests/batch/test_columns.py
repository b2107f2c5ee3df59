"""Results keep what they belong to: their place, their settings and the input's columns."""

import csv
import json
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas
import pyarrow
import pytest
from pyarrow import parquet

from rowsolver import Rules, Solver, sweep
from rowsolver.batch import Batch, Settings, read_patterns
from tests.oracles import course_patterns, plain_score, unpruned_optimum
from tests.support import FEW_WORDS

LETTERS = Counter("".join(FEW_WORDS))
WEIGHTS = [LETTERS[letter] for letter in ascii_lowercase]


def read(name):
    if name.endswith(".parquet"):
        return pandas.read_parquet(name).to_dict("records")
    with Path(name).open(newline="", encoding="utf-8") as file:
        return [*(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))]


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl", "o.parquet", "columns"])
@pytest.mark.parametrize("is_seeded", [True, False])
def test_a_run_of_many_chunks_against_the_oracle(name, is_seeded):
    patterns = [*course_patterns(7, WEIGHTS, 6, 30_000)]
    best = {each: unpruned_optimum(each, FEW_WORDS, plain_score) for each in set(patterns)}
    batch = Batch(FEW_WORDS, jobs=2)
    run = batch.seeded([7], Settings(6, len(patterns))) if is_seeded else batch.patterns(patterns)
    if name == "columns":
        rows = pandas.DataFrame(run.columns()).to_dict("records")
    else:
        run.finish(name)
        rows = read(name)
    assert [(int(r["round"]), r["pattern"].lstrip("'"), int(r["score"])) for r in rows] == [
        (number, pattern, best[pattern]) for number, pattern in enumerate(patterns, 1)
    ]


def test_a_sweeps_records_and_columns_have_what_its_file_has():
    def run():
        settings = sweep(patlen=[9, 12], minlen=[4, 5], rounds=2)
        return Batch(FEW_WORDS, greedy=True).sweep(settings, [1, 2])

    run().finish("o.jsonl")
    rows, records = read("o.jsonl"), [*run().records()]
    assert pandas.DataFrame(run().columns()).to_dict("records") == rows
    assert [r._asdict() | r.swept for r in records] == [
        row | {"swept": {"minlen": row["minlen"], "patlen": row["patlen"]}} for row in rows
    ]
    assert records[-1].place == "minlen 5, patlen 12, seed 2, round 2"
    assert len({record.place for record in records}) == 16


def test_columns_mark_what_is_missing_and_may_be_empty():
    columns = Batch(FEW_WORDS).patterns(["q---", "xx"]).columns()
    assert columns["fill"].tolist() == ["quiz", ""]
    assert columns["score"][0] == 38 and np.isnan([columns["score"][1], *columns["seed"]]).all()
    empty = pandas.DataFrame(Batch(FEW_WORDS).patterns([]).columns())
    assert ([*empty], len(empty)) == (["seed", "round", "pattern", "fill", "score"], 0)


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl", "o.parquet"])
def test_kept_columns_stay_as_they_were_written(cli, few_words, monkeypatch, name):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 2)
    ids = ["007", 'Lee, "Jo"', "", "é 1.50", "1e3", "one\n\ntwo\r\nthree", " a\u200bb ", "-2"]
    lines = [("ID", "Pattern", "score"), *((each, "q---", n) for n, each in enumerate(ids))]
    with Path("in.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    keep = "--keep", "ID", "--keep", "score"
    assert cli("batch", "--input", "in.csv", *keep, "--output", name, "--bp", 30).status == 2
    assert cli("batch", "--input", "in.csv", *keep, "--output", name, "--minlen", "4,5").status == 0
    assert [(r["ID"], r["input_score"], int(r["score"])) for r in read(name)] == [
        (each, str(n), score) for score in (38, 0) for n, each in enumerate(ids)
    ]


@pytest.mark.parametrize(
    ("values", "in_parquet"),
    [
        ([1, 2.5], [1, 2.5]),
        ([None, 2**60], [None, 2**60]),
        ([True, False], [True, False]),
        ([2**60 + 1, 0.5], ["1152921504606846977", "0.5"]),
        ([1, True], ["1", "true"]),
        ([7, "007"], ["7", "007"]),
        ([10**30, ["é"]], ["1" + "0" * 30, '["é"]']),
    ],
)
def test_a_column_of_mixed_values_loses_none_of_them(values, in_parquet):
    """The second value comes long after the first rows were written."""
    column = [values[0]] * 9_000 + [values[1]]
    lines = (json.dumps({"id": value, "pattern": "q---"}) for value in column)
    Path("in.jsonl").write_text("\n".join(lines))
    for name in ("o.parquet", "o.jsonl"):
        Batch(FEW_WORDS).patterns(read_patterns("in.jsonl", keep=["id"])).finish(name)
    assert parquet.read_table("o.parquet")["id"].to_pylist()[-2:] == in_parquet
    assert repr([row["id"] for row in read("o.jsonl")[-2:]]) == repr(values)


def test_parquets_own_types_are_kept():
    kept = {"day": [date(2026, 1, 2), None], "sum": [None, Decimal("1.50")], "tags": [[1], []]}
    table = pyarrow.table({"pattern": ["q---", "-a--"], **kept})
    parquet.write_table(table, "in.parquet")
    Batch(FEW_WORDS).patterns(read_patterns("in.parquet", keep=[*kept])).finish("o.parquet")
    assert parquet.read_table("o.parquet", columns=[*kept]).to_pydict() == kept


def test_kept_values_keep_their_type_and_never_become_formulas(cli, few_words):
    Path("in.jsonl").write_text('{"id": 7, "note": "=1+1", "pattern": "q---"}')
    columns = Batch(FEW_WORDS).patterns(read_patterns("in.jsonl", keep=["id"])).columns()
    assert columns["id"].tolist() == [7]
    for source, name in (("in.jsonl", "o.parquet"), ("o.parquet", "o.csv")):
        cli("batch", "--input", source, "--keep", "id", "--keep", "note", "--output", name)
    kept = [(row["id"], row["note"]) for row in read("o.parquet") + read("o.csv")]
    assert kept == [(7, "=1+1"), ("7", "'=1+1")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,pattern\nJo,q---", "titled 'id', but it has 'name' and 'pattern'"),
        ("q---", "has no columns to keep"),
    ],
)
def test_a_column_that_is_not_there_is_refused(cli, few_words, text, message):
    Path("in.csv").write_text(text)
    assert message in cli("batch", "--input", "in.csv", "--keep", "id", "--output", "o.csv").err
    assert "give both" in cli("batch", "--keep", "id").err
    assert not Path("o.csv").exists()


def test_numpys_integers_are_taken_as_pythons():
    def results(whole):
        rules = Rules(whole(4), whole(30))
        batch = Batch(FEW_WORDS, rules, jobs=whole(2))
        settings = sweep(rules, patlen=[whole(9), whole(12)], bp=whole(40), rounds=whole(2))
        batch.sweep(settings, [whole(1)]).finish("o.jsonl")
        seeded = batch.seeded([whole(5)], Settings(whole(20), whole(3), whole(4), whole(50)))
        top = Solver(FEW_WORDS, rules).top("-a--", whole(2))
        return repr([read("o.jsonl"), *seeded.records(), *top])

    assert results(np.int64) == results(np.uint8) == results(int)
