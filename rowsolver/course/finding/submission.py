"""What finding gives: all that was handed in together, and the clues to whose it is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rowsolver.course.finding.listing import File
from rowsolver.course.people import Signature


class Source(StrEnum):
    """The first three come from the learning system, and the rest from the student."""

    ID = "ID"
    USER = "user name or number"
    NAME = "name"
    PATH = "path"
    AUTHOR = "signed name"
    SIGNED_ID = "signed ID"


class Clue(NamedTuple):
    """Where a submission has several submitters, `member` tells their clues apart."""

    source: Source
    text: str
    member: int = 0


@dataclass(frozen=True)
class Origin:
    """What a learning system tells of a submission, beside whose it is."""

    system: str = ""
    identity: str = ""  # the same for each attempt of one sender
    when: tuple[int, ...] = ()  # a sender's later attempts compare greater; empty if unknown
    time: str = ""  # on the calendar, in ISO form
    is_late: bool | None = None
    reply: str = ""  # the name under which the system takes a page of feedback


@dataclass(frozen=True)
class Submission:
    """One that comes from saved results has no `files`."""

    path: str  # in the download
    sender: str  # what the download calls them
    lms_id: str = ""
    clues: tuple[Clue, ...] = ()
    origin: Origin = Origin()
    signature: Signature = Signature()  # noqa: RUF009
    program: str = ""  # a checksum of its hand-in's text, if it has one
    is_stray: bool = False  # code that lies where no student's would
    files: tuple[File, ...] = ()

    def is_comparable(self, other: "Submission") -> bool:
        """Whether it is known which of the two came first."""
        mine, theirs = self.origin, other.origin
        is_timed = bool(mine.when and theirs.when) and mine.when != theirs.when
        return is_timed and mine.identity == theirs.identity
