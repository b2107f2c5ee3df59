"""The forms in which learning systems name the entries of a download."""

import re
from typing import NamedTuple

from rowsolver.course.people import words_of

CANVAS, MOODLE, BRIGHTSPACE = "Canvas", "Moodle", "Brightspace"
BLACKBOARD, GRADESCOPE, SCHOOL = "Blackboard", "Gradescope", "school"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WHEN = (
    r"(?:(?P<day>\d\d?) )?(?P<month>[A-Za-z]{3})[a-z]*\.?(?: (?P<day_after>\d\d?))?,? "
    r"(?P<year>\d{4}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?"
)
_UPLOAD = r"(?P<upload>\d{1,18})_(?P<name>.+)"


class Form(NamedTuple):
    """`ids` says who gave out its IDs: a system, the school, or nobody whom a roster knows."""

    system: str
    ids: str
    pattern: str
    variety: str = ""

    def __str__(self) -> str:
        return f"{self.system} {self.variety}".strip()


# Any name with two numbers in it has this form, so the names must also agree with each other.
PLAIN_CANVAS = Form(
    CANVAS,
    CANVAS,
    rf"(?P<student>.*?)(?P<late>_(?i:late))?_(?P<id>\d+)_(?:{_UPLOAD}|(?:text|link)\.html)",
)
FORMS = (
    Form(
        MOODLE,
        MOODLE,
        r"(?P<student>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<name>.*)",
    ),
    Form(BRIGHTSPACE, "", rf"(?P<id>\d+)-\d+ - (?P<student>.+?) - {_WHEN}(?: - (?P<name>.+))?"),
    Form(BRIGHTSPACE, SCHOOL, rf"(?P<id>[^_]+)_(?P<student>.+?)_{_WHEN}(?:_(?P<name>.+))?"),
    Form(
        BLACKBOARD,
        SCHOOL,
        r"(?P<id>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<name>.+)|\.txt)",
    ),
    Form(GRADESCOPE, SCHOOL, r"submission_(?P<id>\d{1,18})"),
    Form(
        CANVAS,
        CANVAS,
        rf"(?P<student>.*?)_?(?P<id>\d+)(?P<late>_LATE)?_question_\d+_{_UPLOAD}",
        "quiz",
    ),
    Form(CANVAS, "", rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{_UPLOAD}", "anonymous"),
    PLAIN_CANVAS,
)


class Label(NamedTuple):
    """What an entry's name tells. `name` is the student's own for the file; empty for a folder."""

    form: Form
    student: str
    lms_id: str
    name: str
    when: tuple[int, ...]  # later attempts compare greater
    upload: int  # likewise for single files, where the system tells no time
    is_late: bool
    reply: str  # the name under which the system takes a page of feedback

    @property
    def identity(self) -> str:
        """One ID with two names is two students."""
        return f"{self.form.system}:{self.lms_id}:{''.join(words_of(self.student))}"


def read_label(form: Form, entry: str) -> Label | None:
    found = re.fullmatch(form.pattern, entry)
    if not found:
        return None
    told = {name: value for name, value in found.groupdict().items() if value}
    student, lms_id, name = (told.get(each, "") for each in ("student", "id", "name"))
    head, page = entry.removesuffix(name), "feedback.html"
    replies = {
        CANVAS: head + page if name else "",
        MOODLE: f"{entry.partition('_assignsubmission_')[0]}_assignsubmission_file/{page}",
        BRIGHTSPACE: head + page if name else f"{head}/{page}",
    }
    upload, reply = int(told.get("upload", 0)), replies.get(form.system, "")
    return Label(form, student, lms_id, name, _when(told), upload, "late" in told, reply)


def _when(told: dict[str, str]) -> tuple[int, ...]:
    if "year" not in told:
        return tuple(map(int, re.findall(r"\d+", told.get("time", ""))))
    hour, day = int(told["hour"]), int(told.get("day") or told.get("day_after", "0"))
    if "half" in told:
        hour = hour % 12 + 12 * (told["half"] == "PM")
    return int(told["year"]), _MONTHS.find(told["month"].lower()), day, hour, int(told["minute"])
