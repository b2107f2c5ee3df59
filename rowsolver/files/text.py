"""Text as people save it: any common encoding, any line ending, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rowsolver.errors import InputError
from rowsolver.files.workbooks import as_csv, is_workbook

STANDARD_INPUT = "-"
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"%PDF": "a PDF document",
    b"{\\rtf": "a rich-text document",
}


_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
_OLD_ENCODINGS = "cp1252", "cp1250 iso-8859-2", "cp1251 koi8-r", "cp1254", "cp1253"
_STREAM_SAMPLE = 1 << 20  # bytes that tell the encoding of a file that is read as it goes
_TEXT_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")  # DOS's end of file, and colours


def display_name(path: str | Path) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def format_suffix(path: str | Path) -> str:
    """The ending that tells a file's format: .csv for both a.CSV and a.csv.gz."""
    name = str(path).lower()
    return Path(name[:-3] if name.endswith(".gz") else name).suffix


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Any]:
    """Stream a file, or standard input for `-`, unpacked if it is gzipped."""
    name = display_name(path)
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        if path != STANDARD_INPUT and Path(path).is_dir():
            raise InputError(f"{name} is a folder, not a file")
        if is_workbook(path):
            yield io.BufferedReader(io.BytesIO(as_csv(path)), _STREAM_SAMPLE)
            return
        source = sys.stdin.fileno() if path == STANDARD_INPUT else path
        with io.BufferedReader(io.FileIO(source, closefd=source is path), _STREAM_SAMPLE) as file:
            is_packed = file.peek().startswith(b"\x1f\x8b")
            yield (
                io.BufferedReader(gzip.GzipFile(fileobj=file), _STREAM_SAMPLE)
                if is_packed
                else file
            )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error})") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error


def encoding_of(data: bytes, path: str | Path, letters: str = "") -> str:
    """Of the old encodings, those that have these letters are considered."""
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"{display_name(path)} is {kind}: save it as plain text, CSV or .xlsx")
    from chardet import detect

    sample = data.translate(_TEXT_CONTROLS)
    old = max(_OLD_ENCODINGS, key=lambda names: len(letters.encode(names.split()[0], "ignore")))
    found = detect(
        sample, include_encodings=f"{_ENCODINGS} {old}".split(), max_bytes=len(data) or 1
    )
    if found["encoding"] is None:
        raise InputError(f"{display_name(path)} is not a text file")
    return str(found["encoding"]).replace("ascii", "utf-8")


def read_bytes(path: str | Path, most: int) -> bytes:
    """A whole file. One past `most` bytes is not read to its end."""
    with open_bytes(path) as file:
        data: bytes = file.read(most + 1)
    if len(data) > most:
        raise InputError(f"{display_name(path)} is past the limit of {most:,} bytes")
    return data


def decoded(data: bytes, path: str | Path, letters: str = "") -> str:
    """Every line of it ends in a plain newline."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding_of(data, path, letters), "replace").read()
    return without_marks(text)


def read_text(path: str | Path, most: int) -> str:
    return decoded(read_bytes(path, most), path)


class Lines:
    """A file's lines that are not blank, each with its number. One past `longest` is refused."""

    def __init__(self, path: str | Path, longest: int) -> None:
        self._name, self._longest = display_name(path), longest
        self._number = self._characters = 0
        self._given_back = io.StringIO()
        self._reader = _pieces_of(path, longest + 2)
        next(self._reader)
        self._path = path

    def __iter__(self) -> Iterator[tuple[int, str]]:
        while line := self._given_back.readline() or self._reader.send(0):
            self._number += 1
            self._characters += len(line)
            if len(line.rstrip("\n")) > self._longest:
                raise InputError(
                    f"{self._name}, line {self._number}: "
                    f"longer than the limit of {self._longest:,} characters"
                )
            line = without_marks(line).rstrip("\n")
            if line.strip():
                yield self._number, line

    def block(self, characters: int) -> str:
        """About so much of what comes next, in whole lines. `give_back` what you do not take."""
        block = self._given_back.read() or self._reader.send(characters)
        self._characters += len(block)
        return block

    def give_back(self, rest: str, lines_taken: int) -> None:
        self._given_back = io.StringIO(rest)
        self._number += lines_taken
        self._characters -= len(rest)

    def guess_the_rest(self) -> int:
        """How many lines are left, going by the file's size. A stream has none, so it says 0."""
        with suppress(OSError):
            if self._path != STANDARD_INPUT and self._characters:
                left = Path(self._path).stat().st_size - self._characters
                return max(0, left * self._number // self._characters)
        return 0

    def close(self) -> None:
        self._reader.close()


def _pieces_of(path: str | Path, longest: int) -> Generator[str, int, None]:
    """Send it a number of characters, to get those and the rest of their line."""
    characters = yield ""
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding_of(file.peek(), path), "replace")
        while piece := text.read(characters) + text.readline(longest):
            characters = yield piece
    while True:
        yield ""


def without_marks(text: str) -> str:
    """Drop the invisible characters that joined files, web pages and DOS leave behind."""
    return text.replace("\ufeff", "").replace("\u200b", "").replace("\x1a", "")
