"""Ctrl-C and requests to end, turned into exceptions so that unfinished files are dealt with."""

import _thread
import signal
import sys
import threading
from typing import Any

heard_ctrl_c = threading.Event()  # an import or a compiler may turn it into another error


def listen() -> None:
    for name, handler in (("SIGINT", _interrupt), ("SIGTERM", _end), ("SIGHUP", _end)):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)
    sys.unraisablehook = _raise_again


def _interrupt(number: int, frame: object) -> None:
    heard_ctrl_c.set()
    raise KeyboardInterrupt


def _end(number: int, frame: object) -> None:
    sys.exit(128 + number)


def _raise_again(unraisable: Any) -> None:
    """Python drops a Ctrl-C that comes during a callback, and numba's compiler has many."""
    if unraisable.exc_type is KeyboardInterrupt:
        again = threading.Timer(0.01, _thread.interrupt_main)
        again.daemon = True
        again.start()
    elif not heard_ctrl_c.is_set():
        sys.__unraisablehook__(unraisable)
