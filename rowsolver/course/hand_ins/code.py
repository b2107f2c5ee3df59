"""What a student's program is, told by reading it. Nothing here runs it."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rowsolver.course.people import Signature

NEEDED = "fill_words"
_SEEDERS = ("seed", "Random", "default_rng", "RandomState")


@dataclass(frozen=True)
class Program:
    """A notebook may also write some `files`, and have cells that are left out, with `notes`."""

    source: str
    files: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @cached_property
    def _parsed(self) -> ast.Module | Exception:
        try:
            return parse(self.source)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return error

    @property
    def tree(self) -> ast.Module | None:
        return None if isinstance(self._parsed, Exception) else self._parsed

    @property
    def syntax_error(self) -> str:
        return "" if self.tree else f"{type(self._parsed).__name__}: {self._parsed}"

    @cached_property
    def has_fill_words(self) -> bool:
        """Whether it defines or imports the function, outside any class or other function."""
        if NEEDED not in self.source:
            return False
        if self.tree is None:
            return bool(re.search(rf"(?m)^[ \t]*(def|from \S+ import) .*\b{NEEDED}\b", self.source))
        return NEEDED in _names_bound(self.tree)

    @cached_property
    def imports(self) -> set[str]:
        """The top-level modules that it imports."""
        if self.tree is None:
            return set(re.findall(r"(?m)^[ \t]*(?:from|import) (\w+)", self.source))
        found = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module or "")
        return {name.partition(".")[0] for name in found}

    @cached_property
    def draws_unseeded(self) -> bool:
        """Whether it calls on a random generator, and no call gives one a seed."""
        nodes = [*ast.walk(self.tree)] if self.tree and "random" in self.source else []
        drawers = {"random"} | {
            alias.asname or alias.name
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if "random" in (alias.name, getattr(node, "module", ""))
        }
        calls = [(n, ast.unparse(n.func).split(".")) for n in nodes if isinstance(n, ast.Call)]
        is_seeded = any(names[-1] in _SEEDERS and (n.args or n.keywords) for n, names in calls)
        return not is_seeded and any(drawers.intersection(names) for _, names in calls)

    @cached_property
    def starred(self) -> set[str]:
        return set(re.findall(r"from +(\w+) +import +\*", self.source))

    @cached_property
    def quoted(self) -> set[str]:
        """What could be the names of files that it opens."""
        return set(re.findall(r"""(?<=["'/])[^"'/\\\n]{1,250}(?=["'/\\])""", self.source))

    @cached_property
    def signature(self) -> Signature:
        values: dict[str, ast.expr | None] = {}
        for node in self.tree.body if self.tree else ():
            if isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
                values[name.id] = (
                    node.value.body if isinstance(node.value, ast.Lambda) else node.value
                )
            elif isinstance(node, ast.FunctionDef) and isinstance(node.body[-1], ast.Return):
                values[node.name] = node.body[-1].value
        told = (values.get(name) for name in Signature._fields)
        known = (values.get(each.id) if isinstance(each, ast.Name) else each for each in told)
        texts = (each.value if isinstance(each, ast.Constant) else "" for each in known)
        return Signature(
            *(str(text)[:200] if isinstance(text, str | int) else "" for text in texts)
        )


def parse(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _names_bound(tree: ast.Module) -> Iterator[str]:
    waiting: list[ast.AST] = [tree]  # not recursion: each elif is one level deeper
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple):
            waiting += ast.iter_child_nodes(node)
