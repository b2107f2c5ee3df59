"""Text as people save it: any common encoding, any line ending, gzipped or not."""

from __future__ import annotations

import codecs
import gzip
import io
import sys
import zlib
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generator, Iterator, TextIO

from rowsolver.errors import InputError

STANDARD_INPUT = "-"
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"%PDF": "a PDF document",
    b"{\\rtf": "a rich-text document",
}


def _read_as_windows(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, which covers Latin-1's letters."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("rowsolver.windows", _read_as_windows)


def display_name(path: str | Path) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def format_suffix(path: str | Path) -> str:
    """The ending that tells a file's format: .csv for both a.CSV and a.csv.gz."""
    name = str(path).lower()
    return Path(name[:-3] if name.endswith(".gz") else name).suffix


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Stream a file, or standard input for `-`. Every line ends in a plain newline."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            stream: Any
            if path == STANDARD_INPUT and sys.stdin is None:
                raise InputError("standard input is closed")
            if path == STANDARD_INPUT:
                stream = stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False))
            elif Path(path).is_dir():
                raise InputError(f"{name} is a folder, not a file")
            else:
                stream = stack.enter_context(Path(path).open("rb"))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            encoding = _sniff_encoding(name, stream.peek(512)[:512])
            errors = "rowsolver.windows" if encoding == "utf-8-sig" else "replace"
            yield stack.enter_context(io.TextIOWrapper(stream, encoding, errors))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error})") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error


def _sniff_encoding(name: str, head: bytes) -> str:
    for signature, kind in _NOT_TEXT.items():
        if head.startswith(signature):
            raise InputError(f"{name} is {kind}: save it as plain text or CSV")
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even_zeros, odd_zeros = head[0::2].count(0), head[1::2].count(0)
    if abs(even_zeros - odd_zeros) > len(head) / 4:  # ASCII in UTF-16, with no mark
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    if even_zeros or odd_zeros:
        raise InputError(f"{name} is not a text file")
    return "utf-8-sig"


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

    def block(self, characters: int) -> bytes:
        """About so much of what comes next, in whole lines. `give_back` what you do not take."""
        block = (self._given_back.read() or self._reader.send(characters)).encode()
        self._characters += len(block)
        return block

    def give_back(self, rest: bytes, lines_taken: int) -> None:
        self._given_back = io.StringIO(rest.decode())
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
    with open_text(path) as text:
        while piece := text.read(characters) + text.readline(longest):
            characters = yield piece
    while True:
        yield ""


def read_text(path: str | Path, longest: int) -> str:
    """A whole small file. One past `longest` characters is not read to its end."""
    with open_text(path) as file:
        text = file.read(longest + 1)
    if len(text) > longest:
        raise InputError(f"{display_name(path)} is past the limit of {longest:,} characters")
    return without_marks(text)


def without_marks(text: str) -> str:
    """Drop the invisible characters that joined files, web pages and DOS leave behind."""
    return text.replace("\ufeff", "").replace("\u200b", "").replace("\x1a", "")
