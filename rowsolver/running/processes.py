"""A hand-in's family of processes: the memory that it holds, and ending all of it."""

import os
import signal
import sys
from contextlib import suppress

import psutil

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
