"""Watching a worker process: its clock, its memory, its output, and all that it starts.

This guards against accidents. It is no security sandbox: the hand-in runs as the user does.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import psutil

WORKER = Path(__file__).with_name("worker.py")
OUTPUT_MEGABYTES = 20
START_UP_SECONDS = 120  # for the worker to read the words, which is not the hand-in's time
_MARK = "ROWSOLVER_HAND_IN"  # in the environment of every process that a hand-in starts

Event = dict[str, str]


@dataclass(frozen=True)
class Allowance:
    seconds: float = 300
    megabytes: int = 2048


@dataclass
class Transcript:
    """What a worker reported. Only its shape is trusted."""

    events: list[Event] = field(default_factory=list)
    printed: int = 0
    began: float | None = None
    ended: float | None = None

    @property
    def seconds(self) -> float:
        return self.ended - self.began if self.began and self.ended else 0.0


def supervise(
    job: dict[str, Any], folder: Path, flags: list[str], allowance: Allowance
) -> Transcript:
    """Run the worker in `folder` until it is done or over its allowance. Leaves no process."""
    mark = uuid.uuid4().hex
    environment = {**os.environ, _MARK: mark}
    environment.pop("ROWSOLVER_WORDS", None)  # the tester must read the folder's list
    process = subprocess.Popen(
        [sys.executable, *flags, "-B", "-X", "utf8", str(WORKER)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env=environment,
        start_new_session=True,
    )
    assert process.stdin and process.stdout and process.stderr
    transcript = Transcript()
    reporter = threading.Thread(
        target=_read_events, args=[process.stdout, job, transcript], daemon=True
    )
    try:
        reporter.start()
        threading.Thread(target=_count, args=[process.stderr, transcript], daemon=True).start()
        with suppress(OSError):  # a worker that died at once is reported below
            process.stdin.write(json.dumps(job).encode() + b"\n")
            process.stdin.flush()
        breach = _watch(process, transcript, allowance)
        stopped_at = time.monotonic()
    finally:
        _kill_all(process, mark)
        with suppress(OSError):
            process.stdin.close()
    reporter.join(timeout=2)
    if transcript.ended is None:
        transcript.ended = stopped_at
        status, detail = breach or _cause_of_death(process.returncode)
        transcript.events.append({"event": "stopped", "status": status, "detail": detail})
    return transcript


def _read_events(stream: IO[bytes], job: dict[str, Any], transcript: Transcript) -> None:
    longest_line = 12 * max(map(len, job["patterns"]), default=0) + 10_000
    with stream, suppress(ValueError, AttributeError, RecursionError):  # scribbled on: stop reading
        for _ in range(len(job["patterns"]) + 5):
            event = {
                key: str(text) for key, text in json.loads(stream.readline(longest_line)).items()
            }
            if event.get("event") == "done":
                transcript.ended = time.monotonic()
                break
            transcript.began = transcript.began or time.monotonic()
            transcript.events.append(event)


def _count(stream: IO[bytes], transcript: Transcript) -> None:
    with stream:
        while data := os.read(stream.fileno(), 1 << 16):
            transcript.printed += len(data)


def _watch(
    process: subprocess.Popen[bytes], transcript: Transcript, allowance: Allowance
) -> tuple[str, str] | None:
    """Wait for the worker to end. Returns a status and its detail if it broke a limit first."""
    launched = time.monotonic()
    while process.poll() is None:
        began = transcript.began
        deadline = began + allowance.seconds if began else launched + START_UP_SECONDS
        if time.monotonic() > deadline:
            return "timed out", f"stopped after {allowance.seconds:g} s"
        if transcript.printed > OUTPUT_MEGABYTES << 20:
            return "flooded output", f"printed more than {OUTPUT_MEGABYTES} MB"
        if _resident_bytes(process.pid) > allowance.megabytes << 20:
            return "out of memory", f"used more than {allowance.megabytes:,} MB"
        time.sleep(0.02)
    return None


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        for member in (worker, *worker.children(recursive=True)):
            total += member.memory_info().rss
    return total


def _cause_of_death(code: int) -> tuple[str, str]:
    if code < 0:
        return "crashed", f"ended by signal {-code}"
    return "exited", f"the process ended with status {code}"


def _kill_all(process: subprocess.Popen[bytes], mark: str) -> None:
    """The worker, its descendants, its process group, and any that left the group."""
    family = []
    if process.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    while doomed := family + [other for other in psutil.process_iter() if _has_mark(other, mark)]:
        for other in doomed:
            with suppress(psutil.Error):
                other.kill()
        family = []


def _has_mark(process: psutil.Process, mark: str) -> bool:
    with suppress(psutil.Error, OSError):
        return process.environ().get(_MARK) == mark
    return False
