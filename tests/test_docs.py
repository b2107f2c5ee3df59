"""Every example in the README, the docs and the help is run, on the bundled lists."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.course.solvers import SIGNED
from tests.docs import PAGES, PICTURE, examples, output_of, picture, steady
from tests.surface import commands


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("```console")
def test_commands_print_what_is_shown(page):
    for command, shown in examples(page):
        assert shown, f"show the output of {command}"
        assert steady(output_of(command)) == steady(shown), command


def test_the_picture_is_todays():
    assert PICTURE.read_text("utf-8") == picture()


@pages_with("```pycon")
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("](")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8")):
        assert (page.parent / target.partition("#")[0]).exists()


def test_every_help_has_an_example_that_works(cli, few_lists, few_trials, no_shrinking):
    shown = {}  # in order: grade's example marks what submit's wrote
    for path, _ in commands():
        found = re.findall(r"(?m)^ +rowsolver (.+)$", cli(*path, "--help").out)
        assert found, path
        shown |= dict.fromkeys(found)
    del shown["words get course"]  # needs the network
    for example in shown:
        assert cli(*shlex.split(example)).status == (example == "test"), example
        if example == "test":  # the starter has no name yet
            Path("scrabblerow.py").write_text(f"{Path('scrabblerow.py').read_text()}{SIGNED}")
