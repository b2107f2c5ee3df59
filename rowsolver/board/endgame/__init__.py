"""Exact search, once few tiles are unseen.

    spread           One's own score less the other player's.
    endgame          The bag is empty, so both racks are known.
    pre-endgame      One or two tiles are in the bag, so each draw can be tried.
    information set  The positions that a player cannot tell apart: one for each possible bag.
    swindle          A line that best play refutes, but that wins against play by equity.
    ply              One player's turn in a line.
    node             A position that the search looks at. Limits on work count these.

The idea: kernel.py answers one question, which is whether the player on turn can gain a given
spread. solver.py asks it to ever greater depths, until the answer is proved or a limit is reached.
An endgame's value, a swindle, and each draw of pre_endgame.py are all made of such questions.
"""
