"""A hand-in's family of processes: the memory that it holds, and ending all of it."""

import os
import shutil
import signal
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from rowsolver.files.bundled import PACKAGE_FOLDER

MARK = "ROWSOLVER_HAND_IN"  # in the environment of every process that a hand-in starts


def family_of(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    return []


def holds_more_than(pid: int, allowed: int) -> bool:
    """Whether the family is past so many bytes. Pages that its members share count once."""
    family, resident, own, shared = family_of(pid), 0, 0, 0
    for member in family:
        with suppress(psutil.Error):
            resident += member.memory_info().rss
    if resident <= allowed or len(family) == 1:
        return resident > allowed
    for member in family:  # slower, so only now
        with suppress(psutil.Error):
            try:
                memory = member.memory_full_info()
                own, shared = own + memory.uss, max(shared, memory.rss - memory.uss)
            except psutil.AccessDenied:  # as on macOS, where all that it holds must then count
                own += member.memory_info().rss
    return own + shared > allowed


def kill_family(pid: int) -> None:
    """The process, its descendants and its process group."""
    family = family_of(pid)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    _kill(family)


def kill_marked(mark: str) -> None:
    """Every process whose mark begins so, which finds those that left their family."""
    for _ in range(100):
        marked = [process for pid in psutil.pids() if (process := _if_marked(pid, mark))]
        if not marked:
            return
        _kill(marked)


def _if_marked(pid: int, mark: str) -> psutil.Process | None:
    with suppress(psutil.Error, OSError, SystemError):  # macOS raises the last for some processes
        process = psutil.Process(pid)
        if process.environ().get(MARK, "").startswith(mark):
            return process
    return None


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class Watchdog:
    """A process that outlives a killed grader just long enough to end its hand-ins and tidy up.

    A thread in the hand-in's own process could not: a regular expression never lets it run.
    """

    def __init__(self, scratch: Path) -> None:
        self.mark = uuid.uuid4().hex
        start = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, PACKAGE_FOLDER, self.mark, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def toggle(self, pid: int) -> None:
        """Start watching a process, or stop."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % pid)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


def main() -> None:
    """This is the watchdog's own program."""
    mark, scratch = sys.argv[2:]
    watched: set[int] = set()
    for line in os.fdopen(0):  # this ends when the grader does
        watched ^= {int(line)}
    for pid in watched:
        kill_family(pid)
    kill_marked(mark)
    shutil.rmtree(scratch, ignore_errors=True)
