"""Running tasks on many cores, with results in order and memory flat."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from typing import TypeVar

from rowsolver import limits

Result = TypeVar("Result")


def job_count(jobs: int | None) -> int:
    """The number asked for, or one for each core that this process may use."""
    if jobs is not None:
        limits.require_between("jobs", jobs, 1, limits.JOBS)
        return jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, limits.JOBS)


def in_order(
    pool: Executor, tasks: Iterable[Callable[[], Result]], ahead: int
) -> Generator[Result, None, None]:
    """Each task's result, with at most `ahead` tasks under way. Shuts the pool down at the end."""
    pending: deque[Future[Result]] = deque()
    remaining = iter(tasks)
    try:
        while True:
            try:
                task = next(remaining, None)
            except Exception:  # bad input further on must not lose the work before it
                yield from (future.result() for future in pending)
                raise
            if task is None:
                break
            pending.append(pool.submit(task))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)
