"""Rows under side rules: put prices on tiles and words, and let DP bound the row.

Limited tiles, or a ban on repeats, tie a row's words together, so the plain recurrence no longer
holds. But charge each word a *price* for what it uses up, and the words are independent again.
DP's optimum at those prices, plus the price of all that there is to use up, is a *bound*: no legal
fill can beat it, whatever the prices are. That is Lagrangian relaxation, and the prices are its
multipliers.

For example, a row has room for two words, and there is one z. quiz scores 38 and cats 22. At a
price of 0 the best fill is quiz twice, so the bound is 76. That uses a z too many, so its price
goes up. At 16 either word is worth 22, and the bound is 22 + 22 + 16 = 60. The legal fill
`quiz-cats` meets that bound, so it is proved best.

Read the files in this order:

    problem.py    One row, the words that fit it, and the best fill and bound that are known so far.
                  CP-SAT starts from this file too.
    prices.py     The row as a graph, its bound, and the search for prices that lower the bound.
    beam.py       A beam search for good legal fills, guided by the prices.
    branching.py  Branch and bound, which closes the gap between the fill and the bound.
    blanks.py     Other ways to close it on a row of blanks, where the order of words is free.

Floats may choose the prices, but every bound is worked out in whole numbers. No kernel runs for
more than a few hundredths of a second at a time, so the time limit and Ctrl-C are always noticed.
"""
