"""Setting DP against CP-SAT, greedy and engines of your own, with the referee as judge.

    comparer.py  One row, put to each engine in turn, and the verdict on their answers.
    study.py     Many rows, over a sweep of settings, with a flat record for each.
    findings.py  What those records add up to: sentences, tables and charts.

docs/cpsat.md tells how to run a study, and how its times are measured.
"""

from rowsolver.compare.comparer import Attempt, Comparer, Comparison
from rowsolver.compare.findings import Findings
from rowsolver.compare.study import Study, columns_with
from rowsolver.options import Effort

# The other names are for the command line, and may change.
__all__ = ["Attempt", "Comparer", "Comparison", "Effort", "Study"]
