"""Results saved as they finish, so that a run can be resumed. docs/grading.md has the format."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from rowsolver.course.finding.forms import BLACKBOARD, BRIGHTSPACE
from rowsolver.course.finding.submission import Clue, Origin, Source, Submission
from rowsolver.course.people import Signature
from rowsolver.course.results import Example, HandIn, Transcript
from rowsolver.errors import InputError
from rowsolver.files.writing import copy_permissions, free_name_beside, write_file
from rowsolver.running.answers import Answer, Status, Trouble

log = logging.getLogger(__name__)

VERSION = 3
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, RecursionError


class Result(NamedTuple):
    """A submission that was never run has no transcript."""

    submission: Submission
    hand_in: HandIn = HandIn("")
    transcript: Transcript | None = None
    time_limit: float | None = None  # if the instructor gave it one of its own
    replaced: tuple[str, ...] = ()  # the checksums of the hand-ins that it took the place of


def results_file(ranking: Path) -> Path:
    return ranking.with_suffix(".results.jsonl")


class SavedResults:
    """`results` has the last one for each submission's path. Without `settings`, any are taken."""

    def __init__(self, ranking: Path, settings: dict[str, object] | None, resume: bool) -> None:
        self.path, self._settings = results_file(ranking), settings or {}
        self.results: dict[str, Result] = {}
        self._ranking, self._resume = ranking, resume
        if resume and self.path.exists():
            self._load()
        elif resume:
            log.warning(f"There is no {self.path} to resume from.")

    def begin(self, submissions: Iterable[Submission], kept: Iterable[Result]) -> None:
        """Nothing is written before this. `kept` have the fields that an old version lacked."""
        for each in submissions:
            old = self.results.get(each.path, Result(each))
            self.results[each.path] = old._replace(submission=each)
        for result in kept:
            self._put(result)
        if self.path.exists() and not self._resume:
            spare = free_name_beside(self.path, "old")
            self.path.rename(spare)
            log.warning(f"Starting afresh, without --resume. The earlier results are in {spare}.")
        self.rewrite()
        copy_permissions(self._ranking, self.path)

    def _put(self, result: Result) -> Result:
        path = result.submission.path
        old = self.results[path]
        replaced = {*old.replaced, old.hand_in.checksum} - {"", result.hand_in.checksum}
        self.results[path] = result._replace(replaced=(*sorted(replaced),))
        return self.results[path]

    def add(self, result: Result) -> None:
        result = self._put(result)
        with self.path.open("a") as file:
            file.write(self._line(result))
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self) -> None:
        """One line for each submission, so that damage to it cannot bring back an older one."""
        header = {"version": VERSION, "settings": self._settings}
        first = json.dumps({**header, "check": _check(header)}) + "\n"
        write_file(self.path, first + "".join(map(self._line, self.results.values())))

    def _line(self, result: Result) -> str:
        record = {
            "submission": asdict(replace(result.submission, files=())),
            "hand_in": asdict(replace(result.hand_in, files={})),
            "transcript": result.transcript and asdict(result.transcript),
            "time_limit": result.time_limit,
            "replaced": result.replaced,
        }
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
        self._settings = self._settings or header.get("settings", {})
        damaged = [] if header.get("settings") else [1]
        for number, line in enumerate(lines, 2):
            try:
                if line.strip():
                    result = self._result(json.loads(line), header.get("version") == 1)
                    self.results[result.submission.path] = result
            except _DAMAGE:
                damaged.append(number)
        if 1 in damaged and not self.results:
            if header:
                raise InputError(
                    f"{self.path} has format version {header['version']}: upgrade rowsolver"
                )
            raise InputError(f"{self.path} does not hold results of `rowsolver grade`")
        saved = header.get("settings", self._settings)
        if changed := [n for n in self._settings | saved if saved.get(n) != self._settings.get(n)]:
            raise InputError(
                f"{self.path} was made with another --{', --'.join(changed)}: "
                "use the same settings, or leave out --resume to start afresh"
            )
        for number in damaged:
            log.warning(f"{self.path}, line {number} is cut off or damaged, so is redone.")

    def _result(self, record: dict[str, Any], is_version_1: bool) -> Result:
        if is_version_1:
            return _from_version_1(record)
        if record.pop("check") != _check([self._settings, record]):
            raise ValueError
        if "hand_in" not in record:
            return _from_version_2(record)
        saved, told = record["submission"], record["transcript"]
        submission = replace(
            Submission(**_with_tuples(saved)),
            clues=tuple(Clue(Source(source), *rest) for source, *rest in saved["clues"]),
            origin=Origin(**_with_tuples(saved["origin"])),
            signature=Signature(*saved["signature"]),
        )
        hand_in, replaced = _hand_in(record["hand_in"]), tuple(record["replaced"])
        return Result(
            submission, hand_in, told and _transcript(told), record["time_limit"], replaced
        )


def _from_version_1(record: dict[str, Any]) -> Result:
    """Of the submission it has only the student's key, and it has no checksum of its own."""
    key, checksum = str(record["student"]), str(record["files"])
    name, lms_id = re.findall(r"(?s)^(.+?)(?: \((\d+)\))?$", key)[0]
    submission = Submission(key, name, lms_id, (Clue(Source.PATH, name),), program=checksum)
    return Result(submission, HandIn("", checksum=checksum), _transcript(record))


def _from_version_2(record: dict[str, Any]) -> Result:
    """It has one line for each student, with what is now the submission and the hand-in."""
    saved, told = record["submission"], record["submission"]["origin"]
    signature, when = Signature(*saved["signature"]).own(), told["when"]
    if told["system"] == BRIGHTSPACE:  # its month was a place in "jan feb mar"
        when = [when[0], when[1] // 4 + 1, *when[2:], 0]
    name_is = Source.NAME if told["has_name"] and told["system"] != BLACKBOARD else Source.PATH
    id_is = Source.USER if told["ids"] == "school" else Source.ID
    clues = [(name_is, saved["student"]), (id_is, saved["lms_id"] if told["ids"] else "")]
    clues += zip((Source.AUTHOR, Source.SIGNED_ID), signature, strict=True)
    submission = Submission(
        saved["file"] or record["student"],
        saved["student"],
        saved["lms_id"],
        tuple(Clue(source, text) for source, text in clues if text),
        Origin(told["system"], told["identity"], tuple(when), reply=told["reply"]),
        signature,
        program="" if saved["trouble"] else record["files"],
    )
    kept = {name: saved[name] for name in saved.keys() & asdict(HandIn("")).keys()}
    hand_in = _hand_in(kept | {"checksum": record["files"]})
    return Result(submission, hand_in, _transcript(record), replaced=tuple(record["replaced"]))


def _check(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _with_tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in saved.items()}


def _hand_in(saved: dict[str, Any]) -> HandIn:
    trouble = saved["trouble"] and _trouble(saved["trouble"])
    return replace(HandIn(**_with_tuples(saved)), trouble=trouble)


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
        needs=dict(record.get("needs", {})),
        refused_from=record.get("refused_from"),
    )


def _example(saved: Any) -> Example:
    """Before version 3 it was one pattern."""
    return Example((saved,)) if isinstance(saved, str) else Example(**_with_tuples(saved))


def _answer(saved: Any) -> Answer:
    return saved if isinstance(saved, str) else _trouble(saved)


def _trouble(saved: dict[str, str]) -> Trouble:
    return Trouble(Status(saved["status"]), saved["detail"], saved["place"], saved.get("code", ""))
