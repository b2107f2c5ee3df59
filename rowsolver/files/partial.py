"""A long file on its way: it takes its name only at the end, and what is finished is never lost."""

import logging
import os
from contextlib import suppress
from io import FileIO
from pathlib import Path

from rowsolver.errors import InputError
from rowsolver.files.atomic import copy_permissions, names_beside, put_in_place

log = logging.getLogger(__name__)


class PartialFile:
    """NAME.partial.EXT, or a numbered name beside it: an earlier partial file is work too."""

    def __init__(self, target: Path) -> None:
        self.size = 0  # up to the last whole chunk
        self._target = target.resolve()
        for path in names_beside(self._target, "partial"):
            with suppress(FileExistsError):
                self._path, self._file = path, FileIO(path, "x")
                break
        copy_permissions(self._target, self._path)

    def append(self, data: bytes | memoryview) -> None:
        self._write(self.size, data)
        self.size += len(data)

    def reserve(self, size: int) -> None:
        """Take the room for so many more bytes now, so that a full disk shows before they come."""
        end = self._file.seek(0, os.SEEK_END)
        self._write(end, bytes(max(0, self.size + size - end)))

    def _write(self, place: int, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        try:
            self._file.seek(place)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise InputError(f"cannot write {self._target}: {error.strerror}") from error

    def finish(self) -> None:
        self._file.truncate(self.size)
        os.fsync(self._file.fileno())
        self._file.close()
        put_in_place(self._path, self._target)

    def abandon(self, keep: bool) -> None:
        self._file.close()
        with suppress(OSError):
            if keep:
                os.truncate(self._path, self.size)
                log.warning(f"The finished rows are in {self._path}.")
            else:
                self._path.unlink()
