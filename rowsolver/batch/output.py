"""Streaming records to CSV or JSON Lines, so that an interrupted batch loses nothing."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from rowsolver.batch.chunk import Chunk, Record
from rowsolver.errors import InputError
from rowsolver.files.atomic import copy_permissions, names_beside, put_in_place, require_writable
from rowsolver.files.escaping import TEXT_MARK

log = logging.getLogger(__name__)


# Rows hold only `-` and a-z, so nothing needs quoting, and these are far faster than csv and json.
def _csv_line(record: Record) -> str:
    seed, turn, pattern, fill, score = record
    result = "," if fill is None else f"{TEXT_MARK}{fill},{score}"
    return f"{'' if seed is None else seed},{turn},{TEXT_MARK}{pattern},{result}\n"


def _json_line(record: Record) -> str:
    seed, turn, pattern, fill, score = record
    number = score if score is None or isinstance(score, int) else float(score)
    result = 'null, "score": null' if fill is None else f'"{fill}", "score": {number}'
    return (
        f'{{"seed": {"null" if seed is None else seed}, "round": {turn}, '
        f'"pattern": "{pattern}", "fill": {result}}}\n'
    )


_FORMATS = {
    ".csv": (",".join(Record._fields) + "\n", _csv_line),
    ".jsonl": ("", _json_line),
    ".ndjson": ("", _json_line),
}


@contextmanager
def record_file(path: Path) -> Iterator[Callable[[Chunk], None]]:
    """Gives a function that appends a chunk. `path` is replaced only if the block ends well."""
    require_writable(path)
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot tell the format of {path}: end its name in .csv or .jsonl")
    header, line_of = _FORMATS[path.suffix.lower()]
    partial = _PartialFile(path)
    try:
        partial.append(header)
        yield lambda chunk: partial.append("".join(map(line_of, chunk.records())))
        partial.finish()
    except BaseException:
        partial.abandon(keep=partial.size > len(header))
        raise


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

    def append(self, text: str) -> None:
        rest = memoryview(text.encode())
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise InputError(f"cannot write {self._target}: {error.strerror}") from error
        self.size += len(text)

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
