import csv
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rowsolver.batch import Batch, read_patterns
from tests.support import FEW_WORDS, ROWSOLVER, run, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")
WHOLE_ROWS = re.compile(r"seed,round,pattern,fill,score\n(\d+,\d+,'[-a-z]{40},'[-a-z]{40},\d+\n)+")


def test_both_formats_hold_the_records_and_read_back():
    batch, patterns = Batch(FEW_WORDS), ["-a--", "xx", "q----", "-"]
    records = list(batch.patterns(patterns).records())
    for name in ("rows.csv", "rows.jsonl"):
        batch.patterns(patterns).finish(name)
        assert list(read_patterns(name)) == patterns
    lines = Path("rows.jsonl").read_text().splitlines()
    assert [json.loads(line) | {"greedy": None, "swept": {}} for line in lines] == [
        record._asdict() for record in records
    ]
    assert list(csv.reader(Path("rows.csv").read_text().splitlines()))[:3] == [
        ["seed", "round", "pattern", "fill", "score"],
        ["", "1", "'-a--", "'jazz", "45"],
        ["", "2", "'xx", "", ""],
    ]
    assert sorted(path.name for path in Path().iterdir()) == ["rows.csv", "rows.jsonl"]


def test_every_byte_is_the_same_for_any_jobs(cli):
    def everything(jobs):
        flags = ["--seeds", "1-900", "--output", "rows.csv", "--report", "rows.html"]
        result = cli("batch", "--words", "everyday", "--jobs", jobs, *flags)
        return (
            result.status,
            result.out,
            Path("rows.csv").read_bytes(),
            Path("rows.html").read_bytes(),
        )

    assert everything(1) == everything(2) == everything(5)


def test_the_report_is_self_contained_and_keeps_names_as_text(cli):
    Path("a&b.txt").write_text("jazz\nquiz")
    Path("in.txt").write_text("-a--\nq---\n-a--\nxx")
    assert cli("batch", "--input", "in.txt", "--words", "a&b.txt", "--report", "r.html").status == 1
    page = Path("r.html").read_text()
    assert "a&amp;b.txt" in page
    assert "<li>jazz <small>2</small></li><li>quiz <small>1</small></li>" in page
    assert (page.count("<svg"), page.count('class="row"')) == (2, 3)
    assert not re.search(r'<script|src=|href="[^#]|url\([^#]', page)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_line_keeps_the_rows_before_it_and_an_earlier_partial_file(cli, few_words, jobs):
    Path("in.txt").write_text("-a--\n" * 30 + "-3-\n")
    Path("rows.partial.csv").write_text("earlier")
    result = cli("batch", "--input", "in.txt", "--output", "rows.csv", "--jobs", jobs)
    assert (result.status, "line 31" in result.err, Path("rows.csv").exists()) == (2, True, False)
    assert Path("rows.partial.csv").read_text() == "earlier"
    assert list(read_patterns("rows.partial-2.csv")) == ["-a--"] * 30


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_spares_the_old_file_and_keeps_the_finished_rows(few_words, name, status):
    Path("rows.csv").write_text("old")
    partial = Path("rows.partial.csv")
    command = [*ROWSOLVER, "batch", "--seeds", "1-999999999", "--output", "rows.csv"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: partial.exists() and partial.stat().st_size > 1_000_000)
            process.send_signal(getattr(signal, name))
            assert process.wait(60) == status
        finally:
            process.kill()
    text = partial.read_text()
    assert Path("rows.csv").read_text() == "old"
    assert WHOLE_ROWS.fullmatch(text[: text.rindex("\n") + 1] if name == "SIGKILL" else text)


@posix_only
def test_a_full_disk_spares_the_old_file_and_keeps_whole_rows(few_words):
    import resource

    Path("rows.csv").write_text("old")
    result = run(
        *ROWSOLVER, "batch", "--seeds", "1-9999", "--output", "rows.csv",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_999_999, 2_999_999)),
    )  # fmt: skip
    assert result.returncode == 2
    assert "cannot write" in result.stderr and "rows.partial.csv" in result.stderr
    assert Path("rows.csv").read_text() == "old"
    assert WHOLE_ROWS.fullmatch(Path("rows.partial.csv").read_text())
