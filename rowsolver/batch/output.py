"""A chunk as lines of CSV or JSON. A kernel writes them, so that threads can do it side by side.

Rows hold only `-` and letters, so nothing needs quoting. For example, the template of a CSV line is
`SEED,ROUND,'PATTERN,'FILL,SCORE`, with one byte for each field. Filled in: `7,1,'-a--,'jazz,45`.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rowsolver.batch.chunk import Chunk, Record, as_written
from rowsolver.files.writing import TEXT_MARK, csv_lines
from rowsolver.machine import thresholds
from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import helper, kernel

# The fields of a line, as they stand in its template.
SEED, ROUND, PATTERN, FILL, SCORE, GREEDY = range(1, 7)
_LONGEST_NUMBER = 20


class _Columns(NamedTuple):
    seeds: Bytes  # each as text, with a zero after it
    first_round: int
    rounds: int
    patterns: Bytes
    pattern_starts: Ints
    fills: Bytes
    fill_starts: Ints
    scores: Ints
    greedy: Ints
    is_filled: np.ndarray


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
        if best.scores.dtype == object or len(chunk) < thresholds.PYTHON_WRITES_ROWS:
            return "".join(map(self._line, chunk.records(), greedy.tolist())).encode()
        seeds = [self._none] if chunk.seeds[0] is None else list(map(str, chunk.seeds))
        columns = _Columns(
            _as_bytes("\0".join([*seeds, ""])),
            chunk.rounds.start,
            len(chunk.rounds),
            *chunk.patterns.in_utf8(),
            *best.rows.in_utf8(),
            best.scores,
            greedy,
            best.is_filled,
        )
        longest = (
            len((self._unfilled + self._filled).encode())
            + 3 * _LONGEST_NUMBER
            + max(map(len, seeds))
        )
        out = np.empty(len(columns.patterns) + len(columns.fills) + longest * len(chunk), np.uint8)
        return out[: _write(columns, _as_bytes(self._filled), _as_bytes(self._unfilled), out)].data

    def _line(self, record: Record, greedy: float) -> str:
        def spelt(value: Any) -> str:
            return str(value if self._is_csv or isinstance(value, int | str) else float(value))

        values = [self._none if value is None else spelt(value) for value in (*record, greedy)]
        template = self._unfilled if record.fill is None else self._filled
        return template.translate(dict(enumerate(values, SEED)))


def _as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


@helper
def _put_number(out: Bytes, place: int, number: int) -> int:
    if number < 0:
        out[place] = ord("-")
        place, number = place + 1, -number
    end, power = place + 1, 10
    while power <= number and end - place < 19:
        end, power = end + 1, power * 10
    for digit in range(end - 1, place - 1, -1):
        out[np.uint64(digit)], number = ord("0") + number % 10, number // 10
    return end


@helper
def _put_bytes(out: Bytes, place: int, text: Bytes, first: int, last: int) -> int:
    for n in range(last - first):
        out[np.uint64(place + n)] = text[np.uint64(first + n)]
    return place + last - first


@kernel
def _write(columns: _Columns, filled: Bytes, unfilled: Bytes, out: Bytes) -> int:
    """Returns how many bytes it wrote."""
    place = seed = seed_end = 0
    for row in range(len(columns.scores)):
        turn = row % columns.rounds
        if not turn:
            seed = seed_end = seed_end + int(row > 0)
            while columns.seeds[seed_end]:
                seed_end += 1
        for field in filled if columns.is_filled[row] else unfilled:
            if field > GREEDY:
                out[np.uint64(place)] = field
                place += 1
            elif field == SEED:
                place = _put_bytes(out, place, columns.seeds, seed, seed_end)
            elif field == ROUND:
                place = _put_number(out, place, columns.first_round + turn)
            elif field < SCORE:
                cells = columns.patterns if field == PATTERN else columns.fills
                starts = columns.pattern_starts if field == PATTERN else columns.fill_starts
                place = _put_bytes(out, place, cells, starts[row], starts[row + 1])
            else:
                scores = columns.scores if field == SCORE else columns.greedy
                place = _put_number(out, place, scores[row])
    return place
