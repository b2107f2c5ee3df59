"""What finding gives: all that was handed in together, and the clues to whose it is."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.hand_ins.listing import File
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


class Download(NamedTuple):
    """A folder, archive or file that the instructor named. `name` is as it was first typed."""

    name: str
    path: Path
    arrival: int = 0  # a later download has a greater number; equal where the order is unknown


@dataclass(frozen=True)
class Submission:
    """All that was handed in together. Once its download is gone, it has no `files`."""

    path: str  # in the download
    sender: str  # what the download calls them
    lms_id: str = ""
    clues: tuple[Clue, ...] = ()
    origin: Origin = Origin()
    signature: Signature = Signature()  # noqa: RUF009
    program: str = ""  # a checksum of its hand-in's text, if it has one
    is_stray: bool = False  # code that lies where no student's would
    files: tuple[File, ...] = ()
    names: tuple[str, ...] = ()  # of its files
    file: str = ""  # where its hand-in was found
    checksum: str = ""  # of its hand-in and the files beside that; empty if it has no code
    download: int = -1  # its place in the list of downloads; below 0 if old results do not tell
    arrival: int = -1  # that of its download, or a later one if it has changed there since

    def is_comparable(self, other: "Submission") -> bool:
        """Whether it is known which of the two came first."""
        mine, theirs = self.origin, other.origin
        is_timed = bool(mine.when and theirs.when) and mine.when != theirs.when
        return is_timed and mine.identity == theirs.identity
