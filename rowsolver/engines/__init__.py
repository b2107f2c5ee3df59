"""The ways to get a fill. Import one only where it is needed: most load numba or OR-Tools."""
