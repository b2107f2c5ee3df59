"""A chunk as a table for Parquet, sharing its arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rowsolver.batch.chunk import Chunk, as_written
from rowsolver.files.parquet import as_table, numbers, texts
from rowsolver.rows import Fills


def table_of(chunk: Chunk, columns: Mapping[str, type], same: dict[str, int | str]) -> Any:
    rows, rounds, is_filled = len(chunk), chunk.rounds, chunk.best.is_filled

    def scores(fills: Fills) -> Any:
        if fills.scores.dtype == object:
            return np.where(is_filled, fills.scores, np.array(None)).tolist()
        return numbers(fills.scores, is_filled)

    try:
        seeds = np.repeat(np.array([seed or 0 for seed in chunk.seeds], np.int64), len(rounds))
        seed = numbers(seeds, np.full(rows, chunk.seeds[0] is not None))
    except OverflowError:
        seed = [*chunk.seeds]  # which `as_table` refuses
    values = {
        "seed": seed,
        "round": numbers(np.tile(np.arange(rounds.start, rounds.stop), len(chunk.seeds))),
        "pattern": texts(*chunk.patterns.in_utf8()),
        "fill": texts(*chunk.best.rows.in_utf8(), is_filled),
        "score": scores(chunk.best),
        "greedy": chunk.greedy and scores(chunk.greedy),
    }
    for name, value in same.items():
        values[name] = [value] * rows if isinstance(value, str) else numbers(np.full(rows, value))
    for name, kept in zip(
        reversed([*columns]), reversed([*zip(*chunk.kept, strict=True)]), strict=False
    ):
        values[name] = [*map(as_written, kept)] if columns[name] is str else [*kept]
    return as_table(values, columns)
