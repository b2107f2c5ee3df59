"""All the work that a class has handed in, whether its download is still there or not.

A folder that is there holds what it holds today. The work in a download that is gone, or in a file
that was overwritten, is taken from the record. Then the same submission may have come twice, as
Moodle's do when a student uploads again, and the later one replaces the earlier. Last come the
files that only the instructor's sheet names, which are never put on record.
"""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from rowsolver.course.grading.decisions import Decisions, key_of
from rowsolver.course.grading.finding import described, find_submissions, stem
from rowsolver.course.grading.saved import Saved, hand_in_key
from rowsolver.course.grading.students import Doubt, Student
from rowsolver.course.grading.submission import Download, Submission
from rowsolver.course.hand_ins.choosing import hand_in_of
from rowsolver.course.hand_ins.listing import File, without_copy_mark
from rowsolver.course.results import HandIn
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, listed
from rowsolver.running.answers import Status, Trouble

log = logging.getLogger(__name__)

GONE = Trouble(Status.NOT_GRADED, "its files are gone: name their download to have it run")

Versions = list[Submission]  # of one submission, as each download had it


def all_downloads(named: Sequence[Path], saved: Saved) -> list[Download]:
    """Return the remembered downloads, and after them those that are named for the first time.

    These count as having come in the order in which they are named. But `*.zip` is in the order of
    the alphabet, so if the files' own times say otherwise, their order is unknown.
    """
    known, new = {os.path.realpath(each.path) for each in saved.downloads}, []
    for path in named:
        if os.path.realpath(path) not in known:
            if not path.exists():
                raise InputError(f"{path} does not exist")
            known.add(os.path.realpath(path))
            new.append(path)
    times = [path.stat().st_mtime for path in new if path.is_file()]
    arrivals = count(_next_arrival(saved) + 1, 1 if times == sorted(times) else 0)
    return saved.downloads + [Download(str(path), path, next(arrivals)) for path in new]


def _next_arrival(saved: Saved) -> int:
    every: list[Download | Submission] = [*saved.downloads, *saved.work.values()]
    return max([0, *(each.arrival for each in every)]) + 1


def work_seen(found: Sequence[Submission], saved: Saved) -> list[Submission]:
    """Return what was found today, together with what only the record still has."""
    folders = {number for number, each in enumerate(saved.downloads) if each.path.is_dir()}
    recorded = [each for each in saved.work.values() if each.download not in folders]
    paths = {(each.download, each.path) for each in found}
    for each in saved.work.values():
        if each.download in folders and (each.download, each.path) not in paths:
            log.warning(f"{each.path} is no longer in {saved.downloads[each.download].name}.")

    def is_found_again(versions: Versions, new: Submission) -> bool:
        return bool(new.files) and not versions[-1].files and versions[0].download == new.download

    seen, now, overwritable = [], _next_arrival(saved), {each.download for each in recorded}
    for versions in _grouped([*recorded, *found], is_found_again):
        old, new = versions[0], versions[-1]
        if new.files and new.download in overwritable:
            is_unchanged = old is not new and old.checksum == new.checksum
            new = replace(new, arrival=old.arrival if is_unchanged else now)
        seen.append(new)
    return sorted(seen, key=lambda each: max(each.download, -1))


def latest_work(seen: Sequence[Submission], saved: Saved) -> list[Submission]:
    """Return each submission once, in its latest version and under a path of its own.

    It keeps the path and the name that it first had, so that its row of the sheet still holds.
    """

    def may_replace(versions: Versions, new: Submission) -> bool:
        # Outside a class, two files of one name may be two programs that somebody is comparing.
        is_one_sender = new.origin.identity or saved.is_class or not versions[0].files
        is_apart = (old.arrival != new.arrival and old.download != new.download for old in versions)
        return bool(is_one_sender) and all(is_apart)

    by_path: dict[str, Submission] = {}
    for versions in _grouped(seen, may_replace):
        first, latest, path = versions[0], _latest(versions), versions[0].path
        if path in by_path and first.download >= 0:
            name = Path(saved.downloads[first.download].name).as_posix()
            path = name if f"/{name}".endswith(f"/{path}") else f"{name}/{path}"
        paths = (path if number == 1 else f"{path} #{number}" for number in count(1))
        path = next(each for each in paths if each not in by_path)
        by_path[path] = replace(latest, path=path, sender=first.sender, lms_id=first.lms_id)
        if any(each.files and each.checksum != latest.checksum for each in versions):
            log.warning(f"{path} came more than once. The one that counts is {latest.file}.")
    if gone := sum(not each.files for each in by_path.values()):
        log.warning(f"Kept {counted(gone, 'submission')} from the saved results alone.")
    return [*by_path.values()]


def _latest(versions: Versions) -> Submission:
    """Return the last version that has a hand-in. An old one that comes again is not a new one."""
    distinct: dict[str, Submission] = {}
    for each in sorted(versions, key=lambda each: each.arrival):
        if each.files or each.checksum not in distinct:
            distinct[each.checksum] = each
    return max(reversed(distinct.values()), key=lambda each: bool(each.program))


def _grouped(
    submissions: Iterable[Submission], may_follow: Callable[[Versions, Submission], bool]
) -> list[Versions]:
    """Put the versions of each submission together, in their order."""
    groups, numbers = list[Versions](), defaultdict[object, set[int]](set)
    for new in submissions:
        # Only those that share one of these are compared, so a large class takes little time.
        marks = {new.origin.identity, _unnumbered(new), new.file, (new.sender, new.lms_id)} - {""}
        fitting = [
            number
            for number in sorted(set[int]().union(*(numbers[mark] for mark in marks)))
            if may_follow(groups[number], new) and _is_same(groups[number][0], new)
        ]
        number = min(fitting, key=lambda n: groups[n][0].path != new.path, default=len(groups))
        if not fitting:
            groups.append([])
        groups[number].append(new)
        for mark in marks:
            numbers[mark].add(number)
    return groups


def _unnumbered(submission: Submission) -> str:
    return re.sub(r" #\d+$", "", submission.path)


def _is_same(old: Submission, new: Submission) -> bool:
    """Return whether these are one submission, and not two attempts or two students' work."""
    is_named_alike = (old.sender, old.lms_id) == (new.sender, new.lms_id)
    has_its_path, has_its_file = _unnumbered(old) == _unnumbered(new), old.file == new.file
    if not old.file and not old.origin.identity:  # Results of version 1 tell no more.
        return is_named_alike
    if old.origin.identity or new.origin.identity:
        is_at_its_time = bool(new.origin.when) and old.origin.when == new.origin.when
        return old.origin.identity == new.origin.identity and (has_its_path or is_at_its_time)
    if not (has_its_path or has_its_file or is_named_alike):
        return False
    if any(old.signature) and any(new.signature):
        return not old.signature.differs_from(new.signature)
    is_nameless = stem(PurePosixPath(new.path).name).lower() == "scrabblerow"
    is_unchanged = old.program == new.program and (has_its_path or has_its_file)
    return is_unchanged or (has_its_file and not is_nameless)


def with_additions(work: Sequence[Submission], sheet: Decisions, scratch: Path) -> list[Submission]:
    """Add the files that only the sheet names. They may lie in another submission, or on disk."""
    by_key = {key_of(each.path): each for each in work}
    for decision in sheet.typed:
        known = by_key.get(decision.submission)
        name = decision.file or ("" if known else decision.submission)
        is_its_own = known and (name in map(key_of, known.names) or _file_named(known, name))
        if not name or decision.leaves_out or is_its_own:
            continue
        other = _among(work, name) or _on_disk(name, sheet, scratch)
        if other and known:
            by_key[decision.submission] = described(replace(known, files=other.files), scratch)
        elif other:
            added = replace(other, path=decision.submission, is_stray=False)
            by_key[decision.submission] = described(added, scratch)
        elif known and known.files:
            raise InputError(f"{decision.place}: there is no {name}, in the submission or on disk")
    return [*by_key.values()]


def _file_named(submission: Submission, name: str) -> File | None:
    """Return the one file of a submission that has this name, or whose path ends in it."""
    files = [file for file in submission.files if file.is_loose]
    exact = [file for file in files if key_of(str(file.name)) == name]
    ending = name.removeprefix("./").rpartition("../")[2]
    found = exact or [file for file in files if f"/{key_of(file.shown)}".endswith(f"/{ending}")]
    found = found or [file for file in files if key_of(str(file.path.resolve())) == name]
    return found[0] if len(found) == 1 else None


def _among(work: Sequence[Submission], name: str) -> Submission | None:
    """Find a file only by its whole path, since every submission has a scrabblerow.py."""
    for each in work:
        for file in each.files:
            if name in (key_of(f"{each.path}/{file.name}"), key_of(file.shown)) and file.is_code:
                others = [other for other in each.files if not other.program.has_fill_words]
                return replace(each, files=(file, *others), clues=())
    return None


def _on_disk(name: str, sheet: Decisions, scratch: Path) -> Submission | None:
    for path in (Path(sheet.path or "").parent / name, Path(name)):
        if path.is_file():
            found = find_submissions([Download(str(path), path)], scratch)
            return next(iter(found.submissions), None)
    return None


def with_hand_in(student: Student, saved: Saved, scratch: Path) -> Student:
    """Give a student the hand-in that their files make, and put it on record.

    If files that it needs are gone, it is the one that the same attempts made when they were there.
    """
    if not (submission := student.counted):
        return student
    decision, later = student.decision, student.attempts[: student.attempts.index(submission)]
    work = submission.path, submission.checksum, "".join(each.checksum for each in later)
    key = hand_in_key(*work, decision.file)
    if submission.files and not _needs_what_is_gone(student.attempts, later):
        attempts = [each.files for each in student.attempts if each.files]
        picked = _file_named(submission, decision.file) if decision.file else None
        hand_in = saved.hand_ins[key] = hand_in_of(attempts, scratch, picked)
    else:
        hand_in = saved.hand_ins.get(hand_in_key(*work), HandIn(submission.file, trouble=GONE))
        endings = (f"/{key_of(name)}" for name in (hand_in.own_name, hand_in.file))
        if decision.file and not any(name.endswith(f"/{decision.file}") for name in endings):
            hand_in = HandIn(decision.file, trouble=GONE)
        hand_in = saved.hand_ins.get(key, hand_in)
    doubts = student.doubts
    if hand_in.rivals and not decision.file and decision.mark is None:
        names = listed([hand_in.own_name, *hand_in.rivals], "or")
        doubts += (Doubt((submission.path,), f"Which file is the hand-in: {names}?"),)
    return replace(student, hand_in=hand_in, doubts=doubts)


def _needs_what_is_gone(attempts: Sequence[Submission], later: Sequence[Submission]) -> bool:
    """Return whether a hand-in would use a file of another attempt, which is no longer there."""
    programs = [file.program for each in attempts for file in each.files if file.is_code]
    wanted = {name for program in programs for name in program.imports | program.quoted}
    for attempt in attempts:
        parts = {without_copy_mark(part)[0] for name in attempt.names for part in name.split("/")}
        offered = parts | {part.removesuffix(".py") for part in parts}
        if not attempt.files and (wanted & offered or (attempt.checksum and attempt in later)):
            return True
        wanted -= offered
    return False
