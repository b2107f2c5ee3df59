"""A student's commands.

checkup.py   `rowsolver test`: is the hand-in accepted, is it right, and is it fast enough?
examples.py  The tiny word lists and short rows that it is tried on.
report.py    A checkup as text, and as a record.
hand_in.py   `rowsolver submit`, and the file that `test --start` writes.
"""
