"""The clock of one search."""

import math
import time

GRACE_SECONDS = 0.7  # past its limit, a search may still seek a first fill for so long
KERNEL_WORK = 10_000_000  # simple steps for one call of a kernel: a few hundredths of a second


class Overtime(Exception):
    """Ends a search wherever it is. What its `Incumbent` holds by then is the result."""


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._end = time.monotonic() + (seconds or math.inf)

    @property
    def seconds_left(self) -> float:
        """A search takes up nothing new once this is 0."""
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        """For every loop whose length depends on the input."""
        if time.monotonic() > self._end + GRACE_SECONDS:
            raise Overtime
