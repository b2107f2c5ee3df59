"""How kernels are compiled with numba, and how their machine code is kept for the next run.

A *kernel* is a compiled function that Python calls. It sees only arrays and numbers.

Each kernel's machine code is one file, which begins with a checksum of that code and of all the
source that it was made from. So a file that is stale, damaged or half written never matches, and
the kernel is simply compiled again. numba's own cache cannot promise that: it watches only one
source file, and it keeps an index apart from the code, which may come to point at old code.
"""

import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, so callers pass working arrays in. In return
# it counts no references, which would cost more than the search and make threads contend.
_compile = partial(numba.njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
_IMPORT = re.compile(rb"(?m)^(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?")
_CHECKSUM_BYTES = 32

COMPILED_MODULES = set[str]()  # These had a kernel that this process did not find in the cache.


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code for the next run."""
    compiled = _compile()(function)
    if not numba.config.DISABLE_JIT:
        try:
            compiled._cache = _KernelCache(function)
        except RuntimeError:  # No folder for the cache is writable.
            _say_once(
                "Compiling the kernels; set NUMBA_CACHE_DIR to a writable folder to keep them."
            )
    return cast(Function, compiled)


def with_fixed_types(compiled: Function) -> Function:
    """Speed up calls of a kernel whose arguments always have the types of its first call.

    numba works out the types anew for every call. With many arrays in a tuple, that takes longer
    than filling a row.
    """
    machine_code: Any = compiled if numba.config.DISABLE_JIT else None

    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if not machine_code:
            machine_code = cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))
        return machine_code(*arguments)

    return cast(Function, call)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. Its code is copied into each caller."""
    compiled = _compile(no_cpython_wrapper=True, forceinline=True)(function)
    # numba would compile it again for each constant that it is called with. LLVM sees those anyway.
    if template := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda types, named: template((*map(unliteral, types),), named)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Do as `helper` does, for a function that is tiny or has few callers. It compiles sooner."""
    return cast(Function, _compile(inline="always")(function))


def routine(function: Function) -> Function:
    """Compile a long function once, for a kernel that calls it from several places."""
    return cast(Function, _compile(no_cpython_wrapper=True)(function))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """The saved machine code of one kernel. numba chooses the folder.

    Whatever goes wrong here, such as a full disk or a numba that has renamed one of these private
    methods, only means that the kernel is compiled again.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._module, self._sources = function.__module__, sources_of(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the saved kernel for these types of argument, or None if it must be compiled."""
        with suppress(Exception):
            saved = self._file(signature, context.codegen()).read_bytes()
            code = saved[_CHECKSUM_BYTES:]
            if saved.startswith(self._checksum(code)):
                return self._impl.rebuild(context, pickle.loads(code))
        COMPILED_MODULES.add(self._module)
        _say_once("Compiling the kernels for first use; later runs start at once.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if self._impl.check_cachable(compiled):
                code = dumps(self._impl.reduce(compiled))
                self._file(signature, compiled.codegen).write_bytes(self._checksum(code) + code)

    def _file(self, signature: Any, codegen: Any) -> Path:
        """Each signature, kind of processor and version of numba has a file of its own."""
        target = repr((signature, codegen.magic_tuple(), numba.__version__))
        name = hashlib.sha256(target.encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{name}.nbc")

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(b"".join([*self._sources.values(), code])).digest()


@cache
def _say_once(message: str) -> None:
    logging.getLogger(__name__).info(message)


@cache
def sources_of(module: str) -> dict[str, bytes]:
    """Return the source of a module and all of its package that it imports, directly or not.

    A kernel has the constants and helpers of those other modules compiled into it.
    """
    packages = module.partition(".")[0], "rowsolver"
    sources: dict[str, bytes] = {}
    waiting = [module]
    for name in waiting:
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources and name.startswith(packages):
            sources[name] = Path(file).read_bytes()
            for parent, names in _IMPORT.findall(sources[name]):
                children = [b"%s.%s" % (parent, child) for child in re.findall(rb"\w+", names)]
                waiting += map(bytes.decode, [parent, *children])
    return sources
