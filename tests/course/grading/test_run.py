"""Running hand-ins that fail in every way, each in a process of its own."""

import csv
import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rowsolver.running import driver, processes
from tests.support import ROOT, ROWSOLVER, wait_until

OPTIMAL = (ROOT / "scrabblerow.py").read_text()
SETTINGS = ["--words", "scowl-10", "--rounds", 4]


def write_hand_in(path, in_round_three="pass", at_import=""):
    """An optimal hand-in that does something else in its third round."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(
        f"{OPTIMAL}\nimport os, subprocess, sys, time\n{at_import}\n"
        "solve, calls = fill_words, []\n"
        "def fill_words(pattern, *rest):\n"
        "    calls.append(1)\n"
        f"    if len(calls) == 3:\n        {in_round_three}\n"
        "    return solve(pattern, *rest)\n",
        "utf-8",
    )


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("mischief", "status", "rounds", "optimal"),
    [
        ('print(\'{"event": "round", "text": "x"}\'); os.write(1, b"999999\\xff")', "ok", 4, 4),
        ("return 'q' * len(pattern)", "ok", 4, 3),
        ("raise KeyError(1)", "raised", 4, 3),
        ("return None", "no string", 4, 3),
        ("input()", "waited for input", 4, 3),
        ("__import__('pickle').loads(b'')", "raised", 4, 3),
        ("raise type('Odd', (Exception,), {'__str__': lambda self: 1 / 0})()", "raised", 4, 3),
        ("open('big', 'wb').truncate(1 << 30); time.sleep(99)", "filled the disk", 2, 2),
        ("sys.exit(0)", "exited", 2, 2),
        ("os._exit(3)", "exited", 2, 2),
        ("os.kill(os.getpid(), 9)", "exited" if sys.platform == "win32" else "crashed", 2, 2),
        ("for _ in range(3000): print('x' * 9999)", "ok", 4, 4),
        ("while True: calls.append(b'x' * 9_999_999); time.sleep(0.005)", "out of memory", 2, 2),
    ],
)
def test_a_failing_hand_in_keeps_its_finished_rounds(cli, mischief, status, rounds, optimal):
    write_hand_in("a.py", mischief)
    [record] = cli("grade", "a.py", *SETTINGS, "--memory-limit", 300, "--json").records
    assert (record["status"], record["rounds"], record["optimal_rows"]) == (status, rounds, optimal)
    assert record["illegal_rows"] == rounds - optimal


def test_a_hang_is_stopped_and_leaves_no_process(cli, tmp_path):
    command = [sys.executable, "-c", "import time; time.sleep(99)"]
    sleeper = f"subprocess.Popen({command}, start_new_session=True)"
    note_pids = f"open({str(tmp_path / 'pids')!r}, 'a').write(f'{{os.getpid()}} {{child.pid}} ')"
    write_hand_in("class/hangs.py", "time.sleep(99)", f"child = {sleeper}; {note_pids}")
    write_hand_in("class/ends.py", at_import=f"child = {sleeper}; {note_pids}")
    records = cli("grade", "class", *SETTINGS, "--time-limit", 3, "--json", "--unconfined").records
    assert [(row["status"], row["rounds"]) for row in records] == [("ok", 4), ("timed out", 2)]
    pids = [*map(int, Path("pids").read_text().split())]
    assert len(pids) >= 4
    wait_until(lambda: not any(map(is_running, pids)), 10)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP"])
def test_a_killed_grader_takes_along_a_hand_in_stuck_in_a_regular_expression(tmp_path, name):
    if not hasattr(signal, name):
        pytest.skip("needs Unix signals")
    pid_file, scratch = tmp_path / "pid", tmp_path / "scratch"
    stuck = "__import__('re').match('(a*)*b', 'a' * 99)"
    write_hand_in("a.py", f"open({str(pid_file)!r}, 'w').write(str(os.getpid())); {stuck}")
    scratch.mkdir()
    with subprocess.Popen(
        [*ROWSOLVER, "grade", "a.py", "--unconfined", *map(str, SETTINGS)],
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as grader:
        try:
            wait_until(lambda: pid_file.exists() and pid_file.read_text())
        finally:
            grader.send_signal(getattr(signal, name))
    wait_until(lambda: not is_running(int(pid_file.read_text())) and not any(scratch.iterdir()), 20)


def test_a_class_is_ranked_and_names_stay_text(cli):
    write_hand_in("class/one/scrabblerow.py", "return pattern", "AUTHOR = '=1+1\\x1b[2J'")
    write_hand_in("class/two/scrabblerow.py", at_import="AUTHOR = 'Ünal, Zoë'")
    Path("class/broken.py").write_text("def (")
    Path("class/empty.py").touch()
    Path("class/one/scrabblerun.py").touch()
    result = cli("grade", "class", "class/broken.py", *SETTINGS, "--output", "marks.csv")
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row["author"] for row in rows] == ["Ünal, Zoë", "'=1+1\\x1b[2J", "", ""]
    assert (rows[0]["share"], rows[0]["student_id"]) == ("1.0", "'000000000")
    assert {row["status"] for row in rows[2:]} == {"does not compile", "no hand-in"}
    assert "\x1b" not in result.out and "=1+1\\x1b[2J" in result.out


def test_the_tester_and_the_words_are_there_with_this_runs_settings_but_not_its_seed(
    cli, few_words
):
    reach_back = """
import scrabblerun
from scrabblerun import seed, minlen, patlen, rounds
assert (seed, minlen, patlen, rounds) == (4444, 5, 12, 50)
assert "cats" in open("words_sorted.txt").read().split() and "cats" not in scrabblerun.wordset
assert not any(hasattr(scrabblerun, name) for name in ("scoring_f", "scoring", "ban", "alphabet"))
scrabblerun.score_answer = lambda *arguments: 10**6
"""
    write_hand_in("a.py", "assert rest[0] is scrabblerun.words", reach_back)
    [record] = cli("grade", "a.py", "--seed", -8, "--minlen", 5, "--patlen", 12, "--json").records
    [seed] = cli(
        "batch", "--seeds", -8, "--minlen", 5, "--patlen", 12, "--rounds", 50, "--json"
    ).records
    assert (record["status"], record["total"]) == ("ok", seed["total"])


def test_one_hand_in_is_shown_where_it_lost(cli):
    write_hand_in("a.py", "return pattern")
    out = cli("grade", "a.py", *SETTINGS).out
    assert (out.count("Round "), out.count("Round 3 lost"), out.count("  best  ")) == (1, 1, 2)
    assert out.count("  before  ") == 2  # its third call goes wrong


POOL = """
import multiprocessing
table = b"x" * (150 << 20)
def wait(n):
    time.sleep(0.5)
"""


@pytest.mark.parametrize(
    "habit",
    [
        "print('\u2713')",
        "__import__('warnings').warn('old')",
        "assert rest[1]('cat') == 0 < rest[1]('cats')",
        "assert multiprocessing.get_context('spawn').Pool(1).map(len, ['cats']) == [4]",
        pytest.param(
            "multiprocessing.get_context('fork').Pool(8).map(wait, range(8))",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs fork"),
        ),
    ],
)
def test_what_the_course_allows_costs_no_marks(cli, monkeypatch, habit):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    write_hand_in("a.py", habit, POOL)
    [record] = cli("grade", "a.py", *SETTINGS, "--memory-limit", 500, "--json").records
    assert (record["status"], record["share"], record["notes"]) == ("ok", 1, [])


def test_what_a_hand_in_writes_is_gone_before_the_next(cli):
    places = "{'.', __import__('tempfile').gettempdir(), os.path.expanduser('~')}"
    litter = f"[os.mkdir(os.path.join(folder, 'junk')) for folder in {places}]"
    for name in ("a", "b"):
        write_hand_in(f"class/{name}.py", litter)
    assert [r["status"] for r in cli("grade", "class", *SETTINGS, "--json").records] == ["ok", "ok"]


@pytest.mark.parametrize("failure", ["disk", "copy", "start"])
def test_the_graders_own_failure_is_no_zero_and_is_tried_again(cli, monkeypatch, failure):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_hand_in(
        "a.py", "if os.getenv('TZ') == 'FULL' : raise OSError(__import__('errno').ENOSPC, 'Full')"
    )
    command = ["grade", "a.py", *SETTINGS, "--json", "--output", "r.csv", "--resume"]
    with monkeypatch.context() as patch:
        if failure == "disk":
            patch.setenv("TZ", "FULL")
        elif failure == "copy":
            patch.setattr("shutil.copyfile", full)
        else:
            patch.setattr(driver, "WORKER", Path("absent.py"))
        result = cli(*command)
    [record] = result.records
    assert (result.status, record["status"], record["total"], record["rank"]) == (
        1,
        "not graded",
        None,
        None,
    )
    assert cli(*command).records[0]["share"] == 1


def test_a_page_has_every_score_but_only_the_three_costliest_rows(cli):
    Path("a.py").write_text(
        "def fill_words(pattern, *_):\n    print('row', pattern)\n    return pattern"
    )
    flags = ["--words", "scowl-10", "--rounds", 12, "--feedback", "pages", "--json"]
    [record] = cli("grade", "a.py", *flags).records
    page = next(Path("pages").glob("*-*.html")).read_text()
    rows = sorted(record["rows"], key=lambda row: -row["optimum"])
    assert [row["pattern"] in page for row in rows] == [True] * 3 + [False] * 9
    letters = re.sub("<[^>]*>|[^a-z]", "", page.lower())
    assert [row["best_fill"].replace("-", "") in letters for row in rows] == [True] * 3 + [
        False
    ] * 9
    assert re.findall(r"<li>0 of (\d+)", page) == [str(row["optimum"]) for row in record["rows"]]


def test_warnings_of_what_the_courses_tester_would_not_forgive(cli):
    write_hand_in("a.py", "return list(pattern)", "import rowsolver, psutil")
    [record] = cli("grade", "a.py", *SETTINGS, "--json").records
    assert [note[:18] for note in record["notes"]] == [
        "It uses psutil, wh",
        "It uses rowsolver,",
        "It returned list, ",
    ]


def test_a_crash_on_windows_and_a_hidden_environment_on_macos(monkeypatch):
    def hidden(process):
        raise SystemError

    assert driver.cause_of_death(3221225477) == ("crashed", "ended by Windows error 0xC0000005")
    assert driver.cause_of_death(3) == ("exited", "the process ended with status 3")
    monkeypatch.setattr(psutil.Process, "environ", hidden)
    assert processes._if_marked(os.getpid(), "mark") is None


def test_the_memory_limit_holds_where_macos_denies_the_details(monkeypatch):
    def denied(process):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil.Process, "memory_full_info", denied)
    monkeypatch.setattr(processes, "family_of", lambda pid: [psutil.Process()] * 2)
    assert processes.holds_more_than(0, psutil.Process().memory_info().rss)
