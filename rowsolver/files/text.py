"""Turning a file's bytes into text. Every reader begins here.

Any file may be gzipped, a workbook, or standard input. The chardet library names its encoding, and
it is then decoded strictly, so that no character is ever replaced in silence.

`read_text` returns a whole file, and `stream_text` reads one that may be too long to hold. `Lines`
takes either, and counts the lines so that an error can name one.
"""

import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.errors import InputError

log = logging.getLogger(__name__)

Say = Callable[[str], object]  # Such a function gives the user a notice about a file.

STANDARD_INPUT = "-"

# A spreadsheet leaves one of these in place of a pattern that it took for a formula.
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A")
COMMENT = re.compile(rf'[\s\ufeff]*(?://|```|"?(?!{SPREADSHEET_ERROR.pattern})#)')

_UNICODE = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
_WINDOWS = [f"Windows-{number}" for number in range(1250, 1255)]
_HOW_TO_SAVE = 'save it as UTF-8 (in Excel, choose "CSV UTF-8")'
_BUFFER_BYTES = 1 << 20
_HEAD_LINES, _HEAD_LINES_WITH_COMMENTS = 20, 10_000


def display_name(path: str | Path) -> str:
    """Return what messages call the file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def format_suffix(path: str | Path) -> str:
    """Return the ending that tells a file's format, which is .csv for both a.CSV and a.csv.gz."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def is_workbook(path: str | Path) -> bool:
    """Return whether the file is named as one of Excel's."""
    return str(path).lower().endswith(".xlsx")


def can_be_read_twice(path: str | Path) -> bool:
    """Return False for a pipe, whose bytes are gone once they are read."""
    return path != STANDARD_INPUT and Path(path).is_file()


def notices_about(path: str | Path) -> Say:
    """Return a function that gives the user a notice, with the file's name before it."""
    return lambda notice: log.warning(f"{display_name(path)}: {notice}.")


def say_nothing(notice: str) -> None:
    """Stand in for `notices_about` where a notice would only be noise."""


def read_bytes(path: str | Path, most: int) -> bytes:
    """Return a whole file. One of more than `most` bytes is refused, and not read to its end."""
    with _opened(path, most) as file:
        data: bytes = file.read(most + 1)
    if len(data) > most:
        raise InputError(f"{display_name(path)} is past the limit of {most:,} bytes")
    return data


def read_text(path: str | Path, most: int, letters: str = "", say: Say | None = None) -> str:
    """Return the text of a file of at most `most` bytes. `decode` explains the other arguments."""
    return decode(read_bytes(path, most), path, letters, say)


def decode(data: bytes, path: str | Path, letters: str = "", say: Say | None = None) -> str:
    """Return the text of these bytes, with every line ending in a plain newline.

    `letters` are those of the alphabet, if it is known: the encoding must be able to spell them.
    If the encoding had to be guessed, a notice goes to `say`, or else to the user.
    """
    encoding = _encoding_of(io.BytesIO(data), path, letters, say)
    with explaining_faults(path):
        return without_marks(io.TextIOWrapper(io.BytesIO(data), encoding).read())


def without_marks(text: str) -> str:
    """Drop the invisible characters that joined files, web pages and DOS leave behind."""
    return text.replace("\ufeff", "").replace("\u200b", "").replace("\x1a", "")


def without_comments(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines that are neither blank nor comments, without the spaces around them."""
    stripped = (line.strip().strip("\ufeff\u200b\x1a") for line in lines)
    return (line for line in stripped if line and not COMMENT.match(line))


def _encoding_of(file: Any, path: str | Path, letters: str, say: Say | None) -> str:
    """Ask the library for the encoding of an open file, and give a notice unless it is Unicode."""
    from chardet import detect

    # The library holds all that it is given, and weighs only the start. So the stretches of plain
    # ASCII, which read the same in each encoding, are left out, and a late accent counts too.
    stretches: Iterator[bytes] = iter(partial(file.read, 1024), b"")
    with_accents = filterfalse(bytes.isascii, stretches)
    sample = file.read(1024) + b"".join(islice(with_accents, 1023))
    able = [name for name in _WINDOWS if len(letters.encode(name, "ignore")) == len(letters)]
    found = detect(
        # DOS's end of file, and a terminal's colours, do not make a file binary.
        sample.translate(bytes.maketrans(b"\x1a\x1b", b"  ")),
        include_encodings=[*_UNICODE.split(), *able],
        max_bytes=_BUFFER_BYTES,
        no_match_encoding=None,
    )
    encoding = found["encoding"]
    if encoding is None or sample.startswith(b"{\\rtf"):
        raise InputError(f"{display_name(path)} is not plain text: {_HOW_TO_SAVE}, or as .xlsx")
    if encoding in _WINDOWS:
        example = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}|$", str(sample, encoding))[0]
        (say or notices_about(path))(
            f"it is not Unicode, so it was read as {encoding}, which gives {example!r}. "
            f"If that is wrong, {_HOW_TO_SAVE}"
        )
    return encoding.replace("ascii", "utf-8")  # A pipe that starts as ASCII may not stay so.


@contextmanager
def _opened(path: str | Path, most: int = limits.LIST_BYTES) -> Iterator[Any]:
    """Open a file for its bytes. A gzipped one is unpacked.

    A workbook is turned into CSV, unless that would plainly be far longer than `most` bytes.
    """
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    if path != STANDARD_INPUT and Path(path).is_dir():
        raise InputError(f"{path} is a folder, not a file")
    source = sys.stdin.fileno() if path == STANDARD_INPUT else path
    with explaining_faults(path), open(source, "rb", _BUFFER_BYTES, closefd=source is path) as raw:
        file: Any = raw
        if is_workbook(path):
            from rowsolver.files.workbooks import first_sheet_as_csv

            file = io.BytesIO(first_sheet_as_csv(file, path, most))
        elif file.peek().startswith(b"\x1f\x8b"):
            file = io.BufferedReader(gzip.GzipFile(fileobj=file), _BUFFER_BYTES)
        yield file


@contextmanager
def explaining_faults(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading into a sentence that names the file."""
    name = display_name(path)
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not all in one encoding: {_HOW_TO_SAVE}") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error})") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error


def stream_text(
    path: str | Path, letters: str, newline: str | None = None, say: Say | None = None
) -> Generator[str, int, None]:
    """Yield a file's text in pieces, for `Lines`. `newline` is as for `open`.

    The first piece is a line. After that, send a number of characters, to get so many and the rest
    of their line. The encoding of a file is judged by all its bytes, and that of a pipe by its
    start. `decode` explains `letters` and `say`.
    """
    with _opened(path) as file:
        if can_be_read_twice(path):
            encoding = _encoding_of(file, path, letters, say)
            file.seek(0)
        else:
            encoding = _encoding_of(io.BytesIO(file.peek()), path, letters, say)
        text, wanted = io.TextIOWrapper(file, encoding, newline=newline), 0
        while piece := text.read(wanted) + text.readline(limits.LINE_CHARACTERS + 1):
            wanted = yield piece
    while True:  # The file is closed now. As with a file, reading past the end gives nothing.
        yield ""


class Lines(Iterator[str]):
    """The lines of a text, or of what `stream_text` yields, counted so that an error can name one.

    `head` has the first lines, from which a reader can tell the format before it takes any.
    `samples` has those of them that are neither blank nor comments. `last` is the line that was
    taken last, and `number` is its number.
    """

    number, last = 0, ""

    def __init__(self, path: str | Path, source: str | Generator[str, int, None]) -> None:
        self.path = path
        # Text that has been read, but not yet taken, is held here.
        self._held = io.StringIO(source if isinstance(source, str) else next(source), "")
        self._read = (lambda _: "") if isinstance(source, str) else source.send
        self.head, self.samples = list[str](), list[str]()
        for line in islice(self, _HEAD_LINES_WITH_COMMENTS):
            self.head.append(line)
            if line.strip() and not COMMENT.match(line):
                self.samples.append(line)
            if len(self.samples) == _HEAD_LINES:
                break
        self.give_back("".join(self.head) + self._held.read(), lines_taken=-self.number)

    def __next__(self) -> str:
        self.last = self._held.readline() or self._read(0)
        if not self.last:
            raise StopIteration
        self.number += 1
        if len(self.last) > limits.LINE_CHARACTERS:
            raise self.fault(f"longer than the limit of {limits.LINE_CHARACTERS:,} characters")
        return self.last

    def block(self, characters: int) -> str:
        """Return about so many characters, in whole lines. `give_back` must be called next."""
        return self._held.read() or self._read(characters)

    def give_back(self, rest: str, lines_taken: int) -> None:
        """Count the lines that were taken from a block, and put the `rest` of it back."""
        self._held = io.StringIO(rest, "")
        self.number += lines_taken

    def fault(self, cause: object) -> InputError:
        """Return an error that names the file, and the line that was read last."""
        return InputError(f"{display_name(self.path)}, line {self.number}: {cause}")
