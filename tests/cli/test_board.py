import json
from pathlib import Path

import pytest

from tests.support import ROWSOLVER, run

WORDS = ["--words", "everyday"]
CGP = "15/15/15/15/15/15/15/7CaTZ4/15/15/15/15/15/15/15 ?IQU/ABC 0/0 0 lex NWL18;"


def test_best_ranks_and_draws_and_score_agrees(cli):
    result = cli("board", "best", CGP, *WORDS, "--all", "--json", "--html", "b.html")
    scores = [record["score"] for record in result.records]
    assert scores == sorted(scores, reverse=True)
    assert "8H CaTZ" in result.err
    best = result.records[0]
    assert (
        cli("board", "score", CGP, best["play"], *WORDS, "--json").records[0]["score"]
        == best["score"]
    )
    assert Path("b.html").read_text().count(' last"') == 4 - len(best["leave"])


def test_the_printed_board_reads_back(cli):
    out = cli("board", "best", "empty", "quickly", *WORDS, "--top", 1).out
    assert " QUICKLY " in out
    Path("grid.txt").write_text("\n".join(out.splitlines()[-16:]))
    assert "touches no tile" in cli("board", "score", "grid.txt", "1A", "AT", *WORDS).out


def test_equity_ranks_by_score_and_leave(cli):
    records = cli("board", "best", "empty", "QUSE?TV", *WORDS, "--by", "equity", "--json").records
    equities = [record["equity"] for record in records]
    assert equities == sorted(equities, reverse=True)
    assert any(record["equity"] != record["score"] for record in records)


def test_the_answer_no_is_status_1(cli):
    assert cli("board", "best", "empty", "Q", *WORDS).status == 1
    result = cli("board", "score", "empty", "8H XQ", *WORDS, "--json")
    assert (result.status, result.records[0]["legal"]) == (1, False)


def test_play_prints_one_game_or_the_standings(cli):
    one = cli("board", "play", *WORDS, "--game", "wwf", "--html", "g.html")
    [record] = cli("board", "play", *WORDS, "--game", "wwf", "--json").records
    assert one.out.splitlines()[-1] == "greedy {}, leave {}".format(*record["scores"])
    assert "<table" in Path("g.html").read_text()
    assert "Intervals are 95%" in cli("board", "play", *WORDS, "--games", 4).out


def test_a_strategy_of_ones_own(cli):
    Path("timid.py").write_text("def worst(turn):\n    return (turn.plays() or [None])[-1]\n")
    [record] = cli("board", "play", *WORDS, "--players", "timid:worst,greedy", "--json").records
    assert record["scores"][0] < record["scores"][1]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("best empty", "give a rack"),
        ("best empty ABCDEFGH", "8 tiles"),
        ("best empty AB3", "'3' at position 3"),
        ("best empty ???", "3 blanks"),
        ("best empty AB --top 2 --all", "not both"),
        ("best nowhere.txt AB", "not a file"),
        ("best 15/15/15 AB", "3 rows, not 15"),
        ("score empty WORD", "not a play"),
        ("score empty 16A AT", "no square A16"),
        ("play --players greedy", "two strategies"),
        ("play --players greedy,wise", "no strategy 'wise'"),
        ("play --players greedy,math:sqrt", "math:sqrt failed on the rack"),
        ("play --games 0", "at least 1"),
    ],
)
def test_bad_input_gets_one_sentence_and_status_2(cli, typed, cause):
    result = cli("board", *typed.split(), *WORDS)
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert cause in result.err


def test_each_player_gets_its_own_results(cli):
    scores = [r["scores"] for r in cli("board", "play", *WORDS, "--games", 9, "--json").records]
    lines = cli("board", "play", *WORDS, "--games", 9).out.splitlines()
    for player, name in enumerate(["greedy", "leave"]):
        [cells] = [line.split() for line in lines if line.startswith(f"{name}  ")]
        wins = sum((s[player] > s[1 - player]) + (s[0] == s[1]) / 2 for s in scores)
        assert cells[1] == f"{sum(s[player] for s in scores) / 9:.1f}"
        assert cells[5] == f"{wins / 9:.1%}"


def test_what_a_strategy_prints_is_no_result():
    Path("loud.py").write_text("import os\nprint('hi')\ndef go(turn):\n    os.write(1, b'hi')")
    result = run(*ROWSOLVER, "board", "play", "--players", "loud:go,greedy", *WORDS, "--json")
    assert (json.loads(result.stdout)["game"], "hi" in result.stderr) == (1, True)
