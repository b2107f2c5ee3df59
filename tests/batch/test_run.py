import itertools
import statistics
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest

from rowsolver import Rules, Solver
from rowsolver.batch import Batch, RefereeDisagrees, Settings
from rowsolver.dp.engine import DpEngine
from tests.oracles import course_patterns
from tests.support import FEW_WORDS, SEEDED_RUNS


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 7)


@pytest.mark.parametrize("case", SEEDED_RUNS, ids=lambda case: str(case["seed"]))
def test_the_known_totals(course_words, case):
    batch = Batch(course_words, Rules(case["minlen"], case["maxlen"]), verify=True)
    run = batch.seeded([case["seed"]], Settings(case["patlen"], case["rounds"]))
    assert list(run.totals()) == [(case["seed"], case["total"])]


@pytest.mark.parametrize("rounds", [0, 1, 3, 7, 8, 20])
@pytest.mark.parametrize("jobs", [1, 3])
def test_rows_and_totals_wherever_the_chunks_are_cut(everyday, small_chunks, rounds, jobs):
    seeds, settings = [5, -2, 5, 2**70, 6], Settings(25, rounds, mb=3, bp=60)
    counts = Counter("".join(word for word in everyday if len(word) >= 4))
    weights = [counts[letter] for letter in "abcdefghijklmnopqrstuvwxyz"]
    solver, batch = Solver(everyday), Batch(everyday, jobs=jobs)
    fills = [list(solver.solve_many(course_patterns(s, weights, 25, rounds, 3, 60))) for s in seeds]
    assert list(batch.seeded(seeds, settings).records()) == [
        (seed, turn, fill.pattern, fill.row, fill.score, None, {})
        for seed, played in zip(seeds, fills, strict=True)
        for turn, fill in enumerate(played, 1)
    ]
    totals = [sum(fill.score for fill in played) for played in fills]
    assert list(batch.seeded(seeds, settings).totals()) == list(zip(seeds, totals, strict=True))


def test_the_summary_is_exact(everyday, small_chunks):
    run = Batch(everyday).seeded("1-20")
    records = list(run.records())
    scores, summary = sorted(record.score for record in records), run.summary
    assert (summary.rows, summary.total) == (200, sum(scores))
    assert summary.mean == pytest.approx(statistics.mean(scores))
    assert summary.deviation == pytest.approx(statistics.pstdev(scores))
    assert [summary.quantile(q) for q in (0, 0.05, 0.5, 1)] == [scores[i] for i in (0, 9, 99, 199)]
    assert summary.best == max(records, key=lambda record: record.score)
    assert summary.worst == min(records, key=lambda record: record.score)
    for low, high, rows in summary.histogram(10):
        assert rows == sum(low <= score <= high for score in scores)


@pytest.mark.parametrize("scoring", [len, lambda word: len(word) / 3])
def test_patterns_with_no_legal_fill_are_counted_apart(small_chunks, scoring):
    run = Batch(FEW_WORDS, Rules(scoring=scoring), verify=True).patterns(["Q...", "xx"] * 5)
    records = list(run.records())
    assert records[-2:] == [
        (None, 9, "q---", "quiz", scoring("quiz"), None, {}),
        (None, 10, "xx", None, None, None, {}),
    ]
    assert (run.summary.rows, run.summary.unfillable, run.summary.checked) == (10, 5, 5)


@pytest.mark.parametrize(("verify", "row"), [(False, 0), (True, 77)])
def test_the_plain_referee_is_a_second_opinion(monkeypatch, verify, row):
    real = DpEngine.solve_all

    def one_too_many(self, patterns, with_greedy):
        fills = real(self, patterns, with_greedy)
        fills[0].scores[row : row + 1] += 1
        return fills

    monkeypatch.setattr(DpEngine, "solve_all", one_too_many)
    with pytest.raises(RefereeDisagrees, match="it scores 45"):
        Batch(FEW_WORDS, verify=verify).patterns(["----"] * 300).finish()


def test_memory_is_flat_and_endless_input_streams(monkeypatch):
    monkeypatch.setattr("rowsolver.machine.thresholds.LOOKUP_AFTER_CELLS", 1 << 60)

    def peak(seeds):
        tracemalloc.start()
        batch.seeded(range(seeds), Settings(8)).finish()
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    batch = Batch(FEW_WORDS, jobs=1)
    peak(1)
    assert peak(40_000) < 1.2 * peak(5_000)
    assert next(batch.patterns(itertools.repeat("q---")).records()).fill == "quiz"


@pytest.mark.parametrize("score", ["len(word)", "len(word) / 10"])
def test_no_worker_calls_a_scoring_from_a_file(cli, few_words, monkeypatch, score):
    """It would divert standard output under the main thread, and lose results that way."""
    monkeypatch.setattr("rowsolver.machine.thresholds.PLAIN_LETTERS", 10**9)
    Path("s.py").write_text(
        "from threading import current_thread, main_thread\n"
        f"def f(word):\n    assert current_thread() is main_thread()\n    return {score}\n"
    )
    result = cli("batch", "--scoring", "s.py:f", "--jobs", 2, "--report", "r.html")
    assert (result.status, "rows       10\n" in result.out) == (0, True)


def test_the_plain_referee_samples_evenly_wherever_the_chunks_are_cut(small_chunks, monkeypatch):
    monkeypatch.setattr("rowsolver.batch.run.SAMPLE_EVERY", 5)
    sampled = []
    monkeypatch.setattr("rowsolver.batch.run._check", lambda _, row: sampled.append(row.round) or 1)
    summary = Batch(FEW_WORDS).patterns(["-a--"] * 30).finish()
    assert (sampled, summary.checked) == ([1, 6, 11, 16, 21, 26], 6)
