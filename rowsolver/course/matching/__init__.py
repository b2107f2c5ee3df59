"""Whose each submission is, and which of a student's submissions counts.

A submission has *clues* to its owner. If they agree on one entry of the *roster*, it is that
student's. Anything else is a *doubt*, which holds back the mark until the instructor settles it in
the *decisions*.
"""
