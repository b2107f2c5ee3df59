"""What `board best` tells a player."""

import json

import pytest

from rowsolver.board import load_position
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
