"""Chunks as columns of numpy arrays, for a data frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rowsolver.batch.chunk import Chunk
from rowsolver.rows import Fills

Arrays = dict[str, NDArray[Any]]


def arrays_of(chunk: Chunk, columns: Mapping[str, type], same: Mapping[str, int | str]) -> Arrays:
    """`same` are the columns with one value. A missing number is nan."""
    rows, rounds, is_filled = len(chunk), chunk.rounds, chunk.best.is_filled

    def scores(fills: Fills) -> NDArray[Any]:
        numbers: NDArray[Any] = fills.scores.astype(columns["score"])
        return numbers if is_filled.all() else np.where(is_filled, numbers, np.nan)

    fills = _objects(chunk.best.rows.texts())
    fills[~is_filled] = ""  # after a first None, Polars would not take the column for text
    seeds = np.array([np.nan] if chunk.seeds[0] is None else chunk.seeds)
    arrays = {
        "seed": np.repeat(
            seeds
            if seeds.dtype == np.int64 or chunk.seeds[0] is None
            else _objects([*chunk.seeds]),
            len(rounds),
        ),
        "round": np.tile(np.arange(rounds.start, rounds.stop), len(chunk.seeds)),
        "pattern": _objects(chunk.patterns.texts()),
        "fill": fills,
        "score": scores(chunk.best),
        **({"greedy": scores(chunk.greedy)} if chunk.greedy else {}),
        **{n: np.full(rows, v, object if isinstance(v, str) else int) for n, v in same.items()},
    }
    kept = zip([*columns][len(arrays) :], zip(*chunk.kept, strict=True), strict=True)
    return arrays | {name: _objects([*values]) for name, values in kept}


def joined(parts: list[Arrays], columns: Mapping[str, type]) -> Arrays:
    """The parts are emptied as it goes, so that no column is held twice for long."""
    return {
        name: np.concatenate([part.pop(name) for part in parts] or [np.zeros(0, kind)])
        for name, kind in columns.items()
    }


def _objects(values: list[Any]) -> NDArray[Any]:
    return np.fromiter(values, object, len(values))
