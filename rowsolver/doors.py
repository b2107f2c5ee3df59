"""Front doors whose names load on first use, so that a command imports only what it needs."""

import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def lazily(package: str) -> "Callable[[str], Any]":
    """A `__getattr__` for the names that a package imports under `if TYPE_CHECKING`."""

    def get(name: str) -> "Any":
        module = sys.modules[package]
        source = module.__loader__.get_source(package)  # type: ignore[union-attr]
        for statement in (
            source.partition("if TYPE_CHECKING:")[2].split("else:")[0].split("from ")[1:]
        ):
            home, _, *names = statement.translate(dict.fromkeys(b"(),", " ")).split()
            if name in names:
                vars(module)[name] = getattr(import_module(home), name)
                return vars(module)[name]
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get
