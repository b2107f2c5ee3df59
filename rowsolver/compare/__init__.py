"""Setting DP against CP-SAT and greedy, with the referee as judge."""

from rowsolver.compare.comparer import Attempt, Comparer, Comparison

__all__ = ["Attempt", "Comparer", "Comparison"]
