"""Submissions as Canvas, Moodle, Brightspace, Blackboard and Gradescope put them in a download.

Each system names the entries of its download in a *form* of its own. A name that fits a form gives
a *label*: whose it is, when it came, and what the student called the file. One name can fit by
chance, so which form holds is decided from all the names together.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from rowsolver.course.grading.submission import Clue, Origin, Source, Submission
from rowsolver.course.hand_ins.archives import ARCHIVE_ENDING
from rowsolver.course.hand_ins.choosing import are_signed_apart, hand_ins
from rowsolver.course.hand_ins.listing import File
from rowsolver.course.people import words_of
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

METADATA = "submission_metadata.yml"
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


class Claim(NamedTuple):
    """A file, and the entry of a download that it is or lies in."""

    label: Label
    entry: PurePosixPath
    file: File

    @property
    def own(self) -> File:
        """The file under the name that the student gave it."""
        name = PurePosixPath(self.label.name, self.file.name.relative_to(self.entry))
        name = name if name.name else PurePosixPath(self.entry.name)
        return replace(self.file, name=name, upload=self.label.upload)


class _Export(NamedTuple):
    """What Gradescope tells of a submission: each submitter's name, number and email."""

    people: list[tuple[str, ...]]
    time: str


def claims_on(files: Sequence[File]) -> list[Claim]:
    claims = _claims(files, FORMS)
    if not _is_canvas([claim for claim in claims if claim.label.form == PLAIN_CANVAS], files):
        return _claims(files, [form for form in FORMS if form != PLAIN_CANVAS])
    return claims


def _claims(files: Sequence[File], forms: Sequence[Form]) -> list[Claim]:
    """A name in two forms is read in the one that most names have."""

    @cache
    def labels(part: str) -> list[Label]:
        """A system's forms go from the strict to the loose."""
        found = [label for form in forms if (label := read_label(form, part))]
        return [*{str(label.form): label for label in reversed(found)}.values()][::-1]

    possible = [
        [
            Claim(label, entry, file)
            for entry in [file.name, *file.name.parents[:-2]]
            for label in labels(entry.name)
            if label.form.system != CANVAS or entry == file.name or _is_archive(entry)
        ]
        for file in files
    ]
    votes = Counter(f for f, _ in {(c.label.form, c.entry) for each in possible for c in each})
    inside = defaultdict[PurePosixPath, set[str]](set)
    for claims in possible:
        for outer in claims:
            inner = (c for c in claims if outer.entry in c.entry.parents)
            inside[outer.entry] |= {
                c.label.identity for c in inner if c.file.program.has_fill_words
            }
    # An entry that holds several students' entries is a download whose name happens to fit.
    possible = [[claim for claim in each if len(inside[claim.entry]) < 2] for each in possible]
    return [
        min(each, key=lambda claim: (len(claim.entry.parts), -votes[claim.label.form]))
        for each in possible
        if each
    ]


def _is_archive(entry: PurePosixPath) -> bool:
    return bool(ARCHIVE_ENDING.search(entry.name))


def _is_canvas(claims: list[Claim], files: Sequence[File]) -> bool:
    """In Canvas an ID has one name, and a file ID one file. Dates and the like do not keep that."""
    by_id = defaultdict(list)
    for claim in claims:
        by_id[claim.label.lms_id].append(claim)
    sure = [each for each in by_id.values() if _is_one_student(each, is_alone=len(by_id) == 1)]
    if 2 * len(sure) <= len(by_id):
        return False
    theirs = sum(claim.file.program.has_fill_words for claim in claims)
    return len(sure) > 1 or 2 * theirs >= sum(file.program.has_fill_words for file in files)


def _is_one_student(claims: list[Claim], is_alone: bool) -> bool:
    rivals = hand_ins([claim.own for claim in claims])
    uploads = {(c.label.upload, c.entry.name) for c in claims if c.label.upload}
    if len({c.label.identity for c in claims}) > 1 or len(dict(uploads)) < len(uploads):
        return False
    is_signed = all(any(file.program.signature.own()) for file in rivals)
    # Late work comes in a download of its own.
    is_together = len({(c.entry.parent, c.label.is_late) for c in claims}) == len(
        {c.label.is_late for c in claims}
    )
    is_plain = is_together and len({file.module for file in rivals}) == 1
    is_clear = len(rivals) < 2 or is_signed or (is_plain and len(uploads) >= len(rivals))
    return not are_signed_apart(rivals) and (is_clear or not is_alone)


def labelled_submissions(claims: list[Claim], files: Sequence[File]) -> Iterator[Submission]:
    """One for each attempt. Where a system names none, a sender's files in one folder are one."""
    exports = dict(_gradescope_exports(file for file in files if file.name.name == METADATA))
    heads = {claim.label.lms_id for claim in claims if claim.label.form.system == BLACKBOARD}
    title = os.path.commonprefix([head.rpartition("_")[0] + "_" for head in heads])  # noqa: RUF071
    attempts = defaultdict(list)
    for claim in claims:
        label = claim.label
        head = claim.entry.name.removesuffix(label.name).rstrip(" -")
        attempt = label.time or (head if label.form.system == BRIGHTSPACE else label.is_late)
        attempts[label.identity, claim.entry.parent, attempt].append(claim)
    for each in attempts.values():
        made = _submission(each)
        if each[0].label.form.system == BLACKBOARD:
            made = _with_user(made, each, title[: title.rfind("_") + 1])
        yield _with_submitters(made, exports[each[0].entry]) if each[0].entry in exports else made


def _submission(claims: list[Claim]) -> Submission:
    own = [claim.own for claim in claims]
    first = next(iter(hand_ins(own)), None)
    claim = max(claims, key=lambda c: (bool(first and first.path == c.file.path), c.label.reply))
    label, system = claim.label, claim.label.form.system
    when = {
        CANVAS: (max(each.label.upload for each in claims),),
        GRADESCOPE: (int(label.lms_id),) if label.lms_id.isdigit() else (),
        MOODLE: (0,),  # it keeps only the latest attempt
    }.get(system, label.time.timetuple()[:6] if label.time else ())
    is_late = label.is_late if system == CANVAS else None
    time = label.time.isoformat() if label.time else ""
    told = [
        (label.form.id_is, label.lms_id),
        (Source.USER, label.user),
        (Source.NAME, label.student),
    ]
    is_unnamed = system == GRADESCOPE
    return Submission(
        str(claim.entry),
        claim.entry.name if is_unnamed else label.student or "anonymous",
        "" if is_unnamed else label.lms_id,
        tuple(Clue(source, text) for source, text in told if source and text),
        Origin(system, label.identity, when, time, is_late, label.reply),
        files=tuple(own),
    )


def _with_user(made: Submission, claims: list[Claim], title: str) -> Submission:
    """Blackboard's names begin with the title and the user, and nothing marks where one ends."""
    for receipt in (claim.file for claim in claims if not claim.label.name):
        with suppress(InputError):
            told = re.match(r"Name: *(.+) \((.+)\)", read_text(receipt.path, 1 << 20))
            if told and made.lms_id.endswith(f"_{told[2]}"):
                clues = Clue(Source.USER, told[2]), Clue(Source.NAME, told[1])
                return replace(made, sender=told[1], lms_id=told[2], clues=clues)
    user = made.lms_id.removeprefix(title)
    return replace(made, sender=user, lms_id=user)


def _with_submitters(made: Submission, export: _Export) -> Submission:
    name, sid, email = (
        " and ".join(filter(None, each)) for each in zip(*export.people, strict=True)
    )
    clues = [
        Clue(source, text, member)
        for member, person in enumerate(export.people)
        for source, text in zip((Source.NAME, Source.USER, Source.USER), person, strict=True)
        if text
    ]
    identity = f"{GRADESCOPE}:{email or sid or made.sender}:"
    origin = replace(made.origin, identity=identity, time=export.time)
    return replace(
        made, sender=name or made.sender, lms_id=sid or email, clues=tuple(clues), origin=origin
    )


def _gradescope_exports(files: Iterable[File]) -> Iterator[tuple[PurePosixPath, _Export]]:
    for file in files:
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            listed = YAML(typ="base").load(read_text(file.path, 200_000_000))
            for folder, about in listed.items():
                people = [
                    tuple(str(person.get(field, "")) for field in (":name", ":sid", ":email"))
                    for person in about[":submitters"] or [{}]
                ]
                time = ""
                with suppress(ValueError):
                    told = re.sub(r" (?=[-+Z])", "", about.get(":created_at", ""))
                    time = datetime.fromisoformat(told).isoformat()
                yield file.name.parent / folder, _Export(people, time)
        except (YAMLError, LookupError, TypeError, AttributeError) as error:
            if re.fullmatch(r"submission_\d+", file.name.parent.name):
                continue  # a student's own file of that name
            raise InputError(f"{file.shown} is not as Gradescope writes it") from error
