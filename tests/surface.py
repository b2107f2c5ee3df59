"""What programs can rely on, as data: public names and signatures, flags, and JSON fields.

cases/released/surface-*.json is this module's output at each released commit.
"""

import importlib
import inspect

import typer

from rowsolver.cli import app_for

PUBLIC_MODULES = ["rowsolver", "rowsolver.batch", "rowsolver.board", "rowsolver.compare"]
PUBLIC_MODULES += ["rowsolver.course"]
JSON_COMMANDS = [
    "solve -a--",
    "solve xx",
    "check -a-- cats",
    "compare -a--",
    "batch",
    "submit --author A,B --student-id 1 --output mine",
    "grade mine --rounds 1",
    "words list",
    "board best empty CATS --top 1",
    "board score empty 8H CATS",
    "board score empty 8H XX",
    "board play",
]


def plain(default):
    if default is inspect.Parameter.empty:
        return "required"
    return repr(default) if isinstance(default, str | int | float | tuple | None) else "an object"


def parameters(thing):
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    return [[p.name, p.kind.name, plain(p.default)] for p in found]


def described(thing):
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing) if "typing" not in str(type(thing)) else []}
    return {
        "parameters": parameters(thing),
        "bases": [base.__name__ for base in thing.__mro__[1:]],
        "tuple": list(getattr(thing, "_fields", ())),
        "members": {
            name: parameters(member)
            for name, member in inspect.getmembers(thing)
            if not name.startswith("_") and not hasattr(tuple, name) and not hasattr(OSError, name)
        },
    }


def python_names():
    names = {name: importlib.import_module(name).__all__ for name in PUBLIC_MODULES}
    return {
        f"{module}.{name}": described(getattr(importlib.import_module(module), name))
        for module, listed in names.items()
        for name in listed
    }


def commands(group=None, path=()):
    group = group or typer.main.get_command(app_for([]))
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def flags():
    return {
        " ".join(path): {
            flag: str(parameter.default)
            for parameter in command.params
            for flag in parameter.opts
            if flag.startswith("--")
        }
        for path, command in commands()
    }
