"""Unpacking zip and tar files within limits, and leaving out what no hand-in needs."""

import errno
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from rowsolver.errors import InputError

ARCHIVE_ENDING = re.compile(r"(?i)\.(zip|tar|tgz|tbz2|txz|tar(-[\w-]+)?\.(gz|bz2|xz))$")
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_UTF_8_NAMES = 0x800


class BadArchive(InputError):
    """It is damaged, locked, or past a limit."""


@dataclass
class Quota:
    """What may still be unpacked. Archives inside a student's archive share it."""

    megabytes: int
    entries: int
    _bytes_used: int = 0
    _entries_used: int = 0

    def take(self, entries: int, size: int) -> None:
        self._entries_used += entries
        self._bytes_used += size
        if self._entries_used > self.entries:
            raise BadArchive(f"it has more than the limit of {self.entries:,} files")
        if self._bytes_used > self.megabytes << 20:
            raise BadArchive(f"it holds more than the limit of {self.megabytes:,} MB")


class _Entry(NamedTuple):
    name: PurePosixPath
    size: int
    open: Callable[[], IO[bytes] | None] | None  # a folder has none


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".")


def is_environment(names: set[str]) -> bool:
    """Whether a folder with these entries is a virtual environment, and nobody's work besides."""
    has_work = any(name.endswith((".py", ".ipynb")) for name in names)
    return bool(names & _ENVIRONMENT_MARKS) and not has_work


def unpack(archive: Path, name: str, folder: Path, quota: Quota) -> dict[PurePosixPath, Path]:
    """Where each entry lies. It gets a short name in `folder`, whatever its own would lead to."""
    listing = _zip_entries if name.lower().endswith(".zip") else _tar_entries
    try:
        with ExitStack() as stack:
            wanted = _wanted([*listing(archive, quota, stack)])
            quota.take(0, sum(entry.size for entry in wanted))  # neither library reads further
            parents = {parent for entry in wanted for parent in entry.name.parents}
            leaves = [entry for entry in wanted if entry.open or entry.name not in parents]
            return {e.name: _extract(e, folder / str(n)) for n, e in enumerate(leaves)}
    except RuntimeError as error:
        raise BadArchive("it has a password, or a compression that Python lacks") from error
    except Exception as error:  # Each decompressor has errors of its own, and bz2 uses OSError.
        # A full disk is not the student's fault. A wrong offset in the archive gives EINVAL.
        is_ours = getattr(error, "errno", None) not in (None, errno.EINVAL)
        if is_ours or isinstance(error, BadArchive):
            raise
        raise BadArchive(f"it is a damaged archive ({str(error).partition(':')[0]})") from error


def _zip_entries(archive: Path, quota: Quota, stack: ExitStack) -> Iterator[_Entry]:
    zipped = stack.enter_context(zipfile.ZipFile(archive))
    quota.take(len(zipped.infolist()), 0)
    for entry in zipped.infolist():
        name = entry.filename
        if not entry.flag_bits & _UTF_8_NAMES:  # Macs and some servers do not say that it is
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        reader = None if name.endswith(("/", "\\")) else partial(zipped.open, entry)
        yield _Entry(safe_name(name), entry.file_size, reader)


def _tar_entries(archive: Path, quota: Quota, stack: ExitStack) -> Iterator[_Entry]:
    """Links and devices are left out."""
    tar = stack.enter_context(tarfile.open(archive, errors="replace"))  # noqa: SIM115
    passed = Quota(10 * quota.megabytes, quota.entries)  # to list a tar is to unpack all of it
    for entry in tar:
        quota.take(1, 0)
        passed.take(0, entry.size)
        if entry.isfile() or entry.isdir():
            reader = partial(tar.extractfile, entry) if entry.isfile() else None
            yield _Entry(safe_name(entry.name), entry.size, reader)


def safe_name(name: str) -> PurePosixPath:
    parts = re.split(r"[/\\]", re.sub(r'[\0-\x1f<>:"|?*]', "_", name))
    kept = (part.rstrip(". ").encode(errors="replace")[:250] for part in parts)
    return PurePosixPath(*(part.decode(errors="ignore") for part in kept if part))


def _wanted(entries: list[_Entry]) -> list[_Entry]:
    usable = [e for e in entries if 0 < len(e.name.parts) < 30 and len(str(e.name)) < 700]
    listings: dict[PurePosixPath, set[str]] = {}
    for entry in usable:
        for name in (entry.name, *entry.name.parents):
            listings.setdefault(name.parent, set()).add(name.name)
    environments = {each for each, names in listings.items() if each.name and is_environment(names)}
    return [
        entry
        for entry in usable
        if environments.isdisjoint([entry.name, *entry.name.parents])
        and not any(map(is_clutter, entry.name.parts))
    ]


def _extract(entry: _Entry, path: Path) -> Path:
    if source := entry.open and entry.open():
        with source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
    else:
        path.mkdir()
    return path
