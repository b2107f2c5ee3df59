"""Exact search, once few tiles are unseen.

    spread           One's own score less the other player's.
    endgame          The bag is empty, so both racks are known.
    pre-endgame      One or two tiles are in the bag, so each draw can be tried.
    information set  The positions that a player cannot tell apart: one for each possible bag.
    swindle          A line that best play refutes, but that wins against play by equity.

The idea: the `kernel` answers one question, whether the player on turn can gain a given spread.
The `solver` asks it to ever greater depths, until the answer is proved or the limit is reached.
The endgame's value, each draw of the `pre_endgame`, and `swindles` are all made of such questions.
"""
