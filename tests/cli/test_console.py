"""What is printed only on a terminal."""

import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

from rowsolver.cli import console

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]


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
