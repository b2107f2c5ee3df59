"""The time that a hand-in is charged, which must not depend on what else the machine is doing.

On an idle machine it is the time on the clock, as in the course. But time spent waiting for a core
is not the hand-in's. So it is charged the lesser of the time on the clock and the CPU time of all
its processes, plus any stretch in which none of them ran at all: then it was asleep.
"""

import time
from contextlib import suppress

import psutil

from rowsolver.running.processes import family_of

# Even a process that gets a twentieth of a core shows some CPU time in this many seconds.
_STRETCH = 0.25
MOST_WAITING = 10  # No hand-in is waited for longer than so many times its allowance.


class Clock:
    """Times the process `pid` and all that it starts, one request at a time."""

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
