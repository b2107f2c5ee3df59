"""What a player is told: `best`, and `review` late in a game."""

import json
from pathlib import Path

import pytest

from rowsolver.board import SCRABBLE, WWF, load_position, review_game
from rowsolver.board.formats.gcg import parse_gcg
from tests.support import CASES

WORDS = ["--words", "scowl-20"]
START = "15/15/15/15/15/15/15/7CAT5/15/15/15/15/15/15/15 EINORUV/ 0/10 0"


def best(cli, position, *flags):
    return cli("board", "best", position, *WORDS, *flags, "--json").records


@pytest.mark.parametrize("by", ["win", "simulation"])
def test_top_only_says_how_many_to_show(cli, by):
    one, many = (best(cli, START, "--by", by, "--trials", 64, "--top", n) for n in (1, 40))
    assert (one, len(many)) == (many[:1], 40)


@pytest.mark.parametrize("by", ["score", "equity", "simulation", "win"])
def test_ones_own_moves_are_always_shown_at_their_rank(cli, by):
    flags = ["--by", by, *["--trials", 48] * (by in ("simulation", "win"))]
    moves = ["--move", "J8 .O", "--move", "pass", "--move", "exchange e"]
    records = best(cli, START, *flags, "--top", 2, *moves)
    assert [r["yours"] for r in records] == [False, False, True, True, True]
    assert {r["play"]: r["score"] for r in records[2:]} == {"J8 TO": 2, "pass": 0, "exchange E": 0}
    assert all(r.get("trials", 48) == 48 and r["rank"] > 2 for r in records[2:])
    refused = cli("board", "best", START, *WORDS, "--move", "J8 .AX")
    assert (refused.status, "lacks" in refused.err) == (1, True)


def test_a_searched_position_shows_ones_own_move_and_the_unseen_tiles(cli):
    case = json.loads((CASES / "pre_endgames.jsonl").read_text().splitlines()[0])
    flags = ["--by", "win", "--time-limit", 1, "--top", 1, "--move", "pass"]
    out = cli("board", "best", case["cgp"], *WORDS, *flags).out
    unseen = out.split("Unseen, with 1 in the bag: ")[1].split("\n")[0]
    assert unseen.replace(" ", "") == load_position(case["cgp"]).unseen()
    assert any(line.lstrip().startswith("* ") and " pass " in line for line in out.splitlines())


def test_several_exchanges_are_offered_but_none_from_a_small_bag(cli):
    plays = [r["play"] for r in best(cli, "empty", "IIUUVVW", "--by", "equity")]
    assert len({play for play in plays if play.startswith("exchange")}) == 5
    partial = CASES / "as_saved/partial_rack.cgp"
    assert load_position(partial).tiles_in_bag == 3
    for by in ("equity", "win"):
        assert not any("exchange" in r["play"] for r in best(cli, partial, "--by", by))


def test_every_turn_is_judged_and_every_cost_has_its_better_move(cli):
    cli("board", "play", *WORDS, "--games", 2, "--gcg", "games")
    *turns, greedy, leave = cli(
        "board", "review", "games", *WORDS, "--time-limit", 0.05, "--json"
    ).records
    turns = [r for r in turns if r["turn"]]
    assert all(r["best"] for r in turns) and any(r["estimate"] for r in turns)
    assert all(r["best"] != r["played"] for r in turns if r["loss"] or r["win_loss"])
    assert all(("estimate" in r["remarks"]) == r["estimate"] for r in turns)
    for summary in (greedy, leave):
        own = [r for r in turns if r["player"] == summary["player"]]
        assert (summary["games"], summary["judged"]) == (2, len(own))
        assert summary["best_found"] == sum(not r["loss"] and not r["win_loss"] for r in own)
        assert summary["lost"] == pytest.approx(sum(r["loss"] or 0 for r in own), abs=0.06)


def test_the_costliest_turns_of_several_games_and_a_file_that_is_no_game(cli):
    for name, word, score in (("a", "CAT", 10), ("b", "AT", 4)):
        Path(f"{name}.gcg").write_text(f">ann: ACEINST 8G {word} +{score} {score}")
    Path("c.gcg").write_text("notes")
    Path("list.txt").write_text("at\ncat\ncineast")
    result = cli("board", "review", ".", "--words", "list.txt", "--html", "r.html")
    assert [line.split()[:6] for line in result.out.splitlines()[3:5]] in (
        [["ann", f"{n}.gcg", "1", "ACEINST", "8G", w] for n, w in order]
        for order in ([("a", "CAT"), ("b", "AT")], [("b", "AT"), ("a", "CAT")])
    )
    assert (result.status, "c.gcg" in result.err) == (2, True)
    assert "8D CINEAST" in Path("r.html").read_text()


def test_a_word_outside_the_list_is_never_the_best_found():
    Path("g.gcg").write_text("#player1 a A\n#player2 b B\n>a: ACEINST 8B TSNIECA +74 74")
    review = review_game(["cat"], "g.gcg")
    assert review.verdicts[0].loss is None and review.summary_table()[1][3:5] == (0, 0)


def test_our_own_files_tell_their_rules(cli):
    cli("board", "play", *WORDS, "--game", "wwf", "--gcg", "g")
    assert load_position("g/game-1.gcg", turn=3).board.rules == WWF
    assert "by the wwf rules" in cli("board", "best", "g/game-1.gcg", "--turn", 3, *WORDS).err


def test_notes_go_on_and_an_old_macondo_board_is_read():
    text = ">a: CAT 8G CAT +10 10\n#note one\n#- two\n#-three"
    assert parse_gcg(text, "g", SCRABBLE).events[0].note == "one\ntwo\nthree"
    position = load_position(CASES / "as_saved/old_macondo.txt")
    assert (position.board.rows, position.rack) == (load_position("8H ANTIC").board.rows, "AACELNY")


def test_a_strategy_in_a_file_named_like_a_library_and_six_passes(cli):
    Path("random.py").write_text("def idle(turn): return None")
    assert (
        cli("board", "play", *WORDS, "--players", "random.py:idle,random:idle", "--gcg", "g").status
        == 0
    )
    *_, last_pass, one, other = Path("g/game-1.gcg").read_text().splitlines()
    assert (last_pass[0], one[:2], other[:2]) == (">", " >", " >")
