import csv
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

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
        ("sys.exit(0)", "exited", 2, 2),
        ("os._exit(3)", "exited", 2, 2),
        ("os.kill(os.getpid(), 9)", "exited" if sys.platform == "win32" else "crashed", 2, 2),
        ("while True: print('x' * 9999)", "flooded output", 2, 2),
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
    records = cli("grade", "class", *SETTINGS, "--time-limit", 3, "--json").records
    assert [(row["status"], row["rounds"]) for row in records] == [("ok", 4), ("timed out", 2)]
    pids = [*map(int, Path("pids").read_text().split())]
    assert len(pids) == 4
    wait_until(lambda: not any(map(is_running, pids)), 10)


def test_a_killed_grader_takes_its_hand_in_along(tmp_path):
    pid_file = tmp_path / "pid"
    write_hand_in("a.py", f"open({str(pid_file)!r}, 'w').write(str(os.getpid())); time.sleep(99)")
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [*ROWSOLVER, "grade", "a.py", *map(str, SETTINGS)], env=environment
    ) as grader:
        try:
            wait_until(lambda: pid_file.exists() and pid_file.read_text())
        finally:
            grader.kill()
    wait_until(lambda: not is_running(int(pid_file.read_text())), 10)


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
    assert {row["status"] for row in rows[2:]} == {"does not compile", "raised"}
    assert "\x1b" not in result.out and "=1+1\\x1b[2J" in result.out


def test_the_tester_and_the_words_are_there_with_this_runs_settings(cli, few_words):
    reach_back = """
import scrabblerun
from scrabblerun import seed, minlen, patlen, rounds
assert (seed, minlen, patlen, rounds) == (-8, 5, 12, 50)
assert "cats" in open("words_sorted.txt").read().split() and "cats" not in scrabblerun.wordset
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
    assert (out.count("Round "), out.count("Round 3 lost"), out.count("  best  ")) == (1, 1, 1)
