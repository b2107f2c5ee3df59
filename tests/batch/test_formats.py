"""Parquet, gzip and pipes hold what the plain files hold."""

import gzip
import hashlib
import json
import sys
from pathlib import Path

import pandas
import pytest
from pyarrow import parquet

from rowsolver import InputError, Rules
from rowsolver.batch import Batch, read_patterns
from rowsolver.files.writing import Draft
from tests.support import FEW_WORDS, ROWSOLVER, run

BATCH = ["batch", "--words", "scowl-10", "--seeds", "-2-450", "--patlen", "9,20", "--greedy"]
NAMES = ["o.parquet", "o.csv.gz", "o.jsonl.gz"]


def records(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_each_format_has_the_same_rows_for_any_jobs_and_reads_back(cli):
    for name in ("o.csv", "o.jsonl"):
        cli(*BATCH, "--output", name)
    for name in NAMES:
        cli(*BATCH, "--output", name, "--jobs", 1)
        cli(*BATCH, "--output", f"2{name}", "--jobs", 2)
        assert Path(name).read_bytes() == Path(f"2{name}").read_bytes()
        assert [*read_patterns(name)] == [each["pattern"] for each in records("o.jsonl")]
    assert pandas.read_parquet("o.parquet").to_dict("records") == records("o.jsonl")
    for name, flags in (("o.csv", []), ("o.jsonl", ["--json"])):
        piped = cli(*BATCH, "--output", "-", *flags)
        assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()
        assert (piped.out, piped.err.count("  4,530  ")) == (Path(name).read_text(), 2)


@pytest.mark.parametrize(
    ("scoring", "score", "kind"), [("course", 45, "int64"), (lambda w: len(w) / 8, 0.5, "double")]
)
def test_parquet_has_types_nulls_and_metadata(scoring, score, kind):
    Batch(["jazz"], Rules(scoring=scoring)).patterns(["-a--", "xx"]).finish("o.parquet")
    table = parquet.read_table("o.parquet")
    assert [*map(str, table.schema.types)] == ["int64", "int64", "string", "string", kind]
    assert [[*row.values()] for row in table.to_pylist()] == [
        [None, 1, "-a--", "jazz", score],
        [None, 2, "xx", None, None],
    ]
    about = json.loads(table.schema.metadata[b"rowsolver"])
    assert (about["version"], about["settings"][0]["minlen"]) == (1, 4)
    assert about["words"]["sha256"] == hashlib.sha256(b"jazz").hexdigest()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("accident", [KeyboardInterrupt, InputError])
def test_after_ctrl_c_or_a_full_disk_the_finished_rows_can_be_read(monkeypatch, name, accident):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 4_000)
    batch, write, calls = Batch(FEW_WORDS, jobs=1), Draft.write, []
    whole = [record.pattern for record in batch.seeded(range(8_000)).records()]
    Path(name).write_text("earlier")

    def on_a_small_disk(file, data):
        room = max(0, 1_000_000 - file.tell())
        written = write(file, data[:room])
        if len(data) > room:
            raise InputError("No space left on device")
        return written

    def interrupt(_):
        calls.append(1)
        if len(calls) == 3 and accident is KeyboardInterrupt:
            raise accident

    monkeypatch.setattr(Draft, "write", on_a_small_disk if accident is InputError else write)
    monkeypatch.setattr("rowsolver.files.parquet.GROUP_BYTES", 1)
    with pytest.raises(accident):
        batch.seeded(range(8_000)).finish(name, on_subtotals=interrupt)
    kept = [*read_patterns(name.replace("o.", "o.partial."))]
    assert kept == whole[: len(kept)] and len(kept) % 4_000 == 0
    assert Path(name).read_text() == "earlier"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_keeps_the_parquet_rows_that_there_is_room_for(few_words):
    import resource

    result = run(
        *ROWSOLVER, "batch", "--seeds", "1-300000", "--output", "o.parquet",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (7_680_000,) * 2),
    )  # fmt: skip
    assert result.returncode == 2 and "o.partial.parquet" in result.stderr
    kept = pandas.read_parquet("o.partial.parquet")
    assert len(kept) >= 48_000
    assert [*zip(kept["seed"], kept["round"], strict=True)] == [
        (1 + n // 10, 1 + n % 10) for n in range(len(kept))
    ]


def test_a_second_run_on_one_output_is_refused(cli, few_words):
    second = []

    def meanwhile(_):
        second.append(run(*ROWSOLVER, "batch", "--seeds", "9", "--output", "o.jsonl"))

    Batch(FEW_WORDS).seeded([1]).finish("o.jsonl", on_subtotals=meanwhile)
    assert second[0].returncode == 2 and "o.jsonl" in second[0].stderr
    assert [each["seed"] for each in records("o.jsonl")] == [1] * 10
    assert cli("batch", "--seeds", 9, "--output", "o.jsonl").status == 0


@pytest.mark.parametrize("name", NAMES)
def test_compare_writes_them_too(cli, few_words, name):
    cli("compare", "-a--", "xx", "--output", name)
    assert [*read_patterns(name)] == ["-a--", "xx"]
    piped = cli("compare", "-a--", "--output", "-", "--json")
    assert [each["cpsat"] for each in piped.records] == [45] and "1 agree" in piped.err


def test_what_parquet_cannot_do_is_said(cli, few_words, monkeypatch):
    assert "does not fit" in cli("batch", "--seeds", 10**20, "--output", "o.parquet").err
    Path("bad.parquet").write_text("-a--")
    assert "as Parquet" in cli("batch", "--input", "bad.parquet").err
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in cli("batch", "--output", "o.parquet").err
