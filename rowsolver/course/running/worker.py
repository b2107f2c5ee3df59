"""The program that runs one hand-in, in its own process. It is started by its path.

It reads a job and then patterns from standard input, and reports on standard output, a JSON value
to a line. The hand-in gets neither stream: it reads nothing, and prints to standard error.
"""

import builtins
import codeop
import errno
import faulthandler
import importlib
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

LONGEST_TEXT = 200
CELL_MARK = "# %% The notebook's code cell "
STACK_FILE = "stack.txt"

Send = Callable[..., None]


def describe(error: BaseException, folder: Path) -> dict[str, Any]:
    kinds = {SyntaxError: "does not compile", SystemExit: "exited", MemoryError: "out of memory"}
    status = next((text for kind, text in kinds.items() if isinstance(error, kind)), "raised")
    try:
        message = str(error)
    except BaseException:
        message = "(its message cannot be shown)"
    if isinstance(error, EOFError) and message == "EOF when reading a line":
        status = "waited for input"
    places = [
        f"{Path(frame.f_code.co_filename).relative_to(folder).as_posix()}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if Path(frame.f_code.co_filename).is_relative_to(folder)
        and frame.f_code.co_filename != str(folder / "scrabblerun.py")
    ]
    return {
        "status": status,
        "detail": f"{type(error).__name__}: {message}"[:LONGEST_TEXT],
        "place": "".join(places[-1:])[:LONGEST_TEXT],
        "disk_full": isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT),
    }


class NoShell:
    """What IPython turns shell commands and magics into calls of. Only %time runs anything."""

    def __getattr__(self, name: str) -> Callable[..., list[str]]:
        return lambda *_, **__: []

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name != "time":
            return None
        try:
            code = compile(line, "%time", "eval")
        except SyntaxError:
            code = compile(line, "%time", "exec")
        return eval(code, caller.f_globals, caller.f_locals)


def load_hand_in(path: Path, function: str) -> ModuleType:
    """As in Jupyter, a notebook's cell that fails does not keep the next from running."""
    text = path.read_text("utf-8", "replace")
    if not text.startswith(CELL_MARK):
        return importlib.import_module(path.stem)
    module = sys.modules[path.stem] = ModuleType(path.stem)
    vars(builtins).update(get_ipython=NoShell, display=lambda *shown, **_: print(*shown))
    compiler, errors = codeop.Compile(), []
    for cell in text.split(CELL_MARK)[1:]:
        number, _, source = cell.partition("\n")
        try:
            exec(compiler(source, f"{path}, cell {number}", "exec"), vars(module))
        except (Exception, SystemExit) as error:
            print(f"Cell {number} failed: {type(error).__name__}")
            errors += [error] * (function in source)
    if errors and not hasattr(module, function):
        raise errors[0]
    return module


def play(tester: Any, patterns: Iterator[str], folder: Path, function: str, send: Send) -> None:
    words, scoring_f, lengths = tester.words, tester.scoring_f, (tester.minlen, tester.maxlen)
    hand_in = load_hand_in(folder / "scrabblerow.py", function)
    fill_words = getattr(hand_in, function)
    for name in ("author", "student_id"):
        try:
            send(text=str(getattr(hand_in, name)())[:LONGEST_TEXT])
        except Exception as error:
            send(**describe(error, folder))
    for pattern in patterns:
        began = time.process_time()
        try:
            fill = fill_words(pattern, words, scoring_f, *lengths)
        except Exception as error:  # as in the course, the round scores 0 and the run goes on
            send(**describe(error, folder), cpu=time.process_time() - began)
            continue
        cpu = time.process_time() - began
        if isinstance(fill, str):
            send(text=fill[: len(pattern) + LONGEST_TEXT], cpu=cpu)
        else:
            send(status="no string", detail=f"it returned {type(fill).__name__}", cpu=cpu)


def load_tester(job: dict[str, Any], folder: Path) -> Any:
    """Before any file of the student's can be imported in the place of ours."""
    before = list(sys.path)
    sys.path[:] = [job["tester_folder"], *before, job["package_folder"]]
    os.chdir(job["tester_folder"])
    tester = importlib.import_module("scrabblerun")
    os.chdir(folder)
    sys.path[:] = [str(folder), *(before if job["alone"] else sys.path[1:])]
    forgotten = ("rowsolver", "scrabblerun") if job["alone"] else ("rowsolver",)
    for name in [name for name in sys.modules if name.partition(".")[0] in forgotten]:
        del sys.modules[name]  # so that importing it shows
    return tester


def main() -> None:
    requests, reports = map(json.loads, os.fdopen(os.dup(0))), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    folder = Path.cwd()
    tester = load_tester(job := next(requests), folder)
    known, process = {*sys.modules, *sys.stdlib_module_names}, os.getpid()

    def send(**fields: Any) -> None:
        if os.getpid() != process:  # a child that the hand-in forked, and let run on
            os._exit(0)
        new = {name for name in sys.modules.keys() - known if "." not in name}
        known.update(sys.modules)
        files = {name: getattr(sys.modules[name], "__file__", None) for name in new}
        packages = [
            n for n, file in files.items() if file and not Path(file).is_relative_to(folder)
        ]
        reports.write(json.dumps({**fields, "packages": sorted(packages)[:100]}) + "\n")
        reports.flush()

    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if job["seconds"] < 1e6:  # only once the time is over: reading a running stack can crash
        stack = (folder.parent / STACK_FILE).open("w")
        faulthandler.dump_traceback_later(job["seconds"] + 0.1, file=stack)
    send(text="ready")
    try:
        play(tester, requests, folder, job["function"], send)
    except BaseException as error:
        send(**describe(error, folder), stopped=True)
    os._exit(0)  # without waiting for the hand-in's threads


if __name__ == "__main__":
    main()
