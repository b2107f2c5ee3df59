"""Sorting what an instructor names into students, so that each appears exactly once."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rowsolver.course.finding.choosing import mains, submission_of
from rowsolver.course.finding.downloads import (
    METADATA,
    Claim,
    Person,
    attempts_of,
    by_person,
    claims_on,
)
from rowsolver.course.finding.folders import Share, is_loose, loose_share, shares_in
from rowsolver.course.finding.listing import File, Lister
from rowsolver.course.results import Origin, Submission
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

PLAIN = "plain files and folders"


class Found(NamedTuple):
    submissions: list[Submission]
    unowned: list[str]  # the files that belong to nobody
    kinds: Counter[str]  # how many students came in each form

    def __str__(self) -> str:
        parts = (
            f"{counted(count, 'student')} in {kind if kind == PLAIN else f'a {kind} download'}"
            for kind, count in self.kinds.most_common()
        )
        return f"Found {', and '.join(parts)}."


def find_submissions(paths: Sequence[Path], scratch: Path, ignored: Collection[Path] = ()) -> Found:
    """The students in downloads, folders, archives and files. Archives go into `scratch`."""
    lister = Lister(scratch, ignored)
    listed = {root: lister.named(root) for root in _roots(paths)}
    files = [file for each in listed.values() for file in each]
    if len(files) == 1 and files[0].problem and files[0].name in {root.name for root in listed}:
        raise InputError(f"cannot unpack {files[0].shown}: {files[0].problem}")
    claims = claims_on(files)
    people = by_person(claims, files)
    submissions = [_labelled(*each, scratch) for each in people.items()]
    kinds = Counter(str(each[0].label.form) for each in people.values())

    used = {claim.file.path for claim in claims}
    downloads = {folder for claim in claims for folder in claim.entry.parents}
    rest = {root: [f for f in each if f.path not in used] for root, each in listed.items()}
    for share in _shares(rest, downloads, lister):
        used |= {file.path for file in share.files}
        made = submission_of(share.student, [share.files], scratch)
        submissions.append(replace(made, doubts=(share.doubt,) * bool(share.doubt)))
        kinds[PLAIN] += 1
    if not submissions:
        raise InputError(f"{', '.join(map(str, paths))} has no Python files to grade")
    unowned = [
        file.shown + " (it defines fill_words, but seems a module or a test)" * _is_work(file)
        for file in files
        if file.path not in used and file.path.is_file() and file.name.name != METADATA
    ]
    return Found(_told_apart(submissions), unowned, kinds)


def _is_work(file: File) -> bool:
    return file.is_code and file.program.has_fill_words


def _roots(paths: Sequence[Path]) -> Iterator[File]:
    """A name begins with a number, which files named together from one folder share."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
    named = {path.resolve(): path for path in paths}
    outermost = [path for path in named if named.keys().isdisjoint(path.parents)]
    for number, (_, together) in enumerate(groupby(outermost, lambda path: path.parent)):
        for path in together:
            yield File(PurePosixPath(str(number), path.name), named[path], str(named[path]))


def _shares(
    listed: dict[File, list[File]], downloads: set[PurePosixPath], lister: Lister
) -> Iterator[Share]:
    loose = []
    for root, files in listed.items():
        if files and files[0].name == root.name and is_loose(files[0]):
            loose += files
        elif files:
            yield from shares_in(root.name, files, downloads, is_class=len(listed) == 1)
    folders: dict[Path, dict[str, File]] = {}

    def neighbour(main: File, name: str) -> list[File]:
        if (folder := main.path.parent) not in folders:
            parent = File(PurePosixPath(), folder, os.path.dirname(main.shown))  # noqa: PTH120
            folders[folder] = {each.name.name: each for each in lister.children(parent)}
        found = lister.under(folders[folder][name]) if name in folders[folder] else ()
        return [replace(file, name=main.name.parent / file.name) for file in found]

    for main in loose if len(listed) == 1 else mains([file for file in loose if file.is_code]):
        yield loose_share(main, partial(neighbour, main))


def _labelled(person: Person, claims: list[Claim], scratch: Path) -> Submission:
    attempts = attempts_of(claims)
    made = submission_of(person.student, [[c.own for c in each] for _, each in attempts], scratch)
    when, latest = attempts[0]
    label = max(latest, key=lambda claim: (claim.file.shown == made.file, claim.label.reply)).label
    has_name = bool(label.student) or label.form.variety != "anonymous"
    origin = Origin(
        label.form.system,
        person.identity,
        label.form.ids * bool(person.lms_id),
        person.other_ids,
        has_name and person.student != latest[0].entry.name,
        when,
        label.reply,
    )
    return replace(made, lms_id=person.lms_id, origin=origin)


def _told_apart(submissions: list[Submission]) -> list[Submission]:
    """Those of one name go by their files, and those who may be one person get a note."""
    keys = Counter(each.key for each in submissions)
    apart = [replace(s, student=s.file) if keys[s.key] > 1 else s for s in submissions]
    alike = defaultdict[tuple[str, str], list[str]](list)
    for old, new in zip(submissions, apart, strict=True):
        marks = {"name": old.key, "ID in the download": old.lms_id}
        marks["signature"] = "" if old.origin.has_name else "".join(old.signature.own())
        for mark in marks.items():
            alike[mark] += [new.key] * bool(mark[1])
    notes = defaultdict(list)
    for (what, _), group in alike.items():
        for key in group if len(group) > 1 else ():
            others = ", ".join([other for other in group[:6] if other != key][:5])
            notes[key].append(f"It has the same {what} as {others}, but is graded apart.")
    return [replace(each, doubts=(*each.doubts, *notes[each.key])) for each in apart]
