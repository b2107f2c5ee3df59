"""Writing a file so that its name always holds either the old content or the whole new one."""

import errno
import logging
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import BinaryIO

from rowsolver.errors import InputError

log = logging.getLogger(__name__)

_misplaced: ContextVar[list[str] | None] = ContextVar("misplaced", default=None)


def require_writable(path: Path) -> None:
    """Refuse before a long job, not after it."""
    try:
        path.stat()
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR):
            raise InputError(f"cannot write {path}: {error.strerror}") from error
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is read-only")


def require_apart(written: Mapping[str, Path], *read: tuple[str, str | Path | None]) -> None:
    """Refuse to write over a file that is read, or written under another name for its use."""
    seen = {_identity(path): use for use, path in read if path}
    for use, path in written.items():
        require_writable(path)
        if (other := seen.setdefault(_identity(path), use)) != use:
            raise InputError(f"{use} and {other} are the same file, {path}")


def _identity(path: str | Path) -> object:
    """Equal for two names of one file, also when one of them is - for standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(0) if path == "-" else Path(path).stat()
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def make_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, but the output must be one")
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    require_writable(path)
    target = path.resolve()  # write through a link, not over it
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        put_in_place(draft, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, atomically."""
    with atomic_file(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def copy_permissions(old: Path, new: Path) -> None:
    """Replacing a private file must not publish it."""
    with suppress(OSError):
        shutil.copymode(old, new)
        if sys.platform != "win32":
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)


def names_beside(target: Path, mark: str) -> Iterator[Path]:
    """rows.MARK.csv, rows.MARK-2.csv and so on, for a target of rows.csv."""
    ending = "".join(target.suffixes[-2:]) if target.suffix.lower() == ".gz" else target.suffix
    for number in count(1):
        numbered = mark if number == 1 else f"{mark}-{number}"
        yield target.with_name(
            f"{target.name[: len(target.name) - len(ending)]}.{numbered}{ending}"
        )


def put_in_place(finished: Path, target: Path) -> None:
    """Give a finished file its name. If that cannot be had, keep it under another and say so."""
    try:
        finished.replace(target)
    except OSError as error:
        spare = next(path for path in names_beside(target, "new") if not os.path.lexists(path))
        finished.rename(spare)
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
