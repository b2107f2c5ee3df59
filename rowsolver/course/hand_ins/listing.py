"""Every file under what an instructor names, with archives opened as if they were folders."""

import os
import re
import sys
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.hand_ins.archives import (
    ARCHIVE_ENDING,
    BadArchive,
    Quota,
    is_clutter,
    is_environment,
    unpack,
)
from rowsolver.course.hand_ins.code import NEEDED, Program
from rowsolver.errors import InputError
from rowsolver.files.text import read_text, say_nothing

FEEDBACK_MARK = b'class="rowsolver rowsolver-page"'  # in our pages, and the comment of our zips
_LONGEST_SOURCE = 50_000_000  # bytes; a notebook may hold pictures
_COPY_MARK = re.compile(r"(.+?)((?:-\d{1,3}|-[0-9a-f-]{36}| ?\(\d{1,3}\))+)(\.\w+)")


@dataclass(frozen=True)
class File:
    """`name` leads through archives, `path` is where it lies now, and `shown` where it came from.

    An empty folder is a File too, and so is what could not be read, with its `problem`.
    """

    name: PurePosixPath
    path: Path
    shown: str
    program: Program = field(default=Program(""), compare=False)
    problem: str = ""
    upload: int = 0
    is_borrowed: bool = False  # somebody else's hand-in, which this student imports
    is_our_fault: bool = False  # the problem is this computer's, and not the student's

    @property
    def module(self) -> str:
        """The name that it would be imported by."""
        return without_copy_mark(self.name.name)[0].partition(".")[0]

    @property
    def is_named_hand_in(self) -> bool:
        return self.module.lower() == "scrabblerow"

    @property
    def is_named_as_library(self) -> bool:
        return self.module in sys.stdlib_module_names

    @property
    def is_ours(self) -> bool:
        """A copy of the tester or of the word list."""
        plain = without_copy_mark(self.name.name)[0].lower()
        return plain in ("scrabblerun.py", "words_sorted.txt") and not self.program.has_fill_words

    @property
    def is_loose(self) -> bool:
        """Whether it is a readable file, and not an empty folder or a damaged archive."""
        return self.path.is_file() and not self.problem

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.name.name.lower()

    @property
    def is_code(self) -> bool:
        has_function = self.program.has_fill_words and self.program.tree is not None
        return (_is_named_as_code(self.name.name) or has_function) and not self.is_ours


def without_copy_mark(name: str) -> tuple[str, int]:
    """("helper.py", 2) for `helper-2.py`, `helper-1-1.py`, `helper (2).py`, `helper-2.py.txt`."""
    name = re.sub(r"(?i)\.py( ?\(\d+\)|-\d+)?\.txt$", r"\1.py", name)
    if found := _COPY_MARK.fullmatch(name):
        return found[1] + found[3], sum(map(int, re.findall(r"\b\d{1,3}\b", found[2])))
    return name, 0


class Lister:
    """Archives are unpacked into `scratch`. What `grade` itself wrote is passed over."""

    def __init__(self, scratch: Path, ignored: Collection[Path]) -> None:
        self._scratch, self._ignored = scratch, {path.resolve() for path in ignored}
        self._folders: dict[Path, dict[str, File]] = {}

    def named(self, entry: File) -> list[File]:
        """What the instructor names may be a whole class, so it has the larger limits."""
        if not _is_archive(entry):
            return [*self.under(entry)]
        try:
            inside = self._opened(entry, Quota(limits.CLASS_MEGABYTES, limits.CLASS_ENTRIES))
        except BadArchive as error:
            return [replace(entry, problem=str(error))]
        return [file for each in inside for file in self.under(each)]

    def under(self, entry: File, quota: Quota | None = None, nesting: int = 0) -> Iterator[File]:
        try:
            if _is_archive(entry):
                if nesting == limits.ZIP_NESTING:
                    raise BadArchive(f"archives are nested past the limit of {nesting}")
                quota = quota or Quota(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
                for each in self._opened(entry, quota):
                    yield from self.under(each, quota, nesting + 1)
            elif entry.path.is_dir():
                children = self.children(entry)
                yield from [entry] * (not children)
                for child in children:
                    yield from self.under(child, quota, nesting)
            elif entry.path.is_file():
                yield replace(entry, program=_program_of(entry))
            else:
                entry.path.lstat()  # raises if it is out of reach, and not just a pipe or a link
        except BadArchive as error:
            yield replace(entry, problem=str(error))
        except OSError as error:
            folder = Path(mkdtemp(dir=self._scratch))
            yield replace(entry, path=folder, problem=str(error.strerror), is_our_fault=True)

    def children(self, folder: File) -> list[File]:
        return [
            File(folder.name / path.name, path, os.path.join(folder.shown, path.name))  # noqa: PTH118
            for path in sorted(folder.path.iterdir())
            if not is_clutter(path.name) and not self._is_passed_over(path)
        ]

    def beside(self, main: File, name: str) -> list[File]:
        """Return the file of this name that lies next to `main`, or the files of such a folder."""
        if (folder := main.path.parent) not in self._folders:
            parent = File(PurePosixPath(), folder, os.path.dirname(main.shown))  # noqa: PTH120
            self._folders[folder] = {each.name.name: each for each in self.children(parent)}
        entry = self._folders[folder].get(name)
        found = self.under(entry) if entry else ()
        return [replace(file, name=main.name.parent / file.name) for file in found]

    def _is_passed_over(self, path: Path) -> bool:
        with suppress(OSError):
            if path.resolve() in self._ignored:
                return True
            if path.is_dir():
                names = {each.name for each in path.iterdir() if not is_clutter(each.name)}
                if path.is_symlink() or is_environment(names):
                    return True
                is_pages = all(name.endswith(".html") for name in names)
                return is_pages and FEEDBACK_MARK in (path / "index.html").read_bytes()
        return path.suffix.lower() == ".zip" and path.is_file() and _is_our_feedback(path)

    def _opened(self, archive: File, quota: Quota) -> list[File]:
        """An empty archive is an empty folder."""
        folder = Path(mkdtemp(dir=self._scratch))
        entries = unpack(archive.path, archive.name.name, folder, quota)
        return [
            File(archive.name / name, path, os.path.join(archive.shown, *name.parts))  # noqa: PTH118
            for name, path in sorted(entries.items())
            if not (name.suffix.lower() == ".zip" and _is_our_feedback(path))
        ] or [replace(archive, path=Path(mkdtemp(dir=self._scratch)))]


def _is_our_feedback(path: Path) -> bool:
    with suppress(Exception), zipfile.ZipFile(path) as archive:
        return archive.comment == FEEDBACK_MARK
    return False


def _is_archive(entry: File) -> bool:
    return bool(ARCHIVE_ENDING.search(entry.name.name)) and entry.path.is_file()


def _is_named_as_code(name: str) -> bool:
    return bool(re.search(r"(?i)\.(pyw?|ipynb)\b", name))


def _program_of(entry: File) -> Program:
    """Empty for what is no program, or cannot be read as text."""
    path, name = entry.path, entry.name.name
    with path.open("rb") as file:
        start = file.read(1 << 20).replace(b"\0", b"")  # UTF-16 has them
    if not _is_named_as_code(name) and NEEDED.encode() not in start:
        return Program("")
    try:
        text = read_text(path, _LONGEST_SOURCE, say=say_nothing)
    except InputError:
        return Program("")
    if ".ipynb" not in name.lower():
        return Program(text)
    from rowsolver.course.hand_ins.notebooks import notebook_program

    try:
        return notebook_program(text)
    except Exception as error:  # It may hold anything at all, and no file may stop the class.
        raise BadArchive(f"it is a damaged notebook ({type(error).__name__})") from error
