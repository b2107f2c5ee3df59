"""Writing a long job's records as they come, so that an interrupted job loses nothing.

They go to a file or to standard output, as CSV, JSON Lines or Parquet. `record_file` takes many
records at a time that are already in their format, which is how `batch` stays fast.
`record_writer` takes them one by one, and formats them.
"""

from __future__ import annotations

import gzip
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.text import format_suffix
from rowsolver.files.writing import TEXT_MARK, csv_text, require_writable, safe_file

CSV, JSON_LINES, PARQUET = ".csv", ".jsonl", ".parquet"
Append = Callable[[Any], None]  # It takes whole lines, or for Parquet a table.
Columns = Mapping[str, type]  # This has each column's name and the type of its values.


class Destination(NamedTuple):
    """Where records go, and in which `format`: to the file at `path`, or else to a `pipe`."""

    path: Path | None
    format: str
    pipe: Any = None

    @classmethod
    def of(cls, output: str | Path | Destination, as_json: bool = False) -> Destination:
        """Return the destination that `--output` names, or refuse one that cannot be written.

        A file's ending tells its format. `-` is standard output, and gets CSV unless `as_json`.
        """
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
        """Return the lines as they are stored, which is compressed if the file's name ends in .gz.

        Each piece is a gzip file of its own. Such files can be joined, so the whole can be read
        after any piece.
        """
        is_packed = self.path and self.path.suffix.lower() == ".gz"
        return gzip.compress(lines, 1, mtime=0) if is_packed else lines


def require_pyarrow() -> None:
    """Refuse Parquet if the library for it, which is optional, is not installed."""
    if not find_spec("pyarrow"):
        raise InputError("Parquet needs pyarrow: run `pip install pyarrow`, or use .csv.gz")


@contextmanager
def record_file(to: Destination, columns: Columns, about: Callable[[], object]) -> Iterator[Append]:
    """Give a function that appends records. A file is replaced only if the block ends well.

    `about` returns a description of the job. Only Parquet has room for that.
    """
    header = to.packed(_csv_line(columns).encode() if to.format == CSV else b"")
    if to.path is None:
        to.pipe.write(str(header, "utf-8"))
        yield lambda lines: to.pipe.write(str(lines, "utf-8"))
        to.pipe.flush()
        return
    with safe_file(to.path, is_long_job=True) as draft:
        if to.format == PARQUET:
            from rowsolver.files.parquet import parquet_writer

            with parquet_writer(draft, columns, about()) as append_table:
                yield append_table
            return

        def append(lines: bytes) -> None:
            draft.write(lines)
            draft.worth_keeping = draft.tell()

        draft.write(header)
        yield append


@contextmanager
def record_writer(
    to: Destination, columns: Columns, about: Callable[[], object]
) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Do as `record_file`, but give a function that takes one record, as a dictionary."""
    with record_file(to, columns, about) as append:
        if to.format == PARQUET:
            from rowsolver.files.parquet import as_table

            yield lambda record: append(as_table({n: [record[n]] for n in columns}, columns))
        else:
            line_of = _csv_record if to.format == CSV else _json_record
            yield lambda record: append(to.packed(line_of(record).encode()))


def _json_record(record: dict[str, Any]) -> str:
    """Return a record as a line of JSON."""
    return json.dumps(record, default=float) + "\n"


def _csv_record(record: dict[str, Any]) -> str:
    """Return a record as a line of CSV, with the same values as it would have in JSON."""
    # Patterns and tiles always have the apostrophe, so that a whole column reads in one way.
    marked = {name: TEXT_MARK + record[name] for name in ("pattern", "tiles") if record[name]}
    return _csv_line(json.loads(_json_record(record | marked)).values())


def _csv_line(cells: Iterable[Any]) -> str:
    """Return the cells as a line of CSV, which ends in a plain newline."""
    return csv_text([cells]).removesuffix("\r\n") + "\n"
