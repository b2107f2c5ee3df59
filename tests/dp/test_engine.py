"""When plain Python, the index and the table are taken, and that the choice never shows."""

import sys
from pathlib import Path

import pytest

from rowsolver import Rules
from rowsolver.compare import Comparer
from rowsolver.engines import Engines
from rowsolver.machine import thresholds
from rowsolver.rows import Rows
from tests.oracles import course_patterns, plain_score, unpruned_optimum
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS, run

WAYS = {
    "plain": (10**9, 10**9),
    "index": (0, 10**9),
    "table": (0, 0),
    "one after another": (900, 2_000),
}


def force(monkeypatch, plain_cells, index_cells):
    monkeypatch.setattr(thresholds, "PLAIN_LETTERS", 10**9)
    monkeypatch.setattr(thresholds, "PLAIN_CELLS", plain_cells)
    monkeypatch.setattr(thresholds, "LOOKUP_AFTER_CELLS", index_cells)


@pytest.mark.parametrize(
    "flags", [[], ["--minlen", 1, "--ban", "a,quiz"], ["--scoring", "s.py:tenth"]]
)
def test_every_way_gives_the_same_bytes(cli, monkeypatch, flags):
    rows = [*course_patterns(1, COURSE_LETTER_COUNTS, 40, 60, mb=9, bp=60), "xq-", "-", "qu--"]
    Path("in.txt").write_text("\n".join(rows))
    Path("s.py").write_text("def tenth(word): return len(word) / 10")
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 20)
    monkeypatch.setattr(thresholds, "PYTHON_WRITES_ROWS", 0)
    results = []
    for way in WAYS.values():
        force(monkeypatch, *way)
        commands = [
            "batch --input in.txt --greedy --output o.csv --report r.html",
            "solve --input in.txt --json",
            "solve --top 30 -- -a---e--i--",
            f"explain -- {rows[0]}",
        ]
        outs = [
            cli(name, "--words", "scowl-20", *flags, *rest).out
            for name, *rest in map(str.split, commands)
        ]
        results.append([*outs, Path("o.csv").read_text(), Path("r.html").read_text()])
    assert all(results[0]) and results[1:] == results[:1] * 3


def test_plain_python_finds_the_optimum_of_the_courses_rows(everyday, monkeypatch):
    force(monkeypatch, *WAYS["plain"])
    dp, words = Engines(everyday, Rules()).dp, Rules().keep(everyday)
    for pattern in course_patterns(9, COURSE_LETTER_COUNTS, 40, 6):
        assert dp.solve(pattern).score == unpruned_optimum(pattern, words, plain_score)
    assert dp.compiled is None


@pytest.mark.parametrize(("is_first_run", "cells"), [(False, 501), (True, 5_001)])
def test_each_way_is_taken_up_once_the_job_repays_it(monkeypatch, is_first_run, cells):
    force(monkeypatch, 100, 500)
    monkeypatch.setattr(thresholds, "FIRST_RUN_FACTOR", 10)
    dp, sample = Engines(FEW_WORDS, Rules()).dp, Rows.of(["-a--"], Rules().alphabet)
    Engines(FEW_WORDS, Rules()).dp.compile()
    compiled_now = {"rowsolver.dp.index"} if is_first_run else set()
    monkeypatch.setattr("rowsolver.dp.compiled.COMPILED_MODULES", compiled_now)
    assert [dp.solve("-a--").score for _ in range(25)] == [45] * 25 and not dp.compiled
    dp.expect(cells - 101, sample)
    assert dp.compiled and not dp.compiled.table
    dp.expect(1, sample)
    assert dp.compiled.table


def test_compare_times_the_compiled_dp(monkeypatch):
    force(monkeypatch, *WAYS["plain"])
    monkeypatch.setattr("rowsolver.dp.engine.Shelves", None)
    assert Comparer(FEW_WORDS).compare("-a--").dp.score == 45


def test_a_few_rows_load_no_numba(few_words):
    script = """
import sys
from rowsolver import cli
for command in ("solve -a--", "check -a-- jazz", "explain -a--", "solve -a-- --top 2"):
    assert cli.run(command.split()) == 0
assert "numpy" not in sys.modules
assert cli.run("batch --seeds 1-5 --greedy --output o.csv --report r.html".split()) == 0
assert "numba" not in sys.modules
"""
    run(sys.executable, "-c", script, check=True)
