"""All that an instructor can ask of `grade`, and the part of it that saved results remember."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.course.grading.decisions import added_file
from rowsolver.course.grading.feedback import is_zip
from rowsolver.course.grading.gradebook import upload_file
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import require_apart
from rowsolver.rules import Rules
from rowsolver.seeded import GRADED_ROUNDS, Settings

JOB_PATHS = ("feedback", "roster", "gradebook", "decisions")


@dataclass(frozen=True, kw_only=True)
class Job:
    """The options that saved results remember. One that is None is as it was in the last run."""

    patterns: Sequence[str] | None = None
    half_marks: str | None = None
    feedback: Path | None = None
    roster: Path | None = None
    gradebook: Path | None = None
    assignment: str | None = None
    decisions: Path | None = None
    deadline: datetime | None = None
    flags: Mapping[str, Any] | None = None  # how the command line named the words and the rules


@dataclass(frozen=True, kw_only=True)
class GradeOptions(Job):
    """Each field is the option of `rowsolver grade` with that name: see docs/grading.md.

    `words` is the default list unless given. `patterns` are played in place of seeded ones.
    Without a `seed`, a class gets a random one.
    """

    words: WordList | None = None
    rules: Rules = field(default_factory=Rules)
    seed: int | None = None
    settings: Settings = field(default_factory=lambda: Settings(rounds=GRADED_ROUNDS))
    time_limit: float = limits.HAND_IN_SECONDS
    memory_limit: int = limits.HAND_IN_MEGABYTES
    jobs: int = 1
    output: Path | None = None
    resume: bool = False
    only: Sequence[str] = ()
    dry_run: bool = False
    unconfined: bool = False

    def __post_init__(self) -> None:
        for name in ("output", *JOB_PATHS):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))
        limits.require_between("memory-limit", self.memory_limit, 1)
        limits.require_between("jobs", self.jobs, 1)
        limits.require_time_limit(self.time_limit)
        if self.output and self.output.suffix.lower() != ".csv":
            raise InputError(f"the ranking is CSV, so the name of {self.output} must end in .csv")
        if self.decisions and not re.fullmatch(r"(?i)\.(csv|tsv|txt|xlsx)", self.decisions.suffix):
            raise InputError(f"the name of {self.decisions} must end in .csv or .xlsx")
        if self.resume and not self.output:
            raise InputError("--resume needs the --output of the run to take up")
        if self.gradebook and self.roster:
            raise InputError("--roster has no effect with --gradebook, which is the roster")

    @property
    def job(self) -> Job:
        return Job(**{each.name: getattr(self, each.name) for each in fields(Job)})

    def completed_by(self, last: Job) -> "GradeOptions":
        """Return these options, with those that were left out taken from the last run."""
        if self.roster:
            last = replace(last, gradebook=None, assignment=None)
        if self.gradebook:
            last = replace(last, roster=None)
        lacking = {name: value for name, value in vars(last).items() if getattr(self, name) is None}
        whole = replace(self, **lacking)
        if whole.gradebook and whole.half_marks is None and not whole.dry_run:
            raise InputError("--gradebook needs marks, so give --half-marks STUDENT")
        if whole.assignment is not None and not whole.gradebook:
            raise InputError("--assignment has no effect without --gradebook")
        return whole


def parse_deadline(text: str) -> datetime:
    """Return the last moment that is on time. A day lasts to its end, and so does a minute."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.strip()), time.max)
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"write the deadline as in '2026-11-04 23:59', not {text!r}") from None
    return moment if re.search(r"\d[ T]\d\d:?\d\d:?\d\d", text) else moment.replace(second=59)


def results_file(ranking: Path) -> Path:
    return ranking.with_suffix(".results.jsonl")


def require_room(options: GradeOptions, *read: tuple[str, str | Path | None]) -> list[Path]:
    """Refuse to write over what is read. Gives the instructor's files, which are no student's."""
    uses = {
        "--output": options.output,
        "the saved results": options.output and results_file(options.output),
        "the upload file": options.gradebook and upload_file(options.gradebook),
        "--decisions": options.decisions,
        "the sheet's added rows": options.decisions and added_file(options.decisions),
        "--feedback": options.feedback if options.feedback and is_zip(options.feedback) else None,
    }
    written = {use: path for use, path in uses.items() if path}
    listed = options.gradebook or options.roster
    require_apart(written, ("the class list", listed), *read)
    return [path for path in (options.feedback, listed, *written.values()) if path]
