"""Driving a hand-in: starting it in a fresh folder, sending it requests, and enforcing its limits.

    with (
        closing(Workspace(tester)) as workspace,
        closing(Driver(workspace, files, name, surroundings)) as driver,
    ):
        driver.load(seconds=60)
        reply = driver.fill("-a----u--", seconds=5)

The hand-in runs inside worker.py. Whatever it does, a request gives a Reply. If it can answer no
more, its process is ended, and the next `load` starts another. Only a failure of the grader's own
raises an exception, which is NotGraded.
"""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from enum import Enum, StrEnum
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory, mkdtemp
from threading import Event, Thread
from typing import IO, NamedTuple

from rowsolver import limits
from rowsolver.files import bundled
from rowsolver.files.catalog import COURSE_FILE
from rowsolver.files.wordlist import WordList
from rowsolver.rules import Rules
from rowsolver.running import confinement
from rowsolver.running.processes import (
    MARK,
    Clock,
    Watchdog,
    holds_more_than,
    kill_family,
    kill_marked,
)
from rowsolver.running.worker import STACK_FILE
from rowsolver.scoring import FileFunction
from rowsolver.seeded import Settings


class Status(StrEnum):
    """How a request to a hand-in ended. The values are printed, and saved with results."""

    OK = "ok"
    # The round scores 0, and the run goes on.
    RAISED = "raised"
    NO_STRING = "no string"
    WAITED_FOR_INPUT = "waited for input"
    # The run stops.
    EXITED = "exited"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"
    FLOODED_OUTPUT = "flooded output"  # only in results that earlier releases saved
    FILLED_THE_DISK = "filled the disk"
    # No round is played.
    DOES_NOT_COMPILE = "does not compile"
    NO_HAND_IN = "no hand-in"
    UNREADABLE = "unreadable"
    # The grader itself failed, so there is no total.
    NOT_GRADED = "not graded"


@dataclass(frozen=True)
class Trouble:
    """Why a hand-in gave no answer.

    `detail` is the error's message, or else ours. If the student's line is known, `place` names it,
    as in "helper.py, line 3", and `code` is its text.
    """

    status: Status
    detail: str = ""
    place: str = ""
    code: str = ""

    @property
    def cause(self) -> str:
        """The detail, followed by the place if there is one."""
        return f"{self.detail}, in {self.place}" if self.place else self.detail

    def __str__(self) -> str:
        return f"{self.status} ({self.cause})" if self.cause else str(self.status)


Answer = str | Trouble


class NotGraded(Exception):
    """The grader failed, through no fault of the hand-in's. The message says how."""


WORKER = Path(__file__).with_name("worker.py")
DISK_MEGABYTES = 1000
START_UP_SECONDS = 120  # for the worker to read the words, which is not the hand-in's time
CHANGES_WORDS = "changes the list `words`"  # This is noted among a driver's `needs`.
_PRINTED_BYTES = 2000
_PRINTED_LINES = 20
_LOOK_EVERY = 0.02  # seconds
_LONGEST_REPORT = 12 * limits.ROW_CELLS + 50_000  # JSON can take 12 characters for one.
_WINDOWS_CRASHES = 0xC0000000  # exit statuses from here on, such as an access violation
# A confined hand-in is told only these of the grader's variables. Python needs them to start.
_PASSED_ON = (
    "PATH LANG LC_ALL LC_CTYPE TZ SYSTEMROOT WINDIR LD_LIBRARY_PATH PYTHONHOME PYTHONNOUSERSITE"
)


class Allowance(NamedTuple):
    """The time that a hand-in may take for a whole run, and the memory that it may hold."""

    seconds: float
    megabytes: int


@dataclass(frozen=True)
class Tester:
    """How the course's tester is set, and what it allows a hand-in."""

    words: WordList
    rules: Rules
    seed: int
    settings: Settings
    allowance: Allowance

    def source(self) -> str:
        """Return scrabblerun.py, with these settings edited in as a student would."""
        source, rules = bundled.TESTER.read_text("utf-8"), self.rules
        settings = {
            **asdict(self.settings),
            "seed": self.seed,
            "minlen": rules.minlen,
            "maxlen": rules.maxlen,
            "scoring": rules.score.full_name,
            "ban": sorted(filter(self.words.__contains__, rules.banned)),
            "letter_values": rules.alphabet.value_of,
        }
        for name, value in settings.items():
            source = bundled.with_constant(source, name, value)
        return source


class Surroundings(Enum):
    """What a hand-in finds around it."""

    NOTHING = "an empty folder"
    COURSE = "the tester and its word list, and no packages"
    OPEN = "those two, and whatever is installed here"
    CONFINED = "the same, but it can reach nothing else"


class Reply(NamedTuple):
    """The answer to one request, and what it cost. An import that went well answers ""."""

    answer: Answer
    seconds: float  # what the hand-in is charged
    busy_lines: Mapping[str, float] = {}  # the seconds of each line, if the request was profiled
    cpu_seconds: float = 0.0  # of the worker's own process, if it got so far as to report


class Workspace:
    """What the drivers of one run share: the tester's files, a scratch folder and a watchdog.

    Each hand-in gets a fresh folder inside `scratch`, which is made here if none is given. Set the
    event `stop` to end the hand-ins that other threads are waiting for. Call `close` when done.
    """

    def __init__(self, tester: Tester, scratch: Path | None = None) -> None:
        self.tester = tester
        self.stop = Event()
        self.tester_files = {
            COURSE_FILE: "\n".join([*tester.words, ""]),
            bundled.TESTER.name: tester.source(),
        }
        self._is_own_scratch = not scratch
        self.scratch = scratch or Path(mkdtemp(prefix="rowsolver-"))
        self.watchdog = Watchdog(self.scratch)

    def close(self) -> None:
        """End the watchdog, and remove the scratch folder if it was made here."""
        self.watchdog.close()
        if self._is_own_scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)


class _Stopped(Exception):
    """The hand-in can answer no more. The arguments are the fields of a Trouble."""


class Driver:
    """Runs one hand-in, in the given `surroundings`.

    `files` are copied to its folder, each under the name that is its key. The one that is called
    scrabblerow.py is imported, and its `function` fills the rows. Messages call that file
    `own_name`, as the student does.

    Each request takes the `seconds` after which the hand-in is stopped. If it is `profiled`, the
    reply tells which lines took the time.
    """

    def __init__(
        self,
        workspace: Workspace,
        files: Mapping[str, Path],
        own_name: str,
        surroundings: Surroundings,
        function: str = "fill_words",
    ) -> None:
        self._workspace, self._files, self._own_name = workspace, files, own_name
        self._surroundings = surroundings
        self._function = function
        self._clean_up = ExitStack()
        self.is_running = False
        self.is_confined = surroundings == Surroundings.CONFINED
        self.packages: set[str] = set()  # what it has imported beyond Python's own modules
        self.needs: dict[str, str] = {}  # what confinement.py has noted, each with its line
        self.hash_seed = 0  # This decides the order of a set in its next process.

    def load(
        self,
        seconds: float,
        words: Sequence[str] | None = None,
        lengths: tuple[int, int] | None = None,
        profiled: bool = False,
    ) -> Reply:
        """Import the hand-in afresh, in a new process if none is running.

        `words` replace the tester's list, and `lengths` its minlen and maxlen.
        """
        if not self.is_running:
            self._start()
        rules = self._workspace.tester.rules
        lengths = lengths or (rules.minlen, rules.maxlen)
        return self._ask(seconds, words=words, lengths=lengths, profiled=profiled)

    def call(self, name: str, seconds: float) -> Reply:
        """Call the function of that name, which is `author` or `student_id`."""
        return self._ask(seconds, call=name)

    def fill(self, pattern: str, seconds: float, profiled: bool = False) -> Reply:
        """Have the hand-in fill a pattern."""
        return self._ask(seconds, pattern=pattern, profiled=profiled)

    def printed(self) -> str:
        """Return the last lines that the hand-in has printed."""
        time.sleep(_LOOK_EVERY)  # This lets the thread that reads them catch up.
        lines = self._printed.decode(errors="replace").splitlines()[-_PRINTED_LINES:]
        return "\n".join(lines).replace(f"{self._folder}{os.sep}", "")

    def close(self) -> None:
        """End the hand-in's processes, and remove its folder."""
        self.is_running = False
        self._clean_up.close()

    def _start(self) -> None:
        """Start a worker in a fresh folder, and wait until it has read the words."""
        workspace, around = self._workspace, self._surroundings
        has_tester = around != Surroundings.NOTHING
        temporary = TemporaryDirectory("", "", workspace.scratch, ignore_cleanup_errors=True)
        self._home = home = Path(self._clean_up.enter_context(temporary)).resolve()
        self._folder = folder = home / confinement.HAND_IN_FOLDER
        for name, path in self._files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        for name, text in workspace.tester_files.items():
            for place in [home, folder] if has_tester else [home]:
                (place / name).write_bytes(text.encode())

        has_packages = around in (Surroundings.OPEN, Surroundings.CONFINED)
        mark = workspace.watchdog.mark + uuid.uuid4().hex
        self._process = process = subprocess.Popen(
            [sys.executable, "-PB" if has_packages else "-PBS", WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="latin-1",  # Reports are ASCII, and this can read any stray byte.
            cwd=folder,
            env=self._environment(mark),
            start_new_session=True,  # Our Ctrl-C must not be taken for a failure of the hand-in's.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        workspace.watchdog.toggle(process.pid)
        self._clean_up.callback(self._end, process, mark)
        self._reports: SimpleQueue[str] = SimpleQueue()
        self._printed = b""
        self._next_memory_look = self._next_disk_look = 0.0
        self.clock = Clock(process.pid)
        Thread(target=_read_reports, args=(process.stdout, self._reports), daemon=True).start()
        Thread(target=self._read_printed, args=[process.stderr], daemon=True).start()

        scoring = workspace.tester.rules.score
        readable = [str(WORKER.parents[1])]
        if isinstance(scoring, FileFunction):
            readable.append(str(scoring.path))
        failure = self._ask(
            START_UP_SECONDS,
            function=self._function,
            graders_path=[*map(os.path.abspath, sys.path), str(bundled.PACKAGE_FOLDER)],
            readable=readable,
            has_tester=has_tester,
            is_confined=self.is_confined,
            landlock=self.is_confined and confinement.landlock_version(),
        ).answer
        if failure:
            cause = self.printed().rpartition("\n")[2] or failure
            raise NotGraded(f"the grader's worker did not start: {cause}")
        # Only now do the hand-in's time and the limit on its memory begin.
        self.is_running = True
        self.clock = Clock(process.pid)

    def _environment(self, mark: str) -> dict[str, str]:
        """Return the worker's environment variables.

        The grader's own settings must not change a result, and what one hand-in writes to its home
        or temporary folder must not be there for the next.
        """
        is_open = self._surroundings == Surroundings.OPEN
        kept = {
            name: value
            for name, value in os.environ.items()
            if name in _PASSED_ON.split()
            or (is_open and not re.match("PYTHON(?!PATH)|ROWSOLVER", name))
        }
        return {
            **kept,
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(self._home)),
            MARK: mark,
            "PYTHONHASHSEED": str(self.hash_seed),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "PYTHONUTF8": "1",
        }

    def _end(self, process: subprocess.Popen[str], mark: str) -> None:
        kill_family(process.pid)
        with suppress(OSError):
            process.stdin.close()  # type: ignore[union-attr]
        process.wait()
        self._workspace.watchdog.toggle(process.pid)
        kill_marked(mark)

    def _ask(self, seconds: float, **request: object) -> Reply:
        """Send the worker a request, and return its reply or the reason why none came."""
        self.clock.start()
        request["seconds"] = min(max(0, seconds), 1e6)
        with suppress(OSError):  # A worker that has died is reported below.
            print(json.dumps(request), file=self._process.stdin, flush=True)
        try:
            return self._as_reply(self._next_report(seconds))
        except _Stopped as stop:
            reply = Reply(self._trouble(*stop.args), self.clock.stop())
        finally:
            self._read_needs()
        self.close()
        return reply

    def _next_report(self, seconds: float) -> str:
        """Wait for the worker's next line, and meanwhile hold the hand-in to its limits."""
        while True:
            self._enforce_limits(seconds)
            has_ended = self._process.poll() is not None
            with suppress(Empty):
                return self._reports.get(timeout=0.2 if has_ended else _LOOK_EVERY)
            if has_ended:
                raise _Stopped(*cause_of_death(self._process.returncode))

    def _as_reply(self, line: str) -> Reply:
        """Return a line of the worker's as a reply. The hand-in could have written anything."""
        try:
            report = json.loads(line)
            self.packages.update(map(str, report["packages"]))
            lines = {self._own_place(place): float(n) for place, n in report.get("lines", ())}
            cpu = float(report.get("cpu", 0))
            trouble = [*map(str, report.get("trouble", ()))]
            answer = self._trouble(*trouble) if trouble else str(report["text"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _Stopped(Status.CRASHED, "it wrote into the grader's pipe") from None
        if report.get("disk_full") and _bytes_under(self._home) < limits.SUBMISSION_MEGABYTES << 20:
            raise NotGraded("the disk is full")
        if report.get("changed_words"):
            self.needs[CHANGES_WORDS] = ""
        if trouble and "stopped" in report:
            raise _Stopped(*trouble)
        return Reply(answer, self.clock.stop(cpu), lines, cpu)

    def _read_needs(self) -> None:
        """Add to `needs` what the hand-in's processes have noted. They could spoil the file."""
        noted = self._home / confinement.NEEDS_FILE
        with suppress(OSError, ValueError, TypeError), noted.open() as file:
            for need, place in map(json.loads, file.read(10_000).splitlines()):
                self.needs.setdefault(str(need), self._own_place(place))

    def _enforce_limits(self, seconds: float) -> None:
        """Raise _Stopped if the hand-in has used too much time, memory or disk.

        Looking at its memory and its files takes time, so the slower a look is, the rarer it is.
        """
        now = time.monotonic()
        megabytes = self._workspace.tester.allowance.megabytes
        if self._workspace.stop.is_set():
            raise NotGraded("interrupted")
        if self.clock.seconds() > seconds:
            raise _Stopped(
                Status.TIMED_OUT, f"stopped after {round(seconds, 1):g} s", self._running_line()
            )
        if self.is_running and now > self._next_memory_look:
            if holds_more_than(self._process.pid, megabytes << 20):
                raise _Stopped(Status.OUT_OF_MEMORY, f"used more than {megabytes:,} MB")
            self._next_memory_look = now + max(_LOOK_EVERY, 5 * (time.monotonic() - now))
        if now > self._next_disk_look:
            if _bytes_under(self._home) > DISK_MEGABYTES << 20:
                raise _Stopped(Status.FILLED_THE_DISK, f"wrote more than {DISK_MEGABYTES:,} MB")
            self._next_disk_look = now + max(0.2, 10 * (time.monotonic() - now))

    def _running_line(self) -> str:
        """Return the student's line that was running when the time ran out, or "".

        The worker's own Python code may never run again, so it cannot use `own_line`. It has
        faulthandler write its stack as text, which is read once it has stopped growing.
        """
        stack = ""
        for _ in range(25):
            time.sleep(_LOOK_EVERY)
            with suppress(OSError):
                if stack == (stack := (self._home / STACK_FILE).read_text("latin-1")) != "":
                    break
        main_thread = stack.rpartition("Thread 0x")[2]
        folder = f"{self._home.name}.{self._folder.name}."  # The dots match either kind of slash.
        found = re.search(rf'{folder}(?!scrabblerun)(.*)", (line \d+)', main_thread)
        return ", ".join(found.groups()) if found else ""

    def _trouble(self, status: str, detail: str, place: str = "", code: str = "") -> Trouble:
        return Trouble(Status(status), detail, self._own_place(place), code)

    def _own_place(self, place: str) -> str:
        """Return a file and line, with the name that the student gave to scrabblerow.py."""
        return re.sub(r"^scrabblerow\.py(?=,)", lambda _: self._own_name, place)

    def _read_printed(self, stream: IO[str]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self._printed = (self._printed + data)[-_PRINTED_BYTES:]


def _read_reports(stream: IO[str], reports: SimpleQueue[str]) -> None:
    """Queue the worker's lines. A flood of them is the hand-in's doing, and ends the reading."""
    with stream:
        while (line := stream.readline(_LONGEST_REPORT)) and reports.qsize() < 10:
            reports.put(line)


def cause_of_death(code: int) -> tuple[Status, str]:
    """Return the status and the detail of a Trouble, for a process that ended with this code."""
    if code < 0:
        return Status.CRASHED, f"ended by signal {-code}"
    if code >= _WINDOWS_CRASHES:
        return Status.CRASHED, f"ended by Windows error 0x{code:08X}"
    return Status.EXITED, f"the process ended with status {code}"


def _bytes_under(folder: Path) -> int:
    """Return the size of the files in a folder. They may vanish while they are being counted."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total


def protection() -> str:
    """Return in a sentence how hand-ins are confined on this computer."""
    version = confinement.landlock_version()
    if not version:
        return "Hand-ins are confined by Python's audit hook alone, which stops only accidents."
    what = "files and TCP" if version >= 4 else "files"
    return f"Hand-ins are confined by Python's audit hook, and for {what} by Linux's Landlock too."
