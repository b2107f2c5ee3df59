"""The standard streams: closed, closed by their reader, narrowly encoded, or in colour."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer


class Output:
    """A stream whose reader may go away, as `head` does.

    That stops only the printing. The command goes on, so that it still writes its files and its
    exit status still gives its answer. Only `until_the_reader_leaves` cuts any work short.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.ends_the_work = stream, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        in_colour = self._stream is sys.__stdout__ and "\x1b" in text
        self._try(self._write_in_colour if in_colour else self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _write_in_colour(self, text: str) -> None:
        """rich knows each terminal's way, and old Windows consoles have no escape codes."""
        from rich.console import Console
        from rich.text import Text

        lines = Text("\n").join(map(Text.from_ansi, text.split("\n")))
        Console(file=self._stream, soft_wrap=True).print(lines, end="")

    def _try(self, action: Callable[..., object], *arguments: str) -> None:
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
    """Wrap the work on a long stream of rows. Unless it `must_finish`, a closed pipe ends it.

    The exit status is then 1 if the answer for some row so far `is_no`, and otherwise 0.
    """
    output.ends_the_work = not must_finish
    try:
        yield
    except BrokenPipeError:
        raise typer.Exit(1 if is_no() else 0) from None
    finally:
        output.ends_the_work = False


def prepare() -> None:
    """Stand in for closed streams, and let no name be unprintable."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)  # or the next file opened gets it
            os.set_inheritable(number, True)
            if number:
                setattr(sys, name, os.fdopen(number, "w", closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_windows_pipe = sys.platform == "win32" and not stream.isatty()
            widen = is_windows_pipe and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if widen else None, errors="backslashreplace")
