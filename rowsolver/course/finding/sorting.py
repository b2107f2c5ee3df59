"""Sorting what an instructor names into submissions, so that no code is left over."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rowsolver.course.finding.choosing import hand_in_of, hand_ins, mains
from rowsolver.course.finding.downloads import METADATA, claims_on, labelled_submissions
from rowsolver.course.finding.folders import TOOLING, Share, is_loose, loose_share, shares_in, stem
from rowsolver.course.finding.listing import File, Lister, without_copy_mark
from rowsolver.course.finding.submission import Clue, Source, Submission
from rowsolver.course.people import Signature
from rowsolver.course.results import HandIn
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

PLAIN = "plain files and folders"


class Found(NamedTuple):
    submissions: list[Submission]
    unowned: list[str]  # files that are no code, and in no submission
    kinds: Counter[str]  # how many senders came in each form

    def __str__(self) -> str:
        parts = (
            f"{counted(count, 'student')} in {kind if kind == PLAIN else f'a {kind} download'}"
            for kind, count in self.kinds.most_common()
        )
        return f"Found {', and '.join(parts)}."


def find_submissions(paths: Sequence[Path], scratch: Path, ignored: Collection[Path] = ()) -> Found:
    """In downloads, folders, archives and files. Archives are unpacked into `scratch`."""
    lister = Lister(scratch, ignored)
    listed = {root: lister.named(root) for root in _roots(paths)}
    files = [file for each in listed.values() for file in each]
    if len(files) == 1 and files[0].problem and files[0].name in {root.name for root in listed}:
        raise InputError(f"cannot unpack {files[0].shown}: {files[0].problem}")
    claims = claims_on(files)
    found = [*labelled_submissions(claims, files)]
    kinds = Counter({claim.label.identity: str(claim.label.form) for claim in claims}.values())

    used = {claim.file.path for claim in claims}
    downloads = {folder for claim in claims for folder in claim.entry.parents}
    rest = {root: [f for f in each if f.path not in used] for root, each in listed.items()}
    shares = [*_shares(rest, downloads, lister)]
    sizes = Counter(each.entry.parts[:2] for each in shares)
    sizes.update(claim.entry.parts[:2] for claim in claims)
    for share in shares:
        used |= {file.path for file in share.files}
        found.append(_plain(share, is_alone=sizes[share.entry.parts[:2]] == 1))
        kinds[PLAIN] += 1
    if not found:
        raise InputError(f"{', '.join(map(str, paths))} has no Python files to grade")
    unowned = [f for f in files if f.path not in used and f.path.is_file() and not f.is_ours]
    for file in unowned:
        if file.is_code and file.name.name not in TOOLING:
            found.append(replace(_plain(loose_share(file, lambda _: [])), is_stray=True))
            used.add(file.path)
    names = [file.shown for file in unowned if file.path not in used and file.name.name != METADATA]
    return Found(_with_short_paths([*map(_signed, found)], [*listed]), names, kinds)


def find_hand_in(path: Path, scratch: Path) -> HandIn:
    """Of one student's file, with the neighbours that it uses."""
    [submission] = find_submissions([path], scratch).submissions
    return hand_in_of([submission.files], scratch, None)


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


def _plain(share: Share, is_alone: bool = False) -> Submission:
    """Any name on the way to a hand-in may be its student's, but not that of a whole class."""
    parts = [
        *share.entry.parts[1 if is_alone else 2 :],
        *(p for file in hand_ins(share.files) for p in file.name.parts),
    ]
    names = dict.fromkeys([share.student, *(stem(without_copy_mark(part)[0]) for part in parts)])
    clue = Clue(Source.PATH, "/".join(name for name in names if name.lower() != "scrabblerow"))
    return Submission(str(share.entry), share.student, clues=(clue,), files=tuple(share.files))


def _signed(submission: Submission) -> Submission:
    own = [file for file in submission.files if file.is_code and not file.is_borrowed]
    rivals = hand_ins(own)
    signatures = [file.program.signature.own() for file in rivals or mains(own)]
    signature = next((each for each in signatures if any(each)), Signature())
    told = zip((Source.AUTHOR, Source.SIGNED_ID), signature, strict=True)
    text = "\0".join(sorted(file.program.source for file in own))
    return replace(
        submission,
        clues=submission.clues + tuple(Clue(source, text) for source, text in told if text),
        signature=signature,
        program=hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if rivals else "",
    )


def _with_short_paths(submissions: list[Submission], roots: list[File]) -> list[Submission]:
    """Less the download's own name, which the next download will not have, if that is enough."""
    shown = {root.name.parts: Path(root.shown).as_posix() for root in roots}
    taken, renamed = set(), []
    for each in submissions:
        number, root, *inner = PurePosixPath(each.path).parts
        whole = "/".join([shown[number, root], *inner])
        path = "/".join(inner) or (whole if stem(root).lower() == "scrabblerow" else root)
        renamed.append(replace(each, path=whole if path in taken else path))
        taken.add(path)
    return renamed
