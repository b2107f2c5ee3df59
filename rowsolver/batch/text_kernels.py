"""The kernels that read and write a long batch's lines, and count its words. Threads share them.

Both work from a *template*, which is a line with one byte in the place of each field. A long
pattern file is read in blocks, for as long as its lines look alike. A line that the careful reader
has taken becomes the template: `7,1,'-a--,'jazz,45` gives `NUMBER,NUMBER,'PATTERN,'ROW,NUMBER`. The
first line that does not fit goes back to the careful reader.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.batch.chunk import GREEDY, PATTERN, ROUND, SCORE, SEED, Chunk
from rowsolver.files.pattern_files import PatternFile
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    Records,
    at,
    bytes_between,
    equal_bytes,
    lowest_bit,
)
from rowsolver.machine.jit import helper, kernel
from rowsolver.rows import BLANK_CODE, A, Rows

MOST_CHARACTERS = 1_000_000  # in a block

NUMBER, ROW = 1, 2  # In a template to read by, these stand beside PATTERN, which is 3.
DIGITS = tuple(b"090")  # a range of bytes, and one more
_FOREIGN = 128  # Other alphabets lie from here on, apart from the letters of titles and keys.
PADDING = "\0" * 64  # so that a vector can be read from any place, and every run ends


def read_blocks(file: PatternFile, block_cells: int) -> Iterator[Rows]:
    """Yield the file's next patterns in blocks of about so many cells, while its lines fit."""
    sample, letters = file.sample(), file.alphabet.letters
    if not sample or (form := _template(*sample, letters)) is None:
        return
    line, pattern = sample
    first = A if letters == ENGLISH.letters else _FOREIGN
    others = "".join("\ufffe" if chr(n) in letters else chr(n) for n in range(_FOREIGN))
    table = codecs.charmap_build((others + letters).ljust(256, "\ufffe"))

    def as_bytes(text: str) -> Bytes:
        """Return a byte for each character. What is neither ASCII nor a letter is a `?`."""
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
    """Return a line's template, or None if the place of its pattern is in doubt."""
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
    """Return the first place from here on whose byte is not of this kind."""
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
    """Copy out the patterns of the lines that fit. Return how many, and the bytes they take."""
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
        if not has_a_blank:  # It may be a header again.
            return rows, used
        starts[rows + 1] = starts[rows] + size
        rows, used = rows + 1, place


# Writing

_LONGEST_NUMBER = 20


class _Columns(NamedTuple):
    """A chunk as the kernel sees it, with its rows in UTF-8."""

    seeds: Ints
    first_round: int
    rounds: int
    patterns: Bytes
    pattern_starts: Ints
    fills: Bytes
    fill_starts: Ints
    scores: Ints
    greedy: Ints
    is_filled: np.ndarray


def write_lines(chunk: Chunk, seeds: Ints, filled: str, unfilled: str) -> memoryview:
    """Return a chunk's lines, from the templates for rows with a fill and without one."""
    best, greedy = chunk.best, (chunk.greedy or chunk.best).scores
    columns = _Columns(
        seeds,
        chunk.rounds.start,
        len(chunk.rounds),
        *chunk.patterns.in_utf8(),
        *best.rows.in_utf8(),
        best.scores,
        greedy,
        best.is_filled,
    )
    longest = len((unfilled + filled).encode()) + 4 * _LONGEST_NUMBER
    out = np.empty(len(columns.patterns) + len(columns.fills) + longest * len(chunk), np.uint8)
    return out[: _write(columns, _as_bytes(filled), _as_bytes(unfilled), out)].data


def _as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


@helper
def _put_number(out: Bytes, place: int, number: int) -> int:
    """Write a number in decimal, and return the place after it."""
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
    """Copy a stretch of text, and return the place after it."""
    for n in range(last - first):
        out[np.uint64(place + n)] = text[np.uint64(first + n)]
    return place + last - first


@kernel
def _write(columns: _Columns, filled: Bytes, unfilled: Bytes, out: Bytes) -> int:
    """Fill in a template for each row, and return how many bytes that took."""
    place = 0
    for row in range(len(columns.scores)):
        seed, turn = divmod(row, columns.rounds)
        for field in filled if columns.is_filled[row] else unfilled:
            if field > GREEDY:
                out[np.uint64(place)] = field
                place += 1
            elif field == SEED:
                place = _put_number(out, place, columns.seeds[seed])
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


@kernel
def tally(words: Records, counts: Ints) -> None:
    """Count each of the words that the referee found, by its slot."""
    for word in words:
        counts[at(word.slot)] += 1
