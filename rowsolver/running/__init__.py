"""Running other people's code in a process of its own, for `test`, `submit`, `grade` and `compare`.

driver.py       A `Driver` starts a hand-in in a fresh folder, and sends it patterns.
worker.py       The program at the other end, which imports the hand-in and calls it.
confinement.py  The guards that keep a hand-in from files, programs and the network.
answers.py      What comes back from a hand-in: a string, or a `Trouble`.
clock.py        The time that a hand-in is charged.
processes.py    Measuring a hand-in's memory, and ending all its processes, even if we are killed.
"""
