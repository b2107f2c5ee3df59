"""Submissions, and how Canvas, Moodle, Brightspace, Blackboard and Gradescope name them.

Vocabulary:
    submission  All that was handed in together, with the clues to whose it is.
    entry       A file, folder or archive in a download.
    form        The way in which one system names its entries.
    label       What an entry's name tells when it is read in some form: who sent it, and when.

One name can fit a form by chance, as `hw_2026_1_ann.py` fits that of Canvas. So `labels_of` decides
from all the names together which form holds. Then `labelled_submissions` joins the entries of each
attempt into one submission.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cache
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from rowsolver.course.hand_ins.choosing import are_signed_apart, candidates
from rowsolver.course.hand_ins.listing import ARCHIVE_ENDING, File
from rowsolver.course.people import Signature, squashed
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

CANVAS, MOODLE, BRIGHTSPACE = "Canvas", "Moodle", "Brightspace"
BLACKBOARD, GRADESCOPE = "Blackboard", "Gradescope"
GRADESCOPE_METADATA = "submission_metadata.yml"


# Submissions. They are kept in saved results, under the names that their fields have here.


class Source(StrEnum):
    """The kinds of clue. The first three come from the learning system, the rest from students."""

    ID = "ID"
    USER = "user name or number"
    NAME = "name"
    PATH = "path"
    AUTHOR = "signed name"
    SIGNED_ID = "signed ID"


class Clue(NamedTuple):
    """Something that points from a submission to a student."""

    source: Source
    text: str
    member: int = 0  # Where a submission has several submitters, this tells their clues apart.


@dataclass(frozen=True)
class Origin:
    """What a learning system tells of a submission, apart from whose it is."""

    system: str = ""
    identity: str = ""  # the same for each attempt of one sender
    when: tuple[int, ...] = ()  # A sender's later attempts compare greater. It is empty if unknown.
    time: str = ""  # the date and time in ISO form, if known
    is_late: bool | None = None
    reply: str = ""  # the name under which the system takes back a page of feedback


@dataclass(frozen=True)
class Submission:
    """All that was handed in together. Once its download is gone, it has no `files`."""

    path: str  # where it is in the download
    sender: str  # what the download calls the student
    lms_id: str = ""  # the learning system's ID for the sender
    clues: tuple[Clue, ...] = ()
    origin: Origin = Origin()
    signature: Signature = Signature()  # noqa: RUF009
    program: str = ""  # a checksum of the text of its code, if that includes a hand-in
    is_stray: bool = False  # It is code that lies where no student's would.
    files: tuple[File, ...] = ()
    names: tuple[str, ...] = ()  # of its files
    file: str = ""  # where its hand-in was found
    checksum: str = ""  # of its hand-in and the files beside that; empty if it has no code
    download: int = -1  # its place in the list of downloads; below 0 if old results do not tell
    arrival: int = -1  # that of its download, or a later one if it has changed there since


# The forms


class Form(NamedTuple):
    """One way of naming entries."""

    system: str
    id_is: Source | None  # the kind of clue that its IDs are, or None if no roster has them
    pattern: str
    variety: str = ""

    def __str__(self) -> str:
        return f"{self.system} {self.variety}".strip()


_MONTHS = "january february march april may june july august september october november december"
_WHEN = (
    r"(?:(?P<day>\d\d?) )?(?P<month>[^\W\d_]+)\.?(?: (?P<day_after>\d\d?))?,? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?"
)
_BRIGHTSPACE = r"(?P<id>\d+)-\d+ - (?:(?P<user>\w*\d{3}\w*) )?(?P<student>.+?)"
_ANY_DATE = r"(?: - (?:(?! - ).)*\d{4}(?:(?! - ).)*?)?"
_UPLOAD = r"(?P<upload>\d{1,18})_(?P<name>.+)"

# This is `ngjo_12345_67890_a.py`. Any name with two numbers in it fits, so it needs more evidence.
_PLAIN_CANVAS = Form(
    CANVAS,
    Source.ID,
    rf"(?P<student>.*?)(?P<late>_(?i:late))?_(?P<id>\d+)_(?:{_UPLOAD}|(?:text|link)\.html)",
)

# A system's forms go from the strict to the loose. `name` is the student's own name for a file.
FORMS = (
    # Jo Ng_12345_assignsubmission_file_a.py
    Form(
        MOODLE,
        Source.ID,
        r"(?P<student>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<name>.*)",
    ),
    # 12345-678 - Jo Ng - Nov 4, 2025 905 PM - a.py
    Form(BRIGHTSPACE, None, rf"{_BRIGHTSPACE} - {_WHEN}(?: - (?P<name>.+))?"),
    # The same, with no date or one that we cannot read.
    Form(BRIGHTSPACE, None, rf"{_BRIGHTSPACE}{_ANY_DATE}(?: - (?P<name>.+\.[a-z]{{2,5}}))?"),
    # A00123456_Jo Ng_Nov 4, 2025 905 PM_a.py
    Form(BRIGHTSPACE, Source.USER, rf"(?P<id>[^_]+)_(?P<student>.+?)_{_WHEN}(?:_(?P<name>.+))?"),
    # Lab 5_jng_attempt_2025-11-04-21-05-00_a.py
    Form(
        BLACKBOARD,
        Source.USER,
        r"(?P<id>.+?_.+?)_attempt_\d{4}(?:-\d\d){5}(?:_(?P<name>.+)|\.txt)",
    ),
    # submission_12345
    Form(GRADESCOPE, None, r"submission_(?P<id>\d{1,18})"),
    # ngjo12345_question_555_67890_a.py
    Form(
        CANVAS,
        Source.ID,
        rf"(?P<student>.*?)_?(?P<id>\d+)(?P<late>_LATE)?_question_\d+_{_UPLOAD}",
        "quiz",
    ),
    # anon_aB3xZ_67890_a.py
    Form(CANVAS, None, rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{_UPLOAD}", "anonymous"),
    _PLAIN_CANVAS,
)


@dataclass(eq=False)
class Label:
    """What an entry's name tells, when it is read in one form."""

    entry: PurePosixPath
    form: Form
    sender: str
    lms_id: str
    clues: tuple[Clue, ...]
    origin: Origin
    name: str  # the student's own name for the file, or empty for a folder
    upload: int  # Canvas's number for the file, or else 0
    files: list[File] = field(default_factory=list)

    def add(self, file: File) -> None:
        """Take a file that is the entry or lies in it, under the name that the student gave it."""
        name = PurePosixPath(self.name, file.name.relative_to(self.entry))
        name = name if name.name else PurePosixPath(self.entry.name)
        self.files.append(replace(file, name=name, upload=self.upload))


def read_label(form: Form, entry: PurePosixPath) -> Label | None:
    """Return what an entry's name tells in this form, or None if it does not fit the form."""
    if not (found := re.fullmatch(form.pattern, entry.name)):
        return None
    told = defaultdict(str, found.groupdict(""))
    sender, lms_id, name = told["student"], told["id"], told["name"]
    upload = int(told["upload"] or 0)
    pairs = (form.id_is, lms_id), (Source.USER, told["user"]), (Source.NAME, sender)
    clues = tuple(Clue(source, text) for source, text in pairs if source and text)
    # One ID with two names is two students.
    identity = f"{form.system}:{lms_id}:{squashed(sender)}"
    head, page = entry.name.removesuffix(name), "feedback.html"
    time = time_in(head)
    when: tuple[int, ...] = time.timetuple()[:6] if time else ()
    is_late, reply = None, ""
    if form.system == CANVAS:
        when, is_late, reply = (upload,), bool(told["late"]), head + page if name else ""
    elif form.system == MOODLE:
        when = (0,)  # It keeps only the latest attempt.
        reply = f"{head.partition('_assignsubmission_')[0]}_assignsubmission_file/{page}"
    elif form.system == BRIGHTSPACE:
        reply = head + page if name else f"{head}/{page}"
    elif form.system == GRADESCOPE:  # Its number is the submission's, and not the sender's.
        when, sender, lms_id = (int(lms_id),), entry.name, ""
    origin = Origin(form.system, identity, when, time.isoformat() if time else "", is_late, reply)
    return Label(entry, form, sender or "anonymous", lms_id, clues, origin, name, upload)


def time_in(text: str) -> datetime | None:
    """Return the time in a text, as Blackboard writes it or with the month in English, or None."""
    with suppress(ValueError):
        if found := re.search(r"_attempt_(\d{4}(?:-\d\d){5})", text):
            return datetime.strptime(found[1], "%Y-%m-%d-%H-%M-%S")
        if found := re.search(_WHEN, text):
            # strptime would read the month in this computer's language.
            name, hour = re.sub("^sept$", "sep", found["month"].lower()), int(found["hour"])
            [month] = [n for n, each in enumerate(_MONTHS.split(), 1) if name in (each, each[:3])]
            if half := found["half"]:
                hour = hour % 12 + (12 if half == "PM" else 0)
            day = int(found["day"] or found["day_after"] or 0)
            return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    return None


# Which form holds


def labels_of(files: Sequence[File]) -> list[Label]:
    """Return a label for each entry that a learning system named, with the files in that entry."""
    labels = _labels_in(FORMS, files)
    if _is_really_canvas([label for label in labels if label.form == _PLAIN_CANVAS], files):
        return labels
    return _labels_in([form for form in FORMS if form != _PLAIN_CANVAS], files)


def _labels_in(forms: Sequence[Form], files: Sequence[File]) -> list[Label]:
    """Give each file to the outermost entry above it that fits one of these forms, if any does.

    A name that fits two forms is read in the one that most names have.
    """

    @cache
    def readings(entry: PurePosixPath) -> list[Label]:
        """Return the labels that an entry can have, with only the strictest of a system's."""
        found: dict[str, Label] = {}
        for form in forms:
            if label := read_label(form, entry):
                found.setdefault(str(form), label)
        return [*found.values()]

    possible, students_in = {}, defaultdict[PurePosixPath, set[str]](set)
    for file in files:
        # The last two parents are only the number that the download was given, and the top.
        possible[file] = [
            label
            for entry in [file.name, *file.name.parents[:-2]]
            for label in readings(entry)
            # Canvas names files and archives, but never folders.
            if label.form.system != CANVAS
            or entry == file.name
            or ARCHIVE_ENDING.search(entry.name)
        ]
        for label in possible[file] if file.program.has_fill_words else ():
            for folder in label.entry.parents:
                students_in[folder].add(label.origin.identity)
    labels = dict.fromkeys(chain(*possible.values()))
    votes = Counter(label.form for label in labels)
    for file, own in possible.items():
        # An entry that holds several students' entries is a download whose name happens to fit.
        if own := [label for label in own if len(students_in[label.entry]) < 2]:
            min(own, key=lambda label: (len(label.entry.parts), -votes[label.form])).add(file)
    return [label for label in labels if label.files]


def _is_really_canvas(labels: list[Label], files: Sequence[File]) -> bool:
    """Return whether these labels in Canvas's plain form agree as Canvas's would.

    Names that fit it only because they hold a date or the like do not.
    """
    by_id = defaultdict(list)
    for label in labels:
        by_id[label.lms_id].append(label)
    sure = sum(_is_one_student(each, is_alone=len(by_id) == 1) for each in by_id.values())
    if 2 * sure <= len(by_id):
        return False
    # A single student is believed only if they have at least half of all the hand-ins.
    theirs = sum(file.program.has_fill_words for file in files_in(labels))
    return sure > 1 or 2 * theirs >= sum(file.program.has_fill_words for file in files)


def _is_one_student(labels: list[Label], is_alone: bool) -> bool:
    """Return whether entries with one Canvas ID can be one student's.

    If that ID `is_alone`, no other ID bears the form out, so the case must be clearer.
    """
    possible = candidates(files_in(labels))
    uploads = {(label.upload, label.entry.name) for label in labels if label.upload}
    # In Canvas, a student's ID has one name, and a file's number has one file.
    has_one_name = len({label.origin.identity for label in labels}) == 1
    if not has_one_name or len(dict(uploads)) < len(uploads) or are_signed_apart(possible):
        return False
    if not is_alone or len(possible) < 2 or all(any(f.program.signature.own()) for f in possible):
        return True
    # They must be uploads of one file in one folder, though late work may be in a second.
    folders = {(label.origin.is_late, label.entry.parent) for label in labels}
    is_together = len(dict(folders)) == len(folders)
    return is_together and len({f.module for f in possible}) == 1 and len(uploads) >= len(possible)


def files_in(labels: Sequence[Label]) -> list[File]:
    """Return the files of all these entries."""
    return [file for label in labels for file in label.files]


# From labels to submissions


def labelled_submissions(labels: Sequence[Label], files: Sequence[File]) -> Iterator[Submission]:
    """Yield a submission for each attempt. `files` are all that the downloads hold.

    Where a system does not tell attempts apart, a sender's files in one folder are one attempt.
    """
    submitters = dict(_gradescope_metadata(files))
    attempts = defaultdict(list)
    for label in labels:
        attempt: object = label.origin.is_late
        if label.form.system == BRIGHTSPACE:  # A date that we cannot read still names an attempt.
            attempt = label.entry.name.removesuffix(label.name).rstrip(" -")
        attempts[label.origin.identity, label.entry.parent, label.origin.time or attempt].append(
            label
        )
    # All of Blackboard's names begin with the assignment's title.
    titles = [
        each.lms_id.rpartition("_")[0] + "_" for each in labels if each.form.system == BLACKBOARD
    ]
    title = os.path.commonprefix(titles)  # noqa: RUF071
    for group in attempts.values():
        first, submission = group[0], _joined(group)
        if first.form.system == BLACKBOARD:
            submission = _with_user(submission, group, title[: title.rfind("_") + 1])
        if first.entry in submitters:
            submission = _with_submitters(submission, *submitters[first.entry])
        yield submission


def _joined(labels: list[Label]) -> Submission:
    """Return the entries of one attempt as a submission, named as the entry with the hand-in."""
    files = files_in(labels)
    hand_in = next(iter(candidates(files)), None)
    main = max(labels, key=lambda label: (hand_in in label.files, label.origin.reply))
    origin = replace(main.origin, when=max(label.origin.when for label in labels))
    return Submission(
        str(main.entry), main.sender, main.lms_id, main.clues, origin, files=(*files,)
    )


def _with_user(submission: Submission, labels: list[Label], title: str) -> Submission:
    """Return a submission from Blackboard with its user as the sender.

    Its names begin with the title and the user, and nothing marks where the title ends. The
    attempt's receipt tells that. Without one, `title` is what all the names have in common.
    """
    for receipt in files_in([label for label in labels if not label.name]):
        with suppress(InputError):
            if told := re.match(r"Name: *(.+) \((.+)\)", read_text(receipt.path, 1 << 20)):
                name, user = told.groups()
                if submission.lms_id.endswith(f"_{user}"):
                    clues = Clue(Source.USER, user), Clue(Source.NAME, name)
                    return replace(submission, sender=name, lms_id=user, clues=clues)
    user = submission.lms_id.removeprefix(title)
    return replace(submission, sender=user, lms_id=user)


_Submitters = list[list[str]]  # each one's name, student number and email address


def _with_submitters(submission: Submission, people: _Submitters, time: str) -> Submission:
    """Return a submission from Gradescope with the people who sent it, and its time."""
    name, number, email = (" and ".join(filter(None, each)) for each in zip(*people, strict=True))
    clues = tuple(
        Clue(source, text, member)
        for member, person in enumerate(people)
        for source, text in zip((Source.NAME, Source.USER, Source.USER), person, strict=True)
        if text
    )
    identity = f"{GRADESCOPE}:{email or number or submission.sender}:"
    origin = replace(submission.origin, identity=identity, time=time)
    sender = name or submission.sender
    return replace(submission, sender=sender, lms_id=number or email, clues=clues, origin=origin)


def _gradescope_metadata(
    files: Sequence[File],
) -> Iterator[tuple[PurePosixPath, tuple[_Submitters, str]]]:
    """Yield each folder that Gradescope's metadata lists, with its submitters and its time."""
    for file in files:
        if file.name.name != GRADESCOPE_METADATA:
            continue
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            for folder, about in YAML(typ="base").load(read_text(file.path, 200_000_000)).items():
                people = [
                    [str(person.get(key, "")) for key in (":name", ":sid", ":email")]
                    for person in about[":submitters"] or [{}]
                ]
                time = ""
                with suppress(ValueError):
                    told = re.sub(r" (?=[-+Z])", "", about.get(":created_at", ""))
                    time = datetime.fromisoformat(told).isoformat()
                yield file.name.parent / folder, (people, time)
        except (YAMLError, LookupError, TypeError, AttributeError) as error:
            # Inside a submission, it is a student's own file that happens to have this name.
            if not re.fullmatch(r"submission_\d+", file.name.parent.name):
                raise InputError(f"{file.shown} is not as Gradescope writes it") from error
