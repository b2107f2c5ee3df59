# What this package offers. Each name is imported only when it is first used.

from .grading.ranking import Place as Place
from .grading.ranking import hints as hints
from .grading.reports import dry_run_record as dry_run_record
from .grading.reports import feedback_lines as feedback_lines
from .grading.reports import full_record as full_record
from .grading.reports import grade_record as grade_record
from .grading.reports import ranking_table as ranking_table
from .grading.run import GradeOptions as GradeOptions
from .grading.run import Grading as Grading
from .grading.run import Interrupted as Interrupted
from .grading.run import grade as grade
from .grading.run import parse_deadline as parse_deadline
from .grading.run import require_room as require_room
from .grading.saved import saved_flags as saved_flags
from .rounds import RoundSet as RoundSet
from .rounds import RunSetup as RunSetup
from .student.checkup import check_up as check_up
from .student.hand_in import submit_ours as submit_ours
from .student.hand_in import submit_own as submit_own
from .student.hand_in import write_starter as write_starter
from .student.report import checkup_record as checkup_record
from .student.report import report_lines as report_lines
