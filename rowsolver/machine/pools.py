"""Running tasks on many cores, with their results in order.

Only a few tasks are handed out ahead of the one whose result is awaited, so memory does not grow
with the job. Threads serve for kernels, which do not hold Python's lock, and processes for all
else.
"""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from rowsolver import limits
from rowsolver.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_WINDOWS_WORKERS = 61  # the most that a pool may have there


def job_count(jobs: int | None) -> int:
    """Return the number asked for, or else one for each core that this process may use."""
    if jobs is not None:
        return limits.require_between("jobs", jobs, 1, limits.JOBS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, limits.JOBS)


def in_order(
    pool: Executor, tasks: Iterable[Callable[[], Result]], ahead: int
) -> Generator[Result, None, None]:
    """Yield each task's result, with at most `ahead` tasks under way."""
    pending: deque[Future[Result]] = deque()
    remaining = iter(tasks)
    while True:
        try:
            task = next(remaining, None)
        except Exception:  # Bad input further on must not lose the work before it.
            yield from (future.result() for future in pending)
            raise
        if task is None:
            break
        pending.append(pool.submit(task))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)


@contextmanager
def threads(jobs: int, name: str = "") -> Iterator[Executor]:
    """Give a pool that Ctrl-C leaves at once, without waiting for a kernel to return."""
    pool = ThreadPoolExecutor(jobs, name)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_processes(
    work: Callable[[Item], Result], items: Iterator[Item], jobs: int, to_a_task: int
) -> Iterator[Result]:
    """Do as `map(work, items)` does, in `jobs` processes, `to_a_task` items at a time.

    Each process gets one copy of `work`, which keeps whatever it sets up.
    """
    groups = iter(lambda: list(islice(items, to_a_task)), [])
    with _processes(jobs, work) as pool:
        for results in in_order(pool, (partial(_work_on, group) for group in groups), 4 * jobs):
            yield from results


@contextmanager
def _processes(jobs: int, work: object) -> Iterator[Executor]:
    """Give a pool whose workers leave Ctrl-C to this process, and end with it."""
    with TemporaryDirectory(prefix="rowsolver-") as folder:
        # A large argument would make the workers start one after another, so it goes in a file.
        path = Path(folder, "set-up")
        path.write_bytes(pickle.dumps(work))
        jobs = min(jobs, _WINDOWS_WORKERS) if sys.platform == "win32" else jobs
        others = set(active_children())
        pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (path,))
        try:
            with _ctrl_c_held():  # Workers inherit this, which covers their imports.
                for _ in range(jobs):
                    pool.submit(int)
            yield pool
        except BrokenProcessPool:
            cause = "code of your own ended it, or memory ran out"
            raise InputError(f"a worker process died: {cause}") from None
        except BaseException:
            # Left alone, each worker would finish its task first.
            for worker in set(active_children()) - others:
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Make Ctrl-C wait until this block has ended, where the system allows that."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_work: Callable[[Any], Any]  # in a worker process


def _work_on(items: list[Any]) -> list[Any]:
    return list(map(_work, items))


def _start_worker(set_up_file: Path) -> None:
    """Set a new worker process up, and load its copy of the work."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a user's code prints is no result.
    sys.stdout = sys.stderr
    with suppress(OSError):
        sys.stdin = os.fdopen(0, closefd=False)  # It may ask its user, too.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = pickle.loads(set_up_file.read_bytes())


def _end_with_parent() -> None:
    """Wait until the parent process has gone, and then end this one."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
