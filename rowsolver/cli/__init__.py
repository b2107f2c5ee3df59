"""The command line. A command reads its arguments, calls the library as a user could, and prints.

This file runs one command, and turns each way in which it can end into an exit status: an answer,
an error, or a signal such as Ctrl-C. The commands share these modules:

    arguments.py  How the typed words are read, the shared options, and the checks on them.
    groups.py     Options that come together, such as those that choose the word list.
    console.py    Printing: results, notices, colour and progress bars, and closed pipes.

Every other module holds commands. A command's docstring is its `--help`.
"""

import _thread
import gc
import os
import signal
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from traceback import walk_stack
from typing import Annotated, Any

import typer

from rowsolver import __version__
from rowsolver.cli.arguments import RowCommand, as_a_unix_shell_would, new_app
from rowsolver.cli.console import Output, notice, prepare_streams, show_notices
from rowsolver.errors import InputError, RowsolverError
from rowsolver.files.writing import finishing_every_output
from rowsolver.machine import LONG_CALL

_ABOUT = """Fill One-Dimensional Scrabble rows optimally. Begin with what you are:

\b
  A student      test finds the faults of your solver; then explain and submit
  An instructor  grade marks a class
  A researcher   solve, compare and verify give optima, timings and proofs
  A data person  batch scores millions of rows
  A club player  board finds the best move, and reviews a game"""

# Each command's module has a function of the command's name, or else an `app` with commands of its
# own. This is the order of `--help`.
_MODULE_OF = {
    "test": "student",
    "explain": "one_row",
    "submit": "student",
    "grade": "grade",
    "solve": "one_row",
    "check": "one_row",
    "compare": "compare",
    "verify": "verify",
    "batch": "batch",
    "words": "words",
    "board": "board",
}

# These are the signals that have come. An import or the compiler may turn KeyboardInterrupt into
# another error, so only this list tells for certain that a command was interrupted.
_signals_heard: list[int] = []


def main() -> None:
    """Set the process up, run the command in `sys.argv`, and exit with its status."""
    # Otherwise numpy would start threads that we never use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own holds on to 45 MB more.
    gc.set_threshold(100_000)  # Imports and word lists make many objects, and little garbage.
    prepare_streams()
    show_notices()
    try:
        _listen_for_signals()
        status = run(sys.argv[1:])
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        status = _interrupted_status()
    with suppress(OSError):  # Python flushes again at exit, and would report a closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    others = [thread.name for thread in threading.enumerate()[1:]]
    if others and (_signals_heard or any(LONG_CALL in name for name in others)):
        os._exit(status)  # All is saved, and Python would wait for a thread that is in a search.
    gc.freeze()  # This spares a last collection over all of numba's objects.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status. No failure that a user can cause escapes."""
    with redirect_stdout(Output(sys.stdout)), redirect_stderr(Output(sys.stderr)):
        try:
            with finishing_every_output():
                return _invoke(arguments)
        except KeyboardInterrupt:
            notice("Interrupted.")
            return _interrupted_status()
        except typer.TyperException as error:
            message = error.format_message()
            print(message if message.startswith("Usage:") else f"Error: {message}", file=sys.stderr)
        except RowsolverError as error:
            notice(f"Error: {error}.")
            if not isinstance(error, InputError):
                return 1
        except OSError as error:
            notice(f"Error: {error.filename or 'cannot go on'}: {error.strerror}.")
        except OverflowError:
            notice("Error: the scores are too large for this, which needs them to fit a float.")
        except MemoryError:
            notice("Error: there is not enough memory for this job.")
    return 2


def _invoke(arguments: list[str]) -> int:
    """Have typer parse the arguments and call the command. Return the status that it chose."""
    command = typer.main.get_command(app_for(arguments))
    if sys.platform == "win32":
        arguments = as_a_unix_shell_would(arguments)
    try:
        # `RowCommand` calls `obj` only if it needs the options of all the commands.
        with command.make_context("rowsolver", arguments, obj=app_for) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except Exception:
        if _signals_heard:
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.stdout.flush()
    return 0


def app_for(arguments: list[str]) -> typer.Typer:
    """Return the command line. To start sooner, it has only the named command, if there is one."""
    app = new_app(_ABOUT, "solve -o----v---c---i--b-l--i-n-u-y-")
    app.callback()(_rowsolver)
    for name in [name for name in arguments[:1] if name in _MODULE_OF] or _MODULE_OF:
        module = import_module(f".{_MODULE_OF[name]}", __name__)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            takes_rows = _MODULE_OF[name] in ("one_row", "compare")
            app.command(cls=RowCommand if takes_rows else None)(getattr(module, name))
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
    """Declare the options that come before any command."""


# Ctrl-C and every other request to end become KeyboardInterrupt, so that unfinished files are kept
# or removed in one way.


def _listen_for_signals() -> None:
    """From now on, each request to end raises KeyboardInterrupt, unless it is being ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    sys.unraisablehook = _on_lost_exception


def _interrupt(number: int, frame: Any) -> None:
    """Note a signal, and raise KeyboardInterrupt in the code that it came during."""
    _signals_heard.append(number)
    if any(each.f_code is _on_lost_exception.__code__ for each, _ in walk_stack(frame)):
        _interrupt_soon()  # What is raised in that hook would be lost for good.
    else:
        raise KeyboardInterrupt


def _on_lost_exception(unraisable: Any) -> None:
    """Repeat a signal whose KeyboardInterrupt was lost.

    Python drops an exception that comes during a callback, and numba's compiler has many of those.
    """
    if not _signals_heard:
        sys.__unraisablehook__(unraisable)
    elif unraisable.exc_type is KeyboardInterrupt:
        _interrupt_soon()


def _interrupt_soon() -> None:
    """Have the first signal come again in a moment, when the main thread has moved on."""
    again = threading.Timer(0.01, _thread.interrupt_main, _signals_heard[:1])
    again.daemon = True
    again.start()


def _interrupted_status() -> int:
    """Return 128 plus the number of the first signal, as a shell does. That is 130 for Ctrl-C."""
    return 128 + (_signals_heard[0] if _signals_heard else signal.SIGINT)
