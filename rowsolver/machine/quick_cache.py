"""A cache for kernels that starts sooner than numba's own, by way of numba's private classes.

It is only a speed-up. Where a hook is missing, jit.py uses numba's public cache instead.
"""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache


def use_quick_cache(compiled: Any, stamp: int) -> None:
    """Give a numba function this cache. Raises AttributeError or TypeError if a hook is gone."""
    for owner, hooks in (
        (compiled, ["_cache"]),
        (FunctionCache, ["_load_overload", "flush"]),
        (IndexDataCacheFile, ["_dump", "_load_data", "_data_path"]),
    ):
        for hook in hooks:
            getattr(owner, hook)
    try:
        compiled._cache = _SelfMendingCache(compiled.py_func, stamp)
    except RuntimeError:  # no cache folder is writable
        compiled._cache = _NoCache()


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
    def __init__(self, function: Callable[..., Any], stamp: int) -> None:
        super().__init__(function)
        if "_cache_file" not in vars(self):
            raise AttributeError("_cache_file")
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
