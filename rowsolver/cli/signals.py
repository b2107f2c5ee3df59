"""Ctrl-C and requests to end, turned into one exception so that unfinished files are dealt with."""

import _thread
import signal
import sys
import threading
from typing import Any

# The signals that have come. An import or the compiler may turn the exception into another error,
# so this is what tells that a command was interrupted.
heard: list[signal.Signals] = []


def listen() -> None:
    """From now on, each of these signals raises KeyboardInterrupt, unless it is being ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    sys.unraisablehook = _raise_again


def exit_status() -> int:
    """Return the status of an interrupted command: 130 for Ctrl-C, as a shell has it."""
    return 128 + (heard[0] if heard else signal.SIGINT)


def _interrupt(number: int, frame: object) -> None:
    heard.append(signal.Signals(number))
    raise KeyboardInterrupt


def _raise_again(unraisable: Any) -> None:
    """Python drops an exception that comes during a callback, and numba's compiler has many."""
    if not heard:
        sys.__unraisablehook__(unraisable)
    elif unraisable.exc_type is KeyboardInterrupt:
        again = threading.Timer(0.01, _thread.interrupt_main, heard[:1])
        again.daemon = True
        again.start()
