"""Students in plain folders and loose files, where no system tells whose they are."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from rowsolver.course.finding.archives import ARCHIVE_ENDING
from rowsolver.course.finding.choosing import (
    are_signed_apart,
    hand_ins,
    is_mistaken_for_a_library,
    mains,
)
from rowsolver.course.finding.listing import File

TOOLING = ("__init__.py", "setup.py", "conftest.py")  # never a student's name

Entries = Mapping[str, list[File]]  # of a folder: each name, and the files under it


class Share(NamedTuple):
    """One student's files, named as seen from their folder. `entry` is that, or a loose file."""

    student: str
    entry: PurePosixPath
    files: list[File]


def entries_of(folder: PurePosixPath, files: Iterable[File]) -> Entries:
    entries = defaultdict(list)
    for file in files:
        if file.name != folder:
            entries[file.name.parts[len(folder.parts)]].append(file)
    return entries


def shares_in(
    folder: PurePosixPath,
    files: list[File],
    downloads: Collection[PurePosixPath],
    is_class: bool = False,
) -> Iterator[Share]:
    """In a class, each entry is a student even with nothing to run. `downloads` are folders."""
    entries, rivals = entries_of(folder, files), hand_ins(files)
    loose = [file for file in files if file.name.parent == folder and is_loose(file)]
    code = [file for file in loose if file.is_code and file.name.name not in TOOLING]
    inner = {
        name: each
        for name, each in entries.items()
        if not is_loose(each[0]) or each[0].name.parent != folder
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
            share = loose_share(main, lambda name: entries.get(name, []))
            used |= {file.path for file in share.files}
            yield share
    for name, each in inner.items():
        has_work = any(
            f.program.has_fill_words or any(f.program.signature) or f.problem for f in each
        )
        if each[0].path not in used and (is_everyone or has_work):
            yield from shares_in(folder / name, each, downloads, is_wrapper)


def loose_share(main: File, neighbour: Callable[[str], list[File]]) -> Share:
    """A file that lies among other people's. It gets only what it imports or names."""
    taken, seen = [main], {main.name.name, "scrabblerow", "scrabblerow.py"}
    for file in taken:
        modules = {name + ending for name in file.program.imports for ending in ("", ".py")}
        for name in sorted((modules | file.program.quoted) - seen):
            seen.add(name)
            found = [each for each in neighbour(name) if not is_mistaken_for_a_library(each)]
            if name in modules or not hand_ins(found):
                is_other = are_signed_apart([main, *found])
                taken += [replace(each, is_borrowed=is_other) for each in found]
    is_plain = stem(main.name.name).lower() == "scrabblerow"
    folder = main.name.parent.name if len(main.name.parts) > 2 else main.path.resolve().parent.name
    student = stem(folder if is_plain else main.name.name)
    return Share(student, main.name, _from(main.name.parent, taken))


def is_loose(file: File) -> bool:
    return file.path.is_file() and not file.problem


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
