"""Driving a hand-in: starting it in a fresh folder, asking it things, and holding it to its limits.

    with closing(Homes(tester)) as homes, closing(Driver(homes, files)) as driver:
        driver.load(seconds=60)
        reply = driver.fill("-a----u--", seconds=5)

Whatever the hand-in does, a request gives a Reply. If it can answer no more, the process is ended,
and the next `load` starts another. Only our own failure raises, as NotGraded.
"""

import json
import math
import os
import re
import shutil
import site
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from enum import Enum, auto
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory, mkdtemp
from typing import IO, Any, NamedTuple

from rowsolver import limits
from rowsolver.files import bundled
from rowsolver.files.catalog import COURSE_FILE
from rowsolver.files.wordlist import WordList
from rowsolver.rules import Rules
from rowsolver.running import confinement
from rowsolver.running.answers import Answer, NotGraded, Status, Trouble
from rowsolver.running.clock import Clock
from rowsolver.running.processes import MARK, Watchdog, holds_more_than, kill_family, kill_marked
from rowsolver.running.worker import STACK_FILE
from rowsolver.scoring import FileFunction
from rowsolver.seeded import Settings

WORKER = Path(__file__).with_name("worker.py")
DISK_MEGABYTES = 1000
START_UP_SECONDS = 120  # for the worker to read the words, which is not the hand-in's time
CHANGES_WORDS = "changes the list `words`"
_PRINTED_BYTES, _PRINTED_LINES = 2000, 20
_LOOK_EVERY = 0.02  # seconds
_LONGEST_REPORT = 12 * limits.ROW_CELLS + 50_000
_WINDOWS_CRASHES = 0xC0000000  # exit statuses from here on, such as an access violation
# All that a confined hand-in is told of the grader's environment. Python needs these to start.
_PASSED_ON = (
    "PATH LANG LC_ALL LC_CTYPE TZ SYSTEMROOT WINDIR LD_LIBRARY_PATH PYTHONHOME PYTHONNOUSERSITE"
)


class Allowance(NamedTuple):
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

    NOTHING = auto()  # an empty folder
    COURSE = auto()  # the tester and its word list, and no packages
    OPEN = auto()  # those, and whatever is installed here
    CONFINED = auto()  # the same, but it can reach nothing else: see confinement.py


class Reply(NamedTuple):
    """The answer to one request, which is "" for an import that went well."""

    answer: Answer
    seconds: float  # that it is charged
    busy_lines: Mapping[str, int] = {}  # their milliseconds, if the request was profiled
    cpu_seconds: float = 0.0  # of its own process, if it got so far as to tell


class Homes:
    """Where hand-ins get their fresh folders. `close` it when you are done.

    Set `stop` to end the hand-ins that other threads are waiting for.
    """

    def __init__(self, tester: Tester, scratch: Path | None = None) -> None:
        self.tester, self._is_own_scratch, self.stop = tester, scratch is None, threading.Event()
        self.ours = {
            COURSE_FILE: "\n".join([*tester.words, ""]),
            bundled.TESTER.name: tester.source(),
        }
        self.scratch = scratch or Path(mkdtemp(prefix="rowsolver-"))
        self.watchdog = Watchdog(self.scratch)

    def close(self) -> None:
        self.watchdog.close()
        if self._is_own_scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)


class _Stopped(Exception):
    """The hand-in can answer no more. The arguments are those of a Trouble."""


class Driver:
    """Runs one hand-in. `files` are copied in, under the names that they are given by.

    Its lines are told under `own_name`, the name that the student gave it. `packages` gathers what
    it imports beyond Python's own modules, and `needs` what confinement.py notes, with the lines.
    """

    def __init__(
        self,
        homes: Homes,
        files: Mapping[str, Path],
        own_name: str,
        surroundings: Surroundings,
        function: str = "fill_words",
    ) -> None:
        self._homes, self._files, self._own_name = homes, files, own_name
        self._surroundings, self._function, self._running = surroundings, function, ExitStack()
        self.packages, self.needs = set[str](), dict[str, str]()
        self.is_running, self.is_confined = False, surroundings == Surroundings.CONFINED
        self.hash_seed = 0  # for its next process; it decides the order of a set

    def load(
        self,
        seconds: float,
        words: Sequence[str] | None = None,
        lengths: tuple[int, int] | None = None,
        profiled: bool = False,
    ) -> Reply:
        """Import the hand-in afresh. Other `words` and `lengths` replace the tester's."""
        if not self.is_running:
            self._start()
        return self._ask(seconds, words=words, lengths=lengths, profiled=profiled)

    def call(self, name: str, seconds: float) -> Reply:
        """Ask for `author` or `student_id`."""
        return self._ask(seconds, call=name)

    def fill(self, pattern: str, seconds: float, profiled: bool = False) -> Reply:
        return self._ask(seconds, pattern=pattern, profiled=profiled)

    def printed(self) -> str:
        """Return the end of what it has printed."""
        time.sleep(_LOOK_EVERY)  # for the thread that reads it
        lines = self._last_words.decode(errors="replace").splitlines()[-_PRINTED_LINES:]
        return "\n".join(lines).replace(str(self._home / "hand-in") + os.sep, "")

    def close(self) -> None:
        """End its processes, and remove its folder."""
        self.is_running = False
        self._running.close()

    def _start(self) -> None:
        homes, around = self._homes, self._surroundings
        folder = TemporaryDirectory("", "", homes.scratch, ignore_cleanup_errors=True)
        self._home = home = Path(self._running.enter_context(folder)).resolve()
        for name, path in self._files.items():
            (home / "hand-in" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, home / "hand-in" / name)
        for name, text in homes.ours.items():
            for place in [home] if around == Surroundings.NOTHING else [home, home / "hand-in"]:
                (place / name).write_bytes(text.encode())
        has_packages = around in (Surroundings.OPEN, Surroundings.CONFINED)
        mark = homes.watchdog.mark + uuid.uuid4().hex
        self._process = process = subprocess.Popen(
            [sys.executable, "-PB" if has_packages else "-PBS", WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=home / "hand-in",
            env={**_environment(home, around), MARK: mark, "PYTHONHASHSEED": str(self.hash_seed)},
            start_new_session=True,  # so that our Ctrl-C is not taken for its failure
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        homes.watchdog.toggle(process.pid)
        self._running.callback(self._end, mark)
        self._reports, self._last_words = SimpleQueue[bytes](), b""
        self.clock, self._next_look, self._next_disk_look = Clock(process.pid), math.inf, 0.0
        threading.Thread(
            target=_read_reports, args=(process.stdout, self._reports), daemon=True
        ).start()
        threading.Thread(target=self._keep_last_words, args=[process.stderr], daemon=True).start()
        scoring = homes.tester.rules.score
        failure = self._ask(
            START_UP_SECONDS,
            function=self._function,
            graders_path=[*map(os.path.abspath, sys.path), str(bundled.PACKAGE_FOLDER)],
            readable=[
                str(WORKER.parents[1]),
                *([str(scoring.path)] if isinstance(scoring, FileFunction) else []),
            ],
            has_tester=around != Surroundings.NOTHING,
            has_packages=has_packages,
            is_confined=self.is_confined,
            landlock=self.is_confined and confinement.landlock_version(),
        ).answer
        if failure:
            cause = self.printed().rpartition("\n")[2] or failure
            raise NotGraded(f"the grader's worker did not start: {cause}")
        # Only now do its clock and the limit on its memory begin.
        self.is_running, self.clock, self._next_look = True, Clock(process.pid), 0.0

    def _end(self, mark: str) -> None:
        kill_family(self._process.pid)
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        self._process.wait()
        self._homes.watchdog.toggle(self._process.pid)
        kill_marked(mark)

    def _ask(self, seconds: float, **request: object) -> Reply:
        self.clock.start()
        with suppress(OSError):  # A worker that has died is reported below.
            message = json.dumps({**request, "seconds": min(max(0, seconds), 1e6)})
            self._process.stdin.write(f"{message}\n".encode())  # type: ignore[union-attr]
            self._process.stdin.flush()  # type: ignore[union-attr]
        try:
            reply, is_last = self._as_reply(self._next_report(seconds))
        except _Stopped as stop:
            reply, is_last = Reply(self._renamed(Trouble(*stop.args)), self.clock.stop()), True
        noted = self._home / confinement.NEEDS_FILE  # The hand-in could spoil this file.
        with suppress(OSError, ValueError, TypeError), noted.open() as file:
            for need, place in map(json.loads, file.read(10_000).splitlines()):
                self.needs.setdefault(str(need), self._own_place(str(place)))
        if is_last:
            self.close()
        return reply

    def _next_report(self, seconds: float) -> bytes:
        while True:
            self._enforce_limits(seconds)
            has_ended = self._process.poll() is not None
            with suppress(Empty):
                return self._reports.get(timeout=0.2 if has_ended else _LOOK_EVERY)
            if has_ended:
                raise _Stopped(*cause_of_death(self._process.returncode))

    def _as_reply(self, line: bytes) -> tuple[Reply, bool]:
        """Return what the worker has reported, and whether it has stopped."""
        try:
            report: dict[str, Any] = json.loads(line)
            self.packages.update(map(str, report["packages"]))
            lines = {self._own_place(line): int(n) for line, n in report.get("lines", {}).items()}
            cpu, told = (
                float(report.get("cpu", 0)),
                (report.get(n) for n in ("detail", "place", "code")),
            )
            answer: Answer
            if "text" in report:
                answer = str(report["text"])
            else:
                answer = self._renamed(
                    Trouble(Status(report["status"]), *(str(t or "") for t in told))
                )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _Stopped(Status.CRASHED, "it wrote into the grader's pipe") from None
        if report.get("disk_full") and _bytes_under(self._home) < limits.SUBMISSION_MEGABYTES << 20:
            raise NotGraded("the disk is full")
        if report.get("changed"):
            self.needs[CHANGES_WORDS] = ""
        return Reply(answer, self.clock.stop(cpu), lines, cpu), "stopped" in report

    def _enforce_limits(self, seconds: float) -> None:
        """Looking at its memory and its files takes time, so the slower that is, the rarer."""
        now, megabytes = time.monotonic(), self._homes.tester.allowance.megabytes
        if self._homes.stop.is_set():
            raise NotGraded("interrupted")
        if self.clock.seconds() > seconds:
            raise _Stopped(
                Status.TIMED_OUT, f"stopped after {round(seconds, 1):g} s", self._last_line()
            )
        if now > self._next_look:
            if holds_more_than(self._process.pid, megabytes << 20):
                raise _Stopped(Status.OUT_OF_MEMORY, f"used more than {megabytes:,} MB")
            self._next_look = now + max(_LOOK_EVERY, 5 * (time.monotonic() - now))
        if now > self._next_disk_look:
            if _bytes_under(self._home) > DISK_MEGABYTES << 20:
                raise _Stopped(Status.FILLED_THE_DISK, f"wrote more than {DISK_MEGABYTES:,} MB")
            self._next_disk_look = now + max(0.2, 10 * (time.monotonic() - now))

    def _last_line(self) -> str:
        """Return the student's line that was running. The worker notes it when its time is over."""
        stack = ""
        for _ in range(25):
            time.sleep(_LOOK_EVERY)
            with suppress(OSError):
                if stack == (stack := (self._home / STACK_FILE).read_text("latin-1")) != "":
                    break
        main_thread = stack.rpartition("Thread 0x")[2]
        lines = re.findall(r'[/\\]hand-in[/\\](?!scrabblerun)(.*)", (line \d+)', main_thread)
        return ", ".join(lines[0]) if lines else ""

    def _renamed(self, trouble: Trouble) -> Trouble:
        return replace(trouble, place=self._own_place(trouble.place))

    def _own_place(self, place: str) -> str:
        return re.sub(r"^scrabblerow\.py(?=,)", lambda _: self._own_name, place)

    def _keep_last_words(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self._last_words = (self._last_words + data)[-_PRINTED_BYTES:]


def _read_reports(stream: IO[bytes], reports: SimpleQueue[bytes]) -> None:
    with stream:
        while (line := stream.readline(_LONGEST_REPORT)) and reports.qsize() < 10:
            reports.put(line)


def cause_of_death(code: int) -> tuple[Status, str]:
    """Return what a process's exit status means."""
    if code < 0:
        return Status.CRASHED, f"ended by signal {-code}"
    if code >= _WINDOWS_CRASHES:
        return Status.CRASHED, f"ended by Windows error 0x{code:08X}"
    return Status.EXITED, f"the process ended with status {code}"


def _environment(home: Path, around: Surroundings) -> dict[str, str]:
    """The marker's own settings must not change a mark, nor one hand-in's files another's."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_ON.split()
        or (around == Surroundings.OPEN and not re.match("PYTHON(?!PATH)|ROWSOLVER", name))
    }
    return {
        **kept,
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "PYTHONUTF8": "1",
    }


def _bytes_under(folder: Path) -> int:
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
