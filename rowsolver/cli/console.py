"""Printing: results to standard output, all else to standard error, colour only on a terminal."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rowsolver.files.columns import Table, aligned, printable


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def show_notices() -> None:
    """Let the library's notices reach standard error."""
    logger = logging.getLogger("rowsolver")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notices()]


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(**fields: Any) -> None:
    print(json.dumps(fields, default=float))  # a scoring may give fractions


def print_words(words: object) -> None:
    print(f"Words: {printable(str(words))}")


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"


def styled(text: str, style: str) -> str:
    """The text in one of rich's styles, if standard output is a terminal."""
    if not has_colour():
        return text
    from rich.style import Style

    return Style.parse(style).render(text)


def print_table(rows: Table, align: str, indent: str = "") -> None:
    for line in aligned(rows, align):
        print(indent + line)


@contextmanager
def progress(label: str, total: int | None, wanted: bool = True) -> Iterator[Callable[..., None]]:
    """On a terminal, a bar with the time left; for a total of 0, just the time so far.

    Gives a function that takes how much is done, and may take a new total or label.
    """
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    shown = [TimeElapsedColumn(), columns[0]] if total == 0 else columns
    with Progress(
        *shown, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total if total and total < 1e12 else None)
        yield lambda done, total=None, label=None: bar.update(
            task, completed=done, total=total, description=label
        )
