"""Cold starts and peak memory."""

import sys
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import scrabblerow
from rowsolver import Rules
from tests.benchmarks.measuring import (
    medians,
    patterns,
    peak_megabytes,
    quietly,
    ratio,
    seconds,
    show,
    table,
)
from tests.oracles import plain_score
from tests.support import ROWSOLVER, run

HAND_OVER = """
import sys, time
words = [word for word in open(sys.argv[1]).read().split() if 4 <= len(word) <= 30]
began = time.perf_counter()
from rowsolver import Rules, Solver, course_score
Solver(words, Rules(4, 30, lambda word: course_score(word))).solve("-a" * 5_000)
print(time.perf_counter() - began)
"""


def report(words, hand_in_row):
    kept, rounds = Rules().keep(words), patterns(4444, 50)

    def graded_run():
        scrabblerow.last_index = None
        for pattern in rounds:
            scrabblerow.fill_words(pattern, kept, plain_score, 4, 30)

    times = medians(
        {
            "pass": lambda _: seconds(lambda: [plain_score(word) for word in kept]),
            "graded": lambda _: seconds(graded_run),
            "hand over": lambda _: float(run(sys.executable, "-c", HAND_OVER, words.name).stdout),
        },
        turns=7,
    )

    def row(label, name, baseline, unit):
        return [label, show(times[name]), f"{ratio(times[name] / times[baseline])} {unit}"]

    cells = f"{40 * times['hand over'] / hand_in_row:,.0f} cells on the standard-library path"
    table(
        ["From cold", "Time", "Equal to"],
        row("The hand-in's 50 graded rounds", "graded", "pass", "passes of `scoring_f`"),
        ["The hand-in loading the compiled solver", show(times["hand over"]), cells],
    )

    tracemalloc.start()
    graded_run()
    added = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    with TemporaryDirectory() as folder:
        batch = [*ROWSOLVER, "batch", "--words", words.name, "--output", Path(folder, "rows.csv")]
        for _ in ("the index", "the table"):  # Each is compiled by a run of its own.
            quietly(*batch, "--seeds", "1-2000")
        few, many, most = (
            peak_megabytes(*batch, "--seeds", f"1-{last}") for last in (2_000, 20_000, 200_000)
        )
        everything = ["--report", Path(folder, "rows.html"), "--greedy", "--jobs", "256"]
        quietly(*batch, *everything, "--seeds", "1-2000")  # compile
        crowded = peak_megabytes(*batch, *everything, "--seeds", "1-100000")
        again = [
            *batch[:-1],
            Path(folder, "again.csv"),
            "--input",
            batch[-1],
            "--greedy",
            "--jobs",
            "16",
        ]
        quietly(*again)  # compile
        from_file = peak_megabytes(*again)
        largest = peak_megabytes(*again, *everything, "--output", Path(folder, "rows.parquet"))
    table(
        ["Peak memory", "MB"],
        ["Added by the hand-in over 50 rounds", f"{added:.0f}"],
        ["`batch --output`, 20,000 rows", f"{few:.0f}"],
        ["`batch --output`, 200,000 rows", f"{many:.0f}"],
        ["`batch --output`, 2,000,000 rows", f"{most:.0f}"],
        ["`batch --output --report --greedy --jobs 256`, 1,000,000 rows", f"{crowded:.0f}"],
        ["`batch --output --input --greedy --jobs 16`, 1,000,000 rows", f"{from_file:.0f}"],
        ["The same with `--report`, to a Parquet file", f"{largest:.0f}"],
    )
