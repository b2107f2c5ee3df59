"""The course's workflow: testing and making a hand-in, and grading other people's.

`grade(download, GradeOptions(...))` does what `rowsolver grade` does: see docs/grading.md.
"""

from importlib import import_module

NO_STRING_WARNING = (
    "A result that is no string would end the course's own tester with a traceback and no total."
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.course.concluding import Grading
    from rowsolver.course.grading import grade
    from rowsolver.course.options import GradeOptions
else:
    # The tester imports this file on a bare Python, so the rest loads on first use.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.grading"), name)


__all__ = ["GradeOptions", "Grading", "grade"]
