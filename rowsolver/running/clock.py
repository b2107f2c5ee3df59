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
    """Times a process and all that it starts, one request at a time."""

    def __init__(self, pid: int) -> None:
        self._pid, self._family, self._next_census = pid, family_of(pid), 0.0
        self._idle_at_first, self._waited, self._charged = _idle_seconds(), 0.0, 0.0

    def start(self) -> None:
        self._began = self._stretch_began = time.monotonic()
        self._cpu_at_first = self._cpu_before_stretch = self._cpu_seconds()
        self._asleep = 0.0

    def seconds(self, own_cpu_seconds: float = 0.0) -> float:
        """Return the charge since `start`. The process can measure its own part more finely."""
        now, cpu = time.monotonic(), self._cpu_seconds()
        if now > self._stretch_began + _STRETCH:
            if cpu == self._cpu_before_stretch:
                self._asleep += now - self._stretch_began
            self._stretch_began, self._cpu_before_stretch = now, cpu
        wall, worked = now - self._began, max(own_cpu_seconds, cpu - self._cpu_at_first)
        return min(wall, max(worked + self._asleep, wall / MOST_WAITING))

    def stop(self, own_cpu_seconds: float = 0.0) -> float:
        """End a request, and return its charge."""
        seconds = self.seconds(own_cpu_seconds)
        self._charged += seconds
        self._waited += time.monotonic() - self._began - seconds
        return seconds

    @property
    def is_starved(self) -> bool:
        """Whether much of its time so far went on waiting, while no core was free for it."""
        is_much = self._waited > max(1, self._charged / 3)
        return is_much and _idle_seconds() - self._idle_at_first < self._waited / 2

    def _cpu_seconds(self) -> float:
        """This includes children that have ended, where the system tells of those."""
        if time.monotonic() > self._next_census:  # Finding the children takes milliseconds.
            self._family, self._next_census = family_of(self._pid), time.monotonic() + _STRETCH / 2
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
