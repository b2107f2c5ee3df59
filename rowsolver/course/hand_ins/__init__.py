"""From a student's files to the hand-in that is run, for `test` and `grade` alike.

`listing` gives every file under a path, with `archives` unpacked and `notebooks` turned into
programs. `code` reads a program without running it. `choosing` then picks the file that is the
hand-in and those that go with it, and `likeness` tells when two hand-ins are the same program.
"""
