"""A chunk as columns: numpy's for a data frame, or pyarrow's for Parquet."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rowsolver.batch.chunk import Chunk, as_written
from rowsolver.rows import Rows

Arrays = dict[str, NDArray[Any]]
Same = Mapping[str, int | str]  # the columns that have one value for the whole chunk


def _columns_of(chunk: Chunk, same: Same) -> Iterator[tuple[Any, Any]]:
    """Yield each column in its order, with which of its values are known, or None if all are."""
    rows, rounds, is_filled = len(chunk), chunk.rounds, chunk.best.is_filled
    seeds = np.array([seed or 0 for seed in chunk.seeds])
    if seeds.dtype != np.int64:
        seeds = _objects(chunk.seeds)
    yield np.repeat(seeds, len(rounds)), np.zeros(rows, bool) if chunk.seeds[0] is None else None
    yield np.tile(np.arange(rounds.start, rounds.stop), len(chunk.seeds)), None
    yield chunk.patterns, None
    yield chunk.best.rows, is_filled
    yield from ((fills.scores, is_filled) for fills in (chunk.best, chunk.greedy) if fills)
    for value in same.values():
        yield np.full(rows, value, object if isinstance(value, str) else np.int64), None
    yield from ((_objects(values), None) for values in zip(*chunk.kept, strict=True))


def arrays_of(chunk: Chunk, columns: Mapping[str, type], same: Same) -> Arrays:
    """Return the columns for a data frame. A missing number is nan, and a missing fill empty."""
    arrays = {}
    for name, (values, is_known) in zip(columns, _columns_of(chunk, same), strict=True):
        missing: object = np.nan
        if isinstance(values, Rows):
            # After a first None, Polars would not take the column for text.
            values, missing = _objects(values.texts()), ""
        elif name in ("score", "greedy"):
            values = values.astype(columns[name])
        is_whole = is_known is None or is_known.all()
        arrays[name] = values if is_whole else np.where(is_known, values, np.array(missing))
    return arrays


def table_of(chunk: Chunk, columns: Mapping[str, type], same: Same) -> Any:
    """Return the columns as a table for Parquet, which shares the chunk's arrays where it can."""
    from rowsolver.files.parquet import as_table, numbers, texts

    table = {}
    for name, (values, is_known) in zip(columns, _columns_of(chunk, same), strict=True):
        if isinstance(values, Rows):
            table[name] = texts(*values.in_utf8(), is_known)
        elif values.dtype != object:
            table[name] = numbers(values, is_known)
        else:
            known = values if is_known is None else np.where(is_known, values, np.array(None))
            table[name] = [*map(as_written, known)] if columns[name] is str else [*known]
    return as_table(table, columns)


def joined(parts: list[Arrays], columns: Mapping[str, type]) -> Arrays:
    """Join the chunks' columns. The parts are emptied, so that none is held twice for long."""
    return {
        name: np.concatenate([part.pop(name) for part in parts] or [np.zeros(0, kind)])
        for name, kind in columns.items()
    }


def _objects(values: Any) -> NDArray[Any]:
    return np.fromiter(values, object, len(values))
