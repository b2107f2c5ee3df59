"""Files that only the decisions name, such as one that came by email."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rowsolver.course.finding.listing import File
from rowsolver.course.finding.sorting import find_submissions
from rowsolver.course.finding.submission import Submission
from rowsolver.course.matching.decisions import Decision, Decisions, key_of
from rowsolver.errors import InputError


def with_additions(
    found: Sequence[Submission], sheet: Decisions, scratch: Path
) -> list[Submission]:
    """A row's `file` may lie in another submission, or on the disk. So may a new row's."""
    by_key = {key_of(each.path): each for each in found}
    for decision in sheet.typed:
        known = by_key.get(decision.submission)
        name = decision.file or ("" if known else decision.submission)
        if not name or decision.leaves_out or (known and picked_file(known, decision)):
            continue
        other = _among(found, name) or _on_disk(name, sheet, scratch)
        if other and known:
            by_key[decision.submission] = replace(known, files=other.files, program=other.program)
        elif other:
            by_key[decision.submission] = replace(other, path=decision.submission, is_stray=False)
        elif known and known.files:
            raise InputError(f"{decision.place}: there is no {name}, in the submission or on disk")
    return [*by_key.values()]


def picked_file(submission: Submission, decision: Decision) -> File | None:
    """By its own name, or by the end of its path."""
    return _named(submission, decision.file) if decision.file else None


def _named(submission: Submission, name: str) -> File | None:
    files = [file for file in submission.files if file.path.is_file() and not file.problem]
    exact = [file for file in files if key_of(str(file.name)) == name]
    ending = name.removeprefix("./").rpartition("../")[2]
    found = exact or [file for file in files if f"/{key_of(file.shown)}".endswith(f"/{ending}")]
    found = found or [file for file in files if key_of(str(file.path.resolve())) == name]
    return found[0] if len(found) == 1 else None


def _among(found: Sequence[Submission], name: str) -> Submission | None:
    """Only by its whole path: every submission has a scrabblerow.py."""
    for each in found:
        for file in each.files:
            if name in (key_of(f"{each.path}/{file.name}"), key_of(file.shown)) and file.is_code:
                others = [other for other in each.files if not other.program.has_fill_words]
                return replace(each, files=(file, *others), clues=(), program=name)
    return None


def _on_disk(name: str, sheet: Decisions, scratch: Path) -> Submission | None:
    places = [Path(sheet.path or "").parent / name, Path(name)]
    path = next((place for place in places if place.is_file()), None)
    return find_submissions([path], scratch).submissions[0] if path else None
