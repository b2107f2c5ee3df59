"""CPU time, over all threads."""

import sys
import time

# Windows counts CPU time in ticks of 16 ms, so there a shorter run is timed by the clock.
SHORTEST_CPU_SECONDS = 0.25 if sys.platform == "win32" else 0


class Stopwatch:
    """Tells the time since it was made: on the clock, and as CPU time over all threads."""

    def __init__(self) -> None:
        self._began, self._cpu_began = time.perf_counter(), time.process_time()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    @property
    def cpu_seconds(self) -> float:
        return trusted(time.process_time() - self._cpu_began, self.seconds)


def trusted(cpu_seconds: float, seconds: float) -> float:
    """Return the CPU time, or the clock's for a run too short for this system to count."""
    return cpu_seconds if seconds >= SHORTEST_CPU_SECONDS else seconds
