"""Reviews of games."""

import re
from collections import Counter
from pathlib import Path

import pytest

from rowsolver.board import SCRABBLE, RuleSet, load_position, review_game
from rowsolver.board.rules import GAMES
from tests.board.test_gcg import GAME
from tests.pages import reading

WORDS = ["--words", "list.txt"]
SCOWL = ["--words", "scowl-20"]


@pytest.fixture(autouse=True)
def files():
    Path("list.txt").write_text("cat\ncats\ncineast\nscat\ndaze")


def test_a_review_event_by_event(cli):
    Path("game.gcg").write_text(GAME, "utf-8")
    result = cli("board", "review", "game.gcg", *WORDS, "--json", "--html", "r.html")
    records = result.records
    assert [(r["turn"], r["player"], r["played"], r["score"], r["total"]) for r in records] == [
        (1, "zoë", "8G CAT", 10, 10),
        (2, "al", "9G ZAX", 47, 47),
        (None, "al", "play taken back", -47, 0),
        (3, "zoë", "8G CATS", 7, 17),
        (None, "zoë", "challenge bonus", 5, 22),
        (4, "al", "exchange QX", 0, 0),
        (5, "zoë", "pass", 0, 22),
        (None, "zoë", "time penalty", -10, 12),
    ]
    ranked = cli(
        "board", "best", "game.gcg", "--turn", 1, *WORDS, "--by", "equity", "--all", "--json"
    )
    equity = {record["play"]: record["equity"] for record in ranked.records}
    assert (records[0]["best"], records[0]["missed_bingos"]) == ("8D CINEAST", ["8D CINEAST"])
    assert records[0]["loss"] == pytest.approx(equity["8D CINEAST"] - equity["8G CAT"])
    assert records[1]["unknown_words"] == ["ZAX", "CZ", "AA", "TX"]
    assert (records[3]["best"], records[3]["loss"]) == (None, None)
    assert records[3]["remarks"] == [
        "the file scores it 7, but we get 6",
        "not judged: the whole rack is not known",
    ]

    page = Path("r.html").read_text("utf-8")
    assert "<b>Ng" not in page and "&lt;script&gt;first\nand more" in page
    assert reading.lines(page, "total-by-turn") == {
        "Zoë &lt;b&gt;Ng&lt;/b&gt;": {0: 0, 1: 10, 2: 10, 3: 22, 4: 22, 5: 12},
        "Al": {0: 0, 1: 0, 2: 0, 3: 0, 4: 0, 5: 0},
    }
    assert reading.lines(page, "per-cent-by-turn")["Al"][1] == pytest.approx(
        100 - 100 * records[0]["win"]
    )
    assert records[0]["win_loss"] > 0.05
    better = page.split("The better move")[1].split("</table>")[0]
    assert "".join(re.findall(r'tile last">(\w)', better)) == "CINEAST"
    lost = records[0]["loss"] + records[6]["loss"]
    assert reading.table(page)[1] == [
        "Zoë <b>Ng</b>",
        "12",
        "3",
        "2",
        "0",
        f"{lost:.1f}",
        f"{lost / 2:.1f}",
        "1",
        "0",
    ]


@pytest.mark.parametrize("game", ["scrabble", "wwf"])
def test_written_games_replay_to_their_totals_and_leave_loses_only_in_the_endgame(
    cli, game, few_trials
):
    flags = ["--words", "everyday", "--game", game, "--json"]
    for played in cli("board", "play", "--games", 2, "--gcg", "out", *flags).records:
        records = cli(
            "board", "review", f"out/game-{played['game']}.gcg", *flags, "--time-limit", 0.1
        ).records
        totals = {record["player"]: record["total"] for record in records}
        assert totals["greedy"] - totals["leave"] == played["scores"][0] - played["scores"][1]
        *_, play, end = Path(f"out/game-{played['game']}.gcg").read_text().splitlines()
        if found := re.fullmatch(r">\w+: \((.+)\) \+(\d+) \d+", end):
            assert int(found[2]) == 2 * sum(map(GAMES[game].value, found[1])) and "(" not in play
        assert found or "" not in played["cgp"].split()[1].split("/")
        turns = [record for record in records if record["turn"]]
        assert not any("file" in remark for record in records for remark in record["remarks"])
        assert {r["loss"] for r in turns if r["player"] == "leave" and not r["remarks"]} <= {
            0,
            None,
        }
        for turn in turns:
            bag = load_position(turn["cgp"], GAMES[game]).tiles_in_bag
            assert (bag < 7) <= (turn["exact"] or turn["estimate"]) and 0 <= turn["win"] <= 1
            assert turn["win_loss"] is not None
        assert max(r["loss"] or 0 for r in turns if r["player"] == "greedy") > 0


def test_in_a_proved_endgame_the_losses_account_for_the_result(cli, few_trials):
    flags = ["--words", "everyday", "--json"]
    cli("board", "play", "--players", "greedy,greedy", "--games", 3, "--gcg", "out", *flags)
    checked = []
    for path in sorted(Path("out").iterdir()):
        records = cli("board", "review", path, *flags, "--time-limit", 0.3).records
        exact = [r for r in records if r["exact"] and r["loss"] is not None]
        if (
            exact
            and exact[-1]["kind"] == "play"
            and exact == [r for r in records[records.index(exact[0]) :] if r["kind"] == "play"]
        ):
            [best] = cli("board", "endgame", path, "--turn", exact[0]["turn"], *flags).records
            signs = [
                (1 if r["player"] == exact[0]["player"] else -1, r)
                for r in records[records.index(exact[0]) :]
            ]
            assert sum(sign * (r["score"] + (r["loss"] or 0)) for sign, r in signs) == best["value"]
            checked += [record["loss"] for record in exact]
    assert any(checked)


@pytest.mark.parametrize("played", ["8G CAT +10 10", "8D CINEAST +74 74", "8G CEN +10 10"])
def test_a_withdrawn_play_is_judged_as_a_pass(played):
    def first_verdict(*events):
        Path("game.gcg").write_text("".join(f">al: ACEINST {event}\n" for event in events))
        verdict = review_game(["cat", "cineast"], "game.gcg").verdicts[0]
        return verdict.best, verdict.loss, verdict.missed_bingos

    assert first_verdict(played, "-- +0 0") == first_verdict("- +0 0") != first_verdict(played)


def test_an_unlisted_word_is_not_a_turn_that_lost_nothing(cli):
    Path("games").mkdir()
    Path("games/a.gcg").write_text(">ann: ACEINST 8D ANTICES +72 72")
    Path("games/b.gcg").write_text(">ann: ACEINST 8G CAT +10 10")
    Path("list.txt").write_text("cat\ncats")
    unlisted, listed, summary = cli("board", "review", "games", *WORDS, "--json").records[:3]
    assert (unlisted["loss"], unlisted["unknown_words"]) == (None, ["ANTICES"])
    assert [summary[name] for name in ("turns", "judged", "unlisted_words")] == [2, 1, 1]
    assert summary["lost_a_turn"] == listed["loss"]


def test_every_turn_is_judged_and_every_cost_has_its_better_move(cli, few_trials):
    cli("board", "play", *SCOWL, "--games", 2, "--gcg", "games")
    *turns, greedy, leave = cli(
        "board", "review", "games", *SCOWL, "--time-limit", 0.05, "--json"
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


def test_going_out_with_a_lesser_play_loses_just_the_difference():
    rules = RuleSet(SCRABBLE.layout, SCRABBLE.values, Counter("ACEINST" + "KQVVWWZ"))
    Path("game.gcg").write_text(">ann: ACEINST 8E CINEAST +68 68")
    [verdict] = review_game(["cineast"], "game.gcg", rules=rules).verdicts
    assert (verdict.best.score, verdict.loss, verdict.exact) == (74, 6, True)
