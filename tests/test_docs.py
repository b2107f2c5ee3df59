"""Every example in the README, the docs and the help is run, on the bundled lists."""

import doctest
import re
import shlex
import sys

import pytest

from tests.support import ROOT, run
from tests.surface import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("```console")
def test_commands_work_and_print_what_is_shown(cli, page):
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command)
            if program == "python":
                out = run(sys.executable, ROOT / arguments[0], *arguments[1:], check=True).stdout
            else:
                status, out, err = cli(*arguments)
                assert status == 0, (command, err)
            assert out == shown if shown else out


@pages_with("```pycon")
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("](")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


def test_every_help_has_an_example_that_works(cli):
    examples = {}  # in order: grade's example marks what submit's wrote
    for path, _ in commands():
        found = re.findall(r"(?m)^ +rowsolver (.+)$", cli(*path, "--help").out)
        assert found, path
        examples |= dict.fromkeys(found)
    del examples["words get course"]  # needs the network
    for example in examples:
        assert cli(*shlex.split(example)).status == 0, example
