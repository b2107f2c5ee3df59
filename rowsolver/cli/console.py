"""Printing. Results go to standard output, and notices and progress to standard error.

Colour and progress bars appear only on a terminal. The rich library draws both, and it is imported
only then, so that a command in a pipe starts sooner.

A stream may be closed from the start, or have an encoding that lacks some letters. And its reader
may go away, as `head` does. That stops only the printing: the command goes on, so that it still
writes its files and its exit status still gives its answer. Only a block that is wrapped in
`until_the_reader_leaves` is cut short.
"""

import errno
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer

from rowsolver.files.columns import Table, aligned, printable


def notice(message: str) -> None:
    """Print a line that is not a result, such as a warning or an error."""
    print(printable(message), file=sys.stderr)


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def show_notices() -> None:
    """From now on, print as a notice whatever the rest of the package logs."""
    logger = logging.getLogger("rowsolver")
    logger.setLevel(logging.INFO)
    logger.handlers = [_NoticeHandler()]


def print_json(**fields: Any) -> None:
    """Print one line of JSON. A scoring may give fractions, which are written as floats."""
    print(json.dumps(fields, default=float))


def print_words(words: object) -> None:
    """Print the line that says which word list the results are for."""
    print(f"Words: {printable(str(words))}")


def print_table(rows: Table, align: str, indent: str = "") -> None:
    """Print the rows in columns. `align` has a < for each column to the left, or > to the right."""
    for line in aligned(rows, align):
        print(indent + line)


def has_colour() -> bool:
    """Return whether standard output can show colour, and the user has not turned that off."""
    if not sys.stdout.isatty() or os.getenv("NO_COLOR") or os.getenv("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        from ctypes import windll

        # A Windows console heeds escape codes only once it is asked to, and an old one refuses.
        # -11 names standard output, and 7 is the usual mode with "virtual terminal processing".
        return bool(windll.kernel32.SetConsoleMode(windll.kernel32.GetStdHandle(-11), 7))
    return True


def styled(text: str, style: str) -> str:
    """Return the text in one of rich's styles, such as "bold cyan", if colour can be shown."""
    if not has_colour():
        return text
    from rich.style import Style

    return Style.parse(style).render(text)


@contextmanager
def progress(label: str, total: int | None, wanted: bool = True) -> Iterator[Callable[..., None]]:
    """Show a progress bar during this block, if it is `wanted` and standard error is a terminal.

    `total` is how much there is to do, or None if that is not yet known. With 0 there is no bar,
    but only the time so far. The block gets a function to call with how much is done, which also
    takes a new `total` or `label`.
    """
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    text, *usual = Progress.get_default_columns()
    columns = [TimeElapsedColumn(), text] if total == 0 else [text, *usual, MofNCompleteColumn()]
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total if total and total < 1e12 else None)
        yield lambda done, total=None, label=None: bar.update(
            task, completed=done, total=total, description=label
        )


def prepare_streams() -> None:
    """Put the null device in place of each closed stream, and make every letter printable."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Otherwise the next file that is opened would get this number.
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
            if name != "stdin":
                setattr(sys, name, os.fdopen(number, "w", closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_windows_pipe = sys.platform == "win32" and not stream.isatty()
            needs_utf_8 = is_windows_pipe and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if needs_utf_8 else None, errors="backslashreplace")


class Output:
    """A stream that drops what is written once its reader has gone.

    While `ends_the_work` is set, it raises BrokenPipeError instead.
    """

    ends_the_work = False

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, action: Callable[..., object], *arguments: str) -> None:
        """Write or flush, and deal with a reader that has gone."""
        try:
            action(*arguments)
        except OSError as error:
            # Windows reports a closed pipe as EINVAL.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            if self.ends_the_work:
                raise BrokenPipeError from None


@contextmanager
def until_the_reader_leaves(
    output: Any, must_finish: object, is_no: Callable[[], object] = bool
) -> Iterator[None]:
    """End the command if the reader of `output` goes away during this block, unless `must_finish`.

    The exit status is then 1 if `is_no` says that the answer for some row was no, and otherwise 0.
    """
    output.ends_the_work = not must_finish
    try:
        yield
    except BrokenPipeError:
        raise typer.Exit(1 if is_no() else 0) from None
    finally:
        output.ends_the_work = False
