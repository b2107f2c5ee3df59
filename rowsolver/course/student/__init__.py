"""The commands for a student who is writing a hand-in.

checkup.py   `rowsolver test`: is the hand-in accepted, is it right, and is it fast enough?
report.py    What `test` has found, as text and as a record.
hand_in.py   `rowsolver submit`, and the file that `test --start` writes.
"""
