"""Keeping two runs from writing one result."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rowsolver.errors import InputError

log = logging.getLogger(__name__)


@contextmanager
def alone_with(result: Path) -> Iterator[None]:
    """The system frees the lock if this process dies."""
    path = result.resolve().with_name(f".{result.resolve().name[-200:]}.lock")
    with ExitStack() as stack:
        if not _lock(path, stack):
            # A drive without locks refuses even one that nobody else can have.
            if _lock(path.with_suffix(f".{os.getpid()}.lock"), stack):
                raise InputError(f"another run is writing {result}: wait for it to end")
            log.warning(f"The drive of {result} has no locks: start no second run on that file.")
        yield


def _lock(path: Path, stack: ExitStack) -> bool:
    try:
        stack.enter_context(FileLock(path).acquire(timeout=0))
    except (Timeout, NotImplementedError, OSError):
        return False
    stack.callback(_remove, path)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps an open file, and the library removes it afterwards
        path.unlink()
