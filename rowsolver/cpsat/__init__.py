"""The row as a model for OR-Tools' CP-SAT solver, which is the cross-check on the DP.

docs/cpsat.md has the mathematics of the models.

    models.py  The variables and constraints of each model.
    search.py  Running CP-SAT on a whole model, or under side rules on its most promising words.
    export.py  A model as a linear program: in a file for other solvers, or to solve its relaxation.
"""
