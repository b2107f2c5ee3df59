"""The forms in which learning systems name the entries of a download."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from rowsolver.course.finding.submission import Source
from rowsolver.course.people import words_of

CANVAS, MOODLE, BRIGHTSPACE = "Canvas", "Moodle", "Brightspace"
BLACKBOARD, GRADESCOPE = "Blackboard", "Gradescope"
_MONTHS = "january february march april may june july august september october november december"
_WHEN = (
    r"(?:(?P<day>\d\d?) )?(?P<month>[^\W\d_]+)\.?(?: (?P<day_after>\d\d?))?,? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?"
)
_BRIGHTSPACE = r"(?P<id>\d+)-\d+ - (?:(?P<user>\w*\d{3}\w*) )?(?P<student>.+?)"
_ANY_DATE = r"(?: - (?:(?! - ).)*\d{4}(?:(?! - ).)*?)?"
_UPLOAD = r"(?P<upload>\d{1,18})_(?P<name>.+)"


class Form(NamedTuple):
    """`id_is` says what kind of clue its IDs are, if a roster can have them."""

    system: str
    id_is: Source | None
    pattern: str
    variety: str = ""

    def __str__(self) -> str:
        return f"{self.system} {self.variety}".strip()


# Any name with two numbers in it has this form, so the names must also agree with each other.
PLAIN_CANVAS = Form(
    CANVAS,
    Source.ID,
    rf"(?P<student>.*?)(?P<late>_(?i:late))?_(?P<id>\d+)_(?:{_UPLOAD}|(?:text|link)\.html)",
)
FORMS = (
    Form(
        MOODLE,
        Source.ID,
        r"(?P<student>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<name>.*)",
    ),
    Form(BRIGHTSPACE, None, rf"{_BRIGHTSPACE} - {_WHEN}(?: - (?P<name>.+))?"),
    Form(BRIGHTSPACE, None, rf"{_BRIGHTSPACE}{_ANY_DATE}(?: - (?P<name>.+\.[a-z]{{2,5}}))?"),
    Form(BRIGHTSPACE, Source.USER, rf"(?P<id>[^_]+)_(?P<student>.+?)_{_WHEN}(?:_(?P<name>.+))?"),
    Form(
        BLACKBOARD,
        Source.USER,
        r"(?P<id>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<name>.+)|\.txt)",
    ),
    Form(GRADESCOPE, None, r"submission_(?P<id>\d{1,18})"),
    Form(
        CANVAS,
        Source.ID,
        rf"(?P<student>.*?)_?(?P<id>\d+)(?P<late>_LATE)?_question_\d+_{_UPLOAD}",
        "quiz",
    ),
    Form(CANVAS, None, rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{_UPLOAD}", "anonymous"),
    PLAIN_CANVAS,
)


class Label(NamedTuple):
    """What an entry's name tells. `name` is the student's own for the file; empty for a folder."""

    form: Form
    student: str
    lms_id: str
    name: str
    user: str
    time: datetime | None
    upload: int  # later files have greater numbers, where the system tells no time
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
    user = told.get("user", "")
    return Label(form, student, lms_id, name, user, time_in(head), upload, "late" in told, reply)


def time_in(text: str) -> datetime | None:
    """As Blackboard writes it, or with the month in English."""
    with suppress(ValueError):
        if found := re.search(r"_attempt_(\d{4}(?:-\d\d){5})", text):
            return datetime.strptime(found[1], "%Y-%m-%d-%H-%M-%S")
        if found := re.search(_WHEN, text):
            name, hour = re.sub("^sept$", "sep", found["month"].lower()), int(found["hour"])
            [month] = [n for n, each in enumerate(_MONTHS.split(), 1) if name in (each, each[:3])]
            hour = hour % 12 + 12 * (found["half"] == "PM") if found["half"] else hour
            day = int(found["day"] or found["day_after"] or 0)
            return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    return None
