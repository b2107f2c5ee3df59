"""Side rules, for both engines: put prices on tiles and words, and let DP bound the row.

A *step* is a word, a lone given letter or nothing, and then a blank. They make a row's `graph`.
With each word's score less the *price* of what it uses up, the words no longer depend on each
other. DP's optimum then, plus the price of all that there is to use up, is a *bound* for any prices
of zero or more. That is Lagrangian `relaxation`. Floats may choose the prices, but the proof is in
whole `units`.

Every search begins at the `root`, with good prices and a fill from the `beam`. DP closes the gap
that is left by `branching`, or on a row of `blanks` by trying sets of words. No kernel is called
for more than a few hundredths of a second, so that the time limit and Ctrl-C are heard.
"""
