"""Parquet, through pyarrow."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from rowsolver.errors import InputError
from rowsolver.files.partial import PartialFile

VERSION = 1
GROUP_BYTES, GROUP_TABLES = 8_000_000, 2_000  # what is held before it is written
_COLUMN_BYTES = 1_000  # at most, of headers and footer, for each column of a row group
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}


def as_table(values: Mapping[str, Any], columns: Mapping[str, type]) -> Any:
    """Each column is a list, or what `numbers` or `texts` gave."""
    return pa.Table.from_arrays([_column(n, values[n], k) for n, k in columns.items()], [*columns])


def _column(name: str, values: Any, kind: type) -> Any:
    if not isinstance(values, list):
        return values if values.type == _TYPES[kind] else values.cast(_TYPES[kind])
    if kind is float:  # a whole number stays one, so that pyarrow tells if it would be rounded
        values = [v if v is None or isinstance(v, int) else float(v) for v in values]
    try:
        return pa.array(values, _TYPES[kind])
    except (OverflowError, pa.ArrowException):
        raise InputError(
            f"a {name} does not fit Parquet's 64 bits or its column's type: write .csv.gz"
        ) from None


def numbers(values: Any, is_known: Any = None) -> Any:
    """Unlike `pyarrow.array`, this does not import pandas."""
    data = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [_validity(is_known), data])


def texts(cells: Any, starts: Any, is_known: Any = None) -> Any:
    buffers = [_validity(is_known), pa.py_buffer(starts.astype(np.int32)), pa.py_buffer(cells)]
    return pa.Array.from_buffers(pa.string(), len(starts) - 1, buffers)


def _validity(is_known: Any) -> Any:
    return None if is_known is None else pa.py_buffer(np.packbits(is_known, bitorder="little"))


@contextmanager
def parquet_file(
    path: Path, columns: Mapping[str, type], about: Any
) -> Iterator[Callable[[Any], None]]:
    """A file is readable only with its footer, so room for that is taken before each row group."""
    metadata = {"rowsolver": json.dumps({"version": VERSION, **about})}
    schema = pa.schema([(name, _TYPES[kind]) for name, kind in columns.items()], metadata)
    partial, encoded, held = PartialFile(path), io.BytesIO(), list[Any]()
    repeating = [name for name in columns if name not in ("pattern", "fill")]
    writer = parquet.ParquetWriter(
        encoded, schema, compression="zstd", use_dictionary=repeating, write_statistics=repeating
    )
    footer, groups, size = 10_000 + 3 * len(metadata["rowsolver"]), 0, 0

    def drain() -> None:
        partial.append(encoded.getvalue())
        encoded.seek(0)
        encoded.truncate()

    def write(count: int) -> None:
        """The first so many of the tables held, as one row group."""
        nonlocal groups, size
        group = pa.concat_tables(held[:count])
        partial.reserve(2 * group.nbytes + footer + (groups + 2) * len(columns) * _COLUMN_BYTES)
        del held[:count]
        groups, size = groups + 1, 0
        writer.write_table(group.combine_chunks())
        drain()

    def flush() -> None:
        """Where there is no room for all, smaller groups may still fit."""
        count = len(held)
        while held:
            try:
                write(count)
            except InputError:
                if not (count := count // 2):
                    raise

    def append(table: Any) -> None:
        nonlocal size
        held.append(table)
        size += table.nbytes
        if size >= GROUP_BYTES or len(held) >= GROUP_TABLES:
            flush()

    try:
        yield append
        flush()
        writer.close()
        drain()
        partial.finish()
    except BaseException:
        for step in (flush, writer.close, drain):
            with suppress(InputError, ValueError):
                step()
        partial.abandon(keep=groups > 0)
        raise


def read_columns(path: str | Path, titles: list[str]) -> Iterator[tuple[tuple[Any, ...], int]]:
    """Each row of these columns, with how many are still to come."""
    try:
        with parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            names, left = [], file.metadata.num_rows
            for title in titles:
                found = [n for n in file.schema_arrow.names if n.strip().lower() == title.lower()]
                if len(found) != 1:
                    raise InputError(f'{path} must have exactly one "{title}" column')
                names += found
            for batch in file.iter_batches(4_000, columns=[*{*names}], use_threads=False):
                for row in zip(*(batch.column(name).to_pylist() for name in names), strict=False):
                    left -= 1
                    yield row, left
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
