"""Setting DP against CP-SAT and greedy, with the referee as judge."""

from rowsolver.compare.comparer import Attempt, Comparer, Comparison
from rowsolver.engines.base import Effort

__all__ = ["Attempt", "Comparer", "Comparison", "Effort"]
