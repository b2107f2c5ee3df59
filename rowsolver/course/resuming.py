"""Joining what was found today with what earlier runs saved: what is run, and what is kept."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from rowsolver.course.finding.choosing import hand_in_of
from rowsolver.course.finding.folders import stem
from rowsolver.course.finding.submission import Submission
from rowsolver.course.matching.additions import picked_file
from rowsolver.course.matching.decisions import key_of
from rowsolver.course.matching.students import Doubt, Student
from rowsolver.course.results import HandIn, Transcript
from rowsolver.course.saved import Result
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, listed
from rowsolver.running.answers import Status, Trouble

log = logging.getLogger(__name__)

Results = Mapping[str, Result]  # by their submissions' paths


def joined(found: Sequence[Submission], results: Results) -> list[Submission]:
    """Every saved submission stays, with today's files if it was found again."""
    every, left = {path: each.submission for path, each in results.items()}, dict(results)
    for new in found:
        same = [path for path, old in left.items() if _is_same(old, new)]
        if same:
            old = left.pop(path := new.path if new.path in same else same[0]).submission
            # A download of a few tells less of a name than that of the whole class.
            every[path] = replace(new, path=path, sender=old.sender, lms_id=old.lms_id)
        else:
            paths = (new.path + f" #{number}" * (number > 1) for number in count(1))
            path = next(path for path in paths if path not in every)
            every[path] = replace(new, path=path)
    if left:
        log.warning(f"Kept {counted(len(left), 'other submission')} from the saved results.")
    return [*every.values()]


def _is_same(saved: Result, new: Submission) -> bool:
    old = saved.submission
    is_named_alike = (old.sender, old.lms_id) == (new.sender, new.lms_id)
    if saved.transcript and not saved.hand_in.file:  # version 1 tells no more
        return is_named_alike
    has_its_path = re.sub(r" #\d+$", "", old.path) == new.path
    if old.origin.identity or new.origin.identity:
        is_at_its_time = bool(new.origin.when) and old.origin.when == new.origin.when
        return old.origin.identity == new.origin.identity and (has_its_path or is_at_its_time)
    has_its_file = any(file.shown == saved.hand_in.file for file in new.files)
    if not (has_its_path or has_its_file or is_named_alike):
        return False
    if any(old.signature) and any(new.signature):
        return not old.signature.differs_from(new.signature)
    is_nameless = stem(PurePosixPath(new.path).name).lower() == "scrabblerow"
    is_unchanged = old.program == new.program and (has_its_path or has_its_file)
    return is_unchanged or (has_its_file and not is_nameless)


def with_hand_in(student: Student, results: Results, scratch: Path) -> Student:
    """From today's files, or else as it was saved."""
    if not (submission := student.counted):
        return student
    decision = student.decision
    if submission.files:
        attempts = [each.files for each in student.attempts if each.files]
        hand_in = hand_in_of(attempts, scratch, picked_file(submission, decision))
    else:
        hand_in = results[submission.path].hand_in
        later = student.attempts[: student.attempts.index(submission)]
        if code := [str(f.name) for each in later for f in each.files if f.is_code]:
            hand_in = replace(hand_in, rivals=(*hand_in.rivals, *code))
        if decision.file and not f"/{key_of(hand_in.file)}".endswith(decision.file.split("/")[-1]):
            raise InputError(f"{decision.place}: to grade {decision.file}, name its download too")
    doubts = student.doubts
    if hand_in.rivals and not decision.file and decision.mark is None:
        question = (
            f"Which file is the hand-in: {listed([hand_in.own_name, *hand_in.rivals], 'or')}?"
        )
        doubts += (Doubt((submission.path,), question),)
    return replace(student, hand_in=hand_in, doubts=doubts)


def saved_for(
    student: Student, results: Results, only: Collection[str] | None
) -> tuple[HandIn, Transcript] | None:
    """What stands without a run, if anything. `only` has the paths that must be run again."""
    new, submission = student.hand_in, student.counted
    if not submission:
        return new, Transcript(stopped=new.trouble)
    if only and submission.path in only:
        if not submission.files:
            raise InputError(f"cannot grade {student.key} again: name a download with their files")
        return None
    own = [results[each.path] for each in student.attempts if each.path in results]
    for old in own:
        is_same = (old.hand_in.checksum, old.time_limit) == (new.checksum, student.decision.seconds)
        if old.transcript and is_same and (new.checksum or not submission.files):
            return new, old.transcript
    old = results.get(submission.path, Result(submission))
    if old.transcript and submission.files and (reason := _why_it_stands(old, student, only)):
        notes = (*old.hand_in.notes, f"Not graded: {new.file}, {reason}.")
        return replace(old.hand_in, notes=notes), old.transcript
    if not submission.files or (only and not new.trouble):
        cause = "--only left it out" if submission.files else "name its download to have it run"
        return new, Transcript(stopped=Trouble(Status.NOT_GRADED, cause))
    return None


def _why_it_stands(old: Result, student: Student, only: Collection[str] | None) -> str:
    """Why a saved result counts, though other files were found in its place."""
    new = student.hand_in
    if only:
        return "which has changed since it was graded"
    if old.hand_in.file in ("", new.file) or old.hand_in.trouble or student.decision.file:
        return ""
    if new.trouble:
        return "which has no hand-in"
    return "which is older than the saved attempt" * (new.checksum in old.replaced)
