"""Lagrangian relaxation of side rules: put prices on tiles and words, and let DP bound the row.

Both engines use it.

With each word's score less the price of what it uses up, the words no longer depend on each other.
DP's optimum then, plus the price of all that there is to use up, is a bound for *any* prices of
zero or more. So floats may choose the prices, but the proof is in whole numbers.
"""
