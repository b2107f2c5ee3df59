"""Clocks, a memory gauge and tables."""

import statistics
import subprocess
import time
from collections import deque
from contextlib import suppress

import psutil

from rowsolver.seeded import Settings, seeded_patterns
from tests.support import COURSE_LETTER_COUNTS


def patterns(seed, rounds, patlen=40):
    return list(seeded_patterns(seed, COURSE_LETTER_COUNTS, Settings(patlen, rounds)))


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def per_row(solve, rows):
    return seconds(deque, map(solve, rows), 0) / len(rows)


def medians(contenders, turns):
    """Each contender's median. They take turns, so a busy spell falls on all alike."""
    samples = [[measure(turn) for measure in contenders.values()] for turn in range(turns)]
    return dict(zip(contenders, map(statistics.median, zip(*samples, strict=True)), strict=True))


def quietly(*command):
    subprocess.run(command, check=True, capture_output=True)


def peak_megabytes(*command):
    """The most resident memory of a command and its children, sampled every 5 ms."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.005)
    assert process.returncode == 0, command
    return peak / 1e6


def show(time_taken):
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)):
        if time_taken * scale >= 1:
            return f"{ratio(time_taken * scale)} {unit}"
    return "0"


def ratio(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def table(heading, *rows):
    print()
    for row in (heading, ["---"] * len(heading), *rows):
        print_row(row)


def print_row(row):
    print(f"| {' | '.join(row)} |", flush=True)
