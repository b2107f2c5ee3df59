"""Where a batch's time goes, and how much of it more cores cannot share."""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from rowsolver import Rules, bulk_referee
from rowsolver.alphabet import ENGLISH
from rowsolver.batch import Batch, Settings, draw, read_patterns, text_kernels
from rowsolver.batch.chunk import Chunk
from rowsolver.batch.draw import Drawer
from rowsolver.batch.output import LineFormat
from rowsolver.dp import compiled, table_search
from rowsolver.engines import Engines
from rowsolver.rows import Rows
from tests.benchmarks.measuring import medians, ratio, seconds, show, table
from tests.support import COURSE_LETTER_COUNTS

SEEDS, ROWS = 400, 4_000
WORKERS_KERNELS = [
    (draw, "_draw_seeds"),
    (compiled, "fill_rows"),
    (table_search, "_fill_rows"),
    (bulk_referee, "_judge"),
    (text_kernels, "_write"),
    (text_kernels, "tally"),
]


def report(words):
    dp, drawer = Engines(words, Rules()).dp, Drawer(COURSE_LETTER_COUNTS, Settings())
    form = LineFormat(True, False, {})

    def drawn(turn):
        seeds = [*range(turn * SEEDS, (turn + 1) * SEEDS)]
        return Rows(drawer.draw(seeds, 10)[0], 40 * np.arange(ROWS + 1), ENGLISH)

    def chunk(turn):
        return Chunk(
            [*range(SEEDS)], range(1, 11), drawn(turn), dp.solve_all(drawn(turn), False)[0], None
        )

    Engines(words, Rules()).dp.expect(8e7, drawn(0))  # loads the kernels
    building = seconds(dp.expect, 8e7, drawn(0))
    steps = {
        "Drawing the pattern": lambda turn: seconds(drawn, turn),
        "Finding its fill, and refereeing that": lambda turn: seconds(
            dp.solve_all, drawn(turn + 99), False
        ),
        "The same with greedy's fill too": lambda turn: seconds(
            dp.solve_all, drawn(turn + 199), True
        ),
        "Its line of CSV": lambda turn: seconds(form.lines, chunk(turn)),
    }
    table(
        ["For one row", "Time"], *([name, show(t / ROWS)] for name, t in medians(steps, 41).items())
    )
    print(f"\nBuilding the table takes {show(building)}.")

    _report_files(words)
    batch = Batch(words, jobs=2)
    with TemporaryDirectory() as folder:
        rows, again, page = (Path(folder, name) for name in ("rows.csv", "again.csv", "page.html"))
        batch.seeded(range(10_000)).finish(rows, page)
        batch.patterns(read_patterns(rows)).finish()  # loads the kernel that reads
        shares = {
            "Totals only": _serial_share(batch.seeded(range(100_000))),
            "`--output` and `--report`": _serial_share(batch.seeded(range(100_000)), rows, page),
            "The same from `--input`": _serial_share(
                batch.patterns(read_patterns(rows)), again, page
            ),
        }
    table(
        ["Between set-up and the last row", "Serial", "16 cores could give at most"],
        *(
            [name, f"{s:.1%}", f"{ratio(1 / (s + (1 - s) / 16))} times one"]
            for name, s in shares.items()
        ),
    )


def _report_files(words):
    batch = Batch(words, jobs=1)
    batch.seeded(range(100_000)).finish()
    with TemporaryDirectory() as folder:
        files = [None, *(Path(folder, f"rows.{end}") for end in ("csv", "csv.gz", "parquet"))]
        runs = {f: lambda _, f=f: seconds(batch.seeded(range(100_000)).finish, f) for f in files}
        runs["columns"] = lambda _: seconds(batch.seeded(range(100_000)).columns)
        times = medians(runs, 3)
        table(
            ["1,000,000 rows on one core", "Against no file", "MB"],
            *(
                [f.name, ratio(times[f] / times[None]), ratio(f.stat().st_size / 1e6)]
                for f in files[1:]
            ),
            ["`Run.columns()`", ratio(times["columns"] / times[None]), ""],
        )


def _serial_share(run, *files):
    """All counts as serial but the workers' time in kernels, which never hold Python's lock."""
    shared, clocks = [], []

    def timed(kernel):
        def call(*arguments):
            began = time.thread_time()
            result = kernel(*arguments)
            shared.append(time.thread_time() - began)
            return result

        return call

    with ExitStack() as patches:
        for module, name in WORKERS_KERNELS:
            patches.enter_context(patch.object(module, name, timed(getattr(module, name))))
        run.finish(*files, on_subtotals=lambda _: clocks.append((sum(shared), time.process_time())))
    (kernel, process), (kernel_end, process_end) = clocks[0], clocks[-1]
    return 1 - (kernel_end - kernel) / (process_end - process)
