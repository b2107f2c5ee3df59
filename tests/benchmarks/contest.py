"""`python -m tests.benchmarks.contest`: the ratio of `compare`, idle and on a busy machine."""

import subprocess
import sys

from rowsolver import load_words, sweep
from rowsolver.compare import Study
from rowsolver.compare.ratios import geometric_mean_of, median_of
from rowsolver.machine.pools import job_count
from tests.benchmarks.measuring import print_row, table
from tests.support import find_list

HOG = "data = bytearray(50_000_000)\nwhile True: data.reverse()"


def report(words):
    table(["Other programs", "Median", "Geometric mean", "Totals on the clock"])
    for count in (0, 3 * job_count(None)):
        hogs = [subprocess.Popen([sys.executable, "-c", HOG]) for _ in range(count)]
        try:
            records = Study(words).records(sweep(rounds=1000), [1])
        finally:
            for hog in hogs:
                hog.kill()
        ratios = [each["cpsat_cpu_seconds"] / each["dp_cpu_seconds"] for each in records]
        cpsat, dp = (sum(each[f"{name}_seconds"] for each in records) for name in ("cpsat", "dp"))
        row = count, median_of(ratios), geometric_mean_of(ratios), f"{cpsat / dp:.0f} times"
        print_row(map(str, row))


if __name__ == "__main__":
    report(load_words(find_list("course")))
