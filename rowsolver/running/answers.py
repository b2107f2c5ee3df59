"""What comes back from a hand-in: a string, or a trouble."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    # The round scores 0, and the run goes on.
    RAISED = "raised"
    NO_STRING = "no string"
    WAITED_FOR_INPUT = "waited for input"
    # The run stops.
    EXITED = "exited"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"
    FLOODED_OUTPUT = "flooded output"  # only in results that earlier releases saved
    FILLED_THE_DISK = "filled the disk"
    # No round is played.
    DOES_NOT_COMPILE = "does not compile"
    NO_HAND_IN = "no hand-in"
    UNREADABLE = "unreadable"
    # The grader's own failure, so there is no total.
    NOT_GRADED = "not graded"


@dataclass(frozen=True)
class Trouble:
    """`place` is the student's file and line, where that is known, and `code` is that line."""

    status: Status
    detail: str = ""
    place: str = ""
    code: str = ""

    @property
    def cause(self) -> str:
        return f"{self.detail}, in {self.place}" if self.place else self.detail

    def __str__(self) -> str:
        return f"{self.status} ({self.cause})" if self.cause else str(self.status)


Answer = str | Trouble


class NotGraded(Exception):
    """We failed, and not the hand-in. The message says how."""
