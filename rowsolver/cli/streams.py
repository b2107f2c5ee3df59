"""The standard streams: closed, closed by their reader, narrowly encoded, or in colour."""

import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO


class Output:
    """A stream whose reader may go away. That ends the command, unless it must `outlive` it."""

    def __init__(self, stream: TextIO, outlive: bool = False) -> None:
        self._stream = stream
        self.outlive = outlive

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
            if not self.outlive:
                raise BrokenPipeError from None


def outlive_the_reader() -> None:
    """For a command with files to write: a closed pipe stops only its printing."""
    if isinstance(sys.stdout, Output):
        sys.stdout.outlive = True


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
