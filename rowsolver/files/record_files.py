"""Streaming records to CSV or JSON Lines, so that an interrupted job loses nothing."""

from __future__ import annotations

import csv
import io
import json
import logging
import os
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Union

from rowsolver.errors import InputError
from rowsolver.files.atomic import copy_permissions, names_beside, put_in_place, require_writable
from rowsolver.files.escaping import TEXT_MARK, as_text

log = logging.getLogger(__name__)


Append = Callable[[Union[bytes, memoryview]], None]


def is_csv(path: Path) -> bool:
    """Or else it is JSON Lines."""
    require_writable(path)
    if path.suffix.lower() not in (".csv", ".jsonl", ".ndjson"):
        raise InputError(f"cannot tell the format of {path}: end its name in .csv or .jsonl")
    return path.suffix.lower() == ".csv"


@contextmanager
def record_file(path: Path, columns: Iterable[str]) -> Iterator[Append]:
    """Gives a function that appends whole lines. `path` is replaced only if the block ends well."""
    header = _csv_line(dict(zip(map(str, count()), columns))).encode() if is_csv(path) else b""
    partial = _PartialFile(path)
    try:
        partial.append(header)
        yield partial.append
        partial.finish()
    except BaseException:
        partial.abandon(keep=partial.size > len(header))
        raise


@contextmanager
def record_writer(path: Path, columns: Iterable[str]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Gives a function that appends one record."""
    line_of = _csv_line if is_csv(path) else _json_line
    with record_file(path, columns) as append:
        yield lambda record: append(line_of(record).encode())


def _json_line(record: dict[str, Any]) -> str:
    return json.dumps(record, default=float) + "\n"


def _csv_line(record: dict[str, Any]) -> str:
    values, line = json.loads(_json_line(record)), io.StringIO()
    for name, value in values.items():
        if value and isinstance(value, str):
            values[name] = TEXT_MARK + value if name in ("pattern", "tiles") else as_text(value)
    csv.writer(line, lineterminator="\n").writerow(values.values())
    return line.getvalue()


class _PartialFile:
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
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise InputError(f"cannot write {self._target}: {error.strerror}") from error
        self.size += len(data)

    def finish(self) -> None:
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
