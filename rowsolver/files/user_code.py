"""Loading a function from the user's own Python file, and saying where such code failed."""

import sys
import traceback
import zlib
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from rowsolver.errors import InputError


class FunctionName(NamedTuple):
    file: str
    function: str


def function_name(text: str) -> FunctionName | None:
    """Reads FILE.py:FUNCTION, by its last colon: a Windows path has one too."""
    file, _, function = text.rpartition(":")
    return FunctionName(file, function) if file and function.isidentifier() else None


def file_in(text: str) -> str:
    """The FILE of FILE.py:FUNCTION, if the text has that form."""
    return (function_name(text) or FunctionName("", "")).file


def load_function(path: Path, name: str) -> Callable[..., Any]:
    """The function `name` of the file. The file is run once, and again only if it changes."""
    try:
        module = _run(path, path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"{path} has no function named {name!r}")
    return function


@lru_cache(maxsize=8)
def _run(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"_user_code_{zlib.crc32(source):08x}")  # its own name could hide another
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files beside it
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {failure(error, path)}") from error
    return module


def failure(error: BaseException, path: Path) -> str:
    """As in "mine.py, line 3: KeyError: 'q'", for the last line of that file that was running."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == path and frame.lineno]
    if isinstance(error, SyntaxError) and not lines:
        return f"{path.name}, line {error.lineno or 1}: SyntaxError: {error.msg}"
    place = f"{path.name}, line {lines[-1]}" if lines else path.name
    return f"{place}: {traceback.format_exception_only(type(error), error)[-1].strip()}"
