"""The program that runs one hand-in, in a process of its own. The driver starts it by its path.

It reads a job from standard input, and then requests. For each it writes a report to standard
output. All of these are JSON, one to a line. The hand-in gets neither stream: its input is empty,
and what it prints goes to standard error.

The current folder has the student's files. The folder above it is the *home*, which has a copy of
the tester and the word list that the student's files cannot hide.
"""

import builtins
import codeop
import errno
import faulthandler
import importlib
import json
import linecache
import os
import runpy
import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

LONGEST_TEXT = 200  # The hand-in's own texts are cut to so many characters.
CELL_MARK = "# %% The notebook's code cell "  # In a notebook's code, each cell begins with this.
STACK_FILE = "stack.txt"  # where the hand-in was when its time ran out
_WATCH_FILE = "watch.json"  # the audit hook's settings, for processes that the hand-in starts
_SAMPLE_EVERY = 0.01  # seconds
_STATUSES = {SyntaxError: "does not compile", SystemExit: "exited", MemoryError: "out of memory"}

Report = dict[str, Any]
# The hand-in must not find rowsolver imported, so the file beside this one is run by its path.
confinement = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("confinement.py"))))


def describe(error: BaseException, folder: Path) -> Report:
    """Return the report of an exception in the hand-in, whose files are in `folder`."""
    status = next((text for kind, text in _STATUSES.items() if isinstance(error, kind)), "raised")
    try:
        message = str(error)
    except BaseException:
        message = "(its message cannot be shown)"
    if isinstance(error, EOFError) and message == "EOF when reading a line":
        status = "waited for input"
    place = confinement.own_line(reversed([*traceback.walk_tb(error.__traceback__)]), folder)
    file, _, line = place.rpartition(", line ")
    code = linecache.getline(str(folder / file), int(line or 0)).strip()
    trouble = status, f"{type(error).__name__}: {message}", place, code
    return {
        "trouble": [text[:LONGEST_TEXT] for text in trouble],
        "disk_full": isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT),
    }


class NoShell:
    """Stands in for IPython, which a notebook's shell commands and magics call.

    Only %time runs anything.
    """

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
    """Import the hand-in at `path`, which should define `function`.

    A notebook's code is run cell by cell. As in Jupyter, a cell that fails does not keep the next
    from running. Its error is raised only if that may be why the function is missing.
    """
    text = path.read_text("utf-8", "replace")
    if not text.startswith(CELL_MARK):
        return importlib.import_module(path.stem)
    module = sys.modules[path.stem] = ModuleType(path.stem)
    vars(builtins).update(get_ipython=NoShell, display=lambda *shown, **_: print(*shown))
    compiler, errors = codeop.Compile(), []
    for cell in text.split(CELL_MARK)[1:]:
        number, _, source = cell.partition("\n")
        name = f"{path}, cell {number}"
        linecache.cache[name] = 0, None, source.split("\n"), name
        try:
            exec(compiler(source, name, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            print(f"Cell {number} failed: {type(error).__name__}")
            if function in source:
                errors.append(error)
    if errors and not hasattr(module, function):
        raise errors[0]
    return module


class Caller:
    """Calls the hand-in as the tester does: the same list and scoring go to every round.

    `tester` is the module scrabblerun, `folder` has the student's files, and `function` is the name
    of the one that fills a row.
    """

    def __init__(self, tester: Any, folder: Path, function: str) -> None:
        self._tester, self._folder, self._function = tester, folder, function
        self._whole_list = tester.words.copy()
        self._first_files = set(folder.parent.rglob("*"))
        self._own_modules = {
            path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")
        } - {"scrabblerun"}

    def answer(self, request: dict[str, Any]) -> Report:
        """Carry out one of the driver's requests, and return its report."""
        if "words" in request:
            self._load(request["words"], request["lengths"])
            return {"text": ""}
        try:
            if "call" in request:
                name = getattr(self._hand_in, request["call"])()
                return {"text": "" if name is None else str(name)[:LONGEST_TEXT]}
            fill = self._fill_words(request["pattern"], *self._arguments)
        except Exception as error:  # As in the course, the round scores 0 and the run goes on.
            return describe(error, self._folder)
        if not isinstance(fill, str):
            return {"trouble": ["no string", f"it returned {type(fill).__name__}"]}
        return {
            "text": fill[: len(request["pattern"]) + LONGEST_TEXT],
            "changed_words": len(self._arguments[0]) != self._word_count,
        }

    def _load(self, words: list[str] | None, lengths: tuple[int, int]) -> None:
        """Import the hand-in as a new process would, for these words or else the whole list.

        So the files that it has written are removed, and its modules are forgotten. So are those of
        Python's that have the same names, since the student's files must hide them.
        """
        for path in set(self._folder.parent.rglob("*")) - self._first_files:
            with suppress(OSError):
                path.unlink()
        for name in [name for name in sys.modules if name.partition(".")[0] in self._own_modules]:
            origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None)
            if origin not in ("built-in", "frozen"):  # No file hides these.
                del sys.modules[name]
        if words is None:
            words = self._tester.words
            words[:] = self._whole_list
        self._tester.minlen, self._tester.maxlen = lengths
        self._arguments = words, self._tester._scoring_function(), *lengths
        self._word_count = len(words)
        self._hand_in = load_hand_in(self._folder / "scrabblerow.py", self._function)
        self._fill_words = getattr(self._hand_in, self._function)


@contextmanager
def sampling(folder: Path, lines: Counter[str]) -> Iterator[None]:
    """Add to `lines` the seconds that the block spends on each line of the files in `folder`.

    A second thread looks at the running line now and then, since tracing would slow it down.
    """
    main_thread, done = threading.get_ident(), threading.Event()

    def sample() -> None:
        last = time.perf_counter()
        while not done.wait(_SAMPLE_EVERY):
            frames = traceback.walk_stack(sys._current_frames()[main_thread])
            lines[confinement.own_line(frames, folder)] += time.perf_counter() - last  # type: ignore[assignment]
            last = time.perf_counter()

    (sampler := threading.Thread(target=sample, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


def set_up(job: dict[str, Any], folder: Path) -> Any:
    """Import the tester, put the student's `folder` on the path, and confine this process.

    The tester comes first, so that no file of the student's can stand in for one that it imports.
    It is returned.
    """
    home, own_path, before = folder.parent, sys.path.copy(), set(sys.modules)
    sys.path[:] = [str(home), *own_path, *job["graders_path"]]  # A scoring may need packages.
    with chdir(home):
        tester = importlib.import_module("scrabblerun")
    # Packages that the tester imported are forgotten, so that it shows if the hand-in needs them.
    for name in sys.modules.keys() - before - {"scrabblerun" if job["has_tester"] else ""}:
        if name.partition(".")[0] not in sys.stdlib_module_names:
            del sys.modules[name]
    readable = confinement.readable_paths(job["readable"])
    if job["is_confined"]:
        own_path = [each for each in own_path if confinement.is_within(each, readable)]
    sys.path[:] = [str(folder), *own_path]
    if not sys.flags.no_site:
        # It may use packages, but rowsolver's may be in a folder that is not to be read: a clone.
        specs = {"rowsolver": PathFinder.find_spec("rowsolver", [str(Path(__file__).parents[2])])}
        sys.meta_path.insert(0, SimpleNamespace(find_spec=lambda name, *_: specs.get(name)))
    (home / _WATCH_FILE).write_text(json.dumps([readable, job["is_confined"]]))
    (home / confinement.NEEDS_FILE).touch()
    if job["landlock"]:
        confinement.lock_in(home, readable, job["landlock"])
    start_watching()
    return tester


def start_watching() -> None:
    """Install the audit hook in this process, with the settings that `set_up` has written."""
    home = Path(os.environ["HOME"])
    confinement.watch(home, *json.loads((home / _WATCH_FILE).read_text()))


def main() -> None:
    """Answer the driver's requests, until they end or the hand-in stops the program."""
    requests = map(json.loads, os.fdopen(os.dup(0)))
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    folder = Path.cwd()
    job = next(requests)
    stack = (folder.parent / STACK_FILE).open("w")
    caller = Caller(set_up(job, folder), folder, job["function"])
    known_modules = {*sys.modules, *sys.stdlib_module_names}
    process = os.getpid()

    def is_package(name: str) -> bool:
        file = "." not in name and getattr(sys.modules[name], "__file__", None)
        return bool(file and not Path(file).is_relative_to(folder))

    def send(**fields: Any) -> None:
        if os.getpid() != process:  # This is a child that the hand-in forked, and let run on.
            os._exit(0)
        faulthandler.cancel_dump_traceback_later()
        packages = sorted(filter(is_package, sys.modules.keys() - known_modules))
        known_modules.update(sys.modules)
        print(json.dumps({**fields, "packages": packages[:100]}), file=reports, flush=True)

    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    send(text="")
    try:
        for request in requests:
            # This notes the running line only once the time is over, since it can cause a crash.
            faulthandler.dump_traceback_later(request["seconds"] + 0.05, file=stack)
            lines: Counter[str] = Counter()
            began = time.process_time()
            with sampling(folder, lines) if request.get("profiled") else nullcontext():
                report = caller.answer(request)
            send(**report, cpu=time.process_time() - began, lines=lines.most_common(20))
    except BaseException as error:
        send(**describe(error, folder), stopped=True)
    os._exit(0)  # A normal exit would wait for the hand-in's threads.


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":  # This is a new process of the hand-in's own pool.
    start_watching()
