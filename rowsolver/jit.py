"""How kernels are compiled: numba, with a cache that can never break a run."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, so callers pass scratch arrays in. In return
# it counts no references, which would cost more than the search and make threads contend.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep its helpers in its file: the cache watches it."""
    compiled = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        try:
            compiled._cache = _SelfMendingCache(function)
        except RuntimeError:  # no cache folder is writable
            compiled._cache = _NoCache()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


@cache
def _say_once(message: str) -> None:
    logging.getLogger(__name__).info(message)


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> None:
        _say_once("Compiling the kernels; set NUMBA_CACHE_DIR to a writable folder to keep them.")


class _ChecksummedFile(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code can unpickle well and then crash, so each file ends in a checksum."""

    def _dump(self, content: Any) -> bytes:
        data: bytes = super()._dump(content)
        return data + zlib.crc32(data).to_bytes(4)

    def _load_data(self, name: str) -> Any:
        data = Path(self._data_path(name)).read_bytes()
        intact = zlib.crc32(data[:-4]).to_bytes(4) == data[-4:]
        return super()._load_data(name) if intact else None


class _SelfMendingCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file, but these two shape its code as well.
        shared = [Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "bits.py")]
        stamp = (self._impl.locator.get_source_stamp(), *map(zlib.crc32, shared))
        self._cache_file = _ChecksummedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first loads numba's whole library of functions, to compile with.
            compiled = self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _say_once("Compiling the kernels for first use; later runs start at once.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(signature, compiled)
