"""All that an instructor can ask of `grade`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from rowsolver import limits
from rowsolver.course.returning.feedback import is_zip
from rowsolver.course.returning.gradebook import upload_file
from rowsolver.course.saved import results_file
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import require_apart
from rowsolver.rules import Rules
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings

_PATHS = ("output", "feedback", "roster", "gradebook", "decisions")


@dataclass(frozen=True, kw_only=True)
class GradeOptions:
    """Each field is the option of `rowsolver grade` with that name: see docs/grading.md.

    `words` is the default list unless given. `patterns` are played in place of seeded ones.
    """

    words: WordList | None = None
    rules: Rules = field(default_factory=Rules)
    seed: int = DEFAULT_SEED
    settings: Settings = field(default_factory=lambda: Settings(rounds=GRADED_ROUNDS))
    patterns: Sequence[str] | None = None
    time_limit: float = limits.HAND_IN_SECONDS
    memory_limit: int = limits.HAND_IN_MEGABYTES
    jobs: int = 1
    output: Path | None = None
    resume: bool = False
    only: Sequence[str] = ()
    half_marks: str | None = None
    feedback: Path | None = None
    roster: Path | None = None
    gradebook: Path | None = None
    assignment: str | None = None
    decisions: Path | None = None
    deadline: datetime | None = None
    dry_run: bool = False
    unconfined: bool = False

    def __post_init__(self) -> None:
        for name in _PATHS:
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))
        limits.require_between("memory-limit", self.memory_limit, 1)
        limits.require_between("jobs", self.jobs, 1)
        limits.require_time_limit(self.time_limit)
        if self.output and self.output.suffix.lower() != ".csv":
            raise InputError(f"the ranking is CSV, so the name of {self.output} must end in .csv")
        if self.decisions and self.decisions.suffix.lower() not in (
            ".csv",
            ".tsv",
            ".txt",
            ".xlsx",
        ):
            raise InputError(f"the name of {self.decisions} must end in .csv or .xlsx")
        if self.resume and not self.output:
            raise InputError("--resume needs the --output of the run to take up")
        if self.gradebook and self.roster:
            raise InputError("--roster has no effect with --gradebook, which is the roster")
        if self.gradebook and self.half_marks is None and not self.dry_run:
            raise InputError("--gradebook needs marks, so give --half-marks STUDENT")
        if self.assignment is not None and not self.gradebook:
            raise InputError("--assignment has no effect without --gradebook")


def require_room(options: GradeOptions, *read: tuple[str, str | Path | None]) -> list[Path]:
    """Refuse to write over what is read. Gives the instructor's files, which are no student's."""
    uses = {
        "--output": options.output,
        "the saved results": options.output and results_file(options.output),
        "the upload file": options.gradebook and upload_file(options.gradebook),
        "--decisions": options.decisions,
        "--feedback": options.feedback if options.feedback and is_zip(options.feedback) else None,
    }
    written = {use: path for use, path in uses.items() if path}
    listed = options.gradebook or options.roster
    require_apart(written, ("the class list", listed), *read)
    return [path for path in (options.feedback, listed, *written.values()) if path]
