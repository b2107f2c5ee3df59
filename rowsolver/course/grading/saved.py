"""The results that `grade` saves beside its ranking. docs/grading.md has the format.

They hold no conclusion: no owner, no score and no mark. They remember the job, so that a second run
need not be told it again. They record the work that has been seen, so that a download may be
deleted. And they are a cache of what each program answered, so that none is run twice.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from cattrs import Converter

from rowsolver.course.grading.options import JOB_PATHS, Job, results_file
from rowsolver.course.grading.submission import Download, Source, Submission
from rowsolver.course.grading.systems import BLACKBOARD, BRIGHTSPACE
from rowsolver.course.hand_ins.listing import File
from rowsolver.course.people import Signature
from rowsolver.course.results import HandIn, Transcript
from rowsolver.errors import InputError
from rowsolver.files.user_code import file_in
from rowsolver.files.writing import copy_permissions, free_name_beside, write_file
from rowsolver.running.answers import Answer, Trouble

log = logging.getLogger(__name__)

VERSION = 4
Record = dict[str, Any]

_DAMAGE = ValueError, LookupError, TypeError, AttributeError, RecursionError, ExceptionGroup
_FILE_FLAGS = ("words", "alphabet", "scoring", "ban")
_NUMBER_FLAGS = ("rounds", "patlen", "mb", "bp", "minlen", "maxlen", "time-limit", "memory-limit")

_converter = Converter()
_converter.register_structure_hook(File, lambda *_: None)  # Files are never saved.
_converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
_converter.register_structure_hook_func(
    lambda kind: kind == Answer,
    lambda told, _: told if isinstance(told, str) else _converter.structure(told, Trouble),
)


def _check(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@dataclass
class Saved:
    """All that the file holds. Its first line has the first four fields."""

    settings: Record = field(default_factory=dict)  # as `Exam.summary` gives them
    job: Job = field(default_factory=Job)
    downloads: list[Download] = field(default_factory=list)
    is_class: bool = False  # as `Found` has it
    work: dict[str, Submission] = field(default_factory=dict)  # in the order in which it came
    hand_ins: dict[str, HandIn] = field(default_factory=dict)  # by `hand_in_key`
    transcripts: dict[str, Transcript] = field(default_factory=dict)  # by `transcript_key`

    def require_settings(self, settings: Record, ranking: Path) -> None:
        """Refuse settings under which the saved answers would mean something else."""
        old, self.settings = self.settings or settings, settings
        if changed := [name for name in settings | old if old.get(name) != settings.get(name)]:
            raise InputError(
                f"{results_file(ranking)} was made with another --{', --'.join(changed)}: "
                "use the same settings, or leave out --resume to start afresh"
            )

    def write(self, ranking: Path, is_afresh: bool) -> None:
        """Write the whole file. The results of a job that is begun afresh are moved aside."""
        path = results_file(ranking)
        if is_afresh and path.exists():
            spare = path.rename(free_name_beside(path, "old"))
            log.warning(f"Starting afresh, without --resume. The earlier results are in {spare}.")
        header = {
            "version": VERSION,
            "settings": self.settings,
            "job": asdict(self.job),
            "downloads": self.downloads,
            "is_class": self.is_class,
            "folder": _way_to(Path(), ranking.parent),  # The job's paths start there.
        }
        lines = [json.dumps({**header, "check": _check(header)}, default=str) + "\n"]
        lines += (self._line("work", key, replace(s, files=())) for key, s in self.work.items())
        lines += (self._line("hand_ins", k, replace(h, files={})) for k, h in self.hand_ins.items())
        lines += (self._line("transcripts", key, each) for key, each in self.transcripts.items())
        write_file(path, "".join(lines))
        copy_permissions(ranking, path)

    def add(self, ranking: Path, key: str, transcript: Transcript) -> None:
        """Save one more transcript at once, so that a crash does not lose it."""
        with results_file(ranking).open("a") as file:
            file.write(self._line("transcripts", key, transcript))
            file.flush()
            os.fsync(file.fileno())

    def _line(self, table: str, key: str, value: Any) -> str:
        record = {table: {key: asdict(value)}}
        return json.dumps({**record, "check": _check([self.settings, record])}) + "\n"


def hand_in_key(path: str, checksum: str, later: str = "", picked: str = "") -> str:
    """Name a hand-in by its submission, the later attempts, and the instructor's choice of file."""
    return _check([path, checksum, later, picked])


def transcript_key(path: str, checksum: str, seconds: float | None) -> str:
    """Name a run by its submission, the checksum of its files, and its own time limit if any."""
    return _check([path, checksum, seconds])


def read_saved(ranking: Path, is_quiet: bool = False) -> Saved:
    """Return the results that are saved beside this ranking, in whichever version they are.

    A damaged line is passed over, with a notice unless `is_quiet`.
    """
    path, notices = results_file(ranking), []
    if not path.exists():
        return Saved()
    first, *lines = path.read_text("utf-8-sig", "replace").split("\n")
    try:
        header = json.loads(first)
        if (version := header["version"]) > VERSION:
            raise InputError(f"{path} has format version {version}: upgrade rowsolver")
        if version > 1 and header.pop("check") != _check(header):
            raise ValueError
        tables: Record = {"work": {}, "hand_ins": {}, "transcripts": {}}
        for number, line in enumerate(lines, 2):
            try:
                for table, entries in _entries(line, header):
                    tables[table] |= entries
            except _DAMAGE:
                notices.append(f"{path}, line {number} is cut off or damaged, so is redone.")
        saved = _converter.structure(header | tables, Saved)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{path} is damaged, or does not hold results of `rowsolver grade`: "
            "leave out --resume to start afresh"
        ) from None
    if version < VERSION:
        notices.append(
            f"{path} is too old to remember its sheet or gradebook: name them once more."
        )
    for notice in () if is_quiet else notices:
        log.warning(notice)
    return _seen_from_here(saved, _way_to(ranking.parent / header.get("folder", ""), Path()))


def saved_flags(ranking: Path) -> Record:
    """Return the command line's options that chose the words, rules and limits of the last run."""
    saved = read_saved(ranking, is_quiet=True)
    numbers = {n.replace("-", "_"): saved.settings[n] for n in _NUMBER_FLAGS if n in saved.settings}
    return {**numbers, **(saved.job.flags or {})}


def _entries(line: str, header: Record) -> Iterator[tuple[str, Record]]:
    """Yield what a line adds to each table."""
    if line.strip():
        record, version = json.loads(line), header["version"]
        if version > 1 and record.pop("check") != _check([header["settings"], record]):
            raise ValueError
        if version < 3:
            record = _from_version_1(record) if version == 1 else _from_version_2(record)
        yield from (record if version == VERSION else _from_version_3(record)).items()


def _way_to(folder: Path, start: Path) -> str:
    """Return a relative path, so that a term's folder can be moved or copied as a whole."""
    with suppress(ValueError):  # On Windows, there is none to another drive.
        return os.path.relpath(folder.resolve(), start.resolve())
    return str(folder.resolve())


def _seen_from_here(saved: Saved, folder: str) -> Saved:
    """Return the results with their paths leading from here, and not from the last run's folder."""

    def here(path: str | Path) -> Path:
        return Path(os.path.normpath(Path(folder, path)))

    def moved(flag: Any) -> Any:
        if isinstance(flag, list):
            return [*map(moved, flag)]
        is_file = flag and here(file_in(flag) or flag).is_file()
        return str(here(flag)) if is_file and folder != "." else flag

    job: Record = {n: here(path) for n in JOB_PATHS if (path := getattr(saved.job, n))}
    if flags := saved.job.flags:
        job["flags"] = {n: moved(flag) if n in _FILE_FLAGS else flag for n, flag in flags.items()}
    downloads = [each._replace(path=here(each.path)) for each in saved.downloads]
    return replace(saved, job=replace(saved.job, **job), downloads=downloads)


def _from_version_1(old: Record) -> Record:
    """Return a line as version 3 has it. Of the submission, version 1 tells only the student."""
    key, checksum = old["student"], old["files"]
    name, lms_id = re.findall(r"(?s)^(.+?)(?: \((\d+)\))?$", key)[0]
    submission = {"path": key, "sender": name, "lms_id": lms_id, "clues": [(Source.PATH, name, 0)]}
    hand_in = {"file": "", "checksum": checksum}
    return {"submission": submission | {"program": checksum}, "hand_in": hand_in, "transcript": old}


def _from_version_2(old: Record) -> Record:
    """Return a line as version 3 has it. In version 2 the submission and the hand-in were one."""
    both, origin = old["submission"], old["submission"]["origin"]
    signature, when = Signature(*both["signature"]).own(), origin["when"]
    if origin["system"] == BRIGHTSPACE:  # Its month was a place in "jan feb mar".
        origin["when"] = [when[0], when[1] // 4 + 1, *when[2:], 0]
    name_is = Source.NAME if origin["has_name"] and origin["system"] != BLACKBOARD else Source.PATH
    id_is = Source.USER if origin["ids"] == "school" else Source.ID
    clues = [(name_is, both["student"]), (id_is, both["lms_id"] if origin["ids"] else "")]
    clues += zip((Source.AUTHOR, Source.SIGNED_ID), signature, strict=True)
    submission = both | {
        "path": both["file"] or old["student"],
        "sender": both["student"],
        "clues": [(source, text, 0) for source, text in clues if text],
        "signature": signature,
        "program": "" if both["trouble"] else old["files"],
    }
    hand_in = both | {"checksum": old["files"]}
    return old | {"submission": submission, "hand_in": hand_in, "transcript": old}


def _from_version_3(old: Record) -> Record:
    """Return the entries for one line of version 3, which had all about one submission."""
    hand_in, transcript, path = old["hand_in"], old["transcript"], old["submission"]["path"]
    checksum, names = (
        hand_in["checksum"],
        [hand_in.get("own_name", ""), *hand_in.get("helpers", ())],
    )
    latest = old["submission"] | {"files": (), "file": hand_in["file"], "names": names}
    work = {
        f"{age} {path}": latest | {"checksum": each, "download": -age, "arrival": -age}
        for age, each in enumerate([checksum, *old.get("replaced", ())], 1)
    }
    if not transcript:
        return {"work": work}
    smallest = transcript["smallest_loss"]
    if smallest and isinstance(smallest[0], str):  # Before version 3 it was one pattern.
        smallest[0] = {"patterns": [smallest[0]]}
    return {
        "work": work,
        "hand_ins": {hand_in_key(path, checksum): hand_in},
        "transcripts": {transcript_key(path, checksum, old.get("time_limit")): transcript},
    }
