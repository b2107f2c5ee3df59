"""Streaming records to a file or a pipe, so that an interrupted job loses nothing."""

from __future__ import annotations

import csv
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.atomic import require_writable
from rowsolver.files.escaping import TEXT_MARK, as_text
from rowsolver.files.partial import PartialFile
from rowsolver.files.text import format_suffix

CSV, JSON_LINES, PARQUET = ".csv", ".jsonl", ".parquet"
Append = Callable[[Any], None]  # takes whole lines, or for Parquet a table
Columns = Mapping[str, type]


class Destination(NamedTuple):
    """With no `path`, it is standard output, which `pipe` was at the time."""

    path: Path | None
    format: str
    pipe: Any = None

    @classmethod
    def of(cls, output: str | Path | Destination, as_json: bool = False) -> Destination:
        if isinstance(output, Destination):
            return output
        if str(output) == "-":
            return cls(None, JSON_LINES if as_json else CSV, sys.stdout)
        require_writable(path := Path(output))
        suffix = format_suffix(path).replace(".ndjson", JSON_LINES)
        if suffix not in (CSV, JSON_LINES) and path.suffix.lower() != PARQUET:
            raise InputError(
                f"cannot tell the format of {path}: "
                "end its name in .csv, .jsonl, .csv.gz, .jsonl.gz or .parquet"
            )
        if suffix == PARQUET:
            require_pyarrow()
        return cls(path, suffix)

    def packed(self, lines: bytes | memoryview) -> bytes | memoryview:
        """Each piece is a gzip file of its own, and gzip files can be joined or cut between."""
        is_packed = self.path and self.path.suffix.lower() == ".gz"
        return gzip.compress(lines, 1, mtime=0) if is_packed else lines


def require_pyarrow() -> None:
    if not find_spec("pyarrow"):
        raise InputError("Parquet needs pyarrow: run `pip install pyarrow`, or use .csv.gz")


@contextmanager
def record_file(to: Destination, columns: Columns, about: Callable[[], object]) -> Iterator[Append]:
    """A file is replaced only if the block ends well. Only Parquet has room for `about`."""
    from rowsolver.files.locks import alone_with

    with alone_with(to.path) if to.path else nullcontext(), _opened(to, columns, about) as append:
        yield append


@contextmanager
def _opened(to: Destination, columns: Columns, about: Callable[[], object]) -> Iterator[Append]:
    if to.format == PARQUET and to.path:
        from rowsolver.files.parquet import parquet_file

        with parquet_file(to.path, columns, about()) as append:
            yield append
        return
    titles = _csv_line({str(number): name for number, name in enumerate(columns)})
    header = to.packed(titles.encode() if to.format == CSV else b"")
    if to.path is None:
        to.pipe.write(str(header, "utf-8"))
        yield lambda lines: to.pipe.write(str(lines, "utf-8"))
        to.pipe.flush()
        return
    partial = PartialFile(to.path)
    try:
        partial.append(header)
        yield partial.append
        partial.finish()
    except BaseException:
        partial.abandon(keep=partial.size > len(header))
        raise


@contextmanager
def record_writer(
    to: Destination, columns: Columns, about: Callable[[], object]
) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Gives a function that appends one record."""
    with record_file(to, columns, about) as append:
        if to.format == PARQUET:
            from rowsolver.files.parquet import as_table

            yield lambda record: append(as_table({n: [record[n]] for n in columns}, columns))
        else:
            line_of = _csv_line if to.format == CSV else _json_line
            yield lambda record: append(to.packed(line_of(record).encode()))


def _json_line(record: dict[str, Any]) -> str:
    return json.dumps(record, default=float) + "\n"


def _csv_line(record: dict[str, Any]) -> str:
    values, line = json.loads(_json_line(record)), io.StringIO()
    for name, value in values.items():
        if value and isinstance(value, str):
            values[name] = TEXT_MARK + value if name in ("pattern", "tiles") else as_text(value)
    csv.writer(line, lineterminator="\n").writerow(values.values())
    return line.getvalue()
