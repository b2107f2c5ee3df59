"""Running other people's code in a process of its own, for `test`, `submit`, `grade` and `compare`.

driver.py       A `Driver` starts a hand-in in a fresh folder, and sends it patterns. What comes
                back is a string, or a `Trouble`.
worker.py       The program at the other end, which imports the hand-in and calls it.
confinement.py  The guards that keep a hand-in from files, programs and the network.
processes.py    Measuring a hand-in's time and memory, and ending it, even if we are killed.
"""
