"""Reading a long pattern file in blocks, with a kernel, for as long as its lines look alike.

A line that the careful reader has taken becomes a template: its numbers and rows may differ, and
all else must be the same. The first line that does not fit goes back to the careful reader.
For example, `7,1,'-a--,'jazz,45` gives `NUMBER,NUMBER,'PATTERN,'ROW,NUMBER`.
"""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.instructions import Bytes, Ints, at, bytes_between, equal_bytes, lowest_bit
from rowsolver.machine.jit import helper, kernel
from rowsolver.rows import BLANK_CODE, A, Rows

MOST_CHARACTERS = 1_000_000  # in a block

NUMBER, ROW, PATTERN = 1, 2, 3  # in a template
DIGITS = tuple(b"090")  # a range of bytes, and one more
_FOREIGN = 128  # other alphabets lie from here on, apart from the letters of titles and keys
PADDING = "\0" * 64  # so that a vector can be read from any place, and every run ends


def read_blocks(file: PatternFile, block_cells: int) -> Iterator[Rows]:
    """The patterns, in blocks of about so many cells."""
    sample, letters = file.sample(), file.alphabet.letters
    if not sample or (form := _template(*sample, letters)) is None:
        return
    line, pattern = sample
    first = A if letters == ENGLISH.letters else _FOREIGN
    others = "".join("\ufffe" if chr(n) in letters else chr(n) for n in range(_FOREIGN))
    table = codecs.charmap_build((others + letters).ljust(256, "\ufffe"))

    def as_bytes(text: str) -> Bytes:
        """One for each character. What is neither ASCII nor a letter becomes a `?`."""
        if first == A:
            return np.frombuffer(text.encode("ascii", "replace"), np.uint8)
        return np.frombuffer(codecs.charmap_encode(text, "replace", table)[0], np.uint8)

    template = as_bytes(form)
    characters = min(block_cells * len(line) // len(pattern), MOST_CHARACTERS)
    while True:
        block = file.lines.block(characters)
        text = as_bytes(block + PADDING)
        cells, starts = (
            np.empty(len(text), np.uint8),
            np.empty(len(text) // len(template) + 2, np.int64),
        )
        rows, used = _match(text, template, first, first + len(letters) - 1, cells, starts)
        file.lines.give_back(block[used:], lines_taken=rows)
        if rows:
            yield Rows(cells[: starts[rows]].copy(), starts[: rows + 1].copy(), file.alphabet)
        if not used or used < len(block):
            return


def _template(line: str, pattern: str, letters: str) -> str | None:
    runs = re.findall(f"[-{letters}]+", line)
    if runs.count(pattern) != 1 or not line.replace("\t", "").isprintable():
        return None

    def wildcard(run: re.Match[str]) -> str:
        if run[0].isdigit():
            return chr(NUMBER)
        is_fill = len(run[0]) == len(pattern) and not line.startswith('":', run.end())
        return chr(PATTERN) if run[0] == pattern else chr(ROW) if is_fill else run[0]

    return re.sub(f"[-{letters}]+|[0-9]+", wildcard, line) + "\n"


@helper
def _end_of_run(text: Bytes, place: int, kind: tuple[int, ...]) -> int:
    low, high, other = kind
    while True:
        inside = bytes_between(text, place, np.uint8(low), np.uint8(high))
        outside = ~(inside | equal_bytes(text, place, np.uint8(other)))
        if outside:
            return place + lowest_bit(outside)
        place += 64


@kernel
def _match(
    text: Bytes, template: Bytes, low: int, high: int, cells: Bytes, starts: Ints
) -> tuple[int, int]:
    """Copy out the patterns of the lines that fit. Returns how many, and the bytes they take."""
    rows = used = starts[0] = 0
    in_word, in_row = (low, high, low), (low, high, BLANK_CODE)
    while True:
        place, has_a_blank, size = used, False, 0
        for expected in template:
            if expected > PATTERN:
                end = place + int(text[at(place)] == expected)
            else:
                end = _end_of_run(text, place, DIGITS if expected == NUMBER else in_row)
            if end == place or end - place > limits.ROW_CELLS:
                return rows, used
            if expected == PATTERN:
                size, first = end - place, starts[rows]
                for n in range(size):
                    cell = text[at(place + n)]
                    cells[at(first + n)] = cell - (cell >> 7) * (_FOREIGN - A)
                has_a_blank = _end_of_run(text, place, in_word) < end
            place = end
        if not has_a_blank:  # it may be a header again
            return rows, used
        starts[rows + 1] = starts[rows] + size
        rows, used = rows + 1, place
