"""The ways in which Windows differs, simulated."""

import errno
import io
import sys
from pathlib import Path

import pytest

from rowsolver import InputError
from rowsolver.cli import arguments, console
from rowsolver.machine import pools


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--tiles 'aeeinrst??'", ["--tiles", "aeeinrst??"]),
        ("--author 'Ng, Jo Li' --tiles='a?'", ["--author", "Ng, Jo Li", "--tiles=a?"]),
        ("O'Neil D'Arcy ?.py", ["O'Neil", "D'Arcy", "?.py"]),
        ("*.py *.none", ["a.py", "b [1].py", "*.none"]),
        ("~/x --words=~/y a~", ["/home/x", "--words=/home/y", "a~"]),
    ],
)
def test_arguments_are_read_as_a_unix_shell_would(monkeypatch, typed, meant):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "/home")
    for name in ("a.py", "b [1].py"):
        Path(name).touch()
    assert arguments.as_a_unix_shell_would(typed.split()) == meant


def test_a_row_that_powershell_split_is_refused():
    with pytest.raises(InputError, match=r"split -a\.\.b--c- at its first dot"):
        arguments.as_a_unix_shell_would(["solve", "-a", "..b--c-"])


def test_a_closed_pipe_is_einval(cli, few_words, monkeypatch):
    def closed(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys.stdout, "write", closed)
    assert cli("solve", "----") == (0, "", "")
    assert (cli("batch", "--output", "o.csv").status, Path("o.csv").exists()) == (0, True)


def test_pipes_are_utf_8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252")
    with monkeypatch.context() as patch:
        patch.delenv("PYTHONIOENCODING", raising=False)
        for name, value in {"platform": "win32", "stdout": pipe, "stderr": pipe}.items():
            patch.setattr(sys, name, value)
        console.prepare_streams()
        print("李", end="", flush=True)
    assert pipe.buffer.getvalue() == "李".encode()


def test_a_pool_has_at_most_61_workers(monkeypatch):
    def record(workers, *_):
        raise LookupError(workers)

    monkeypatch.setattr(pools, "ProcessPoolExecutor", record)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(LookupError, match="61"), pools._processes(64, int):
        pass
