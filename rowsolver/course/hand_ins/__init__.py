"""From a student's files to the hand-in that is run, for `test` and `grade` alike.

1. `listing` gives every file under a path, with archives opened as if they were folders.
2. `programs` reads each program or notebook among them, without running it.
3. `choosing` picks the file that is the hand-in, and the files that go beside it.
"""
