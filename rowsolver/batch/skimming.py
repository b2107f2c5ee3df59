"""Reading a long pattern file in blocks, with a kernel, for as long as its lines look alike.

A line that the careful reader has taken becomes a template: its numbers and rows may differ, and
all else must be the same. The first line that does not fit goes back to the careful reader.
"""

import re
from collections.abc import Iterator

import numpy as np

from rowsolver import limits
from rowsolver.engines.many import Patterns
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import helper, kernel

BLOCK_CHARACTERS = 600_000

NUMBER, ROW, PATTERN = 1, 2, 3  # in a template
DASH, A, Z, ZERO, NINE = b"-az09"


def skim(file: PatternFile) -> Iterator[Patterns]:
    template = _template(*sample) if (sample := file.sample()) else None
    while template is not None:
        text = np.frombuffer(file.lines.block(BLOCK_CHARACTERS), np.uint8)
        cells, starts = np.empty(len(text), np.uint8), np.empty(len(text) // 2 + 1, np.int64)
        rows, used = _match(text, template, cells, starts)
        file.lines.give_back(text[used:].tobytes(), lines_taken=rows)
        if rows:
            yield Patterns(cells[: starts[rows]], starts[: rows + 1])
        if not used or used < len(text):
            return


def _template(line: str, pattern: str) -> Bytes | None:
    runs = re.findall("[-a-z]+", line)
    if runs.count(pattern) != 1 or not line.replace("\t", "").isprintable():
        return None

    def wildcard(run: re.Match[str]) -> str:
        if run[0].isdigit():
            return chr(NUMBER)
        is_fill = len(run[0]) == len(pattern) and not line.startswith('":', run.end())
        return chr(PATTERN) if run[0] == pattern else chr(ROW) if is_fill else run[0]

    return np.frombuffer(re.sub("[-a-z]+|[0-9]+", wildcard, line).encode() + b"\n", np.uint8)


@helper
def _end_of_run(text: Bytes, place: int, kind: int) -> int:
    low, high, other = (ZERO, NINE, ZERO) if kind == NUMBER else (A, Z, DASH)
    while place < len(text):
        byte = text[np.uint64(place)]
        if not ((low <= byte) & (byte <= high) | (byte == other)):
            break
        place += 1
    return place


@kernel
def _match(text: Bytes, template: Bytes, cells: Bytes, starts: Ints) -> tuple[int, int]:
    """Copy out the patterns of the lines that fit. Returns how many, and the bytes they take."""
    rows = used = starts[0] = 0
    while True:
        place, blanks, size = used, 0, 0
        for expected in template:
            if expected > PATTERN:
                end = place + int(place < len(text) and text[np.uint64(place)] == expected)
            else:
                end = _end_of_run(text, place, expected)
            if end == place or end - place > limits.ROW_CELLS:
                return rows, used
            if expected == PATTERN:
                size = end - place
                for n in range(size):
                    cell = cells[np.uint64(starts[rows] + n)] = text[np.uint64(place + n)]
                    blanks += int(cell == DASH)
            place = end
        if not blanks:  # it may be a header again
            return rows, used
        starts[rows + 1] = starts[rows] + size
        rows, used = rows + 1, place
