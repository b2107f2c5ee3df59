"""Parquet, through pyarrow."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from rowsolver.errors import InputError
from rowsolver.files.writing import Draft

VERSION = 1
GROUP_BYTES, GROUP_TABLES = 8_000_000, 2_000  # what is held before it is written
_COLUMN_BYTES = 1_000  # at most, of headers and footer, for each column of a row group
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}


def as_table(values: Mapping[str, Any], columns: Mapping[str, type]) -> Any:
    """Each column is a list, or what `numbers` or `texts` gave."""
    return pa.Table.from_arrays([_column(n, values[n], k) for n, k in columns.items()], [*columns])


def _column(name: str, values: Any, kind: Any) -> Any:
    """`kind` is a type of Python's, or one of pyarrow's if the column came from Parquet."""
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
    """Unlike `pyarrow.array`, this does not import pandas."""
    data = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [_validity(is_known), data])


def texts(cells: Any, starts: Any, is_known: Any = None) -> Any:
    buffers = [_validity(is_known), pa.py_buffer(starts.astype(np.int32)), pa.py_buffer(cells)]
    return pa.Array.from_buffers(pa.string(), len(starts) - 1, buffers)


def _validity(is_known: Any) -> Any:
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
    repeating = [name for name in columns if name not in ("pattern", "fill")]
    writer = parquet.ParquetWriter(
        draft, schema, compression="zstd", use_dictionary=repeating, write_statistics=repeating
    )
    held, groups, size = list[Any](), 0, 0

    def has_room(group: Any) -> bool:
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
        """Where there is no room for all that is held, smaller groups may still fit."""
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
        draft.worth_keeping = draft.tell() if groups else 0


class ParquetReader:
    """Some columns of a file, row by row. `choose` picks their places from all the titles."""

    def __init__(self, path: str | Path, choose: Callable[[Sequence[str]], list[int]]) -> None:
        self._path, self.number = path, 0
        self.length: int
        with self._opened() as file:
            schema, self.length = file.schema_arrow, file.metadata.num_rows
            self._names = [schema.names[place] for place in choose(schema.names)]
        self.types = [schema.field(name).type for name in self._names]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        with self._opened() as file:
            for batch in file.iter_batches(4_000, columns=[*{*self._names}], use_threads=False):
                for row in zip(*(batch[name].to_pylist() for name in self._names), strict=True):
                    self.number += 1
                    yield row

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with parquet.ParquetFile(self._path, pre_buffer=False, buffer_size=1 << 20) as file:
                yield file
        except (OSError, ValueError, InputError, pa.ArrowException) as error:
            raise InputError(f"cannot read {self._path} as Parquet: {error}") from None
