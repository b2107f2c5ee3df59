import runpy
from pathlib import Path

import pytest

from rowsolver.files import bundled
from tests.course.solvers import BASE, SIGNED


@pytest.mark.parametrize("author", ['O\'Néil, "Zoë" \\1', "x\", y\nimport os #, '''"])
def test_names_stay_text_and_the_file_is_proved(cli, few_words, author):
    result = cli("submit", "--author", author, "--student-id", "007", "--output", "a/b", "--json")
    [record] = result.records
    assert (result.status, record["rounds"], record["author"]) == (0, 50, author)
    assert record["total"] == record["optimum"] > 0
    hand_in = runpy.run_path("a/b/scrabblerow.py")
    assert (hand_in["author"](), hand_in["student_id"]()) == (author, "007")


def test_ours_says_whose_it_is_and_never_destroys_the_students_work(cli, few_words):
    Path("scrabblerow.py").write_text("mine")
    command = ["submit", "--author", "Just One", "--student-id", "1", "--output", "."]
    refused = cli(*command)
    assert (refused.status, "--force" in refused.err) == (2, False)
    assert Path("scrabblerow.py").read_text() == "mine"
    forced = cli(*command, "--force")
    assert (forced.status, "Lastname, Firstname" in forced.err) == (0, True)
    assert "of the 300 s allowed" in forced.out and "not your own work" in forced.out
    assert ("--force" in cli(*command).err, cli(*command, "--force").status) == (True, 0)
    assert {p.name: p.read_text() for p in Path().glob("*.old*")} == {"scrabblerow.old.py": "mine"}


def test_ones_own_file_is_copied_unchanged_and_need_not_be_optimal(cli, few_words):
    source = f"\ufeff{SIGNED}import scrabblerun\ndef fill_words(p, *_): return p  # \xe9\n"
    Path("my lab.py").write_bytes(first := source.replace("\n", "\r\n").encode())
    [record] = cli("submit", "my lab.py", "--output", "out", "--json").records
    assert (record["ready"], record["total"], record["rounds"]) == (True, 0, 50)
    assert Path("out/scrabblerow.py").read_bytes() == first
    assert cli("submit", "out/scrabblerow.py", "--output", "out").status == 0
    Path("my lab.py").write_text(BASE)
    assert cli("submit", "my lab.py", "--output", "out").status == 2
    assert cli("submit", "my lab.py", "--output", "out", "--force").status == 0
    assert Path("out/scrabblerow.old.py").read_bytes() == first
    assert Path("out/scrabblerow.py").read_text() == BASE


def test_the_file_here_is_the_default_and_the_rounds_can_be_chosen(cli, few_words):
    assert "there is no file scrabblerow.py" in cli("submit", "--output", "out").err
    Path("scrabblerow.py").write_text(BASE)
    assert "give both" in cli("submit", "--output", "out", "--author", "A, B").err
    [record] = cli("submit", "--output", "out", "--rounds", 20, "--json").records
    assert (record["ready"], record["rounds"], Path("out/scrabblerow.py").read_text()) == (
        True,
        20,
        BASE,
    )


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ("import helper", "It needs 'helper' at line 43 of lab.py"),
        ("def author(): return 'Your Name'", "author() returns 'Your Name'"),
        ("def fill_words(p, *_): return list(p)", "It returned list, not a string"),
        ("def fill_words(p, *_): return p[1:]", "50 rounds would score 0"),
    ],
)
def test_what_would_go_wrong_is_told_and_nothing_is_copied(cli, few_words, flaw, cause):
    Path("helper.py").touch()
    Path("lab.py").write_text(BASE + flaw)
    result = cli("submit", "lab.py", "--output", "out")
    assert (result.status, cause in result.out, Path("out").exists()) == (1, True, False)


@pytest.mark.parametrize(
    "needs", ["import numpy", "import scrabblerun", "open('words_sorted.txt')"]
)
def test_the_proof_fails_a_file_that_cannot_stand_alone(cli, few_words, monkeypatch, needs):
    Path("scrabblerow.py").write_text(f"{bundled.HAND_IN.read_text()}\n{needs}\n")
    monkeypatch.setattr(bundled, "HAND_IN", Path("scrabblerow.py"))
    result = cli("submit", "--author", "A, B", "--student-id", "1", "--output", "out")
    assert (result.status, "Do NOT hand it in" in result.out) == (1, True)


def test_a_module_that_only_the_students_own_path_has_is_missed(cli, few_words, monkeypatch):
    Path("mine").mkdir()
    Path("mine/tools.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(Path("mine").resolve()))
    Path("lab.py").write_text(BASE + "import tools")
    result = cli("submit", "lab.py", "--output", "out")
    assert (result.status, "It needs 'tools'" in result.out) == (1, True)
