"""The compiled writer and reader give what the plain ones do."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from rowsolver import InputError, Rules
from rowsolver.batch import Batch, Settings, read_patterns, text_kernels
from tests.oracles import course_patterns
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS

PATTERNS = [p for n in (7, 12, 64, 130) for p in course_patterns(n, COURSE_LETTER_COUNTS, n, 75)]


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["o.csv", "o.jsonl"])
@pytest.mark.parametrize("scoring", [lambda word: 10 ** len(word), lambda word: -len(word)])
def test_the_kernel_writes_the_same_bytes(monkeypatch, name, scoring):
    batch, written = Batch(FEW_WORDS, Rules(scoring=scoring), greedy=True), []
    for threshold in (0, 10**9):
        monkeypatch.setattr("rowsolver.machine.thresholds.PYTHON_WRITES_ROWS", threshold)
        batch.patterns(["qu--", "xx", "-", "---------"] * 3).finish(name)
        text = Path(name).read_text()
        batch.seeded([-7, 0, 10**30], Settings(9, 11)).finish(name)
        written.append(text + Path(name).read_text())
    assert written[0] == written[1]


def test_fractions_are_numbers_in_json():
    Batch(FEW_WORDS, Rules(scoring=lambda word: Fraction(1, 4))).patterns(["q---"]).finish(
        "o.jsonl"
    )
    assert json.loads(Path("o.jsonl").read_text())["score"] == 0.25


@pytest.fixture
def blocks(monkeypatch):
    """Makes the block reader start early, and counts the rows that it takes."""
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 30)
    monkeypatch.setattr(text_kernels, "MOST_CHARACTERS", 500)
    counts, real = [], text_kernels._match
    monkeypatch.setattr(text_kernels, "_match", lambda *a: counts.append(real(*a)) or counts[-1])
    return counts


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("header", "line", "odd"),
    [
        ("", "{p}", "# a comment\n\n Q... "),
        ("pattern\n", "{p}", "pattern\nquiz"),
        ("n,pattern,fill,note\n", "{n},'{p},'{f},é", "1,q---,x,\"two\n1,'-a,'-b,é\nlines\""),
        ("", '{{"n": {n}, "fill": "{f}", "pattern": "{p}"}}', '{"pattern": "q---"}'),
    ],
)
def test_the_block_reader_reads_what_the_careful_reader_does(blocks, header, line, odd):
    lines = [line.format(n=n, p=p, f="x" * len(p)) for n, p in enumerate(PATTERNS)]
    lines.insert(200, odd)
    Path("in").write_bytes((header + "\r\n".join(lines)).encode())
    batch = Batch(FEW_WORDS, jobs=1)
    found = [record.pattern for record in batch.patterns(read_patterns("in")).records()]
    assert found == list(read_patterns("in")) and len(found) == 301
    assert sum(rows for rows, _ in blocks) > 200


def test_a_bad_line_after_blocks_is_named_by_its_number(blocks):
    Path("in").write_text("\n".join([*PATTERNS, "-3-"]))
    run = Batch(FEW_WORDS).patterns(read_patterns("in"))
    with pytest.raises(InputError, match="line 301"):
        run.finish()
    assert (run.summary.rows, bool(blocks)) == (300, True)


@pytest.mark.parametrize(("rows", "has_table"), [(900, False), (1_100, True)])
def test_a_files_size_decides_on_the_table_before_its_rows_are_read(
    blocks, monkeypatch, rows, has_table
):
    monkeypatch.setattr("rowsolver.machine.thresholds.LOOKUP_AFTER_CELLS", 4 * 1_000)
    Path("in").write_text("-a--\n" * rows)
    batch = Batch(FEW_WORDS, jobs=1)
    records, dp = batch.patterns(read_patterns("in")).records(), batch._maker.dp
    next(records)
    assert bool(dp.compiled.table) == has_table
    assert (len(list(records)), bool(dp.compiled.table)) == (rows - 1, has_table)
