"""Results saved as they finish, so that a run can be resumed. docs/grading.md has the format."""

import hashlib
import json
import logging
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rowsolver.course.results import Answer, Status, Submission, Transcript, Trouble
from rowsolver.errors import InputError
from rowsolver.files.atomic import copy_permissions, names_beside, write_text

log = logging.getLogger(__name__)

VERSION = 1


def results_file(ranking: Path) -> Path:
    return ranking.with_suffix(".results.jsonl")


class SavedResults:
    def __init__(self, ranking: Path, settings: dict[str, object], resume: bool) -> None:
        self.path = results_file(ranking)
        self._saved: dict[tuple[str, str], Transcript] = {}
        lines = [json.dumps({"version": VERSION, "settings": settings})]
        if self.path.exists() and resume:
            lines = self._load(settings)
        elif self.path.exists():
            spare = next(path for path in names_beside(self.path, "old") if not path.exists())
            self.path.rename(spare)
            log.warning(f"Starting afresh, without --resume. The earlier results are in {spare}.")
        elif resume:
            log.warning(f"There is no {self.path} to resume from, so every hand-in is run.")
        write_text(self.path, "".join(f"{line}\n" for line in lines))
        copy_permissions(ranking, self.path)

    def find(self, submission: Submission) -> Transcript | None:
        """The saved result, unless the student's files have changed since."""
        return self._saved.get((submission.key, _digest(submission))) if self._saved else None

    def add(self, submission: Submission, transcript: Transcript) -> None:
        record = {"student": submission.key, "files": _digest(submission), **asdict(transcript)}
        with self.path.open("a") as file:
            file.write(json.dumps(record) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def _load(self, settings: dict[str, object]) -> list[str]:
        """Returns the lines that are whole."""
        first, *rest = self.path.read_text("utf-8-sig", "replace").splitlines() or [""]
        try:
            header = json.loads(first)
            version, saved = header["version"], dict(header["settings"])
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self.path} does not hold results of `rowsolver grade`") from None
        if version != VERSION:
            raise InputError(f"{self.path} has format version {version}: upgrade rowsolver")
        if changed := [name for name in settings if saved.get(name) != settings[name]]:
            raise InputError(
                f"{self.path} was made with another --{', --'.join(changed)}: "
                "use the same settings, or leave out --resume to start afresh"
            )
        whole = [first]
        for number, line in enumerate(rest, 2):
            try:
                record = json.loads(line)
                self._saved[record["student"], record["files"]] = _transcript(record)
                whole.append(line)
            except (ValueError, LookupError, TypeError):
                if line.strip():
                    log.warning(f"{self.path}, line {number} is cut off or damaged, so is redone.")
        return whole


def _digest(submission: Submission) -> str:
    digest = hashlib.sha256()
    for name, path in sorted(submission.files.items()):
        with path.open("rb") as file:
            digest.update(
                name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest()
            )
    return digest.hexdigest()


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
        smallest_loss=smallest and (smallest[0], _answer(smallest[1])),
    )


def _answer(saved: Any) -> Answer:
    return saved if isinstance(saved, str) else _trouble(saved)


def _trouble(saved: dict[str, str]) -> Trouble:
    return Trouble(Status(saved["status"]), saved["detail"], saved["place"])
