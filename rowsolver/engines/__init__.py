"""The ways to get a fill. Only rowsolver.solver imports these, and only when they are needed."""
