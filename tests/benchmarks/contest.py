"""`python -m tests.benchmarks.contest`: the ratio of `compare`, idle and on a busy machine."""

import subprocess
import sys

from rowsolver import load_words, sweep
from rowsolver.compare import Study
from rowsolver.compare.findings import median_of
from rowsolver.machine.pools import job_count
from tests.benchmarks.measuring import print_row, table
from tests.support import find_list

HOG = "data = bytearray(50_000_000)\nwhile True: data.reverse()"


def report(words):
    table(["Other programs", "All of CP-SAT's time", "Its solving alone"])
    for count in (0, 3 * job_count(None)):
        hogs = [subprocess.Popen([sys.executable, "-c", HOG]) for _ in range(count)]
        try:
            records = Study(words).records(sweep(rounds=1000), [1])
        finally:
            for hog in hogs:
                hog.kill()
        parts = "cpsat_cpu_seconds", "solving_seconds"
        ratios = ([each[part] / each["dp_cpu_seconds"] for each in records] for part in parts)
        print_row([str(count), *(median_of(each).spelt() for each in ratios)])


if __name__ == "__main__":
    report(load_words(find_list("course")))
