"""Other people's code in a process of its own, for `test`, `submit`, `grade` and `compare`.

driver.py       A `Driver` starts a hand-in in a fresh folder, and puts patterns to it.
worker.py       The program at the other end, which imports the hand-in and calls it.
confinement.py  What the worker lets a hand-in reach.
answers.py      What comes back: a string, or a `Trouble`.
clock.py        The time that a hand-in is charged.
processes.py    Its memory, and ending all that it has started, even if we are killed.
"""
