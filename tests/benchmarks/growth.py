"""How time grows with the row and with the list."""

import random

from rowsolver import Rules, WordList
from rowsolver.batch import Batch, Settings
from rowsolver.engines import Engines
from tests.benchmarks.measuring import medians, ratio, seconds, show, table

CELLS = 2_000_000


def per_cell(batch, patlen):
    settings = Settings(patlen, CELLS // patlen)
    batch.seeded(range(-10, 0), settings).finish()  # builds the table, as for 500,000 rows
    return lambda turn: seconds(batch.seeded([turn], settings).finish) / CELLS


def ten_times(words):
    """The list, and new words made by joining the head of one word to the tail of another."""
    rng, listed, larger = random.Random(0), list(words), set(words)
    while len(larger) < 10 * len(listed):
        head, tail = rng.choice(listed), rng.choice(listed)
        larger.add(head[: len(head) // 2] + tail[len(tail) // 2 :])
    return WordList(larger)


def report(words):
    batch = Batch(words, jobs=1)
    lengths = (40, 1_000, 100_000, 1_000_000)
    times = medians({patlen: per_cell(batch, patlen) for patlen in lengths}, turns=3)
    table(
        ["Cells in a row", "Time for a row", "Time for a cell, 40 cells = 1"],
        *([f"{n:,}", show(time * n), ratio(time / times[40])] for n, time in times.items()),
    )

    lists = [WordList(" ".join(listed).split()) for listed in (words, ten_times(words))]
    set_up = medians(
        {w: lambda _, w=w: seconds(Engines(w, Rules()).dp.compile) for w in lists}, turns=3
    )
    rows = medians({w: per_cell(Batch(w, jobs=1), 40) for w in lists}, turns=3)

    def against_first(times, listed, scale=1):
        return f"{show(times[listed] * scale)} ({ratio(times[listed] / times[lists[0]])})"

    table(
        ["Words", "Building the index (ratio)", "A row of 40 cells (ratio)"],
        *([f"{len(w):,}", against_first(set_up, w), against_first(rows, w, 40)] for w in lists),
    )
