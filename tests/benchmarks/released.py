"""Today's code against the last release, taking turns in one run."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import medians, patterns, print_row, ratio, seconds, show, table
from tests.support import ROOT, ROWSOLVER

COMMIT = "7d0a9ad"
SET_UP = """
import sys, time
from rowsolver import *
from rowsolver.seeded import *
words = load_words(sys.argv[1])
def counts(): return count_letters(Rules().keep(words))
def rows(n): return list(seeded_patterns(1, counts(), Settings(40, n)))
def timed(work, count):
    began = time.perf_counter()
    work()
    print((time.perf_counter() - began) / count)
"""
SOLVER = "solver = Solver(words); solver.solve('-a' * 5_000); "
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
LONG_ROWS = '[(row, "scrabble") for row in seeded_patterns(2026, counts(), Settings({}, 10))]'
SIDE_BY_SIDE = """
from rowsolver.batch import Batch
r = [p[:20] + "-er-" + p[24:] for p in rows(50_000)] * 8
timed(Batch(words, jobs=1).patterns(r).finish, len(r))
"""
CP_SAT = """
solver, r = Solver(words), rows(600)
[solver.solve(p, engine="cpsat") for p in r[:100]]
timed(lambda: [solver.solve(p, engine="cpsat") for p in r[100:]], 500)
"""
HAND_IN = """
import sys, scrabblerow
from string import ascii_lowercase
values = {letter: int(n, 16) for letter, n in zip(ascii_lowercase, "1332142418513113a11114484a")}
def score(word): return len(word) ** 2 + sum(values[letter] for letter in word)
scrabblerow.COMPILE_AFTER = float("inf")
words = [word for word in open(sys.argv[1]).read().split() if 4 <= len(word) <= 30]
for pattern in sys.argv[2:]:
    print(scrabblerow.fill_words(pattern, words, score, 4, 30))
"""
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
        for heading, rows in (
            (["A whole command", "Then", "Now", "Times as fast", "The hand-in alone"], _answers),
            ([f"Other jobs against {COMMIT}", "Then", "Now", "Times as fast"], _other_jobs),
        ):
            table(heading)
            for row in rows(Contest(Path(folder), course), enable, turns):  # Each takes minutes.
                print_row(row)


class Contest:
    """Each measure is a function of `home`, the folder of the code that is to run."""

    def __init__(self, folder, course):
        self.folder, self.course, self.homes = folder, course, (folder / "old", ROOT)
        self.is_on_one_core = False

    def run(self, home, *command, **variables):
        environment = {**os.environ, "PYTHONPATH": str(home), **variables}
        if self.is_on_one_core and shutil.which("taskset"):
            command = "taskset", "-c", min(os.sched_getaffinity(0)), *command
        done = subprocess.run(
            [*map(str, command)], cwd=self.folder, env=environment, check=True, capture_output=True
        )
        return done.stdout

    def command(self, text, is_first_run=False):
        def measure(home):
            with TemporaryDirectory() as empty:
                caches = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME") if is_first_run else ()
                arguments = *ROWSOLVER, *text.split(), "--words", self.course
                return seconds(lambda: self.run(home, *arguments, **dict.fromkeys(caches, empty)))

        return measure

    def script(self, code, words=None):
        return lambda home: float(
            self.run(home, sys.executable, "-c", SET_UP + code, words or self.course)
        )

    def row(self, name, job, turns):
        then, now = medians({h: lambda _, h=h: job(h) for h in self.homes}, turns).values()
        return [name, show(then), show(now), ratio(then / now)]


def _answers(contest, _, turns):
    """The time to an answer on one core, from one row to millions."""
    files = "--jobs 2 --report r.html --output"
    for home in 2 * contest.homes:  # The first run compiles the index, and the second the table.
        contest.command(f"batch --seeds 1-6000 {files} rows.csv")(home)
        contest.command(f"batch --input rows.csv {files} again.csv")(home)
        contest.command("solve -a--e-- --engine greedy")(home)
    contest.is_on_one_core = True
    for rows, first_turns in (
        (1, 3),
        (50, 3),
        (1_000, 0),
        (100_000, 3),
        (1_000_000, 0),
        (4_000_000, 0),
    ):
        text = (
            f"solve {patterns(1, 1)[0]}" if rows == 1 else f"batch --seeds 1-{rows // 10} --jobs 1"
        )
        name, alone = f"`{text.split()[0]}`, {rows:,} row{'s' * (rows > 1)}", ""
        if rows <= 1_000:
            arguments = ROOT, sys.executable, "-c", HAND_IN, contest.course, *patterns(1, rows)
            alone = show(median(seconds(contest.run, *arguments) for _ in range(turns)))
        more = 5 if rows <= 100_000 else 1
        yield [*contest.row(name, contest.command(text), more * turns), alone]
        if first_turns:
            job = contest.command(text, is_first_run=True)
            yield [*contest.row("The same, on its first run", job, first_turns), alone]


def _other_jobs(contest, enable, turns):
    command, script = contest.command, contest.script
    files, batch = "--jobs 2 --report r.html --output", "batch --seeds 1-50000 --jobs 1"
    jobs = {
        "500,000 rows of `--mb 8 --bp 60`": command(f"{batch} --mb 8 --bp 60"),
        "500,000 rows of `--mb 12 --bp 80`": command(f"{batch} --mb 12 --bp 80"),
        "500,000 rows with `--greedy`": command(f"{batch} --greedy"),
        "1,000,000 rows, two cores, `--output` and `--report`": command(
            f"batch --seeds 1-100000 {files} rows.csv"
        ),
        "The same rows from `--input`": command(f"batch --input rows.csv {files} again.csv"),
        "`batch`, a row with letters side by side": script(SIDE_BY_SIDE),
        "`Solver.solve`, a row of 30,000": script(LOOP.format(30_000)),
        "`Solver.solve_many`, a row of 100,000": script(MANY.format(100_000)),
        "CP-SAT, a row": script(CP_SAT),
        "`--tiles`, one of tile_rows.json": script(TILES.format(TILE_ROWS)),
        "`--tiles scrabble`, 500 cells": script(TILES.format(LONG_ROWS.format(500))),
        "`--tiles scrabble`, 1,000 cells": script(TILES.format(LONG_ROWS.format(1_000))),
    }
    if enable:
        jobs["A game of greedy self-play on ENABLE"] = script(GAMES, enable)
    return (contest.row(name, job, turns) for name, job in jobs.items())
