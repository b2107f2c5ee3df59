"""Sorting what an instructor names into submissions, so that no code is left over.

What a learning system named goes first (see `systems`). In the plain folders and files that remain,
a student's *share* is a folder that holds one person's work, or a loose file with what it imports.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rowsolver.course.grading.submission import Clue, Download, Source, Submission
from rowsolver.course.grading.systems import METADATA, claims_on, labelled_submissions
from rowsolver.course.hand_ins.archives import ARCHIVE_ENDING
from rowsolver.course.hand_ins.choosing import (
    are_signed_apart,
    hand_in_of,
    hand_ins,
    mains,
    with_neighbours,
)
from rowsolver.course.hand_ins.listing import File, Lister, without_copy_mark
from rowsolver.course.people import Signature
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

PLAIN = "plain files and folders"
TOOLING = ("__init__.py", "setup.py", "conftest.py")  # These are never a student's name.


class Found(NamedTuple):
    """All that the downloads hold today."""

    submissions: list[Submission]
    unowned: list[str]  # files that are no code, and in no submission
    kinds: Counter[str]  # how many senders came in each form
    is_class: bool  # whether a download holds a class, and not just one student's work

    def __str__(self) -> str:
        parts = (
            f"{counted(count, 'student')} in {kind if kind == PLAIN else f'a {kind} download'}"
            for kind, count in self.kinds.most_common()
        )
        return f"Found {', and '.join(parts) or 'no new work'}."


class Share(NamedTuple):
    """One student's files, named as seen from their folder. `entry` is that, or a loose file."""

    student: str
    entry: PurePosixPath
    files: list[File]


def find_submissions(
    downloads: Sequence[Download],
    scratch: Path,
    ignored: Collection[Path] = (),
    is_class: bool = False,
) -> Found:
    """Find the submissions in folders, archives and files. Archives are unpacked into `scratch`.

    The first download tells whether each of them holds a class or one student. If it is gone or
    damaged, `is_class` says what it was.
    """
    lister, roots = Lister(scratch, ignored), _roots(downloads)
    listed = {root: lister.named(root) if root.path.exists() else [] for root in roots}
    files = [file for each in listed.values() for file in each]
    claims = claims_on(files)
    found = [*labelled_submissions(claims, files)]
    kinds = Counter({claim.label.identity: str(claim.label.form) for claim in claims}.values())

    first = next(iter(listed.values()), [])
    if any(file.is_loose for file in first):
        is_class = not _is_one_students(first, hand_ins(first))
    are_classes = is_class or len(listed) == 1
    used = {claim.file.path for claim in claims}
    claimed = {folder for claim in claims for folder in claim.entry.parents}
    shares, loose = list[Share](), []
    for root, each in listed.items():
        if rest := [file for file in each if file.path not in used]:
            is_itself = rest[0].name == root.name
            if is_itself and rest[0].problem and are_classes:
                raise InputError(f"cannot unpack {root.shown}: {rest[0].problem}")
            if is_itself and rest[0].is_loose:
                loose += rest
            else:
                shares += _shares_in(root.name, rest, claimed, are_classes)
    for main in loose if len(listed) == 1 else mains([file for file in loose if file.is_code]):
        shares.append(_loose_share(main, partial(lister.beside, main)))

    sizes = Counter(each.entry.parts[:2] for each in shares)
    sizes.update(claim.entry.parts[:2] for claim in claims)
    for share in shares:
        used |= {file.path for file in share.files}
        found.append(_plain(share, is_alone=sizes[share.entry.parts[:2]] == 1))
        kinds[PLAIN] += 1
    unowned = [f for f in files if f.path not in used and f.path.is_file() and not f.is_ours]
    for file in unowned:
        if file.is_code and file.name.name not in TOOLING:
            found.append(replace(_plain(_loose_share(file, lambda _: [])), is_stray=True))
            used.add(file.path)
    names = [file.shown for file in unowned if file.path not in used and file.name.name != METADATA]
    numbers = {root.name.parts: number for root, number in roots.items()}
    submissions = [_placed(described(_signed(each), scratch), numbers, downloads) for each in found]
    return Found(submissions, names, kinds, is_class)


def _roots(downloads: Sequence[Download]) -> dict[File, int]:
    """Return each download that lies in no other, with its place in the list.

    Its name begins with a number, which files that were named together from one folder share.
    """
    places = {each.path.resolve(): place for place, each in enumerate(downloads)}
    outermost = [path for path in places if places.keys().isdisjoint(path.parents)]
    roots = {}
    for number, (_, together) in enumerate(groupby(outermost, lambda path: path.parent)):
        for path in together:
            download = downloads[places[path]]
            root = File(PurePosixPath(str(number), path.name), download.path, download.name)
            roots[root] = places[path]
    return roots


def _shares_in(
    folder: PurePosixPath,
    files: list[File],
    downloads: Collection[PurePosixPath],
    is_class: bool = False,
) -> Iterator[Share]:
    """Yield the students in a folder. In a class, each entry is one, even with nothing to run.

    `downloads` are the folders that hold what a learning system named.
    """
    entries, rivals = defaultdict[str, list[File]](list), hand_ins(files)
    for file in files:
        if file.name != folder:
            entries[file.name.parts[len(folder.parts)]].append(file)
    loose = [file for file in files if file.name.parent == folder and file.is_loose]
    code = [file for file in loose if file.is_code and file.name.name not in TOOLING]
    inner = {
        name: each
        for name, each in entries.items()
        if not each[0].is_loose or each[0].name.parent != folder
    }
    is_download = folder in downloads
    if not is_download and _is_one_students(files, rivals):
        is_named = bool(rivals) and rivals[0].is_named_hand_in and rivals[0] in loose
        if is_named or not is_class:
            yield Share(_name_of(folder, rivals), folder, _from(folder, files))
            return
    is_wrapper = is_class and len(inner) == 1 and not code and not is_download
    is_everyone = is_class and not is_download
    chosen = {file.path for file in rivals}
    used = set()
    for main in mains(code):
        if is_everyone or main.path in chosen or any(main.program.signature):
            share = _loose_share(main, lambda name: entries.get(name, []))
            used |= {file.path for file in share.files}
            yield share
    for name, each in inner.items():
        has_work = any(
            f.program.has_fill_words or any(f.program.signature) or f.problem for f in each
        )
        if each[0].path not in used and (is_everyone or has_work):
            yield from _shares_in(folder / name, each, downloads, is_wrapper)


def _loose_share(main: File, neighbour: Callable[[str], list[File]]) -> Share:
    """Return the share of a file that lies among other people's."""
    is_plain = stem(main.name.name).lower() == "scrabblerow"
    folder = main.name.parent.name if len(main.name.parts) > 2 else main.path.resolve().parent.name
    student = stem(folder if is_plain else main.name.name)
    return Share(student, main.name, _from(main.name.parent, with_neighbours(main, neighbour)))


def _is_one_students(files: list[File], rivals: list[File]) -> bool:
    """Several hand-ins are, if all are signed alike and just one is named scrabblerow."""
    signed = [
        file for file in mains([f for f in files if f.is_code]) if any(file.program.signature)
    ]
    if are_signed_apart([*rivals, *signed]):
        return False
    if len({file.name.with_name(stem(file.name.name)) for file in rivals}) < 2:
        return True  # at most a notebook and its export
    is_signed = all(any(file.program.signature.own()) for file in rivals)
    is_around = all(file.name.is_relative_to(rivals[0].name.parent) for file in rivals)
    return is_signed and is_around and sum(file.is_named_hand_in for file in rivals) == 1


def _name_of(folder: PurePosixPath, rivals: Sequence[File]) -> str:
    """The folder's, unless the signature shows that a name inside it is the student's."""
    inner = rivals[0].name.parts[len(folder.parts) :] if rivals else ()
    names = [*map(stem, [folder.name, *inner])]
    return next((n for n in names if rivals and rivals[0].program.signature.is_in(n)), names[0])


def _from(folder: PurePosixPath, files: list[File]) -> list[File]:
    return [replace(file, name=file.name.relative_to(folder)) for file in files]


def stem(name: str) -> str:
    return re.sub(r"(?i)(\.ipynb|\.py)?(\.txt)?$", "", ARCHIVE_ENDING.sub("", name)) or name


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
    """Add the signature in the code to a submission's clues."""
    own = _own_code(submission)
    signatures = [file.program.signature.own() for file in hand_ins(own) or mains(own)]
    signature = next((each for each in signatures if any(each)), Signature())
    told = zip((Source.AUTHOR, Source.SIGNED_ID), signature, strict=True)
    clues = submission.clues + tuple(Clue(source, text) for source, text in told if text)
    return replace(submission, clues=clues, signature=signature)


def described(submission: Submission, scratch: Path) -> Submission:
    """Fill in what must be known of a submission's files once they are gone."""
    own, hand_in = _own_code(submission), hand_in_of([submission.files], scratch, None)
    text = "\0".join(sorted(file.program.source for file in own))
    code = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if own else ""
    return replace(
        submission,
        program=code if hand_ins(own) else "",
        file=hand_in.file,
        checksum=hand_in.checksum or code,
        names=tuple(str(file.name) for file in submission.files if not file.is_ours),
    )


def _own_code(submission: Submission) -> list[File]:
    return [file for file in submission.files if file.is_code and not file.is_borrowed]


def _placed(
    submission: Submission, numbers: dict[tuple[str, ...], int], downloads: Sequence[Download]
) -> Submission:
    """Say which download it is in. Its path loses that one's name, which the next will not have."""
    group, root, *inner = PurePosixPath(submission.path).parts
    download = downloads[number := numbers[group, root]]
    if stem(root).lower() == "scrabblerow":  # Every student has a file of this name.
        root = Path(download.name).as_posix()
    path = "/".join(inner) or root
    return replace(submission, path=path, download=number, arrival=download.arrival)
