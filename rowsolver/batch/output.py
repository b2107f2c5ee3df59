"""A chunk in the forms that users take away: lines of CSV or JSON, or columns.

A kernel writes the lines, so that threads can do it side by side. Rows hold only `-` and letters,
so nothing needs quoting. For example, the template of a CSV line is
`SEED,ROUND,'PATTERN,'FILL,SCORE`, with one byte for each field. Filled in: `7,1,'-a--,'jazz,45`.

The columns are numpy's for a data frame, or pyarrow's for Parquet.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rowsolver.batch.chunk import GREEDY, SEED, Chunk, Record, as_written
from rowsolver.files.writing import TEXT_MARK, csv_lines
from rowsolver.machine import thresholds
from rowsolver.rows import Rows


class LineFormat:
    """Writes chunks as CSV, or else as JSON Lines.

    A line has a row's seed, round, pattern, fill and score. Then come greedy's score if `greedy` is
    set, the settings in `swept`, and the input's columns that are named in `kept`.
    """

    def __init__(
        self, is_csv: bool, greedy: bool, swept: dict[str, int | str], kept: Sequence[str] = ()
    ) -> None:
        self._kept = kept
        results = ["fill", "score", "greedy"] if greedy else ["fill", "score"]
        columns = ["seed", "round", "pattern", *results, *swept]
        self._is_csv, self._none = is_csv, "" if is_csv else "null"
        seed, turn, pattern, fill, score, greedy_score = map(chr, range(SEED, GREEDY + 1))

        def template(result: list[str]) -> str:
            values = [seed, turn, self._as_text(pattern), *result[: len(results)]]
            values += (
                csv_lines([[n]])[0].rstrip() if is_csv else json.dumps(n) for n in swept.values()
            )
            pairs = (f'"{name}": {value}' for name, value in zip(columns, values, strict=True))
            return f"{','.join(values)}\n" if is_csv else f"{{{', '.join(pairs)}}}\n"

        self._unfilled = template([self._none] * 3)
        self._filled = template([self._as_text(fill), score, greedy_score])

    def _as_text(self, row: str) -> str:
        return TEXT_MARK + row if self._is_csv else f'"{row}"'

    def lines(self, chunk: Chunk) -> bytes | memoryview:
        """Return the chunk's lines as UTF-8."""
        own = self._own_lines(chunk)
        if not chunk.kept:
            return own
        if self._is_csv:
            rows = (["", *map(as_written, values)] for values in chunk.kept)
            ends = (line.removesuffix("\r\n") for line in csv_lines(rows))
        else:
            records = (dict(zip(self._kept, values, strict=True)) for values in chunk.kept)
            ends = (", " + json.dumps(record, default=str)[1:] for record in records)
        pairs = zip(str(own, "utf-8").splitlines(), ends, strict=True)
        text = "".join(f"{line.removesuffix('}')}{end}\n" for line, end in pairs)
        return text.encode(errors="backslashreplace")

    def _own_lines(self, chunk: Chunk) -> bytes | memoryview:
        """Return the chunk's lines without the columns that are kept from the input."""
        seeds = np.array([0] if chunk.seeds[0] is None else chunk.seeds)
        are_usual = seeds.dtype == np.int64 and seeds.min() > -(2**63)
        if chunk.best.words is None or not are_usual or len(chunk) < thresholds.PYTHON_WRITES_ROWS:
            return "".join(map(self._line, chunk.records({}))).encode()
        from rowsolver.batch.text_kernels import write_lines

        seedless = {SEED: self._none} if chunk.seeds[0] is None else {}
        return write_lines(
            chunk, seeds, *(t.translate(seedless) for t in (self._filled, self._unfilled))
        )

    def _line(self, record: Record) -> str:
        """Return one line as the kernel would write it, for any size or type of number."""

        def spelt(value: Any) -> str:
            return str(value if self._is_csv or isinstance(value, int | str) else float(value))

        values = [self._none if value is None else spelt(value) for value in record[:GREEDY]]
        template = self._unfilled if record.fill is None else self._filled
        return template.translate(dict(enumerate(values, SEED)))


# Columns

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
