"""What can be told about a student's program by reading it. Nothing here runs it.

A `Program` says whether it has `fill_words`, what it imports and who signed it. A notebook is first
turned into the program that Jupyter would run. A `fingerprint` tells when two hand-ins are the same
program apart from names, comments and layout.
"""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from symtable import symtable

from rowsolver.course.people import Signature
from rowsolver.files.bundled import HAND_IN
from rowsolver.running.worker import CELL_MARK

FILL_WORDS = "fill_words"

# Python raises the last two for source that is nested too deeply.
_CANNOT_PARSE = SyntaxError, ValueError, RecursionError, MemoryError


class Program:
    """A program's source. It has either a syntax `tree` or a `syntax_error`."""

    tree: ast.Module | None = None
    syntax_error = ""

    # Only a notebook has these.
    written_files: Mapping[str, str] = {}  # the text of each file that its cells write
    notes: tuple[str, ...] = ()  # about cells that are left out

    def __init__(self, source: str = "") -> None:
        self.source = source
        try:
            self.tree = _parse(source)
        except _CANNOT_PARSE as error:
            self.syntax_error = f"{type(error).__name__}: {error}"

    @cached_property
    def has_fill_words(self) -> bool:
        """Whether it defines or imports `fill_words`, outside any class or other function."""
        if FILL_WORDS not in self.source:
            return False
        with suppress(*_CANNOT_PARSE), warnings.catch_warnings(action="ignore"):
            names = symtable(self.source, "", "exec")
            return FILL_WORDS in names.get_identifiers() and names.lookup(FILL_WORDS).is_local()
        # A program that does not compile can still be meant as the hand-in.
        return bool(re.search(r"(?m)^[ \t]*(def|from \S+ import) .*\bfill_words\b", self.source))

    @cached_property
    def imports(self) -> set[str]:
        """The top-level modules that it imports."""
        if not self.tree:
            return set(re.findall(r"(?m)^[ \t]*(?:from|import) (\w+)", self.source))
        modules = []
        for node in ast.walk(self.tree):
            match node:
                case ast.Import(aliases):
                    modules += [alias.name for alias in aliases]
                case ast.ImportFrom(str(module)):
                    modules.append(module)
        return {module.partition(".")[0] for module in modules}

    @cached_property
    def starred(self) -> set[str]:
        """The modules from which it imports everything, with `*`."""
        return set(re.findall(r"from +(\w+) +import +\*", self.source))

    @cached_property
    def quoted(self) -> set[str]:
        """The pieces of its strings that could be the names of files or folders that it opens."""
        return set(re.findall(r"""(?<=["'/])[^"'/\\\n]{1,250}(?=["'/\\])""", self.source))

    @cached_property
    def draws_unseeded(self) -> bool:
        """Whether it uses a random generator, and none of its calls gives a generator a seed."""
        if not self.tree or "random" not in self.source:
            return False
        generators, called = {"random"}, set()
        for node in ast.walk(self.tree):
            match node:
                case ast.ImportFrom("random", aliases):
                    generators.update(alias.asname or alias.name for alias in aliases)
                case ast.alias("random", str(other_name)):
                    generators.add(other_name)
                case ast.Call(function, arguments, keywords):
                    # For np.random.seed, these are "seed", "random" and "np".
                    names = [getattr(n, "attr", getattr(n, "id", "")) for n in ast.walk(function)]
                    is_seeder = names[0] in ("seed", "Random", "default_rng", "RandomState")
                    if is_seeder and (arguments or keywords):
                        return False
                    called.update(names)
        return bool(generators & called)

    @cached_property
    def signature(self) -> Signature:
        """What `author()` and `student_id()` return, if that is a literal or a constant's name."""
        values: dict[str, ast.expr | None] = {}
        for node in self.tree.body if self.tree else ():
            match node:
                case ast.Assign(
                    [ast.Name(name), *_], ast.Lambda(body=value) | value
                ) | ast.FunctionDef(name, body=[*_, ast.Return(ast.expr() | None as value)]):
                    values[name] = value

        def text_of(function: str) -> str:
            value = values.get(function)
            match values.get(value.id) if isinstance(value, ast.Name) else value:
                case ast.Constant(str() | int() as literal):
                    return str(literal)[:200]
            return ""

        return Signature(*map(text_of, Signature._fields))


def _parse(source: str | bytes) -> ast.Module:
    """Return the syntax tree, without showing the instructor Python's warnings about the code."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def safe_name(name: str) -> PurePosixPath:
    """Return a path from a student's notebook or archive as a relative one that any disk takes."""
    parts = re.split(r"[/\\]", re.sub(r'[\0-\x1f<>:"|?*]', "_", name))
    kept = (part.rstrip(". ").encode(errors="replace")[:250] for part in parts)
    return PurePosixPath(*(part.decode(errors="ignore") for part in kept))


# Notebooks


def notebook_program(text: str) -> Program:
    """Return the program in a notebook's JSON: its cells, or a hand-in that one of them writes."""
    cells, files = _read_cells(text)
    is_defined = any(cell.tree and cell.has_fill_words for cell in cells.values())
    source, notes = "", []
    for number, cell in cells.items():
        # A broken cell is left out, as Jupyter goes on after it. But if it has the only
        # fill_words, it stays, so that its error is what the student is told.
        if cell.tree or (cell.has_fill_words and not is_defined):
            source += f"{CELL_MARK}{number}\n{cell.source}\n"
        elif cell.has_fill_words:
            notes.append(
                f"Code cell {number} has a fill_words that does not compile, so another counts."
            )
    program = Program(source)
    program.notes = tuple(notes)

    written = [name for name, content in files.items() if Program(content).has_fill_words]
    if HAND_IN.name in written:
        program = Program(files[HAND_IN.name])
    elif written and not program.has_fill_words:
        program = Program(files[written[-1]])
    program.written_files = files
    return program


def _read_cells(text: str) -> tuple[dict[int, Program], dict[str, str]]:
    """Return the cells of Python by their numbers, and the files that other cells write."""
    cells, files = {}, dict[str, str]()
    for number, source in enumerate(_code_cells(text), 1):
        cell = _as_python(source)
        # These magics only measure or silence the Python in the rest of their cell.
        while (magic := _cell_magic(cell)) and magic[0] in ("time", "capture", "prun"):
            cell = _as_python(magic[2])
        match magic:
            case None:
                cells[number] = cell
            case "writefile" | "file", line, body:
                words = line.split()
                typed = " ".join(word for word in words if word[0] != "-").strip("\"'")
                path = safe_name(typed)
                name = path.name if typed.startswith(("/", "..")) else str(path)
                if "-a" in words or "--append" in words:
                    body = files.get(name, "") + body
                if path.name:
                    files[name] = body
    return cells, files


def _code_cells(text: str) -> Iterator[str]:
    """Yield the source of each code cell. Before 2015, notebooks had worksheets and inputs."""
    notebook = json.loads(text)
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            if cell["cell_type"] == "code":
                source = cell["input" if "input" in cell else "source"]
                yield "".join(source).encode(errors="replace").decode()


def _as_python(source: str) -> Program:
    """Return a cell as IPython rewrites it, with calls in place of magics and shell commands."""
    from IPython.core.inputtransformer2 import TransformerManager

    with suppress(SyntaxError, RuntimeError, ValueError), warnings.catch_warnings(action="ignore"):
        source = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    return Program(source)


def _cell_magic(cell: Program) -> tuple[str, str, str] | None:
    """Return the name, the rest of the first line and the body of a cell that began with `%%`."""
    match cell.tree:
        case ast.Module([ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), arguments))]):
            match arguments:
                case [ast.Constant(str(name)), ast.Constant(str(line)), ast.Constant(str(body))]:
                    return name, line, body
    return None


# Fingerprints. They are kept in saved results, so the way of making one must not change.

_RELEASED_FINGERPRINT = "1d0c0fa01f594eb3"  # of the hand-in that came with rowsolver 1.0.0
_NAME_FIELDS = ("id", "name", "arg", "attr", "asname", "module")


def fingerprint(files: Mapping[str, Path]) -> str | None:
    """Return a digest of a hand-in and the modules that it imports, or None if they do not compile.

    `files` has each file under the name that it is run by.
    """
    names, program = [HAND_IN.name], ast.Module([], [])
    try:
        for name in names:
            tree = _parse(files[name].read_bytes())
            program.body += tree.body
            for module in re.findall(r"(?:from|import) (\w+)", ast.unparse(tree)):
                if (helper := f"{module}.py") in files and helper not in names:
                    names.append(helper)
        _drop_what_does_not_run(program)
        _number_the_names(program, {name.removesuffix(".py") for name in names})
        text = ast.unparse(program).replace('"', "'")  # Pythons differ in their choice of quotes.
    except (KeyError, OSError, *_CANNOT_PARSE):
        return None
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


@cache
def own_fingerprints() -> set[str | None]:
    """Return the fingerprints of the hand-ins that rowsolver itself has given out."""
    return {_RELEASED_FINGERPRINT, fingerprint({HAND_IN.name: HAND_IN})}


def _drop_what_does_not_run(program: ast.Module) -> None:
    """Remove docstrings, type annotations, and the student's name and ID."""
    signing = [
        node
        for node in program.body
        if isinstance(node, ast.FunctionDef) and node.name in Signature._fields
    ]
    constants = {"AUTHOR", "STUDENT_ID"}
    constants.update(n.id for each in signing for n in ast.walk(each) if isinstance(n, ast.Name))

    def matters(node: ast.stmt) -> bool:
        match node:
            case ast.Assign([ast.Name(name), *_], ast.Constant()):
                return name not in constants
            case ast.Expr(ast.Constant()):
                return False
        return node not in signing

    for node in ast.walk(program):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            node.body = [*filter(matters, node.body)] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None


def _number_the_names(program: ast.Module, own: set[str]) -> None:
    """Replace each name that the student made up by a number, in the order of first use.

    `own` begins with the names of the student's modules, and gains the other names.
    """
    for node in ast.walk(program):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        is_defined = isinstance(node, ast.FunctionDef | ast.ClassDef | ast.arg | ast.ExceptHandler)
        if is_stored or is_defined:
            own.update(getattr(node, field, "") for field in _NAME_FIELDS)
        own.add(getattr(node, "asname", ""))
    numbers: dict[str, str] = {}

    def numbered(name: str) -> str:
        return numbers.setdefault(name, f"_{len(numbers)}")

    for node in ast.walk(program):
        for field in _NAME_FIELDS:
            if (name := getattr(node, field, "")) and name in own:
                setattr(node, field, numbered(name))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [*map(numbered, node.names)]
