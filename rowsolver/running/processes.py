"""Watching a hand-in's processes: their memory, their time, and ending all of them.

A hand-in may start processes of its own. A process and its descendants are a *family*. A process
can leave its family, so each also inherits a *mark* in its environment, by which it can be found.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from rowsolver.files.bundled import PACKAGE_FOLDER

MARK = "ROWSOLVER_HAND_IN"  # the environment variable that holds a process's mark


def family_of(pid: int) -> list[psutil.Process]:
    """Return the process and its descendants, or nothing if it has ended."""
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    return []


def holds_more_than(pid: int, allowed: int) -> bool:
    """Tell whether a process's family holds more than `allowed` bytes. Shared pages count once."""
    family = family_of(pid)
    resident = own = shared = 0
    for member in family:
        with suppress(psutil.Error):
            resident += member.memory_info().rss
    if resident <= allowed or len(family) == 1:
        return resident > allowed
    # Telling shared pages from a process's own is slow, so it is done only when it matters.
    for member in family:
        with suppress(psutil.Error):
            try:
                memory = member.memory_full_info()
                own += memory.uss
                shared = max(shared, memory.rss - memory.uss)
            except psutil.AccessDenied:  # macOS denies it, so there every page must count.
                own += member.memory_info().rss
    return own + shared > allowed


def kill_family(pid: int) -> None:
    """Kill a process, its descendants and its process group."""
    family = family_of(pid)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    _kill(family)


def kill_marked(mark: str) -> None:
    """Kill every process whose mark begins with `mark`, even if it has left its family."""
    for _ in range(100):  # They may start others while they are being killed.
        marked = [process for pid in psutil.pids() if (process := _if_marked(pid, mark))]
        if not marked:
            return
        _kill(marked)


def _if_marked(pid: int, mark: str) -> psutil.Process | None:
    """Return the process if its mark begins with `mark`, or else None."""
    with suppress(psutil.Error, OSError, SystemError):  # macOS raises the last for some processes.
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

    It then kills the families that it is watching and all whose mark begins with `self.mark`, and
    removes the folder `scratch`. A thread in the hand-in's own process could not do this, since a
    slow regular expression would never let it run.
    """

    def __init__(self, scratch: Path) -> None:
        self.mark = uuid.uuid4().hex
        # Its input ends only when the grader does. That is rare, so it imports nothing until then.
        program = (
            "import sys; pids = sys.stdin.read(); sys.path.append(sys.argv[1]); "
            f"from {__name__} import clean_up; clean_up(pids, *sys.argv[2:])"
        )
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", program, PACKAGE_FOLDER, self.mark, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def toggle(self, pid: int) -> None:
        """Start watching a process, or stop if it is being watched."""
        with suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % pid)  # type: ignore[union-attr]

    def close(self) -> None:
        """End the watchdog, which then leaves everything as it is."""
        self._process.kill()
        self._process.communicate()


def clean_up(pids: str, mark: str, scratch: str) -> None:
    """Do the watchdog's work. `pids` has a line for each call of `Watchdog.toggle`."""
    for pid, toggles in Counter(pids.split()).items():
        if toggles % 2:
            kill_family(int(pid))
    kill_marked(mark)
    shutil.rmtree(scratch, ignore_errors=True)


# Even a process that gets a twentieth of a core shows some CPU time in this many seconds.
_STRETCH = 0.25
MOST_WAITING = 10  # No hand-in is waited for longer than so many times its allowance.


class Clock:
    """Times the process `pid` and all that it starts, one request at a time.

    The time must not depend on what else the machine is doing. On an idle machine it is the time
    on the clock, as in the course. But time spent waiting for a core is not the hand-in's. So it
    is charged the lesser of the time on the clock and the CPU time of all its processes, plus any
    stretch in which none of them ran at all: then it was asleep.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._next_search = 0.0  # when to look for new child processes
        self._idle_at_first = _idle_seconds()
        self._waited = self._charged = 0.0  # over all requests

    def start(self) -> None:
        """Begin to time a request."""
        self._began = self._stretch_began = time.monotonic()
        self._cpu_at_first = self._cpu_before_stretch = self._cpu_seconds()
        self._asleep = 0.0

    def seconds(self, own_cpu_seconds: float = 0.0) -> float:
        """Return the time that is charged since `start`.

        `own_cpu_seconds` is the process's own measure of its work, which is finer than ours.
        """
        now, cpu = time.monotonic(), self._cpu_seconds()
        if now > self._stretch_began + _STRETCH:
            if cpu == self._cpu_before_stretch:
                self._asleep += now - self._stretch_began
            self._stretch_began = now
            self._cpu_before_stretch = cpu
        wall = now - self._began
        worked = max(own_cpu_seconds, cpu - self._cpu_at_first)
        return min(wall, max(worked + self._asleep, wall / MOST_WAITING))

    def stop(self, own_cpu_seconds: float = 0.0) -> float:
        """End a request, and return the time that it is charged, as `seconds` does."""
        seconds = self.seconds(own_cpu_seconds)
        self._charged += seconds
        self._waited += time.monotonic() - self._began - seconds
        return seconds

    @property
    def is_starved(self) -> bool:
        """Whether much of the time so far went on waiting, while no core was free."""
        is_much = self._waited > max(1, self._charged / 3)
        return is_much and _idle_seconds() - self._idle_at_first < self._waited / 2

    def _cpu_seconds(self) -> float:
        """Return the processes' CPU time. Some systems include children that have ended."""
        if time.monotonic() >= self._next_search:  # Finding the children takes milliseconds.
            self._family = family_of(self._pid)
            self._next_search = time.monotonic() + _STRETCH / 2
        total = 0.0
        for member in self._family:
            with suppress(psutil.Error):
                total += sum(member.cpu_times()[:4])
        return total


def _idle_seconds() -> float:
    """Return how long the cores that this process may use have been idle, all together."""
    cores = psutil.cpu_times(percpu=True)
    usable = getattr(psutil.Process(), "cpu_affinity", lambda: range(len(cores)))()
    return sum(core.idle for number, core in enumerate(cores) if number in usable)
