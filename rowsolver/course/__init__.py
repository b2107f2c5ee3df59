"""The course's workflow: testing and making a hand-in, and grading other people's.

`grade(download, GradeOptions(...))` does what `rowsolver grade` does: see docs/grading.md.
"""

from rowsolver.doors import lazily

NO_STRING_WARNING = (
    "A result that is no string would end the course's own tester with a traceback and no total."
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.course.concluding import Grading
    from rowsolver.course.exam import Exam, Paper
    from rowsolver.course.grading import Interrupted, grade
    from rowsolver.course.hand_in import submit_ours, submit_own, write_starter
    from rowsolver.course.lateness import parse_deadline
    from rowsolver.course.options import GradeOptions, require_room
    from rowsolver.course.ranking import Place
    from rowsolver.course.returning.feedback import feedback_lines
    from rowsolver.course.returning.records import (
        grade_record,
        place_record,
        ranking_table,
        round_record,
        student_record,
    )
    from rowsolver.course.testing.causes import counterexample_record
    from rowsolver.course.testing.checkup import check_up
    from rowsolver.course.testing.report import checkup_record, report_lines

else:
    __getattr__ = lazily(__name__)

# The other names are for the command line, and may change.
__all__ = ["GradeOptions", "Grading", "grade"]
