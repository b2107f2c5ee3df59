"""A notebook as the program that Jupyter would run, by IPython's own reading of its cells."""

import ast
import json
import warnings
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager

from rowsolver.course.hand_ins.archives import safe_name
from rowsolver.course.hand_ins.code import Program
from rowsolver.files.bundled import HAND_IN
from rowsolver.running.worker import CELL_MARK

_RUN_THEIR_CELL = ("time", "capture", "prun")


def notebook_program(text: str) -> Program:
    """Its cells, or else the file with `fill_words` that it writes."""
    cells, files = {}, dict[str, str]()
    for number, source in enumerate(_code_cells(text), 1):
        cell = _as_python(source)
        while (magic := _cell_magic(cell)) and magic[0] in _RUN_THEIR_CELL:
            cell = _as_python(magic[2])
        if magic and magic[0] in ("writefile", "file"):
            words = magic[1].split()
            flags, name = {w for w in words if w[0] == "-"}, [w for w in words if w[0] != "-"]
            path = " ".join(name).strip("\"'")
            path = safe_name(path).name if path.startswith(("/", "..")) else str(safe_name(path))
            files[path] = files.get(path, "") * bool(flags & {"-a", "--append"}) + magic[2]
        elif not magic:
            cells[number] = cell
    files = {name: content for name, content in files.items() if name.strip(".")}
    written = [name for name, content in files.items() if Program(content).has_fill_words]
    kept = {n: cell for n, cell in cells.items() if cell.tree}
    if not any(cell.has_fill_words for cell in kept.values()):  # then its error is the result
        kept = {n: cell for n, cell in cells.items() if cell.tree or cell.has_fill_words}
    whole = Program("".join(f"{CELL_MARK}{n}\n{cell.source}\n" for n, cell in kept.items()))
    if HAND_IN.name in written or (written and not whole.has_fill_words):
        return Program(files[HAND_IN.name if HAND_IN.name in written else written[-1]], files)
    notes = tuple(
        f"Code cell {n} has a fill_words that does not compile, so another counts."
        for n, cell in cells.items()
        if n not in kept and cell.has_fill_words
    )
    return Program(whole.source, files, notes)


def _code_cells(text: str) -> Iterator[str]:
    """Yield the source of each code cell. Before 2015, notebooks had worksheets and inputs."""
    notebook = json.loads(text)
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            if cell["cell_type"] == "code":
                source = cell["input" if "input" in cell else "source"]
                yield "".join(source).encode(errors="replace").decode()


def _as_python(source: str) -> Program:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Program(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
    except (SyntaxError, RuntimeError, ValueError):
        return Program(source)


def _cell_magic(cell: Program) -> list[str]:
    """Its name, the rest of its line and its body."""
    match cell.tree:
        case ast.Module([ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [*parts]))]):
            told = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            return told if len(told) == 3 else []
    return []
