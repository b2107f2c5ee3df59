"""Rows under side rules: put prices on tiles and words, and let DP bound the row.

Limited tiles, or a ban on repeats, tie a row's words together, so the plain recurrence no longer
holds. But charge each word a *price* for what it uses up, and the words are independent again.
DP's optimum at those prices, plus the price of all that there is to use up, is a *bound*: no legal
fill can beat it, whatever the prices are. That is Lagrangian relaxation.

For example, a row has room for two words, and there is one z. quiz scores 38 and cats 22. At a
price of 0 the best fill is quiz twice, so the bound is 76. That uses a z too many, so its price
goes up. At 16 either word is worth 22, and the bound is 22 + 22 + 16 = 60. The legal fill
`quiz-cats` meets that bound, so it is proved best.

    problem.py    One row under its rules, and the best fill and bound that are known so far.
    matcher.py    The words that fit each span. CP-SAT starts from these two files too.
    graph.py      Every step of the row, in arrays.
    prices.py     The bound, and the search for prices that lower it.
    beam.py       Good legal fills, guided by the prices.
    branching.py  Closing the gap between fill and bound, by splitting the row into cases.
    blanks.py     Closing it on a row of blanks, where the order of the words does not matter.

Floats may choose the prices, but every bound is worked out in whole numbers. No kernel runs for
more than a few hundredths of a second at a time, so the time limit and Ctrl-C are always heard.
"""
