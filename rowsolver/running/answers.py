"""What comes back from a hand-in: the string that it returned, or why it returned none."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """How a request to a hand-in ended. The values are printed, and saved with results."""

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
    # The grader itself failed, so there is no total.
    NOT_GRADED = "not graded"


@dataclass(frozen=True)
class Trouble:
    """Why a hand-in gave no answer.

    `detail` is the error's message, or else ours. If the student's line is known, `place` names it,
    as in "helper.py, line 3", and `code` is its text.
    """

    status: Status
    detail: str = ""
    place: str = ""
    code: str = ""

    @property
    def cause(self) -> str:
        """The detail, followed by the place if there is one."""
        return f"{self.detail}, in {self.place}" if self.place else self.detail

    def __str__(self) -> str:
        return f"{self.status} ({self.cause})" if self.cause else str(self.status)


Answer = str | Trouble


class NotGraded(Exception):
    """The grader failed, through no fault of the hand-in's. The message says how."""
