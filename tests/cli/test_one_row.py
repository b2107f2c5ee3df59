"""`solve` and `check`. tests/test_explain.py has `explain`."""

from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]


def test_solve_marks_the_given_letters_and_shows_each_words_points(cli):
    assert cli("solve", "-a----u--").out.splitlines()[2:] == [
        "Pattern  -a----u--",
        "Fill     jazz-quiz",
        "Given     ^    ^",
        "  jazz  at 1  45",
        "  quiz  at 6  38",
        "Total    83 (optimal)",
    ]


def test_json_with_top_engines_and_side_rules(cli):
    def fills(*flags):
        return [
            (r["fill"], r["score"], r["optimal"]) for r in cli("solve", "--json", *flags).records
        ]

    assert fills("----", "--top", 2) == [("jazz", 45, True), ("quiz", 38, False)]
    assert fills("----", "--engine", "greedy") == [("jazz", 45, False)]
    assert fills("j--------", "--no-repeats") == [("jazz-quiz", 83, True)]
    assert fills("-a--", "--tiles", "CT?") == [("cats", 21, True)]


def test_the_answer_no_is_status_1_and_the_other_rows_go_on(cli):
    result = cli("solve", "-xx-", "q---", "--json")
    assert (result.status, [record["fill"] for record in result.records]) == (1, [None, "quiz"])
    assert "positions 2-3" in result.err
    unproved = cli("solve", "----", "--engine", "cpsat", "--time-limit", "1e-9")
    assert (unproved.status, "NOT proved optimal" in unproved.out) == (1, True)


@pytest.mark.parametrize(
    ("typed", "status", "score", "optimum", "text"),
    [
        ("-a-- JAZZ", 0, 45, 45, "That is optimal"),
        ("-a-- cats", 0, 22, 45, "23 below the optimum of 45: jazz"),
        ("-a-- bats", 1, 0, 45, "Illegal at position 1"),
        ("-- --", 0, 0, 0, "optimal"),
        ("-- ------ --tile", 1, 0, 53, "'tile' is not in the word list"),
        ("xx xx", 1, 0, None, "no legal fill"),
        ("--------- jazz-jazz --no-repeats", 1, 0, 83, "already at position 1"),
        (f"{'-' * 104} {'-' * 104}", 0, 0, 945, "945 below"),
    ],
)
def test_check(cli, typed, status, score, optimum, text):
    [record] = cli("check", "--json", *typed.split()).records
    assert (record["legal"], record["score"], record["optimum"]) == (not status, score, optimum)
    result = cli("check", *typed.split())
    assert (result.status, text in result.out) == (status, True)


def test_a_row_that_only_minlen_keeps_empty_says_so(cli):
    assert "--minlen 3 would allow cup" in cli("solve", "cu-", "--words", "scowl-10").err
    assert "--minlen 3 would allow cat" in cli("solve", "c-t", "--words", "everyday").err
    assert cli("solve", "q-x", "c---", "--words", "scowl-10").err == ""


def test_accents_are_folded_on_request(cli):
    Path("fr.txt").write_text("été\ncœur\nchat\nchien\nabri\nE\u0301lan", "utf-8")
    assert "--fold-accents would keep 3" in cli("solve", "-o---", "--words", "fr.txt").err
    folded = cli("solve", "-o---", "é---", "--words", "fr.txt", "--fold-accents", "--json")
    assert [record["fill"] for record in folded.records] == ["coeur", "elan"]
