"""Printing. Results go to standard output, and notices and progress to standard error.

Colour and progress bars appear only on a terminal. The rich library draws both, and it is imported
only then, so that a command in a pipe starts sooner.
"""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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
