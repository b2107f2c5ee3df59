"""Finding the faults of one hand-in, and showing each as small as it will go.

An *example* is a few words and some patterns. A *counterexample* is one on which the hand-in fails
in a fresh process. `examples` makes them up, the `player` plays them, `shrinking` cuts a failed one
down, and `causes` puts what went wrong into words. `checkup` is the whole of `rowsolver test`.
"""
