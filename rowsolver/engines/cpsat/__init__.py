"""The row as a model for OR-Tools' CP-SAT solver."""
