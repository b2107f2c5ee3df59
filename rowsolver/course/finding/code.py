"""What a student's file is, told by reading it. Nothing here runs it."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from rowsolver.course.finding.names import without_copy_mark
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

_LONGEST_SOURCE = 50_000_000  # characters; a notebook may hold pictures
_NEEDED = "fill_words"


@dataclass(frozen=True)
class File:
    """`name` is the student's own, `path` where it lies now, and `shown` where it came from."""

    name: PurePosixPath
    path: Path
    shown: str
    upload: int = 0

    @property
    def module(self) -> str:
        """The name that it would be imported by."""
        return without_copy_mark(self.name.name)[0].partition(".")[0]

    @property
    def is_named_hand_in(self) -> bool:
        return self.module.lower() == "scrabblerow"

    @property
    def is_ours(self) -> bool:
        """A copy of the tester or of the word list."""
        plain = without_copy_mark(self.name.name)[0].lower()
        return plain in ("scrabblerun.py", "words_sorted.txt") and not self.has_fill_words

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.name.name.lower()

    @property
    def is_code(self) -> bool:
        is_named_so = bool(re.search(r"(?i)\.pyw?\b", self.name.name)) or self.is_notebook
        return is_named_so or (self.has_fill_words and self.tree is not None)

    @cached_property
    def source(self) -> str:
        """Its Python, or nothing if it cannot be read as text."""
        try:
            text = read_text(self.path, _LONGEST_SOURCE)
        except InputError:
            return ""
        return _notebook_source(text) if self.is_notebook else text

    @cached_property
    def tree(self) -> ast.Module | None:
        return None if self.syntax_error else parse(self.source)

    @cached_property
    def syntax_error(self) -> str:
        try:
            parse(self.source)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return f"{type(error).__name__}: {error}".replace("<unknown>", self.name.name)
        return ""

    @cached_property
    def has_fill_words(self) -> bool:
        """Whether it defines or imports the function, outside any class or other function."""
        if _NEEDED not in self.source:
            return False
        if self.tree is None:
            return bool(re.search(rf"(?m)^\s*(def|from .* import) .*\b{_NEEDED}\b", self.source))
        return _NEEDED in _names_bound(self.tree)

    @cached_property
    def imports(self) -> set[str]:
        """The top-level modules that it imports."""
        if self.tree is None:
            return set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", self.source))
        found = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module or "")
        return {name.partition(".")[0] for name in found}


def parse(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _names_bound(node: ast.AST) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield child.name
        elif isinstance(child, ast.alias):
            yield child.asname or child.name
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, ast.expr) or isinstance(child, ast.Tuple):
            yield from _names_bound(child)


def _notebook_source(text: str) -> str:
    """The code cells, one after another, less the lines that only a notebook understands."""
    try:
        cells = [
            "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    saved = [cell for cell in cells if re.match(r"\s*%%(write)?file\b", cell) and _NEEDED in cell]
    python = [c for c in cells if not re.match(r"\s*%%(?!time\b|capture\b)", c)]
    return "\n\n".join(map(_without_magic, saved[-1:] or python)) + "\n"


def _without_magic(cell: str) -> str:
    try:
        parse(cell)
    except (SyntaxError, ValueError):  # only then: a line of Python may begin with % too
        return re.sub(r"(?m)^([ \t]*)(?=%+\w|!\s*[^=\s]|pip install|\w+\?$)", r"\1pass  # ", cell)
    return cell
