"""What the driver tells of a hand-in. tests/course has the limits, as `grade` shows them."""

from pathlib import Path

from tests.course.solvers import SIGNED


def test_a_hang_names_the_students_line_though_a_package_is_in_a_folder_called_hand_in(
    cli, few_words, monkeypatch
):
    Path("hand-in").mkdir()
    Path("hand-in/slow.py").write_text("import time\ndef wait(): time.sleep(99)")
    monkeypatch.setenv("PYTHONPATH", str(Path("hand-in").resolve()))
    Path("a.py").write_text(f"{SIGNED}import slow\ndef fill_words(*_): slow.wait()")
    [record] = cli("grade", "a.py", "--unconfined", "--time-limit", 0.5, "--json").records
    assert (record["status"], record["detail"].rpartition(" in ")[2]) == (
        "timed out",
        "a.py, line 4",
    )
