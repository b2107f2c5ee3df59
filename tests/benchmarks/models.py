"""`python -m tests.benchmarks.models` measures the chart in docs/cpsat.md, and draws it."""

from statistics import median

from rowsolver import load_words
from rowsolver.compare import Comparer
from rowsolver.pages import charts
from tests.benchmarks.measuring import patterns, show, table
from tests.support import ROOT, find_list

ROWS, SECONDS = 3, 10

comparer = Comparer(load_words(find_list("course")))
times, rows = {"DP": {}, "span model": {}, "letter model": {}}, []
for cells in (5, 10, 20, 40, 80):
    spans, letters = (
        [comparer.compare(pattern, SECONDS, model=model) for pattern in patterns(1, ROWS, cells)]
        for model in ("spans", "letters")
    )
    attempts = [[r.dp for r in spans], [r.cpsat for r in spans], [r.cpsat for r in letters]]
    for line, tried in zip(times.values(), attempts, strict=True):
        line[cells] = 1000 * median(attempt.cpu_seconds for attempt in tried)
    proved = sum(attempt.proved for attempt in attempts[-1])
    rows.append([str(cells), *(show(line[cells] / 1000) for line in times.values()), str(proved)])
table(["Cells", *times, f"Letter model, proved of {ROWS}"], *rows)
chart = charts.lines(times, "cells", "milliseconds for a row", wide=True, log=True)
white = str(chart).replace("<svg", '<svg style="background: white"', 1)
(ROOT / "docs" / "models.svg").write_text(white, "utf-8")
