"""Where a batch's time goes, and how much of it more cores cannot share."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rowsolver import Rules
from rowsolver.batch import Batch, Settings, read_patterns
from rowsolver.batch.chunk import Chunk
from rowsolver.batch.draw import Drawer
from rowsolver.batch.output import LineFormat
from rowsolver.batch.report import words_used
from rowsolver.engines import Engines
from rowsolver.engines.many import Patterns
from tests.benchmarks.measuring import medians, ratio, seconds, show, table
from tests.support import COURSE_LETTER_COUNTS

SEEDS, ROWS = 800, 8_000


def report(words):
    dp, drawer = Engines(words, Rules()).dp, Drawer(COURSE_LETTER_COUNTS, Settings())
    Engines(words, Rules()).dp.expect(10**9, ["-a-"])  # loads the kernels
    building = seconds(dp.expect, 10**9, ["-a-"])
    form = LineFormat(True, False, {})

    def draw(turn):
        seeds = [*range(turn * SEEDS, (turn + 1) * SEEDS)]
        return Patterns(drawer.draw(seeds, 10)[0], 40 * np.arange(ROWS + 1))

    def chunk(turn):
        return Chunk([*range(SEEDS)], range(1, 11), draw(turn), dp.solve_all(draw(turn)), None)

    steps = {
        "Drawing the pattern": lambda turn: seconds(draw, turn),
        "Finding and writing its fill": lambda turn: seconds(dp.solve_all, draw(turn + 99)),
        "The same with greedy's fill too": lambda turn: seconds(
            dp.solve_all_both_ways, draw(turn + 199)
        ),
        "Its line of CSV": lambda turn: seconds(form.lines, chunk(turn)),
        "Its words, for the report": lambda turn: seconds(words_used, chunk(turn)),
    }
    table(
        ["For one row", "Time"], *([name, show(t / ROWS)] for name, t in medians(steps, 41).items())
    )
    print(f"\nBuilding the table takes {show(building)}.")

    batch = Batch(words, jobs=2)
    with TemporaryDirectory() as folder:
        rows, again, page = (Path(folder, name) for name in ("rows.csv", "again.csv", "page.html"))
        batch.seeded(range(10_000)).finish(rows, page)
        shares = {
            "Totals only": _serial_share(batch.seeded(range(100_000))),
            "`--output` and `--report`": _serial_share(batch.seeded(range(100_000)), rows, page),
            "The same from `--input`": _serial_share(
                batch.patterns(read_patterns(rows)), again, page
            ),
        }
    table(
        ["Between set-up and the last row", "On the main thread", "16 cores could give at most"],
        *(
            [name, f"{s:.1%}", f"{ratio(1 / (s + (1 - s) / 16))} times one"]
            for name, s in shares.items()
        ),
    )


def _serial_share(run, *files):
    clocks = []
    run.finish(*files, on_totals=lambda _: clocks.append((time.thread_time(), time.process_time())))
    (thread, process), (thread_end, process_end) = clocks[0], clocks[-1]
    return (thread_end - thread) / (process_end - process)
