"""Measuring: how long something took, and how sure a mean of such measurements is.

A 95% interval reaches `Z` standard errors to each side of a mean, or `student_t` of them if the
sample is small.
"""

import sys
import time
from statistics import NormalDist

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


Z = NormalDist().inv_cdf(0.975)


def student_t(freedom: int) -> float:
    """Return Student's t, which stands in for Z at so few degrees of freedom."""
    first_terms = (Z**3 + Z) / 4 / freedom + (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96 / freedom**2
    return {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}.get(freedom, Z + first_terms)
