"""Loading a function from the user's own Python file, and saying where such code failed.

A scoring or a player is named as FILE.py:FUNCTION. Its file is run in this process, as a module of
its own, and what it prints as it loads goes to standard error so that it cannot mix with results.
"""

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
from rowsolver.files.text import explaining_faults


class FunctionName(NamedTuple):
    """The two parts of FILE.py:FUNCTION."""

    file: str
    function: str


def function_name(text: str) -> FunctionName | None:
    """Return the parts of FILE.py:FUNCTION, or None if the text does not have that form."""
    file, _, function = text.rpartition(":")  # A Windows path has a colon too.
    return FunctionName(file, function) if file and function.isidentifier() else None


def file_in(text: str) -> str:
    """Return the FILE of FILE.py:FUNCTION, or "" if the text does not have that form."""
    return (function_name(text) or FunctionName("", "")).file


def load_function(path: Path, name: str) -> Callable[..., Any]:
    """Return the file's function of this name. The file is run again only if it has changed."""
    with explaining_faults(path):
        source = path.read_bytes()
    function: Callable[..., Any] | None = getattr(_run(path, source), name, None)
    if not callable(function):
        raise InputError(f"{path} has no function named {name!r}")
    return function


@lru_cache(maxsize=8)
def _run(path: Path, source: bytes) -> ModuleType:
    """Run the source as a module. It is not named after its file, as that could hide another."""
    module = ModuleType(f"_user_code_{zlib.crc32(source):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import the files beside it.
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {failure(error, path)}") from error
    return module


def failure(error: BaseException, path: Path) -> str:
    """Describe an error in the user's file, as in "mine.py, line 3: KeyError: 'q'".

    The line is the last one of that file that was running.
    """
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == path and frame.lineno]
    if isinstance(error, SyntaxError) and not lines:
        return f"{path.name}, line {error.lineno or 1}: SyntaxError: {error.msg}"
    place = f"{path.name}, line {lines[-1]}" if lines else path.name
    return f"{place}: {traceback.format_exception_only(error)[-1].strip()}"
