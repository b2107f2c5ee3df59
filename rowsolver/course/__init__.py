"""The course's workflow: testing and making a hand-in, and grading other people's.

`grade(download, GradeOptions(...))` does what `rowsolver grade` does: see docs/grading.md.
"""

import lazy_loader

# The names are listed in __init__.pyi.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

# The other names are for the command line, and may change.
__all__ = ["GradeOptions", "Grading", "grade"]
