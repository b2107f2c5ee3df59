"""Running tasks on many cores, with results in order and memory flat."""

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
    """The number asked for, or one for each core that this process may use."""
    if jobs is not None:
        return limits.require_between("jobs", jobs, 1, limits.JOBS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, limits.JOBS)


def in_order(
    pool: Executor, tasks: Iterable[Callable[[], Result]], ahead: int
) -> Generator[Result, None, None]:
    """Each task's result, with at most `ahead` tasks under way."""
    pending: deque[Future[Result]] = deque()
    remaining = iter(tasks)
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


@contextmanager
def threads(jobs: int, name: str = "") -> Iterator[Executor]:
    """A pool that Ctrl-C leaves at once, without waiting for a kernel to return."""
    pool = ThreadPoolExecutor(jobs, name)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_processes(
    work: Callable[[Item], Result], items: Iterator[Item], jobs: int, to_a_task: int
) -> Iterator[Result]:
    """`map(work, items)`. Each process gets one copy of `work`, which keeps what it sets up."""
    groups = iter(lambda: list(islice(items, to_a_task)), [])
    with _processes(jobs, work) as pool:
        for results in in_order(pool, (partial(_work_on, group) for group in groups), 4 * jobs):
            yield from results


@contextmanager
def _processes(jobs: int, work: object) -> Iterator[Executor]:
    """A pool whose workers leave Ctrl-C to this process, and end with it."""
    with TemporaryDirectory(prefix="rowsolver-") as folder:
        # Through a file: a large argument would make the workers start one after another.
        path = Path(folder, "set-up")
        path.write_bytes(pickle.dumps(work))
        jobs = min(jobs, _WINDOWS_WORKERS) if sys.platform == "win32" else jobs
        others = set(active_children())
        pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (path,))
        try:
            with _ctrl_c_held():  # workers inherit this, which covers their imports
                for _ in range(jobs):
                    pool.submit(int)
            yield pool
        except BrokenProcessPool:
            cause = "code of your own ended it, or memory ran out"
            raise InputError(f"a worker process died: {cause}") from None
        except BaseException:
            for worker in set(active_children()) - others:  # or each would finish its task first
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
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
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a user's code prints is no result
    sys.stdout = sys.stderr
    with suppress(OSError):
        sys.stdin = os.fdopen(0, closefd=False)  # it may ask its user, too
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = pickle.loads(set_up_file.read_bytes())


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
