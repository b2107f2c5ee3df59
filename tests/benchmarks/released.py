"""Today's code against the first release, taking turns in one run."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import medians, ratio, seconds, show, table
from tests.support import ROOT, ROWSOLVER

COMMIT = "c9d36b2"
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
ONE_AT_A_TIME = (
    SOLVER + "r = rows(20_000); timed(lambda: [solver.solve(p).score for p in r], len(r))"
)
MANY = SOLVER + "r = rows(100_000); timed(lambda: [f.score for f in solver.solve_many(r)], len(r))"
GREEDY = (
    SOLVER
    + """
from rowsolver.batch import Batch
import rowsolver
if rowsolver.__version__ == "1.0.0":
    r = rows(5_000); timed(lambda: [solver.solve(p, engine="greedy").score for p in r], len(r))
else:  # with the optimum as well, which batch cannot leave out
    batch = Batch(words, jobs=1, greedy=True); timed(batch.seeded(range(50_000)).finish, 500_000)
"""
)
GAMES = """
from rowsolver.board import *
finder = PlayFinder(words); play_game(finder, [greedy, greedy])
timed(lambda: [play_game(finder, [greedy, greedy], 1, n) for n in range(600)], 600)
"""


def report(course, enable, turns=1):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        print(f"\nSkipped the comparison with {COMMIT}, which needs the git history.")
        return
    with TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(Path(folder, "old"), filter="data")
        table(
            [f"Against {COMMIT}", "Then", "Now", "Times as fast"],
            *_rows(Path(folder), course, enable, turns),
        )


def _rows(folder, course, enable, turns):
    def run(home, *command):
        environment = {**os.environ, "PYTHONPATH": str(home)}
        return subprocess.run(
            [*map(str, command)], cwd=folder, env=environment, check=True, capture_output=True
        ).stdout

    def command(text):
        return lambda home: seconds(run, home, *ROWSOLVER, *text.split(), "--words", course)

    def script(code, words=course):
        return lambda home: float(run(home, sys.executable, "-c", SET_UP + code, words))

    files = "--jobs 2 --report r.html --output"
    jobs = {
        "`batch`, 2,000,000 rows, one core, set-up included": command(
            "batch --seeds 1-200000 --jobs 1"
        ),
        "1,000,000 rows, two cores, `--output` and `--report`": command(
            f"batch --seeds 1-100000 {files} rows.csv"
        ),
        "The same rows from `--input`": command(f"batch --input rows.csv {files} again.csv"),
        "`Solver.solve`, one row at a time": script(ONE_AT_A_TIME),
        "`Solver.solve_many`, a row of 100,000": script(MANY),
        "Greedy, a row (now with its optimum, in `batch --greedy`)": script(GREEDY),
        "A cold `solve`": command("solve -a--e--"),
    }
    if enable:
        jobs["A game of greedy self-play on ENABLE"] = script(GAMES, enable)
    for home in (folder / "old", ROOT):  # compile
        command(f"batch --seeds 1-6000 {files} rows.csv")(home)
        command(f"batch --input rows.csv {files} again.csv")(home)
    for name, job in jobs.items():
        times = medians(
            {home: lambda _, job=job, home=home: job(home) for home in (folder / "old", ROOT)},
            turns,
        )
        then, now = times.values()
        yield name, show(then), show(now), ratio(then / now)
