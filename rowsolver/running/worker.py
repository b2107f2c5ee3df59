"""The program that runs one hand-in, in its own process. It is started by its path.

It reads a job and then requests from standard input, and reports on standard output, a JSON value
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
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

LONGEST_TEXT = 200
CELL_MARK = "# %% The notebook's code cell "
STACK_FILE = "stack.txt"
PROMPT = "input()"
_SAMPLE_EVERY = 0.01  # seconds

Report = dict[str, Any]


def own_line(frames: Iterable[tuple[FrameType, int]], folder: Path) -> str:
    """The first of the frames that is in the student's code, as in "helper.py, line 3"."""
    for frame, line in frames:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder) and file != folder / "scrabblerun.py":
            return f"{file.relative_to(folder).as_posix()}, line {line}"[:LONGEST_TEXT]
    return ""


def describe(error: BaseException, folder: Path) -> Report:
    kinds = {SyntaxError: "does not compile", SystemExit: "exited", MemoryError: "out of memory"}
    status = next((text for kind, text in kinds.items() if isinstance(error, kind)), "raised")
    try:
        message = str(error)
    except BaseException:
        message = "(its message cannot be shown)"
    if isinstance(error, EOFError) and message == "EOF when reading a line":
        status = "waited for input"
    return {
        "status": status,
        "detail": f"{type(error).__name__}: {message}"[:LONGEST_TEXT],
        "place": own_line(reversed([*traceback.walk_tb(error.__traceback__)]), folder),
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


class Seat:
    """The hand-in as the tester sees it: the same list and scoring go to every round."""

    def __init__(self, tester: Any, folder: Path, function: str) -> None:
        self._tester, self._folder, self._function = tester, folder, function
        self._whole_list, self._lengths = tester.words.copy(), (tester.minlen, tester.maxlen)
        self._files = set(folder.parent.rglob("*"))
        self._own_modules = {
            path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")
        } - {"scrabblerun"}

    def answer(self, request: dict[str, Any]) -> Report:
        if "words" in request:
            self._load(request["words"], request["lengths"] or self._lengths)
            return {"text": ""}
        try:
            if "call" in request:
                told = getattr(self._hand_in, request["call"])()
                return {"text": "" if told is None else str(told)[:LONGEST_TEXT]}
            pattern, tester = request["pattern"], self._tester
            fill = self._fill_words(pattern, self._words, tester.scoring_f, *self._played_lengths)
        except Exception as error:  # as in the course, the round scores 0 and the run goes on
            return describe(error, self._folder)
        if isinstance(fill, str):
            return {"text": fill[: len(pattern) + LONGEST_TEXT]}
        return {"status": "no string", "detail": f"it returned {type(fill).__name__}"}

    def _load(self, words: list[str] | None, lengths: tuple[int, int]) -> None:
        """As in a new process: what it cached is gone, and its helpers hide Python's modules."""
        for path in set(self._folder.parent.rglob("*")) - self._files:
            with suppress(OSError):
                path.unlink()
        for name in [name for name in sys.modules if name.partition(".")[0] in self._own_modules]:
            origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None)
            if origin not in ("built-in", "frozen"):  # no file hides these
                del sys.modules[name]
        if words is None:
            self._tester.words[:] = self._whole_list
        self._words = self._tester.words if words is None else words
        self._tester.minlen, self._tester.maxlen = self._played_lengths = lengths
        self._hand_in = load_hand_in(self._folder / "scrabblerow.py", self._function)
        self._fill_words = getattr(self._hand_in, self._function)


@contextmanager
def sampling(folder: Path, lines: Counter[str]) -> Iterator[None]:
    """Adds up the milliseconds that the student's lines take. Tracing would slow them down."""
    main_thread, done = threading.get_ident(), threading.Event()

    def sample() -> None:
        last = time.perf_counter()
        while not done.wait(_SAMPLE_EVERY):
            frames = traceback.walk_stack(sys._current_frames()[main_thread])
            lines[own_line(frames, folder)] += round(1000 * (time.perf_counter() - last))
            last = time.perf_counter()

    (sampler := threading.Thread(target=sample, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


def note_needs(folder: Path, needs: dict[str, str]) -> None:
    """From now on, note each prompt and each file that another computer would not have."""
    everywhere = str(folder.parent), sys.base_prefix, *sys.path, os.devnull, "/dev", "/proc", "/sys"
    common = tuple(os.path.normcase(os.path.realpath(each)) for each in everywhere)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "builtins.input":
            need = PROMPT
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            need = os.path.realpath(arguments[0])
            if os.path.normcase(need).startswith(common) or not Path(need).is_file():
                return
        else:
            return
        stack = [*traceback.walk_stack(sys._getframe())]
        is_ours = any(frame.f_globals.get("__name__") == "rowsolver.scoring" for frame, _ in stack)
        if len(needs) < 10 and not is_ours and (line := own_line(stack, folder)):
            needs.setdefault(need, line)

    sys.addaudithook(hear)


def load_tester(job: dict[str, Any], folder: Path) -> Any:
    """Before any file of the student's can be imported in the place of ours."""
    before = list(sys.path)
    sys.path[:] = [job["tester_folder"], *before, job["package_folder"]]
    os.chdir(job["tester_folder"])
    tester = importlib.import_module("scrabblerun")
    os.chdir(folder)
    sys.path[:] = [str(folder), *(sys.path[1:] if job["has_packages"] else before)]
    forgotten = ("rowsolver",) if job["has_tester"] else ("rowsolver", "scrabblerun")
    for name in [name for name in sys.modules if name.partition(".")[0] in forgotten]:
        del sys.modules[name]  # so that importing it shows
    return tester


def main() -> None:
    requests, reports = map(json.loads, os.fdopen(os.dup(0))), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    folder, job, needs = Path.cwd(), next(requests), dict[str, str]()
    stack = (folder.parent / STACK_FILE).open("w")
    seat = Seat(load_tester(job, folder), folder, job["function"])
    known, process = {*sys.modules, *sys.stdlib_module_names}, os.getpid()
    if not job["has_packages"]:
        note_needs(folder, needs)

    def send(**fields: Any) -> None:
        if os.getpid() != process:  # a child that the hand-in forked, and let run on
            os._exit(0)
        new = {name for name in sys.modules.keys() - known if "." not in name}
        known.update(sys.modules)
        files = {name: getattr(sys.modules[name], "__file__", None) for name in new}
        packages = [
            n for n, file in files.items() if file and not Path(file).is_relative_to(folder)
        ]
        reports.write(json.dumps({**fields, "needs": needs, "packages": sorted(packages)[:100]}))
        print(file=reports, flush=True)

    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    send(text="ready")
    try:
        for request in requests:
            # Only once the time is over: reading a running stack can crash.
            faulthandler.dump_traceback_later(max(0, request["seconds"]) + 0.05, file=stack)
            lines, began = Counter[str](), time.process_time()
            with sampling(folder, lines) if request.get("profiled") else nullcontext():
                report = seat.answer(request)
            cpu = time.process_time() - began
            if os.getpid() == process:  # in a forked child this would wait for ever
                faulthandler.cancel_dump_traceback_later()
            send(**report, cpu=cpu, lines=dict(lines.most_common(20)))
    except BaseException as error:
        send(**describe(error, folder), stopped=True)
    os._exit(0)  # without waiting for the hand-in's threads


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":  # a hand-in's own pool, which imports the tester for its scoring
    sys.path.append(str(Path(__file__).parents[2]))
