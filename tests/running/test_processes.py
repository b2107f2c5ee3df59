"""A hand-in is charged for its work and its sleep, and not for waiting on a busy machine."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from rowsolver.running.processes import Clock
from tests.course.grading.test_run import SETTINGS, write_hand_in

pytestmark = pytest.mark.usefixtures("may_starve")
needs_affinity = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="pins a core")
WORK = """
def work(seconds):
    end = os.times().user + seconds
    while os.times().user < end: sum(range(9999))
"""


@pytest.fixture
def may_starve(monkeypatch, real_starvation):
    monkeypatch.setattr(Clock, "is_starved", real_starvation)


@contextmanager
def one_core_with_three_busy_loops():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    loop = "import time\nend = time.time() + 200\nwhile time.time() < end: pass"
    # Linux shares a core fairly among sessions, and a hand-in has one of its own.
    loops = [
        subprocess.Popen([sys.executable, "-c", loop], start_new_session=True) for _ in range(3)
    ]
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        for each in loops:
            each.kill()
            each.wait()


@needs_affinity
def test_a_fixed_amount_of_work_gets_the_same_mark_on_a_busy_core(cli):
    command = ["grade", "class", *SETTINGS, "--time-limit", 1, "--half-marks", "weak", "--json"]
    command += ["--output", "m.csv", "--resume"]
    write_hand_in("class/weak.py", "return pattern")
    cli(*command)  # Making a small example of its loss would take long on the busy core.
    write_hand_in("class/works.py", "work(0.5)", WORK)
    write_hand_in("class/watches.py", "work(0.5); time.time()", WORK)
    write_hand_in("class/spins.py", "work(99)", WORK)
    with one_core_with_three_busy_loops():
        busy = cli(*command)
    told = {record["student"]: (record["status"], record["mark"]) for record in busy.records}
    assert (busy.status, told) == (
        1,
        {
            "works": ("ok", 20),
            "weak": ("ok", 10),
            "watches": ("not graded", None),
            "spins": ("not graded", None),
        },
    )
    assert 0.4 < busy.records[0]["seconds"] < 1 and "too busy" in busy.records[-1]["detail"]
    with pytest.MonkeyPatch.context() as patch:  # Other tests may be keeping the machine busy.
        patch.setattr(Clock, "is_starved", False)
        again = cli(*command)
    assert (again.status, [record["status"] for record in again.records]) == (
        0,
        ["ok", "ok", "ok", "timed out"],
    )


@pytest.mark.parametrize(
    "deed",
    [
        "time.sleep(99)",
        "while True: time.sleep(0.001)",
        "__import__('multiprocessing').get_context('spawn').Pool(1).map(sum, [range(10**12)])",
    ],
)
def test_sleep_and_the_work_of_its_children_count(cli, monkeypatch, deed):
    monkeypatch.setattr(Clock, "is_starved", False)
    write_hand_in("a.py", deed)
    [record] = cli("grade", "a.py", *SETTINGS, "--time-limit", 1, "--json").records
    assert (record["status"], record["rounds"]) == ("timed out", 2)
    assert 1 <= record["seconds"] < 3


def test_submit_gives_no_verdict_on_a_starved_run(cli, few_words, monkeypatch):
    monkeypatch.setattr(Clock, "is_starved", True)
    write_hand_in("scrabblerow.py", "time.perf_counter()", "AUTHOR, STUDENT_ID = 'Ng, Jo', '7'")
    result = cli("submit", "--output", "out")
    assert (result.status, "too busy" in result.out, Path("out").exists()) == (1, True, False)
