"""Most tests here are about whose mark is whose, and need no process for each hand-in."""

import builtins
from types import SimpleNamespace

import pytest

from rowsolver.course.rounds import Transcript


def module_of(name, files):
    """Run one of a hand-in's files as a module, which can import the others."""

    def import_(other, *rest):
        return module_of(other, files) if f"{other}.py" in files else __import__(other, *rest)

    names = {"__builtins__": vars(builtins) | {"__import__": import_}, "__name__": name}
    exec(files[f"{name}.py"].read_bytes(), names)
    return SimpleNamespace(**names)


def run_here(round_set, workspace, around, hand_in, *_):
    """Stand in for the graded run of a hand-in that raises nothing."""
    module = module_of("scrabblerow", hand_in.files)
    signature = (getattr(module, name, str)() or "" for name in ("author", "student_id"))
    return Transcript(tuple(map(module.fill_words, round_set.patterns)), *signature)


@pytest.fixture
def in_process(monkeypatch):
    """Have `grade` run hand-ins in the test's own process."""
    monkeypatch.setattr("rowsolver.course.grading.run.run_hand_in", run_here)
