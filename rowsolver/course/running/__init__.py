"""Running a hand-in in a process of its own. This contains accidents; it is no sandbox."""
