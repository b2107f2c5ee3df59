"""How kernels are compiled: numba, with a cache that can never break a run."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, so callers pass scratch arrays in. In return
# it counts no references, which would cost more than the search and make threads contend.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_IMPORT = re.compile(rb"(?m)^(?:from|import) ([\w.]+)(?: import \(?([\w\s,]+))?")


def kernel(function: Function) -> Function:
    """Compile a function that only Python calls, and keep its machine code for the next run."""
    if numba.config.DISABLE_JIT:
        return function
    stamp = _source_stamp(function.__module__)
    try:
        from rowsolver.machine.quick_cache import use_quick_cache

        compiled = numba.njit(**_OPTIONS)(function)
        use_quick_cache(compiled, stamp)
    except (ImportError, AttributeError, TypeError):  # this numba lacks a private hook
        compiled = _with_public_cache(function, stamp)
    return cast(Function, compiled)


def entry_point(compiled: Function, *arguments: Any) -> Function:
    """The kernel for arguments of just these types, without the cost of telling them each time."""
    if not hasattr(compiled, "compile"):
        return compiled
    return cast(Function, compiled.compile(tuple(map(numba.typeof, arguments))))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def inlined(function: Function) -> Function:
    """As `helper`, for one that is tiny or has few callers. It compiles sooner."""
    return cast(Function, numba.njit(**_OPTIONS, inline="always")(function))


def routine(function: Function) -> Function:
    """As `helper`, for a long function that a kernel calls from several places."""
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True)(function))


def _with_public_cache(function: Callable[..., Any], stamp: int) -> Callable[..., Any]:
    function.__qualname__ += f"_{stamp:08x}"  # numba names the cache's files after it
    try:
        compiled = numba.njit(**_OPTIONS, cache=True)(function)
    except RuntimeError:  # no cache folder is writable
        compiled = numba.njit(**_OPTIONS)(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except Exception:  # kernels raise nothing, so the cache is damaged
            compiled.recompile()
            return compiled(*arguments)

    return call


@cache
def _source_stamp(module: str) -> int:
    """A checksum of the module and all of its package that it imports, directly or not.

    numba watches only a kernel's own file, but it compiles in constants and helpers from others.
    """
    packages = {module.partition(".")[0], "rowsolver"}
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources and name.partition(".")[0] in packages:
            sources[name] = Path(file).read_bytes()
            for parent, names in _IMPORT.findall(sources[name]):
                children = [b"%s.%s" % (parent, child) for child in re.findall(rb"\w+", names)]
                waiting += map(bytes.decode, [parent, *children])
    return zlib.crc32(b"".join(sources[name] for name in sorted(sources)))
