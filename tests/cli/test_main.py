"""However a command ends, by a signal or a broken file or install, it shows no traceback."""

import signal
import sys
from pathlib import Path

import pytest

from tests.support import ROWSOLVER, run

pytestmark = pytest.mark.usefixtures("few_words")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a Unix shell")


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        "solve ---- --words loop.csv",
        "solve ---- --ban loop.csv",
        "solve ---- --scoring loop.csv:f",
        "batch --input loop.csv",
        "batch --output loop.csv",
        "batch --report loop.csv/x.html",
        "grade loop.csv",
        "submit --author A --student-id 1 --output loop.csv",
        "board best loop.csv AB",
        "board best empty AB --html loop.csv",
    ],
)
def test_a_symlink_loop(cli, command):
    Path("loop.csv").symlink_to("loop.csv")
    result = cli(*command.split())
    assert (result.status, "loop.csv" in result.err) == (2, True)


@posix_only
@pytest.mark.parametrize("module", ["typer", "numpy", "numba"])
def test_ctrl_c_during_start_up(module):
    script = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda e, a: e == "import" and a[0] == {module!r} and os.kill(os.getpid(), 2))
from rowsolver.__main__ import main
main()
"""
    result = run(sys.executable, "-c", script, "solve", "-" * 9_000)
    assert (result.returncode, "Traceback" in result.stderr) == (130, False)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("os._exit(0)", "process died"),
        ("sys.exit(0)", "mine.py, line 5: SystemExit: 0, in game 1 of seed 4444, at 15/15/"),
        ("return Exchange(5)", "Exchange(tiles=5)"),
        ("return Play(7, 99, True, None)", "wrong kind"),
    ],
)
def test_a_board_strategy_that_goes_wrong(body, cause):
    imports = "import os, sys\nfrom rowsolver.board import Exchange, Play"
    Path("mine.py").write_text(f"{imports}\ndef go(turn):\n    print('hi')\n    {body}")
    result = run(*ROWSOLVER, "board", "play", "--players", "mine:go,greedy", "--json")
    assert (result.returncode > 0, result.stdout, "Traceback" in result.stderr) == (True, "", False)
    assert cause in result.stderr


@posix_only
@pytest.mark.parametrize(
    ("name", "delay"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGHUP", 0), ("SIGINT", 0.1)]
)
def test_a_signal_that_comes_during_a_callback_is_not_swallowed(name, delay):
    """Python drops what `__del__` raises, as it does in the callbacks of numba's compiler.

    A busy machine can `delay` the main thread just after it has started another.
    """
    script = f"""
import signal, threading, time
from rowsolver import Solver
from rowsolver.__main__ import main

def start_slowly(thread, start=threading.Timer.start):
    threading.Timer.start = start
    start(thread)
    time.sleep({delay})

class Callback:
    def __del__(self):
        signal.raise_signal(signal.{name})

def solve(*_):
    Callback()
    for _ in range(3_000):
        time.sleep(0.01)

signal.signal(signal.{name}, signal.SIG_DFL)
Solver.solve, threading.Timer.start = solve, start_slowly
main()
"""
    result = run(sys.executable, "-c", script, "solve", "----")
    assert (result.returncode, result.stderr) == (128 + getattr(signal, name), "Interrupted.\n")


@pytest.mark.parametrize("module", ["typer", "numba"])
def test_a_broken_installation_gets_one_sentence(few_words, module):
    Path(f"{module}.py").write_text("raise ImportError('It needs NumPy 2.2 or less.')")
    result = run(sys.executable, "-m", "rowsolver", "solve", "-" * 9_000)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "NumPy 2.2 or less): run `pip install" in line) == (2, True)
