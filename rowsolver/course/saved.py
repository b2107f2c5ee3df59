"""Results saved as they finish, so that a run can be resumed. docs/grading.md has the format."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from rowsolver.course.likeness import fingerprint
from rowsolver.course.people import Signature
from rowsolver.course.results import Example, Origin, Submission, Transcript
from rowsolver.errors import InputError
from rowsolver.files.atomic import copy_permissions, names_beside, write_text
from rowsolver.running.answers import Answer, Status, Trouble

log = logging.getLogger(__name__)

VERSION = 2
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, RecursionError


class Result(NamedTuple):
    submission: Submission
    files: str  # their checksum
    transcript: Transcript
    replaced: tuple[str, ...] = ()  # the checksums of what it took the place of


def results_file(ranking: Path) -> Path:
    return ranking.with_suffix(".results.jsonl")


@contextmanager
def alone_with(ranking: Path) -> Iterator[None]:
    """The system frees the lock if this process dies."""
    path = results_file(ranking).resolve()
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing {ranking}: wait for it to end") from None
    with lock:
        yield


class SavedResults:
    """`results` has the last one for each student's key."""

    def __init__(self, ranking: Path, settings: dict[str, object], resume: bool) -> None:
        self.path, self._settings = results_file(ranking), settings
        self.results: dict[str, Result] = {}
        self._ranking, self._resume = ranking, resume
        if resume and self.path.exists():
            self._load()
        elif resume:
            log.warning(f"There is no {self.path} to resume from.")

    def begin(self) -> None:
        """Nothing is written before this."""
        if self.path.exists() and not self._resume:
            spare = next(path for path in names_beside(self.path, "old") if not path.exists())
            self.path.rename(spare)
            log.warning(f"Starting afresh, without --resume. The earlier results are in {spare}.")
        self.rewrite()
        copy_permissions(self._ranking, self.path)

    def add(self, submission: Submission, transcript: Transcript) -> None:
        old = self.results.get(submission.key)
        replaced = (*old.replaced, old.files) if old else ()
        kept = saved_form(submission)
        self.results[kept.key] = result = Result(kept, digest(submission), transcript, replaced)
        with self.path.open("a") as file:
            file.write(self._line(result))
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self) -> None:
        """One line for each student, so that damage to it cannot bring back an older one."""
        header = {"version": VERSION, "settings": self._settings}
        first = json.dumps({**header, "check": _check(header)}) + "\n"
        write_text(self.path, first + "".join(map(self._line, self.results.values())))

    def _line(self, result: Result) -> str:
        record = {"student": result.submission.key, "files": result.files}
        record |= asdict(result.transcript)
        record |= {"submission": asdict(result.submission), "replaced": result.replaced}  # type: ignore[dict-item]
        return json.dumps({**record, "check": _check([self._settings, record])}) + "\n"

    def _load(self) -> None:
        """A line's checksum covers the settings too, so a sound line outlives a damaged header."""
        first, *lines = self.path.read_text("utf-8-sig", "replace").split("\n")
        header: dict[str, Any] = {}
        with suppress(*_DAMAGE):
            told = json.loads(first)
            if told.pop("check", None) == (None if told["version"] == 1 else _check(told)):
                header = {"version": told["version"], "settings": dict(told["settings"])}
            elif told["version"] > VERSION:
                header = {"version": told["version"]}
        damaged = [] if header.get("settings") else [1]
        for number, line in enumerate(lines, 2):
            try:
                if line.strip():
                    result = self._result(json.loads(line), header.get("version") == 1)
                    self.results[result.submission.key] = result
            except _DAMAGE:
                damaged.append(number)
        if 1 in damaged and not self.results:
            if header:
                raise InputError(
                    f"{self.path} has format version {header['version']}: upgrade rowsolver"
                )
            raise InputError(f"{self.path} does not hold results of `rowsolver grade`")
        saved = header.get("settings", self._settings)
        if changed := [name for name, value in self._settings.items() if saved.get(name) != value]:
            raise InputError(
                f"{self.path} was made with another --{', --'.join(changed)}: "
                "use the same settings, or leave out --resume to start afresh"
            )
        for number in damaged:
            log.warning(f"{self.path}, line {number} is cut off or damaged, so is redone.")

    def _result(self, record: dict[str, Any], is_version_1: bool) -> Result:
        if is_version_1:  # it has no checksum, and of the submission only its key
            key = re.fullmatch(r"(?s)(.+?)(?: \((\d+)\))?", record["student"])
            submission = Submission(key[1], key[2] or "", "")  # type: ignore[index]
        elif record.pop("check") == _check([self._settings, record]):
            submission = _submission(record["submission"])
        else:
            raise ValueError
        replaced = tuple(record.get("replaced", ()))
        return Result(submission, str(record["files"]), _transcript(record), replaced)


def saved_form(submission: Submission) -> Submission:
    return replace(submission, files={}, likeness=fingerprint(submission.files), listed_as="")


def _check(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def digest(submission: Submission) -> str:
    total = hashlib.sha256()
    for name, path in sorted(submission.files.items()):
        with path.open("rb") as file:
            total.update(
                name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest()
            )
    return total.hexdigest()


def _with_tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in saved.items()}


def _submission(saved: dict[str, Any]) -> Submission:
    return replace(
        Submission(**_with_tuples(saved)),
        trouble=saved["trouble"] and _trouble(saved["trouble"]),
        signature=Signature(*saved["signature"]),
        origin=Origin(**_with_tuples(saved["origin"])),
    )


def _transcript(record: dict[str, Any]) -> Transcript:
    smallest = record["smallest_loss"]
    return Transcript(
        answers=tuple(map(_answer, record["answers"])),
        author=str(record["author"]),
        student_id=str(record["student_id"]),
        seconds=float(record["seconds"]),
        stopped=record["stopped"] and _trouble(record["stopped"]),
        nameless=record["nameless"] and _trouble(record["nameless"]),
        packages=tuple(record["packages"]),
        smallest_loss=smallest and (_example(smallest[0]), _answer(smallest[1])),
        printed=str(record.get("printed", "")),
    )


def _example(saved: Any) -> Example:
    """Before version 3 it was one pattern."""
    return Example((saved,)) if isinstance(saved, str) else Example(**_with_tuples(saved))


def _answer(saved: Any) -> Answer:
    return saved if isinstance(saved, str) else _trouble(saved)


def _trouble(saved: dict[str, str]) -> Trouble:
    return Trouble(Status(saved["status"]), saved["detail"], saved["place"])
