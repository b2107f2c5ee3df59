"""Closed streams, locked files, loops and Ctrl-C: no result is lost, and no traceback shown."""

import os
import signal
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from rowsolver import InputError
from rowsolver.batch import Batch
from tests.support import FEW_WORDS, ROWSOLVER, run

pytestmark = pytest.mark.usefixtures("few_words")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a Unix shell")


def shell(command):
    return run("bash", "-c", f'set -o pipefail; "$@" {command}', "-", *ROWSOLVER)


@pytest.mark.parametrize("first", ["totals", "records", "finish"])
def test_a_second_pass_over_a_run_raises_and_spares_the_file(first):
    Path("o.csv").write_text("old")
    batch_run = Batch(FEW_WORDS).seeded([1])
    getattr(batch_run, first)()
    for again in (batch_run.totals, batch_run.records, lambda: batch_run.finish("o.csv")):
        with pytest.raises(InputError, match="one pass"):
            again()
    assert [(path.name, path.read_text()) for path in Path().glob("o.*")] == [("o.csv", "old")]


@posix_only
def test_a_closed_pipe_stops_the_printing_and_not_the_files():
    assert shell("batch --seeds 1-9999 --output o.csv --report o.html | head -1").returncode == 0
    assert len(Path("o.csv").read_text().splitlines()) == 99_991
    assert "99,990" in Path("o.html").read_text()
    shell("board best empty AERST?? --words everyday --all --json --html x.html | head -1")
    assert Path("x.html").exists()


@posix_only
@pytest.mark.parametrize(
    ("command", "status", "error"),
    [
        ("batch --output o.csv >&-", 0, ""),
        ("batch --output o.csv 2>&- <&-", 0, ""),
        ("batch --input - <&-", 2, "standard input is closed"),
        ("batch --input - --output in.csv < in.csv", 2, "the same file"),
    ],
)
def test_closed_and_redirected_streams(command, status, error):
    Path("in.csv").write_text("-a--")
    result = shell(command)
    assert (result.returncode, error in result.stderr, "Traceback" in result.stderr) == (
        status,
        True,
        False,
    )
    assert Path("in.csv").read_text() == "-a--"
    assert status or len(Path("o.csv").read_text().splitlines()) == 11


@posix_only
def test_a_replaced_file_keeps_its_permissions(cli):
    for name in ("o.csv", "o.html"):
        Path(name).touch(0o600)
    cli("batch", "--output", "o.csv", "--report", "o.html")
    assert [(p.stat().st_mode & 0o777, p.stat().st_size > 0) for p in Path().glob("o.*")] == [
        (0o600, True)
    ] * 2


def test_a_file_that_is_open_elsewhere_loses_no_result(cli, monkeypatch):
    real_replace = Path.replace

    def as_on_windows(self, target):
        if target.name == "o.csv":
            raise PermissionError(13, "Access is denied", str(self))
        return real_replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Path("o.csv").write_text("old")
    result = cli("batch", "--output", "o.csv", "--report", "o.html")
    assert (result.status, "rows       10" in result.out) == (2, True)
    assert "o.csv (Access is denied" in result.err and "o.new.csv" in result.err
    assert sorted(path.name for path in Path().glob("o.*")) == ["o.csv", "o.html", "o.new.csv"]
    assert len(Path("o.new.csv").read_text().splitlines()) == 11
    with pytest.raises(InputError, match=r"o\.new-2\.csv"):
        Batch(FEW_WORDS).seeded([1]).finish("o.csv", "r.html")
    assert Path("r.html").exists()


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
def test_a_strategy_that_goes_wrong(body, cause):
    imports = "import os, sys\nfrom rowsolver.board import Exchange, Play"
    Path("mine.py").write_text(f"{imports}\ndef go(turn):\n    print('hi')\n    {body}")
    result = run(*ROWSOLVER, "board", "play", "--players", "mine:go,greedy", "--json")
    assert (result.returncode > 0, result.stdout, "Traceback" in result.stderr) == (True, "", False)
    assert cause in result.stderr


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check -a-- bats", 1),
        ("check -a-- cats", 0),
        ("verify no-proof.json", 1),
        ("solve -a-- xx", 1),
        ("solve --input rows.txt", 1),
        ("batch --input rows.txt --json", 1),
        ("batch --seeds 1-99999999999 --output -", 0),
        ("board score empty 8H XX", 1),
    ],
)
def test_a_closed_pipe_does_not_turn_a_no_into_a_yes(monkeypatch, command, status, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    Path("no-proof.json").write_text("{}")
    Path("rows.txt").write_text("xx\n" + "-a--\n" * 500)
    reader, writer = os.pipe()
    os.close(reader)
    result = run(*ROWSOLVER, *command.split(), capture_output=False, stdout=writer, stderr=PIPE)
    os.close(writer)
    assert (result.returncode, "Error" in result.stderr) == (status, False)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_that_comes_during_a_callback_is_not_swallowed(name):
    """Python drops what `__del__` raises, as it does in the callbacks of numba's compiler."""
    script = f"""
import signal, time
from rowsolver import Solver
from rowsolver.__main__ import main

class Callback:
    def __del__(self):
        signal.raise_signal(signal.{name})

def solve(*_):
    Callback()
    for _ in range(3_000):
        time.sleep(0.01)

signal.signal(signal.{name}, signal.SIG_DFL)
Solver.solve = solve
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
