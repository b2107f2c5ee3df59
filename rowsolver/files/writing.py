"""Writing files safely, so that a file's name always holds either its old content or all the new.

All that we write goes to a draft beside the file, and the draft takes the file's name at the end.
A long job also locks the name against a second run, and keeps its draft if it is cut short.

CSV is written here too, in such a way that a spreadsheet does not run a user's text as a formula.
"""

import csv
import logging
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from io import FileIO
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rowsolver.errors import InputError

log = logging.getLogger(__name__)

TEXT_MARK = "'"  # A spreadsheet takes a cell that begins with this for text.
_LIKE_A_FORMULA = re.compile(r"(?!-[\d.,]*\Z)\s*[-+=@]")  # A number such as -2 is none.

# Inside `finishing_every_output`, this gathers what became of files that could not be replaced.
_misplaced: ContextVar[list[str] | None] = ContextVar("misplaced", default=None)


def require_writable(path: Path) -> None:
    """Refuse a file that cannot be written, so that a long job does not fail at its end."""
    with _explaining_faults(path), suppress(FileNotFoundError, NotADirectoryError):
        path.stat()  # This finds a name that is too long, or a loop of links.
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is read-only")


def require_apart(written: Mapping[str, Path], *read: tuple[str, str | Path | None]) -> None:
    """Refuse to write over a file that is read, or to write one file for two uses.

    Each file comes with a name for its use, such as "--output", which the message shows.
    """
    seen = {_identity(path): use for use, path in read if path}
    for use, path in written.items():
        require_writable(path)
        if (other := seen.setdefault(_identity(path), use)) != use:
            raise InputError(f"{use} and {other} are the same file, {path}")


def _identity(path: str | Path) -> object:
    """Return a value that is equal for two names of one file, even if one is standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(0) if path == "-" else Path(path).stat()
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def make_folder(folder: Path) -> None:
    """Make a folder for output, and those above it, unless it is there already."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, but the output must be one")
    folder.mkdir(parents=True, exist_ok=True)


class Draft(FileIO):
    """A new file at `path`, which is to become `target` once it is finished.

    If the job is cut short, its first `worth_keeping` bytes are kept.
    """

    worth_keeping = 0

    def __init__(self, path: Path, target: Path) -> None:
        super().__init__(path, "x")
        self._target = target

    def write(self, data: Any) -> int:
        """Write all of the data, or raise an InputError."""
        rest = memoryview(data)
        with _explaining_faults(self._target):
            while rest:
                rest = rest[super().write(rest) :]
        return len(data)


@contextmanager
def safe_file(path: Path, is_long_job: bool = False) -> Iterator[Draft]:
    """Give a draft, which takes the place of `path` only if the block ends well.

    The draft of a long job is in plain sight, as NAME.partial.EXT. Any other is hidden.
    """
    require_writable(path)
    target = path.resolve()  # We write through a link, not over it.
    with alone_with(path) if is_long_job else nullcontext():
        hidden = target.with_name(f".{uuid.uuid4().hex}.tmp")
        name = free_name_beside(target, "partial") if is_long_job else hidden
        with _explaining_faults(path):
            draft = Draft(name, path)
        try:
            with draft:
                copy_permissions(target, name)
                yield draft
                with _explaining_faults(path):
                    draft.truncate()
                    os.fsync(draft.fileno())
        except BaseException:
            with suppress(OSError):
                if draft.worth_keeping:
                    os.truncate(name, draft.worth_keeping)
                    log.warning(f"The finished rows are in {name}.")
                else:
                    name.unlink()
            raise
        with _explaining_faults(path):
            _put_in_place(name, target)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a whole file safely. Text is written as UTF-8."""
    with safe_file(path) as file:
        file.write(
            content.encode(errors="backslashreplace") if isinstance(content, str) else content
        )


@contextmanager
def _explaining_faults(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in writing into a sentence that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def copy_permissions(old: Path, new: Path) -> None:
    """Give a new file the old one's mode and owners, so that a private file stays private."""
    with suppress(OSError):
        shutil.copymode(old, new)
        if sys.platform != "win32":
            # Most users may change a file's group but not its owner, so the group comes first.
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)


def free_name_beside(target: Path, mark: str) -> Path:
    """For rows.csv, return the first of rows.MARK.csv, rows.MARK-2.csv and so on that is free."""
    ending = "".join(target.suffixes[-2:]) if target.suffix.lower() == ".gz" else target.suffix
    marks = (mark if number == 1 else f"{mark}-{number}" for number in count(1))
    names = (target.with_name(f"{target.name.removesuffix(ending)}.{m}{ending}") for m in marks)
    return next(name for name in names if not os.path.lexists(name))


def _put_in_place(finished: Path, target: Path) -> None:
    """Give a finished file its name. If that cannot be had, keep it under another and say so."""
    try:
        finished.replace(target)
    except OSError as error:
        spare = finished.rename(free_name_beside(target, "new"))
        message = (
            f"cannot replace {target} ({error.strerror}; is it open in another program?), "
            f"so the result is in {spare}"
        )
        misplaced = _misplaced.get()
        if misplaced is None:
            raise InputError(message) from error
        misplaced.append(message)


@contextmanager
def finishing_every_output() -> Iterator[None]:
    """In this block, a file that cannot be replaced is an error only once all else is done."""
    if _misplaced.get() is not None:
        yield
        return
    misplaced: list[str] = []
    token = _misplaced.set(misplaced)
    try:
        yield
    except BaseException:
        for message in misplaced:
            log.warning(f"Also {message}.")
        raise
    finally:
        _misplaced.reset(token)
    if misplaced:
        raise InputError("; ".join(misplaced))


@contextmanager
def alone_with(result: Path) -> Iterator[None]:
    """Keep a second run from writing this result. The system frees the lock if we die."""
    from filelock import FileLock

    def take(lock: Path) -> bool:
        """Hold a lock until the block ends, and return True, or return False if it is refused."""
        try:
            stack.enter_context(FileLock(lock).acquire(timeout=0))
        except (NotImplementedError, OSError):
            return False
        stack.callback(_remove, lock)
        return True

    path = result.resolve().with_name(f".{result.resolve().name[-200:]}.lock")
    with ExitStack() as stack:
        if not take(path):
            # A drive without locks refuses even one that nobody else can have.
            if take(path.with_suffix(f".{os.getpid()}.lock")):
                raise InputError(f"another run is writing {result}: wait for it to end")
            log.warning(f"The drive of {result} has no locks: start no second run on that file.")
        yield


def _remove(path: Path) -> None:
    """Remove a lock's file, so that it does not litter the user's folder."""
    with suppress(OSError):  # Windows keeps an open file, and the library removes it afterwards.
        path.unlink()


def as_text(cell: Any) -> Any:
    """Return the cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return TEXT_MARK + cell if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[Any]], verbatim: bool = False, **dialect: Any) -> list[str]:
    """Return each row as a line of CSV. `dialect` has options for `csv.writer`.

    Each cell goes through `as_text`, unless the cells are the user's own and must stay `verbatim`.
    """
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), **dialect)
    writer.writerows(rows if verbatim else (map(as_text, row) for row in rows))
    return lines


def csv_text(rows: Iterable[Iterable[Any]], **options: Any) -> str:
    """Return a whole table as CSV. The options are those of `csv_lines`."""
    return "".join(csv_lines(rows, **options))
