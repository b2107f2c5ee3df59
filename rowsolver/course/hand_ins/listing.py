"""Every file under a path, with zip and tar archives opened as if they were folders.

What no hand-in needs is left out: hidden files, caches, virtual environments and our own feedback.
Archives are unpacked within limits, and each entry gets a short name of ours on disk, so that no
name in an archive can lead out of the scratch folder. A file that cannot be read stops nothing: it
is listed with its problem, and costs only the student who sent it.
"""

import errno
import os
import re
import shutil
import sys
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import IO, NamedTuple

from rowsolver import limits
from rowsolver.course.hand_ins.programs import FILL_WORDS, Program, notebook_program, safe_name
from rowsolver.errors import InputError
from rowsolver.files.text import read_text, say_nothing

ARCHIVE_ENDING = re.compile(r"(?i)\.(zip|tar|tgz|tbz2|txz|tar(-[\w-]+)?\.(gz|bz2|xz))$")
FEEDBACK_MARK = b'class="rowsolver rowsolver-page"'  # in our pages, and the comment of our zips

_CODE_ENDING = re.compile(r"(?i)\.(pyw?|ipynb)\b")
_COPY_MARK = re.compile(r"(.+?)((?:-\d{1,3}|-[0-9a-f-]{36}| ?\(\d{1,3}\))+)(\.\w+)")
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
_LONGEST_SOURCE = 50_000_000  # bytes; a notebook may hold pictures
_UTF_8_NAMES = 0x800  # the flag by which a zip says that an entry's name is UTF-8


class Unreadable(InputError):
    """An archive or a notebook is damaged, locked, or past a limit."""


@dataclass(frozen=True)
class File:
    """One file of a listing. An empty folder counts as one too, and so does an unreadable file."""

    name: PurePosixPath  # It leads through archives as if they were folders.
    path: Path  # where it lies now, which may be in the scratch folder
    shown: str  # where it came from, as the instructor would look for it
    program: Program = field(default=Program(), compare=False)  # empty if it is no program
    problem: str = ""  # why it could not be read
    is_our_fault: bool = False  # The problem is this computer's, and not the student's.
    upload: int = 0  # Canvas numbers the files in the order in which they came.
    is_borrowed: bool = False  # It is somebody else's hand-in, which this student imports.

    @cached_property
    def module(self) -> str:
        """The name that it would be imported by."""
        return without_copy_mark(self.name.name).partition(".")[0]

    @property
    def copy_number(self) -> int:
        """Which copy it is: 2 for `helper-2.py`, `helper-1-1.py` and `helper (2).py`, or else 0."""
        found = _COPY_MARK.fullmatch(_without_txt(self.name.name))
        return sum(map(int, re.findall(r"\b\d{1,3}\b", found[2]))) if found else 0

    @property
    def is_named_hand_in(self) -> bool:
        """Whether it is called scrabblerow, as the course asks."""
        return self.module.lower() == "scrabblerow"

    @property
    def is_named_as_library(self) -> bool:
        """Whether it has the name of a module of Python's standard library."""
        return self.module in sys.stdlib_module_names

    @property
    def is_the_courses(self) -> bool:
        """Whether it is a copy of the course's tester or word list, which we supply ourselves."""
        name = without_copy_mark(self.name.name).lower()
        return name in ("scrabblerun.py", "words_sorted.txt") and not self.program.has_fill_words

    @property
    def is_readable(self) -> bool:
        """Whether it is a file that could be read, and not an empty folder or a damaged archive."""
        return self.path.is_file() and not self.problem

    @property
    def is_archive(self) -> bool:
        """Whether it is a file with the name of a zip or tar archive."""
        return bool(ARCHIVE_ENDING.search(self.name.name)) and self.path.is_file()

    @property
    def is_notebook(self) -> bool:
        """Whether it has the name of a Jupyter notebook."""
        return ".ipynb" in self.name.name.lower()

    @cached_property
    def is_code(self) -> bool:
        """Whether it is a student's program, by its name or because it defines `fill_words`."""
        has_function = self.program.has_fill_words and self.program.tree
        return bool(_CODE_ENDING.search(self.name.name) or has_function) and not self.is_the_courses

    @property
    def is_signed(self) -> bool:
        """Whether its code gives a name or an ID, even if only a template's."""
        return any(self.program.signature)


def without_copy_mark(name: str) -> str:
    """Return `helper.py` for `helper-2.py`, `helper (2).py`, `helper-2.py.txt` and the like."""
    name = _without_txt(name)
    return found[1] + found[3] if (found := _COPY_MARK.fullmatch(name)) else name


def _without_txt(name: str) -> str:
    """Return a program's name without the `.txt` that an editor or a mail program added."""
    return re.sub(r"(?i)\.py( ?\(\d+\)|-\d+)?\.txt$", r"\1.py", name)


@dataclass
class Quota:
    """Limits on what is unpacked. Archives inside a student's archive share its quota."""

    megabytes: int
    entries: int
    _bytes_used: int = 0
    _entries_used: int = 0

    def take(self, entries: int, size: int) -> None:
        """Count so many more entries and bytes, and raise `Unreadable` if that is too much."""
        self._entries_used += entries
        self._bytes_used += size
        if self._entries_used > self.entries:
            raise Unreadable(f"it has more than the limit of {self.entries:,} files")
        if self._bytes_used > self.megabytes << 20:
            raise Unreadable(f"it holds more than the limit of {self.megabytes:,} MB")


class Lister:
    """Lists files. It unpacks archives into `scratch`, and passes over the `ignored` paths."""

    def __init__(self, scratch: Path, ignored: Collection[Path] = ()) -> None:
        self._scratch, self._ignored = scratch, {path.resolve() for path in ignored}
        self._folders: dict[Path, dict[str, File]] = {}

    def download(self, root: File) -> list[File]:
        """Return the files in what the user named. It may hold a class, so it has larger limits."""
        try:
            inside = [root]
            if root.is_archive:
                inside = self._opened(root, Quota(limits.CLASS_MEGABYTES, limits.CLASS_ENTRIES))
        except Unreadable as error:
            return [replace(root, problem=str(error))]
        return [file for entry in inside for file in self._under(entry)]

    def beside(self, main: File, name: str) -> list[File]:
        """Return the file of this name that lies next to `main`, or the files of such a folder."""
        if (folder := main.path.parent) not in self._folders:
            parent = File(PurePosixPath(), folder, os.path.dirname(main.shown))  # noqa: PTH120
            self._folders[folder] = {each.name.name: each for each in self._children(parent)}
        entry = self._folders[folder].get(name)
        return [*self._under(replace(entry, name=main.name.parent / name))] if entry else []

    def _under(self, entry: File, quota: Quota | None = None, nesting: int = 0) -> Iterator[File]:
        """Yield a file with its program read, or else every file in a folder or an archive."""
        try:
            if entry.is_archive:
                if nesting == limits.ZIP_NESTING:
                    raise Unreadable(f"archives are nested past the limit of {nesting}")
                quota = quota or Quota(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
                for child in self._opened(entry, quota):
                    yield from self._under(child, quota, nesting + 1)
            elif entry.path.is_dir():
                if not (children := self._children(entry)):
                    yield entry
                for child in children:
                    yield from self._under(child, quota, nesting)
            elif entry.path.is_file():
                yield replace(entry, program=_program_of(entry))
            else:
                entry.path.lstat()  # This raises if it is out of reach, and not a pipe or a link.
        except Unreadable as error:
            yield replace(entry, problem=str(error))
        except OSError as error:
            problem = str(error.strerror)
            yield replace(entry, path=self._new_folder(), problem=problem, is_our_fault=True)

    def _children(self, folder: File) -> list[File]:
        """Return the entries of a folder on disk that may be a student's."""
        return [
            File(folder.name / path.name, path, os.path.join(folder.shown, path.name))  # noqa: PTH118
            for path in sorted(folder.path.iterdir())
            if not _is_clutter(path.name) and not self._is_passed_over(path)
        ]

    def _is_passed_over(self, path: Path) -> bool:
        """Return whether a path is ignored, a linked folder, an environment or our own feedback."""
        with suppress(OSError):
            if path.resolve() in self._ignored:
                return True
            if path.is_dir():
                names = {each.name for each in path.iterdir() if not _is_clutter(each.name)}
                if path.is_symlink() or _is_environment(names):
                    return True
                is_pages = all(name.endswith(".html") for name in names)
                return is_pages and FEEDBACK_MARK in (path / "index.html").read_bytes()
        return _is_our_feedback(path.name, path)

    def _opened(self, archive: File, quota: Quota) -> list[File]:
        """Unpack an archive and return its entries. An empty archive becomes an empty folder."""
        entries = _unpack(archive, self._new_folder(), quota)
        return [
            File(archive.name / name, path, os.path.join(archive.shown, *name.parts))  # noqa: PTH118
            for name, path in sorted(entries.items())
            if not _is_our_feedback(name.name, path)
        ] or [replace(archive, path=self._new_folder())]

    def _new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))


def _is_clutter(name: str) -> bool:
    """Return whether a name is that of a hidden file, or of something that a tool left behind."""
    return name in _CLUTTER or name.startswith(".")


def _is_environment(names: set[str]) -> bool:
    """Return whether a folder with these entries is a virtual environment with no work in it."""
    has_work = any(name.endswith((".py", ".ipynb")) for name in names)
    return bool(names & {"pyvenv.cfg", "conda-meta"}) and not has_work


def _is_our_feedback(name: str, path: Path) -> bool:
    """Return whether the file at `path`, which came as `name`, is a zip that `grade` wrote."""
    if name.lower().endswith(".zip") and path.is_file():
        with suppress(Exception), zipfile.ZipFile(path) as archive:
            return archive.comment == FEEDBACK_MARK
    return False


def _program_of(file: File) -> Program:
    """Return the program in a file. It is empty if the file is no program, or is not text."""
    with file.path.open("rb") as stream:
        start = stream.read(1 << 20).replace(b"\0", b"")  # UTF-16 has zeros between the letters.
    if not _CODE_ENDING.search(file.name.name) and FILL_WORDS.encode() not in start:
        return Program()
    try:
        text = read_text(file.path, _LONGEST_SOURCE, say=say_nothing)
    except InputError:
        return Program()
    if not file.is_notebook:
        return Program(text)
    try:
        return notebook_program(text)
    except ImportError:  # A broken install of IPython must not cost the student a mark.
        raise
    except Exception as error:  # It may hold anything at all, and no file may stop the class.
        raise Unreadable(f"it is a damaged notebook ({type(error).__name__})") from error


# Unpacking one archive


class _Member(NamedTuple):
    """A file or folder in an archive. A folder has no `open`."""

    name: PurePosixPath
    size: int
    open: Callable[[], IO[bytes] | None] | None


def _unpack(archive: File, folder: Path, quota: Quota) -> dict[PurePosixPath, Path]:
    """Unpack an archive's files and empty folders into `folder`, and return where each lies."""
    members_of = _zip_members if archive.name.name.lower().endswith(".zip") else _tar_members
    try:
        with ExitStack() as stack:
            wanted = _wanted([*members_of(archive.path, quota, stack)])
            # The stated sizes can be trusted, since neither library reads past them.
            quota.take(0, sum(member.size for member in wanted))
            parents = {parent for member in wanted for parent in member.name.parents}
            return {
                member.name: _extract(member, folder / str(number))
                for number, member in enumerate(wanted)
                if member.open or member.name not in parents
            }
    except RuntimeError as error:
        raise Unreadable("it has a password, or a compression that Python lacks") from error
    except Exception as error:  # Each decompressor has errors of its own, and bz2 uses OSError.
        # A full disk is not the student's fault. A wrong offset in the archive gives EINVAL.
        is_ours = getattr(error, "errno", None) not in (None, errno.EINVAL)
        if is_ours or isinstance(error, Unreadable):
            raise
        raise Unreadable(f"it is a damaged archive ({str(error).partition(':')[0]})") from error


def _zip_members(archive: Path, quota: Quota, stack: ExitStack) -> Iterator[_Member]:
    """Yield the members of a zip, which stays open until `stack` is closed."""
    zipped = stack.enter_context(zipfile.ZipFile(archive))
    for info in zipped.infolist():
        quota.take(1, 0)
        name = info.filename
        if not info.flag_bits & _UTF_8_NAMES:  # Macs and some servers use UTF-8 without the flag.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        reader = None if name.endswith(("/", "\\")) else partial(zipped.open, info)
        yield _Member(safe_name(name), info.file_size, reader)


def _tar_members(archive: Path, quota: Quota, stack: ExitStack) -> Iterator[_Member]:
    """Yield the members of a tar but its links and devices. It stays open as long as `stack`."""
    tar = stack.enter_context(tarfile.open(archive, errors="replace"))  # noqa: SIM115
    # Listing a tar decompresses all of it, so even what we skip needs a limit.
    skimmed = Quota(10 * quota.megabytes, quota.entries)
    for info in tar:
        quota.take(1, 0)
        skimmed.take(0, info.size)
        if info.isfile() or info.isdir():
            reader = partial(tar.extractfile, info) if info.isfile() else None
            yield _Member(safe_name(info.name), info.size, reader)


def _wanted(members: list[_Member]) -> list[_Member]:
    """Return the members that are no clutter, in no virtual environment, and not too deep."""
    usable = [m for m in members if 0 < len(m.name.parts) < 30 and len(str(m.name)) < 700]
    folders = defaultdict[PurePosixPath, set[str]](set)
    for member in usable:
        for name in (member.name, *member.name.parents):
            folders[name.parent].add(name.name)
    environments = {each for each, names in folders.items() if each.name and _is_environment(names)}
    return [
        member
        for member in usable
        if environments.isdisjoint([member.name, *member.name.parents])
        and not any(map(_is_clutter, member.name.parts))
    ]


def _extract(member: _Member, path: Path) -> Path:
    """Write a member at `path`, and return that."""
    if source := member.open and member.open():
        with source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
    else:
        path.mkdir()
    return path
