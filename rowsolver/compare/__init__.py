"""Setting DP against CP-SAT, greedy and engines of your own, with the referee as judge."""

from rowsolver.compare.comparer import Attempt, Comparer, Comparison
from rowsolver.compare.findings import Findings
from rowsolver.compare.study import Study, columns_with
from rowsolver.options import Effort

# The other names are for the command line, and may change.
__all__ = ["Attempt", "Comparer", "Comparison", "Effort", "Study"]
