"""A chunk as lines of CSV or JSON. A kernel writes them, so that threads can do it side by side.

Rows hold only `-` and letters, so nothing needs quoting. For example, the template of a CSV line is
`SEED,ROUND,'PATTERN,'FILL,SCORE`, with one byte for each field. Filled in: `7,1,'-a--,'jazz,45`.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from rowsolver.batch.chunk import GREEDY, SEED, Chunk, Record, as_written
from rowsolver.files.writing import TEXT_MARK, csv_lines
from rowsolver.machine import thresholds


class LineFormat:
    """A Record's fields, then greedy's score and the settings that are recorded, if any."""

    def __init__(
        self, is_csv: bool, greedy: bool, swept: dict[str, int | str], kept: Sequence[str] = ()
    ) -> None:
        self._kept = kept
        self.columns = [*Record._fields, *["greedy"] * greedy, *swept]
        self._is_csv, self._none = is_csv, "" if is_csv else "null"
        seed, turn, pattern, fill, score, greedy_score = map(chr, range(SEED, GREEDY + 1))

        def template(result: list[str]) -> str:
            values = [seed, turn, self._as_text(pattern), *result[: 2 + greedy]]
            values += (
                csv_lines([[n]])[0].rstrip() if is_csv else json.dumps(n) for n in swept.values()
            )
            pairs = (f'"{name}": {value}' for name, value in zip(self.columns, values, strict=True))
            return f"{','.join(values)}\n" if is_csv else f"{{{', '.join(pairs)}}}\n"

        self._unfilled = template([self._none] * 3)
        self._filled = template([self._as_text(fill), score, greedy_score])

    def _as_text(self, row: str) -> str:
        return TEXT_MARK + row if self._is_csv else f'"{row}"'

    def lines(self, chunk: Chunk) -> bytes | memoryview:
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
        best, greedy = chunk.best, (chunk.greedy or chunk.best).scores
        seeds = np.array([0] if chunk.seeds[0] is None else chunk.seeds)
        are_usual = best.words is not None and seeds.dtype == np.int64 and seeds.min() > -(2**63)
        if not are_usual or len(chunk) < thresholds.PYTHON_WRITES_ROWS:
            return "".join(map(self._line, chunk.records(), greedy.tolist())).encode()
        from rowsolver.batch.text_kernels import write_lines

        seedless = {SEED: self._none} if chunk.seeds[0] is None else {}
        return write_lines(
            chunk, seeds, *(t.translate(seedless) for t in (self._filled, self._unfilled))
        )

    def _line(self, record: Record, greedy: float) -> str:
        def spelt(value: Any) -> str:
            return str(value if self._is_csv or isinstance(value, int | str) else float(value))

        values = [self._none if value is None else spelt(value) for value in (*record, greedy)]
        template = self._unfilled if record.fill is None else self._filled
        return template.translate(dict(enumerate(values, SEED)))
