"""Writing and opening Parquet files, through pyarrow.

A Parquet file is a run of "row groups", each with many rows stored column by column, and then a
footer that says where they are. pyarrow is optional, so import this only after `require_pyarrow`.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from rowsolver.errors import InputError
from rowsolver.files.writing import Draft

VERSION = 1  # This is the version of what we store in a file's metadata.
GROUP_BYTES, GROUP_TABLES = 8_000_000, 2_000  # So much is held before it is written as a row group.
_COLUMN_BYTES = 1_000  # Each column of a row group takes at most so much in headers and the footer.
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}


def as_table(values: Mapping[str, Any], columns: Mapping[str, type]) -> Any:
    """Return a table with these `columns`. Their `values` are lists, or `numbers` or `texts`."""
    arrays = [_column(name, values[name], kind) for name, kind in columns.items()]
    return pa.Table.from_arrays(arrays, [*columns])


def _column(name: str, values: Any, kind: Any) -> Any:
    """Return the values as an array of this `kind`, which is a type of Python's or pyarrow's."""
    stored = _TYPES.get(kind, kind)
    if not isinstance(values, list):
        return values if values.type == stored else values.cast(stored)
    if kind is float:  # A whole number stays one, so that pyarrow tells if it would be rounded.
        values = [v if v is None or isinstance(v, int) else float(v) for v in values]
    try:
        return pa.array(values, stored)
    except (OverflowError, UnicodeError, pa.ArrowException):
        raise InputError(
            f"a {name} does not fit Parquet's 64 bits or its column's type: write .csv.gz"
        ) from None


def numbers(values: Any, is_known: Any = None) -> Any:
    """Return a column of whole numbers, which has nulls wherever `is_known` is false.

    `pyarrow.array` would do the same, but it takes the time to import pandas.
    """
    data = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [_validity(is_known), data])


def texts(cells: Any, starts: Any, is_known: Any = None) -> Any:
    """Return a column of strings, which are the bytes of `cells` from each start to the next."""
    buffers = [_validity(is_known), pa.py_buffer(starts.astype(np.int32)), pa.py_buffer(cells)]
    return pa.Array.from_buffers(pa.string(), len(starts) - 1, buffers)


def _validity(is_known: Any) -> Any:
    """Return a bit for each value that is not null, or None if no value is null."""
    return None if is_known is None else pa.py_buffer(np.packbits(is_known, bitorder="little"))


@contextmanager
def parquet_writer(
    draft: Draft, columns: Mapping[str, type], about: Any
) -> Iterator[Callable[[Any], None]]:
    """Give a function that appends a table. Tables are held until they make a row group.

    A file can be read only if it has its footer. So room for that is taken before each row group,
    and a full disk shows while the file can still be finished.
    """
    metadata = {"rowsolver": json.dumps({"version": VERSION, **about})}
    schema = pa.schema([(name, _TYPES.get(kind, kind)) for name, kind in columns.items()], metadata)
    # Patterns and fills hardly ever repeat, so a dictionary or statistics would only cost time.
    repeating = [name for name in columns if name not in ("pattern", "fill")]
    writer = parquet.ParquetWriter(
        draft, schema, compression="zstd", use_dictionary=repeating, write_statistics=repeating
    )
    held, groups, size = list[Any](), 0, 0

    def has_room(group: Any) -> bool:
        """Return whether this group and a footer fit. Raise if not even one table does."""
        footer = (
            10_000 + 3 * len(metadata["rowsolver"]) + (groups + 2) * len(columns) * _COLUMN_BYTES
        )
        start = draft.tell()
        try:
            draft.write(bytes(2 * group.nbytes + footer))
        except InputError:
            if group.num_rows == held[0].num_rows:
                raise
            return False
        finally:
            draft.seek(start)
        return True

    def flush() -> None:
        """Write all that is held. If there is no room for it as one group, try smaller ones."""
        nonlocal groups, size
        count, size = len(held), 0
        while held:
            if has_room(group := pa.concat_tables(held[:count])):
                del held[:count]
                groups += 1
                writer.write_table(group.combine_chunks())
            else:
                count //= 2

    def append(table: Any) -> None:
        nonlocal size
        held.append(table)
        size += table.nbytes
        if size >= GROUP_BYTES or len(held) >= GROUP_TABLES:
            flush()

    try:
        yield append
        flush()
    except BaseException:
        with suppress(InputError):
            flush()
        raise
    finally:
        writer.close()
        pa.default_memory_pool().release_unused()  # A report may need the room next.
        draft.worth_keeping = draft.tell() if groups else 0


@contextmanager
def open_parquet(path: str | Path) -> Iterator[Any]:
    """Open a file for reading. Any fault in this block becomes a sentence that names it."""
    try:
        with parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:  # An InputError is a ValueError.
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
