"""Standard streams that cannot simply be printed to.

A stream may be closed from the start, or have an encoding that lacks some letters. And its reader
may go away, as `head` does. That stops only the printing: the command goes on, so that it still
writes its files and its exit status still gives its answer. Only a block that is wrapped in
`until_the_reader_leaves` is cut short.
"""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer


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
