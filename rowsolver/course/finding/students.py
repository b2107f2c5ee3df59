"""Sorting what an instructor names into students, so that each appears exactly once."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rowsolver import limits
from rowsolver.course.finding.archives import BadArchive, Room, is_zip
from rowsolver.course.finding.choosing import (
    Contents,
    children,
    is_accessory,
    opened,
    submission_of,
)
from rowsolver.course.finding.code import File
from rowsolver.course.finding.names import Label, read_label
from rowsolver.course.results import Submission
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

log = logging.getLogger(__name__)

_TOP = PurePosixPath()
_TOOLING = ("__init__.py", "setup.py", "conftest.py")  # never a student's name


def find_submissions(
    paths: Sequence[Path], scratch: Path, ignored: Collection[Path] = ()
) -> list[Submission]:
    """The students in downloads, folders, zips and files. Zips are unpacked into `scratch`."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
    sorter = _Sorter(scratch, {path.resolve() for path in ignored})
    named = {
        path.resolve(): File(PurePosixPath(path.resolve().name), path, str(path)) for path in paths
    }
    outermost = [file for path, file in named.items() if not set(path.parents) & named.keys()]
    sorter.take_named(outermost)
    submissions = sorter.submissions()
    if not submissions:
        raise InputError(f"{', '.join(map(str, paths))} has no Python files to grade")
    if strays := sorter.strays:
        such = ", ".join(file.name.name for file in strays[:3])
        log.warning(f"No student owns {counted(len(strays), 'file')}, such as {such}.")
    return submissions


class _Sorter:
    def __init__(self, scratch: Path, ignored: set[Path]) -> None:
        self._scratch, self._ignored = scratch, ignored
        self._labelled: dict[str, list[tuple[Label, File]]] = defaultdict(list)
        self._others: list[Submission] = []
        self.strays: list[File] = []

    def take_named(self, entries: list[File]) -> None:
        """What was named may be a whole class, so its folders and zips are looked into."""
        entries = self._unlabelled(entries)
        for entry in filter(_is_container, entries):
            others, labelled = len(self._others), len(self._labelled)
            self._take_container(entry)
            is_no_class = len(self._others) <= others + 1 and len(self._labelled) == labelled
            if len(entries) > 1 and is_no_class:  # as in `grade class/*`
                del self._others[others:]
                self._add(_stem(entry), entry.shown, [replace(entry, name=_TOP)])
        loose = [entry for entry in entries if not _is_container(entry)]
        for file in loose:
            if not (len(loose) > 1 and (file.is_ours or is_accessory(file, loose))):
                neighbours = children(File(_TOP, file.path.parent, os.path.dirname(file.shown)))  # noqa: PTH120
                self._add_loose(file, neighbours)

    def _take_container(self, entry: File) -> None:
        """A class, or one student's folder."""
        folder = replace(entry, name=_TOP)
        if is_zip(entry.path):
            try:
                folder = opened(
                    folder, self._scratch, Room(limits.CLASS_MEGABYTES, limits.CLASS_ENTRIES)
                )
            except BadArchive as error:
                raise InputError(f"cannot unpack {entry.shown}: {error}") from None
        every = [file for file in children(folder) if file.path.resolve() not in self._ignored]
        entries = self._unlabelled(every)
        containers = [each for each in entries if _is_container(each)]
        files = [each for each in entries if not _is_container(each)]
        code = [f for f in files if f.is_code and not f.is_ours and f.name.name not in _TOOLING]
        mains = [file for file in code if not is_accessory(file, code)]
        if len(every) > len(entries):  # a download, to which the instructor may have added some
            mains = [file for file in mains if file.has_fill_words]
            containers = [each for each in containers if self._contents([each]).hand_ins()]
        elif self._is_one_student(mains, containers):
            self._add(_stem(entry), entry.shown, entries)
            return
        elif len(containers) == 1 and not code and not _has_named_hand_in(containers[0]):
            self.strays += files
            self._take_container(containers[0])
            return

        used = {file.path for main in mains for file in self._add_loose(main, entries)}
        for each in containers:
            if each.path.is_dir() and any(read_label(child.name.name) for child in children(each)):
                self._take_container(each)  # a section's download
            elif each.path not in used:
                self._add(_stem(each), each.shown, [replace(each, name=_TOP)])
        unused = [e for e in entries if e.path not in used and e not in containers]
        self.strays += self._contents(unused).files

    def _is_one_student(self, mains: list[File], containers: list[File]) -> bool:
        hand_ins = [file for file in mains if file.has_fill_words or file.is_named_hand_in]
        if len(hand_ins) != 1 or not hand_ins[0].is_named_hand_in:
            return False
        unrelated = [each for each in containers if each.name.name not in hand_ins[0].imports]
        return not any(self._contents([each]).hand_ins() for each in unrelated)

    def _unlabelled(self, entries: list[File]) -> list[File]:
        """File away the entries that a learning system named, and return the rest."""
        rest = []
        for entry in entries:
            if label := read_label(entry.name.name):
                own = replace(entry, name=PurePosixPath(label.name), upload=label.upload)
                self._labelled[label.lms_id].append((label, own))
            else:
                rest.append(entry)
        return rest

    def _add_loose(self, main: File, neighbours: list[File]) -> list[File]:
        """A file that lies among other people's. It gets only what it imports or names."""
        taken = [main]
        for file in taken:
            if not _is_container(file) and file.is_code:
                taken += [each for each in neighbours if self._is_needed(each, file, taken)]
        is_plain = main.module.lower() == "scrabblerow" == _stem(main).lower()
        student = Path(main.shown).resolve().parent.name if is_plain else _stem(main)
        self._add(student.removesuffix(".zip"), main.shown, taken)
        return taken

    def _is_needed(self, neighbour: File, by: File, taken: list[File]) -> bool:
        name = neighbour.name.name
        if any(name == file.name.name for file in taken):
            return False
        if name.removesuffix(".py") in by.imports - {"scrabblerow"}:
            return True
        is_quoted = re.search(rf"""["'/]{re.escape(name)}["'/\\]""", by.source)
        return bool(is_quoted) and not self._contents([neighbour]).hand_ins()

    def _add(self, student: str, shown: str, entries: list[File]) -> None:
        contents = self._contents(entries)
        self._others.append(submission_of(student, "", shown, contents, self._scratch))

    def _contents(self, entries: list[File]) -> Contents:
        return Contents(entries, self._scratch)

    def submissions(self) -> list[Submission]:
        names = Counter(each.student for each in self._others)
        others = [
            replace(each, student=each.file) if names[each.student] > 1 else each
            for each in self._others
        ]
        return [*map(self._latest, self._labelled.values()), *others]

    def _latest(self, entries: list[tuple[Label, File]]) -> Submission:
        """The latest attempt that has a hand-in. If none has, the latest."""
        label = entries[0][0]
        attempts = list(self._attempts(entries))
        chosen = next((n for n, (_, each) in enumerate(attempts) if each.hand_ins()), 0)
        notes = ["The latest attempt has no hand-in, so an earlier one was graded."] * (chosen > 0)
        shown, contents = attempts[chosen]
        return submission_of(label.student, label.lms_id, shown, contents, self._scratch, *notes)

    def _attempts(self, entries: list[tuple[Label, File]]) -> Iterator[tuple[str, Contents]]:
        for attempt in sorted({label.attempt for label, _ in entries}, reverse=True):
            files = [file for label, file in entries if label.attempt == attempt]
            yield files[0].shown, self._contents(files)


def _is_container(entry: File) -> bool:
    return entry.path.is_dir() or is_zip(entry.path)


def _has_named_hand_in(container: File) -> bool:
    return container.path.is_dir() and any(
        child.is_named_hand_in and not _is_container(child) for child in children(container)
    )


def _stem(entry: File) -> str:
    name = entry.name.name
    for suffix in (".zip", ".txt", ".py", ".ipynb") if not entry.path.is_dir() else ():
        name = name[: -len(suffix)] if name.lower().endswith(suffix) else name
    return name
