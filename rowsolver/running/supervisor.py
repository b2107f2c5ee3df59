"""Putting patterns to a worker process, while watching its clock, memory and disk."""

import json
import os
import re
import site
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from rowsolver import limits
from rowsolver.files.bundled import PACKAGE_FOLDER
from rowsolver.running.answers import Answer, Status, Stopped, Trouble
from rowsolver.running.processes import MARK, holds_more_than, kill_family, kill_marked
from rowsolver.running.watchdog import Watchdog
from rowsolver.running.worker import STACK_FILE

WORKER = Path(__file__).with_name("worker.py")
DISK_MEGABYTES = 1000
START_UP_SECONDS = 120  # for the worker to read the words, which is not the hand-in's time
_PRINTED_BYTES, _PRINTED_LINES = 2000, 20
_LOOK_EVERY = 0.02  # seconds
_LONGEST_REPORT = 12 * limits.ROW_CELLS + 50_000
_WINDOWS_CRASHES = 0xC0000000  # exit statuses from here on, such as an access violation


@dataclass(frozen=True)
class Allowance:
    seconds: float
    megabytes: int


class Company(Enum):
    """What a hand-in finds around it."""

    NONE = auto()  # an empty folder
    TESTER = auto()  # the tester and its word list, as in the course
    PACKAGES = auto()  # those, and whatever is installed here


class Worker:
    """One hand-in's process. `home` holds its folder, and all else that it is likely to write."""

    def __init__(
        self,
        home: Path,
        company: Company,
        allowance: Allowance,
        dog: Watchdog,
        stop: threading.Event,
    ) -> None:
        self._home, self._allowance, self._dog, self._stop = home, allowance, dog, stop
        self._mark = dog.mark + uuid.uuid4().hex
        self._reports: SimpleQueue[bytes] = SimpleQueue()
        self._last_words = b""
        self._next_look = self._next_disk_look = 0.0
        self._is_ready = False
        self.packages: set[str] = set()
        self.cpu_seconds = 0.0  # of its last answer
        self.needs: dict[str, str] = {}  # PROMPT and files outside its folder, each with its line
        self.busy_lines = Counter[str]()  # the milliseconds of its last answer, if it was profiled
        isolation = ["-P"] if company == Company.PACKAGES else ["-I", "-S"]
        self._job = {
            "tester_folder": str(home),
            "package_folder": str(PACKAGE_FOLDER),
            "has_tester": company != Company.NONE,
            "has_packages": company == Company.PACKAGES,
        }
        self._process = subprocess.Popen(
            [sys.executable, *isolation, "-B", "-X", "utf8", WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=home / "hand-in",
            env=_environment(home, self._mark),
            start_new_session=True,  # so that our Ctrl-C is not taken for its failure
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        dog.toggle(self._process.pid)
        for target, stream in (
            (self._read_reports, self._process.stdout),
            (self._keep_last_words, self._process.stderr),
        ):
            threading.Thread(target=target, args=[stream], daemon=True).start()
        self.allow(START_UP_SECONDS)

    def start(self, function: str) -> None:
        """Wait until the words are read. From then on the hand-in's time runs."""
        try:
            self._ask(**self._job, function=function)
        except Stopped as stop:
            cause = self._last_words.decode(errors="replace").strip().rpartition("\n")[2]
            raise Stopped(
                Status.NOT_GRADED, f"the grader's worker did not start: {cause or stop.trouble}"
            ) from None
        self._is_ready = True
        self.allow(self._allowance.seconds)

    def allow(self, seconds: float) -> None:
        """So much time from now on."""
        self._deadline, self._seconds = time.monotonic() + seconds, seconds

    def load(
        self,
        words: Sequence[str] | None = None,
        lengths: tuple[int, int] | None = None,
        profiled: bool = False,
    ) -> None:
        """Import the hand-in afresh. Other `words` and `lengths` replace the tester's."""
        self._ask(words=words, lengths=lengths, profiled=profiled)

    def call(self, name: str) -> Answer:
        """What `author` or `student_id` returns."""
        return self._ask(call=name)

    def fill(self, pattern: str, profiled: bool = False) -> Answer:
        return self._ask(pattern=pattern, profiled=profiled)

    def _ask(self, **request: object) -> Answer:
        assert self._process.stdin
        request["seconds"] = min(self._deadline - time.monotonic(), 1e6)
        with suppress(OSError):  # a worker that has died is reported below
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        while True:
            self._enforce_limits()
            has_ended = self._process.poll() is not None
            with suppress(Empty):
                return self._parse(self._reports.get(timeout=0.2 if has_ended else _LOOK_EVERY))
            if has_ended:
                raise cause_of_death(self._process.returncode)

    def printed(self) -> str:
        """The end of what it has printed."""
        time.sleep(_LOOK_EVERY)  # for the thread that reads it
        lines = self._last_words.decode(errors="replace").splitlines()[-_PRINTED_LINES:]
        return "\n".join(lines).replace(str(self._home / "hand-in") + os.sep, "")

    def close(self) -> None:
        """Leaves no process."""
        kill_family(self._process.pid)
        self._process.wait()
        self._dog.toggle(self._process.pid)
        kill_marked(self._mark)
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _last_line(self) -> str:
        """The student's line that was running. The worker notes it when its time is over."""
        stack = ""
        for _ in range(25):
            time.sleep(_LOOK_EVERY)
            with suppress(OSError):
                if stack == (stack := (self._home / STACK_FILE).read_text("latin-1")) != "":
                    break
        main_thread = stack.rpartition("Thread 0x")[2]
        lines = re.findall(r'[/\\]hand-in[/\\](?!scrabblerun)(.*)", (line \d+)', main_thread)
        return ", ".join(lines[0]) if lines else ""

    def _parse(self, line: bytes) -> Answer:
        try:
            report: dict[str, Any] = json.loads(line)
            self.packages.update(map(str, report["packages"]))
            self.cpu_seconds = float(report.get("cpu", 0))
            self.needs.update(report.get("needs", {}))
            self.busy_lines = Counter(report.get("lines", {}))
            if "text" in report:
                return str(report["text"])
            told = Status(report["status"]), str(report["detail"]), str(report.get("place", ""))
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Stopped(Status.CRASHED, "it wrote into the grader's pipe") from None
        if report.get("disk_full") and _bytes_under(self._home) < limits.SUBMISSION_MEGABYTES << 20:
            raise Stopped(Status.NOT_GRADED, "the disk is full")
        if report.get("stopped"):
            raise Stopped(*told)
        return Trouble(*told)

    def _enforce_limits(self) -> None:
        now, allowed = time.monotonic(), self._allowance
        if self._stop.is_set():
            raise Stopped(Status.NOT_GRADED, "interrupted")
        if now > self._deadline:
            raise Stopped(
                Status.TIMED_OUT, f"stopped after {round(self._seconds, 1):g} s", self._last_line()
            )
        if self._is_ready and now > self._next_look:
            if holds_more_than(self._process.pid, allowed.megabytes << 20):
                raise Stopped(Status.OUT_OF_MEMORY, f"used more than {allowed.megabytes:,} MB")
            self._next_look = now + max(_LOOK_EVERY, 5 * (time.monotonic() - now))
        if now > self._next_disk_look:
            if _bytes_under(self._home) > DISK_MEGABYTES << 20:
                raise Stopped(Status.FILLED_THE_DISK, f"wrote more than {DISK_MEGABYTES:,} MB")
            self._next_disk_look = now + max(0.2, 10 * (time.monotonic() - now))

    def _read_reports(self, stream: IO[bytes]) -> None:
        with stream:
            while (line := stream.readline(_LONGEST_REPORT)) and self._reports.qsize() < 10:
                self._reports.put(line)

    def _keep_last_words(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self._last_words = (self._last_words + data)[-_PRINTED_BYTES:]


def cause_of_death(code: int) -> Stopped:
    if code < 0:
        return Stopped(Status.CRASHED, f"ended by signal {-code}")
    if code >= _WINDOWS_CRASHES:
        return Stopped(Status.CRASHED, f"ended by Windows error {code:#010X}".replace("0X", "0x"))
    return Stopped(Status.EXITED, f"the process ended with status {code}")


def _environment(home: Path, mark: str) -> dict[str, str]:
    """The marker's own settings must not change a mark, nor one hand-in's files another's."""
    needed = ("PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE")
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in needed or not name.startswith(("PYTHON", "ROWSOLVER"))
    }
    return {
        **kept,
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        MARK: mark,
    }


def _bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
