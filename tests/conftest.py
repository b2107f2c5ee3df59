import gc
import json
import logging
import re
import shutil
import signal
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from rowsolver import cli as command_line
from rowsolver import load_words
from rowsolver.cli.console import show_notices
from rowsolver.files import catalog
from rowsolver.machine import thresholds
from rowsolver.running.processes import Clock
from tests.support import FEW_WORDS, find_list, run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A run in the background inherits an ignored Ctrl-C, and so would each process that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As in the command line: compiling and word lists make many objects, and little garbage.
gc.set_threshold(100_000)

PUBLISHED = {name: find_list(name) for name in ("course", "enable")}

# A part of a test's name, and what such tests share.
SHARED_SET_UP = {"board": "board_kernels", "every_help": "board_kernels", "differential": "answers"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give tests that share slow set-up to one process, and start with them."""
    for item in items:
        if found := re.search("|".join(SHARED_SET_UP), item.nodeid):
            item.add_marker(pytest.mark.xdist_group(SHARED_SET_UP[found[0]]))
    items.sort(key=lambda item: not item.get_closest_marker("xdist_group"))


@pytest.fixture(scope="session", autouse=True)
def bundled_lists_are_read_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(catalog, "_scowl_words", cache(catalog._scowl_words))
        for name, bundled in catalog.BUNDLED.items():
            patch.setitem(catalog.BUNDLED, name, bundled._replace(read=cache(bundled.read)))
        yield


def published(name):
    if not PUBLISHED[name]:
        pytest.skip(f"needs the {name} list: run `rowsolver words get {name}`")
    return load_words(PUBLISHED[name])


@pytest.fixture(scope="session")
def course_words():
    return published("course")


@pytest.fixture(scope="session")
def enable_words():
    return published("enable")


@pytest.fixture(scope="session")
def everyday():
    return load_words("everyday")


@pytest.fixture(autouse=True)
def empty_surroundings(tmp_path, monkeypatch):
    """An empty current folder, and no word list but those that a test names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ROWSOLVER_WORDS", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / ".data"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / ".cache")
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: tmp_path / ".data" / name)


@pytest.fixture(autouse=True)
def real_starvation(monkeypatch):
    """Tests run side by side, which must not leave their hand-ins ungraded."""
    real = Clock.is_starved
    monkeypatch.setattr(Clock, "is_starved", False)
    return real


@pytest.fixture(autouse=True)
def kernels_however_small_the_job(request, monkeypatch):
    """Plain Python would fill small cases, so the tests that are about kernels rule it out."""
    monkeypatch.setattr(thresholds, "FIRST_RUN_FACTOR", 1)
    is_about_kernels = re.search("/(dp|batch)/|bulk_referee|differential", request.node.nodeid)
    if is_about_kernels or request.node.get_closest_marker("kernels"):
        monkeypatch.setattr(thresholds, "PLAIN_LETTERS", -1)


@pytest.fixture
def few_words(tmp_path, monkeypatch):
    """Makes FEW_WORDS the default list."""
    path = tmp_path / "few.txt"
    path.write_text("\n".join(FEW_WORDS))
    monkeypatch.setenv("ROWSOLVER_WORDS", str(path))
    return path


@pytest.fixture
def no_shrinking(monkeypatch):
    """Have `grade` spend no time on making a lost round into a small example."""
    monkeypatch.setattr("rowsolver.course.graded_run.SHRINK_SECONDS", 0)


@pytest.fixture
def few_trials(monkeypatch):
    """Make a review quick, for a test that does not depend on how exact its chances are."""
    monkeypatch.setattr("rowsolver.board.review.TRIALS", 16)


@pytest.fixture
def few_lists(monkeypatch):
    """Have `rowsolver test` try few tiny lists, for a test that is not about what it finds."""
    monkeypatch.setattr("rowsolver.course.student.checkup.MOST_LISTS", 40)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def invoke(*arguments):
        status = command_line.run([*map(str, arguments)])
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if not line.startswith("Compiling")]
        return Outcome(status, out, "".join(lines))

    show_notices()
    yield invoke
    logging.getLogger("rowsolver").handlers.clear()


@pytest.fixture(params=["this Python", "Python 3.8"])
def any_python(request):
    if request.param == "this Python":
        return sys.executable
    candidates = [shutil.which("python3.8"), *Path.home().glob(".pyenv/versions/3.8*/bin/python")]
    for python in filter(None, candidates):
        if run(python, "--version").returncode == 0:
            return python
    pytest.skip("needs python3.8, on the path or under pyenv")
