"""Unpacking zips within limits, and leaving out what no hand-in needs."""

import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rowsolver.errors import InputError

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_UTF_8_NAMES = 0x800


class BadArchive(InputError):
    """It is damaged, locked, or past a limit."""


@dataclass
class Room:
    """What may still be unpacked. Zips inside zips share it."""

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


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".")


def unpack(archive: Path, folder: Path, room: Room) -> None:
    """Every entry lands inside `folder`, as a plain file."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            room.take(len(zipped.infolist()), 0)
            names = {entry: _safe_name(entry) for entry in zipped.infolist()}
            environments = {
                PurePosixPath(*name.parts[:depth])
                for name in names.values()
                for depth, part in enumerate(name.parts)
                if part in ENVIRONMENT_MARKS and depth
            }
            wanted = {e: name for e, name in names.items() if _is_wanted(name, environments)}
            room.take(0, sum(entry.file_size for entry in wanted))  # zipfile reads no further
            for entry, name in wanted.items():
                _extract(zipped, entry, folder / name)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError) as error:
        raise BadArchive(f"it is a damaged zip ({error})") from error
    except (RuntimeError, NotImplementedError) as error:
        raise BadArchive("it has a password, or a compression that Python lacks") from error
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise BadArchive("it has a file and a folder of one name") from error


def _safe_name(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & _UTF_8_NAMES:  # Macs and some servers write UTF-8 without saying so
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = entry.filename
    parts = (
        re.sub(r'[\0-\x1f<>:"|?*]', "_", part).rstrip(". ") for part in re.split(r"[/\\]", name)
    )
    return PurePosixPath(*(part.encode()[:250].decode(errors="ignore") for part in parts if part))


def _is_wanted(name: PurePosixPath, environments: Collection[PurePosixPath]) -> bool:
    is_usable = 0 < len(name.parts) < 30 and len(str(name)) < 700
    in_environment = any(folder in environments for folder in (name, *name.parents))
    return is_usable and not in_environment and not any(map(is_clutter, name.parts))


def _extract(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path) -> None:
    if entry.filename.endswith(("/", "\\")):
        path.mkdir(parents=True, exist_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipped.open(entry) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
