"""Monte Carlo simulation, while too many tiles are unseen for exact search.

    candidate  A move that is worth trying: one of the best by equity.
    deal       One order of the unseen tiles, which gives the other rack and the bag.
    trial      A candidate, and then both players going on by equity, from one deal.
    ply        One player's turn in a trial.
    inference  Guessing the other rack from what that player has played.

The idea: all candidates meet the same deals, so luck cancels out between them. They race: one
that falls clearly behind gets no more trials. `playouts` runs the trials, and `ranking` turns them
into a spread or a chance of winning. `best`, `review`, `hint` and `expert` all choose in this way.
"""
