"""Every file under what an instructor names, with archives opened as if they were folders."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.finding.archives import (
    ARCHIVE_ENDING,
    BadArchive,
    Room,
    is_clutter,
    is_environment,
    unpack,
)
from rowsolver.course.finding.code import NEEDED, Program
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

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

    @property
    def module(self) -> str:
        """The name that it would be imported by."""
        return without_copy_mark(self.name.name)[0].partition(".")[0]

    @property
    def is_named_hand_in(self) -> bool:
        return self.module.lower() == "scrabblerow"

    @property
    def is_ours(self) -> bool:
        """A copy of the tester or of the word list."""
        plain = without_copy_mark(self.name.name)[0].lower()
        return plain in ("scrabblerun.py", "words_sorted.txt") and not self.program.has_fill_words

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

    def named(self, entry: File) -> list[File]:
        """What the instructor names may be a whole class, so it has the larger limits."""
        if _is_archive(entry.path):
            try:
                entry = self._opened(entry, Room(limits.CLASS_MEGABYTES, limits.CLASS_ENTRIES))
            except BadArchive as error:
                return [replace(entry, problem=str(error))]
        return [*self.under(entry)]

    def under(self, entry: File, room: Room | None = None, nesting: int = 0) -> Iterator[File]:
        try:
            if _is_archive(entry.path):
                if nesting == limits.ZIP_NESTING:
                    raise BadArchive(f"archives are nested past the limit of {nesting}")
                room = room or Room(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
                entry, nesting = self._opened(entry, room), nesting + 1
            if entry.path.is_dir():
                children = self.children(entry)
                yield from [entry] * (not children)
                for child in children:
                    yield from self.under(child, room, nesting)
            elif entry.path.is_file():
                yield replace(entry, program=_program_of(entry.path))
        except (BadArchive, PermissionError) as error:
            yield replace(entry, problem=str(error))

    def children(self, folder: File) -> list[File]:
        return [
            File(folder.name / path.name, path, os.path.join(folder.shown, path.name))  # noqa: PTH118
            for path in sorted(folder.path.iterdir())
            if not is_clutter(path.name) and not self._is_passed_over(path)
        ]

    def _is_passed_over(self, path: Path) -> bool:
        with suppress(OSError, zipfile.BadZipFile, NotImplementedError, UnicodeError):
            if path.resolve() in self._ignored:
                return True
            if path.is_dir():
                names = {each.name for each in path.iterdir() if not is_clutter(each.name)}
                if path.is_symlink() or is_environment(names):
                    return True
                is_pages = all(name.endswith(".html") for name in names)
                return is_pages and FEEDBACK_MARK in (path / "index.html").read_bytes()
            if path.suffix.lower() == ".zip" and path.is_file():
                with zipfile.ZipFile(path) as archive:
                    return archive.comment == FEEDBACK_MARK
        return False

    def _opened(self, archive: File, room: Room) -> File:
        folder = replace(archive, path=Path(mkdtemp(dir=self._scratch)))
        unpack(archive.path, folder.path, room)
        return folder


def _is_archive(path: Path) -> bool:
    return bool(ARCHIVE_ENDING.search(path.name)) and path.is_file()


def _is_named_as_code(name: str) -> bool:
    return bool(re.search(r"(?i)\.(pyw?|ipynb)\b", name))


def _program_of(path: Path) -> Program:
    """Empty for what is no program, or cannot be read as text."""
    with path.open("rb") as file:
        start = file.read(1 << 20).replace(b"\0", b"")  # UTF-16 has them
    if not _is_named_as_code(path.name) and NEEDED.encode() not in start:
        return Program("")
    try:
        text = read_text(path, _LONGEST_SOURCE)
    except InputError:
        return Program("")
    if ".ipynb" not in path.name.lower():
        return Program(text)
    from rowsolver.course.finding.notebooks import notebook_program

    try:
        return notebook_program(text)
    except Exception as error:  # nbformat raises many kinds, and no file may stop the class
        raise BadArchive(f"it is a damaged notebook ({type(error).__name__})") from error
