"""Today's code against the last release, taking turns in one run."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import medians, print_row, ratio, seconds, show, table
from tests.support import ROOT, ROWSOLVER

COMMIT = "7d0a9ad"
SET_UP = """
import sys, time
from rowsolver import *
from rowsolver.seeded import *
words = load_words(sys.argv[1])
def rows(n): return list(seeded_patterns(1, count_letters(Rules().keep(words)), Settings(40, n)))
def timed(work, count):
    began = time.perf_counter()
    work()
    print((time.perf_counter() - began) / count)
"""
SOLVER = "solver = Solver(words); [solver.solve('-', engine=e) for e in ('dp', 'greedy')]; "
LOOP = SOLVER + "r = rows({}); timed(lambda: [solver.solve(p).score for p in r], len(r))"
MANY = SOLVER + "r = rows({}); timed(lambda: [f.score for f in solver.solve_many(r)], len(r))"
TILES = """
import json
from tests.support import CASES
solver = Solver(words)
for e in (None, "cpsat"): [solver.solve(p, tiles="aet", engine=e) for p in ("-a--", "----")]
r = {}
timed(lambda: [solver.solve(row, tiles=tiles, time_limit=30) for row, tiles in r], len(r))
"""
TILE_ROWS = '[(c["pattern"], c["tiles"]) for c in json.load(open(CASES / "tile_rows.json"))]'
GAMES = """
from rowsolver.board import *
finder = PlayFinder(words); play_game(finder, [greedy, greedy])
timed(lambda: [play_game(finder, [greedy, greedy], 1, n) for n in range(300)], 300)
"""


def report(course, enable, turns=3):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        print(f"\nSkipped the comparison with {COMMIT}, which needs the git history.")
        return
    with TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(Path(folder, "old"), filter="data")
        table([f"Against {COMMIT}", "Then", "Now", "Times as fast"])
        for row in _rows(Path(folder), course, enable, turns):  # each takes up to minutes
            print_row(row)


def _rows(folder, course, enable, turns):
    def run(home, *command, **variables):
        environment = {**os.environ, "PYTHONPATH": str(home), **variables}
        return subprocess.run(
            [*map(str, command)], cwd=folder, env=environment, check=True, capture_output=True
        ).stdout

    def command(text):
        return lambda home: seconds(run, home, *ROWSOLVER, *text.split(), "--words", course)

    def first_use(text):
        def measure(home):
            with TemporaryDirectory() as empty:
                arguments = *ROWSOLVER, *text.split(), "--words", course
                return seconds(lambda: run(home, *arguments, NUMBA_CACHE_DIR=empty))

        return measure

    def script(code, words=course):
        return lambda home: float(run(home, sys.executable, "-c", SET_UP + code, words))

    files, sparse = "--jobs 2 --report r.html --output", "batch --seeds 1-200000 --jobs 1"
    jobs = {
        "`batch`, 4,000,000 of the course's rows, one core": command(
            "batch --seeds 1-400000 --jobs 1"
        ),
        "2,000,000 rows of `--mb 8 --bp 60`": command(f"{sparse} --mb 8 --bp 60"),
        "2,000,000 rows of `--mb 12 --bp 80`": command(f"{sparse} --mb 12 --bp 80"),
        "1,000,000 rows, two cores, `--output` and `--report`": command(
            f"batch --seeds 1-100000 {files} rows.csv"
        ),
        "The same rows from `--input`": command(f"batch --input rows.csv {files} again.csv"),
        "`batch`, 100,000 rows": command("batch --seeds 1-10000 --jobs 1"),
        "`Solver.solve`, a row of 100,000": script(LOOP.format(100_000)),
        "`Solver.solve_many`, a row of 300,000": script(MANY.format(300_000)),
        "`--tiles`, one of tile_rows.json": script(TILES.format(TILE_ROWS)),
        "A cold `solve`": command("solve -a--e--"),
        "The first `batch`, which compiles": first_use("batch --seeds 1-20000"),
    }
    if enable:
        jobs["A game of greedy self-play on ENABLE"] = script(GAMES, enable)
    for home in (folder / "old", ROOT):  # compile
        command(f"batch --seeds 1-6000 {files} rows.csv")(home)
        command(f"batch --input rows.csv {files} again.csv")(home)
        command("solve -a--e-- --engine greedy")(home)
    for name, job in jobs.items():
        times = medians(
            {home: lambda _, job=job, home=home: job(home) for home in (folder / "old", ROOT)},
            5 * turns if "cold" in name else 1 if "first" in name else turns,
        )
        then, now = times.values()
        yield name, show(then), show(now), ratio(then / now)
