"""Printing: colour only on a terminal, and no result lost to a closed pipe or stream."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest

from rowsolver import __version__
from rowsolver.cli import console
from tests.support import ROWSOLVER, run

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a Unix shell")


@pytest.mark.oldest
def test_colour_and_the_histogram_are_for_terminals(cli, monkeypatch):
    assert "\x1b" not in cli("solve", "-a--").out
    assert cli("batch", "--seeds", "1-99").out.count("  total ") == 99
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;36m" in cli("solve", "-a--").out
    long_run = cli("batch", "--seeds", "1-99").out
    assert "#####" in long_run and "  total " not in long_run
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli("solve", "-a--").out


@pytest.mark.parametrize(("is_modern", "shown"), [(1, "\x1b[31mno\x1b[0m"), (0, "no")])
@pytest.mark.oldest
def test_a_windows_console_gets_colour_only_if_it_takes_escape_codes(monkeypatch, is_modern, shown):
    kernel = SimpleNamespace(GetStdHandle=str, SetConsoleMode=lambda *_: is_modern)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    import_module("rich.style")  # It must not be loaded as if on Windows.
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert console.styled("no", "red") == shown


def shell(command):
    return run("bash", "-c", f'set -o pipefail; "$@" {command}', "-", *ROWSOLVER)


@posix_only
def test_a_closed_pipe_stops_the_printing_and_not_the_files():
    assert shell("batch --seeds 1-9999 --output o.csv --report o.html | head -1").returncode == 0
    assert len(Path("o.csv").read_text().splitlines()) == 99_991
    assert "99,990" in Path("o.html").read_text()


@posix_only
def test_a_closed_pipe_does_not_stop_a_board_page():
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


@pytest.mark.oldest
def test_a_closed_pipe_ends_quietly():
    Path("rows.txt").write_text("-a--\n" * 50_000)
    command = [*ROWSOLVER, "solve", "--input", "rows.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(200)
        process.stdout.close()
        errors = process.stderr.read().splitlines()
    assert [line for line in errors if not line.startswith(b"Compiling")] == []
    assert process.returncode == 0


@pytest.mark.oldest
def test_standard_input_and_the_version():
    result = run(*ROWSOLVER, "batch", "--input", "-", input="-a--\nq---\n")
    assert "total 83" in result.stdout
    assert run(*ROWSOLVER, "--version").stdout == f"rowsolver {__version__}\n"
