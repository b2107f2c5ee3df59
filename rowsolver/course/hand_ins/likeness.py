"""Telling when two hand-ins are one program, apart from names, comments and layout."""

import ast
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rowsolver.course.hand_ins.code import parse
from rowsolver.files.bundled import HAND_IN

_EARLIER_HAND_INS = {"1d0c0fa01f594eb3"}  # rowsolver 1.0.0's
_NAME_FIELDS = ("id", "name", "arg", "attr", "asname", "module")
_SIGNATURES = ("author", "student_id")


def fingerprint(files: Mapping[str, Path]) -> str | None:
    """Of the hand-in and the modules that it imports. None if it does not compile."""
    names, trees = [HAND_IN.name], []
    try:
        for name in names:
            trees.append(parse(files[name].read_bytes()))
            imported = re.findall(r"(?:from|import) (\w+)", ast.unparse(trees[-1]))
            names += [
                n for m in dict.fromkeys(imported) if (n := f"{m}.py") in files and n not in names
            ]
        program = ast.Module([statement for tree in trees for statement in tree.body], [])
        _drop_what_does_not_run(program)
        _number_the_names(program, {name.removesuffix(".py") for name in names})
        text = ast.unparse(program).replace('"', "'")  # Pythons differ in their choice of quotes
    except (KeyError, OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def is_rowsolvers_own(print_: str | None) -> bool:
    return print_ in _EARLIER_HAND_INS or print_ == _own()


@cache
def _own() -> str | None:
    return fingerprint({HAND_IN.name: HAND_IN})


def _drop_what_does_not_run(program: ast.Module) -> None:
    """Docstrings, type annotations, and the student's name and ID."""
    signed = [n for n in program.body if isinstance(n, ast.FunctionDef) and n.name in _SIGNATURES]
    constants = {n.id for each in signed for n in ast.walk(each) if isinstance(n, ast.Name)} | {
        "AUTHOR",
        "STUDENT_ID",
    }

    def matters(node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            return getattr(node.targets[0], "id", None) not in constants
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return not is_docstring and node not in signed

    for node in ast.walk(program):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            node.body = list(filter(matters, node.body)) or [ast.Pass()]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None


def _number_the_names(program: ast.Module, modules: set[str]) -> None:
    """Replace each name that the program itself made up by the order of its first use."""
    own = set(modules)
    for node in ast.walk(program):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_stored or isinstance(
            node, ast.FunctionDef | ast.ClassDef | ast.arg | ast.ExceptHandler
        ):
            own.update(getattr(node, field, "") for field in _NAME_FIELDS)
        own.add(getattr(node, "asname", ""))
    numbers: dict[str, str] = {}
    for node in ast.walk(program):
        for field in _NAME_FIELDS:
            if (name := getattr(node, field, "")) and name in own:
                setattr(node, field, numbers.setdefault(name, f"_{len(numbers)}"))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [numbers.setdefault(name, f"_{len(numbers)}") for name in node.names]
