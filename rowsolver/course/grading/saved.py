"""The results that `grade` saves beside its ranking. docs/grading.md has the format.

They serve three ends. They remember the *job*, so that a second run need not be told it again. They
record the work that has been seen, so that a download may be deleted. And they keep what each
program answered, so that none is run twice. They hold no conclusion, such as an owner, a score or
a mark, since each run works those out afresh.

Each line has a checksum, so that damage costs only that line. A line of an earlier version is
turned into one of the next, until it is of the present version.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from cattrs import Converter

from rowsolver.course.grading.systems import BLACKBOARD, BRIGHTSPACE, Source, Submission
from rowsolver.course.hand_ins.listing import File
from rowsolver.course.people import Signature
from rowsolver.course.rounds import HandIn, Transcript
from rowsolver.errors import InputError
from rowsolver.files.user_code import file_in
from rowsolver.files.writing import copy_permissions, free_name_beside, write_file
from rowsolver.running.driver import Answer, Trouble

log = logging.getLogger(__name__)

VERSION = 4
Record = dict[str, Any]

JOB_PATHS = ("feedback", "roster", "gradebook", "decisions")  # the fields of `Job` that are paths

# Reading damaged JSON, or JSON of another shape, may raise any of these.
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


class Download(NamedTuple):
    """A folder, archive or file that the instructor named."""

    name: str  # as it was first typed
    path: Path
    arrival: int = 0  # A later download has a greater number. They are equal if that is unknown.


def results_file(ranking: Path) -> Path:
    """Return the file in which the results behind this ranking are saved."""
    return ranking.with_suffix(".results.jsonl")


def _check(value: object) -> str:
    """Return a short checksum of anything that can be written as JSON."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@dataclass
class Saved:
    """All that the file holds. Its first line has the first four fields."""

    settings: Record = field(default_factory=dict)  # as `RoundSet.summary` gives them
    job: Job = Job()
    downloads: list[Download] = field(default_factory=list)
    is_class: bool = False  # whether a download holds a class, and not just one student's work
    work: dict[str, Submission] = field(default_factory=dict)  # in the order in which it came
    hand_ins: dict[str, HandIn] = field(default_factory=dict)  # by `hand_in_key`
    transcripts: dict[str, Transcript] = field(default_factory=dict)  # by `transcript_key`

    def require_settings(self, settings: Record, ranking: Path) -> None:
        """Take these settings, but refuse them if the saved answers were given under others."""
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
        """Return the line for one entry. Its checksum also ties it to the settings."""
        record = {table: {key: asdict(value)}}
        return json.dumps({**record, "check": _check([self.settings, record])}) + "\n"


def hand_in_key(path: str, checksum: str, later: str = "", picked: str = "") -> str:
    """Return the key under which a hand-in is saved.

    It depends on its submission's `path` and `checksum`, on the checksums of `later` attempts, and
    on the file that the instructor `picked`.
    """
    return _check([path, checksum, later, picked])


def transcript_key(path: str, checksum: str, seconds: float | None) -> str:
    """Return the key of a run, from its submission, its files and its own time limit, if any."""
    return _check([path, checksum, seconds])


def read_saved(ranking: Path, only_the_job: bool = False) -> Saved:
    """Return the results that are saved beside this ranking, in whichever version they are.

    A damaged line is passed over with a notice. With `only_the_job`, just the first line is read.
    """
    path = results_file(ranking)
    if not path.exists():
        return Saved()
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = json.loads(file.readline())
            if (version := header["version"]) > VERSION:
                raise InputError(f"{path} has format version {version}: upgrade rowsolver")
            if version > 1 and header.pop("check") != _check(header):
                raise ValueError
            tables: Record = {"work": {}, "hand_ins": {}, "transcripts": {}}
            for number, line in enumerate(() if only_the_job else file, 2):
                try:
                    for table, entries in _entries(line, header).items():
                        tables[table] |= entries
                except _DAMAGE:
                    log.warning(f"{path}, line {number} is cut off or damaged, so is redone.")
        saved = _converter.structure(header | tables, Saved)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{path} is damaged, or does not hold results of `rowsolver grade`: "
            "leave out --resume to start afresh"
        ) from None
    if version < VERSION and not only_the_job:
        log.warning(f"{path} is too old to remember its sheet or gradebook: name them once more.")
    return _seen_from_here(saved, _way_to(ranking.parent / header.get("folder", ""), Path()))


def saved_flags(ranking: Path) -> Record:
    """Return the command line's options that chose the words, rules and limits of the last run."""
    saved = read_saved(ranking, only_the_job=True)
    numbers = {n.replace("-", "_"): saved.settings[n] for n in _NUMBER_FLAGS if n in saved.settings}
    return {**numbers, **(saved.job.flags or {})}


def _entries(line: str, header: Record) -> Record:
    """Return what a line adds to each table, by the table's name."""
    if not line.strip():
        return {}
    record: Record = json.loads(line)
    version = header["version"]
    if version > 1 and record.pop("check") != _check([header["settings"], record]):
        raise ValueError
    if version < 3:
        record = _from_version_1(record) if version == 1 else _from_version_2(record)
    return record if version == VERSION else _from_version_3(record)


def _way_to(folder: Path, start: Path) -> str:
    """Return the path from `start` to `folder`. It is relative, so both can be moved together."""
    with suppress(ValueError):  # On Windows, there is none to another drive.
        return os.path.relpath(folder.resolve(), start.resolve())
    return str(folder.resolve())


def _seen_from_here(saved: Saved, folder: str) -> Saved:
    """Return the results with their paths leading from here, and not from the last run's folder."""

    def here(path: str | Path) -> Path:
        return Path(os.path.normpath(Path(folder, path)))

    def moved(flag: Any) -> Any:
        """Return a flag's value as seen from here. It may be a name or a word, and not a file."""
        if isinstance(flag, list):
            return [*map(moved, flag)]
        is_file = flag and here(file_in(flag) or flag).is_file()
        return str(here(flag)) if is_file and folder != "." else flag

    job: Record = {n: here(path) for n in JOB_PATHS if (path := getattr(saved.job, n))}
    if flags := saved.job.flags:
        job["flags"] = {n: moved(flag) if n in _FILE_FLAGS else flag for n, flag in flags.items()}
    downloads = [each._replace(path=here(each.path)) for each in saved.downloads]
    return replace(saved, job=replace(saved.job, **job), downloads=downloads)


# Earlier versions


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
    checksum = hand_in["checksum"]
    names = [hand_in.get("own_name", ""), *hand_in.get("helpers", ())]
    latest = old["submission"] | {"files": (), "file": hand_in["file"], "names": names}
    # It also had the checksums of the versions that this one replaced, which count as older.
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
