"""The command line. It parses and prints, and decides nothing."""

import gc
import os
import signal
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from typing import Annotated

import typer

from rowsolver import __version__
from rowsolver.cli import signals, streams, windows
from rowsolver.cli.arguments import new_app
from rowsolver.cli.console import notice, show_notices
from rowsolver.cli.rows import RowCommand
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.writing import finishing_every_output
from rowsolver.machine import LONG_CALL

_READERS = """Fill One-Dimensional Scrabble rows optimally. Begin with what you are:

\b
  A student      test finds the faults of your solver; then explain and submit
  An instructor  grade marks a class
  A researcher   solve, compare and verify give optima, timings and proofs
  A data person  batch scores millions of rows
  A club player  board finds the best move, and reviews a game"""

# Each is a module here. It has a function of its name, or an `app` with commands of its own.
_COMMANDS = "test explain submit grade solve check compare verify batch words board".split()
_TAKE_ROWS = ("explain", "solve", "check", "compare")


def app_for(arguments: list[str]) -> typer.Typer:
    """Return the command line. To start sooner, it has only the named command, if there is one."""
    app = new_app(_READERS, "solve -o----v---c---i--b-l--i-n-u-y-")
    app.callback()(_rowsolver)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(cls=RowCommand if name in _TAKE_ROWS else None)(getattr(module, name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rowsolver {__version__}")
        raise typer.Exit


def _rowsolver(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """The options that come before any command."""


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status. No failure that a user can cause escapes."""
    with redirect_stdout(streams.Output(sys.stdout)), redirect_stderr(streams.Output(sys.stderr)):
        return _status_of(arguments)


def _invoke(arguments: list[str]) -> int:
    command = typer.main.get_command(app_for(arguments))

    def every_command() -> object:
        """`RowCommand` needs them all, but only to tell a mistyped option from a row."""
        return typer.main.get_command(app_for([]))

    try:
        typed = windows.as_meant(arguments) if sys.platform == "win32" else arguments
        with command.make_context("rowsolver", typed, obj=every_command) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except Exception:
        if signals.heard:
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.stdout.flush()
    return 0


def _status_of(arguments: list[str]) -> int:
    try:
        with finishing_every_output():
            return _invoke(arguments)
    except KeyboardInterrupt:
        notice("Interrupted.")
        return signals.exit_status()
    except typer.TyperException as error:
        message = error.format_message()
        print(message if message.startswith("Usage:") else f"Error: {message}", file=sys.stderr)
        return 2
    except RowsolverError as error:
        notice(f"Error: {error}.")
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        notice(f"Error: {error.filename or 'cannot go on'}: {error.strerror}.")
        return 2
    except OverflowError:
        notice("Error: the scores are too large for this, which needs them to fit a float.")
        return 2
    except MemoryError:
        notice("Error: there is not enough memory for this job.")
        return 2


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, but numpy would start them
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own holds on to 45 MB more.
    gc.set_threshold(100_000)  # imports and word lists make many objects, and little garbage
    streams.prepare()
    show_notices()
    try:
        signals.listen()
        status = run(sys.argv[1:])
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        status = signals.exit_status()
    with suppress(OSError):  # Python flushes again at exit, and would report a closed pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    others = [thread.name for thread in threading.enumerate()[1:]]
    if others and (signals.heard or any(LONG_CALL in name for name in others)):
        os._exit(status)  # all is saved, and a thread may be deep in a long search
    gc.freeze()  # spares a last collection over all of numba
    sys.exit(status)
