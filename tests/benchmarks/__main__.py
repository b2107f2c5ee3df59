import os
import platform
import sys

from rowsolver import load_words
from rowsolver.machine import thresholds
from rowsolver.machine.pools import job_count
from tests.benchmarks import (
    board,
    chances,
    contest,
    growth,
    race,
    released,
    rows,
    shares,
    side_rules,
    start_up,
)
from tests.support import find_list

os.environ.pop("ROWSOLVER_WORDS", None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
thresholds.FIRST_RUN_FACTOR = 1  # What is measured in this process is never a first run.
course, enable = find_list("course"), find_list("enable")
if not course:
    sys.exit("The benchmark needs the course's list: run `rowsolver words get course`.")

words = load_words(course)
print(f"Python {platform.python_version()}, {platform.machine()}, {job_count(None)} cores.")
hand_in_row = rows.report(words)
start_up.report(words, hand_in_row)
shares.report(words)
released.report(course, enable)
contest.report(words)
side_rules.report(words)
race.report(words)
growth.report(words)
if enable:
    board.report(load_words(enable), hand_in_row)
    chances.report(load_words(enable))
else:
    print("\nSkipped the board, which needs ENABLE: run `rowsolver words get enable`.")
