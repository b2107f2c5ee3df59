import runpy
from pathlib import Path

import pytest

from rowsolver.files import bundled


@pytest.mark.parametrize("author", ['O\'Néil, "Zoë" \\1', "x\", y\nimport os #, '''"])
def test_names_stay_text_and_the_file_is_proved(cli, few_words, author):
    result = cli("submit", "--author", author, "--student-id", "007", "--output", "a/b", "--json")
    [record] = result.records
    assert (result.status, record["rounds"], record["author"]) == (0, 50, author)
    assert record["total"] == record["optimum"] > 0
    hand_in = runpy.run_path("a/b/scrabblerow.py")
    assert (hand_in["author"](), hand_in["student_id"]()) == (author, "007")


def test_it_warns_of_the_names_form_and_overwrites_only_by_force(cli, few_words):
    Path("scrabblerow.py").write_text("mine")
    command = ["submit", "--author", "Just One", "--student-id", "1", "--output", "."]
    refused = cli(*command)
    assert (refused.status, "--force" in refused.err) == (2, True)
    assert Path("scrabblerow.py").read_text() == "mine"
    forced = cli(*command, "--force")
    assert (forced.status, "Lastname, Firstname" in forced.err) == (0, True)
    assert "of the 300 s allowed" in forced.out


@pytest.mark.parametrize(
    "needs", ["import numpy", "import scrabblerun", "open('words_sorted.txt')"]
)
def test_the_proof_fails_a_file_that_cannot_stand_alone(cli, few_words, monkeypatch, needs):
    Path("scrabblerow.py").write_text(f"{bundled.HAND_IN.read_text()}\n{needs}\n")
    monkeypatch.setattr(bundled, "HAND_IN", Path("scrabblerow.py"))
    result = cli("submit", "--author", "A, B", "--student-id", "1", "--output", "out")
    assert (result.status, "Do NOT hand it in" in result.out) == (1, True)
