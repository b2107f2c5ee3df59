"""The row as a model for OR-Tools' CP-SAT solver, which is the cross-check on the DP.

models.py  The two models of a row, and the linear form of the second. docs/cpsat.md has the
           mathematics.
search.py  Running CP-SAT on a model: in time, hearing Ctrl-C, and exactly for any scores.
priced.py  Under side rules, giving it only the words that the prices show to be promising.
export.py  A model as a linear program: in a file for other solvers, or to solve its relaxation.
"""
