import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.board import SCRABBLE, load_position, read_position, review_game
from rowsolver.board.formats.gcg import read_gcg
from rowsolver.board.formats.replay import replay
from rowsolver.board.rules import GAMES
from tests.pages import reading
from tests.support import CASES, ROOT

GAME = """#character-encoding UTF-8
#player1 zoë Zoë <b>Ng</b>
#player2 al Al
>zoë: ACEINST 8G CAT +10 10
#note <script>first
and more
>al: ADEQUXZ 9g ZAX +47 47 CZ, AA
>al: ADEQUXZ -- +0 0
>zoë: S 8G CATS +7 17
>zoë: (challenge) +5 22
>al: ADEQUXZ -QX +0 0
>zoë: AEINRST - +0 22
>zoë: AEINRST (time) -10 12
#rack2 ADEUZ??
"""
WORDS = ["--words", "list.txt"]


@pytest.fixture(autouse=True)
def files():
    Path("game.gcg").write_text(GAME, "utf-8")
    Path("list.txt").write_text("cat\ncats\ncineast\nscat\ndaze")


def test_a_review_event_by_event(cli):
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


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("UTF-8", "latin-1", "zoë"),
        ("ISO8859-6", "utf-8", "zoë"),
        ("ISO8859-1", "cp1252", "zoë"),
        ("UTF-8", "utf-16", "zoë"),
    ],
)
def test_encodings_declared_rightly_or_wrongly(declared, encoding, name):
    text = GAME.replace("Zoë", "Z").replace("zoë", name).replace("UTF-8", declared)
    Path("game.gcg").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_gcg("game.gcg", SCRABBLE).nicks == [name, "al"]


def test_positions_from_a_game_and_from_plays(cli):
    def after_best(*position):
        return cli("board", "best", *position, *WORDS, "--cgp").out

    assert read_position("game.gcg") == (read_position("8G CAT, pass, 8G ...S")[0], "??ADEUZ")
    assert after_best("game.gcg", "S", "--turn", 3) == after_best("8G CAT; pass", "S")
    assert (
        after_best("8G CAT pass", "S")
        == "15/15/15/15/15/15/15/5SCAT6/15/15/15/15/15/15/15 / 0/16 0\n"
    )
    assert "has 5 turns" in cli("board", "best", "game.gcg", "--turn", 7).err
    assert "play 2, 1A DOG: it touches no tile" in cli("board", "best", "8G CAT, 1A DOG", "S").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("8G CATS", "8G COTS", "line 9: 8G COTS cannot be played: H8 already has A"),
        (">al: ADEQUXZ -QX", ">bo: ADEQUXZ -QX", "line 11: 'bo' is neither of the players"),
        ("+5 22", "", "line 10: not an event"),
        (">al: ADEQUXZ --", ">zoë: ADEQUXZ --", "line 8: there is no play of that player's"),
        ("#rack2", GAME, "line 15: a second game"),
        ("#rack2", ">al: - +0 0\n" * 500, "at most 500"),
    ],
    ids=range(6),
)
def test_faults_name_their_line(old, new, message):
    Path("game.gcg").write_text(GAME.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        read_position("game.gcg")


PIECES = [*"\n>#:-+().? 0A8z", "--", "(time)", "#player1 ", "#rack1 ", "15O", "\u00b2"]


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(st.integers(0, len(GAME)), st.integers(0, 6), st.sampled_from(PIECES)), max_size=3
    )
)
def test_any_damage_gives_a_game_or_a_clear_error(edits):
    text = GAME
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    Path("game.gcg").write_text(text, "utf-8")
    try:
        steps = replay(read_gcg("game.gcg", SCRABBLE))
    except InputError as error:
        assert str(error).startswith("game.gcg")
    else:
        assert sum(step.points for step in steps) == sum(steps[-1].totals)


@pytest.mark.parametrize("game", ["scrabble", "wwf"])
def test_written_games_replay_to_their_totals_and_leave_loses_only_in_the_endgame(cli, game):
    flags = ["--words", "everyday", "--game", game, "--json"]
    for played in cli("board", "play", "--games", 2, "--gcg", "out", *flags).records:
        records = cli(
            "board", "review", f"out/game-{played['game']}.gcg", *flags, "--time-limit", 0.5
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


def test_in_a_proved_endgame_the_losses_account_for_the_result(cli):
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


def test_real_games_replay_to_their_totals():
    folder = ROOT.parent / "shared" / "games"
    if not folder.is_dir():
        pytest.skip("needs the real games, which cannot be shipped")
    for name, known in json.loads((folder / "totals.json").read_text("utf-8")).items():
        record = read_gcg(folder / name, SCRABBLE)
        steps = replay(record)
        assert dict(zip(record.nicks, steps[-1].totals, strict=True)) == known["totals"]
        assert all(step.event.total == step.totals[step.event.player] for step in steps)
        assert all(step.breakdown.play.score == step.points for step in steps if step.breakdown)


@pytest.mark.parametrize("played", ["8G CAT +10 10", "8D CINEAST +74 74", "8G CEN +10 10"])
def test_a_withdrawn_play_is_judged_as_a_pass(played):
    def first_verdict(*events):
        Path("game.gcg").write_text("".join(f">al: ACEINST {event}\n" for event in events))
        verdict = review_game(["cat", "cineast"], "game.gcg").verdicts[0]
        return verdict.best, verdict.loss, verdict.missed_bingos

    assert first_verdict(played, "-- +0 0") == first_verdict("- +0 0") != first_verdict(played)


@pytest.mark.parametrize(
    ("name", "totals", "told"),
    [
        ("as_saved/eight_tiles", (10, 5), "the rack has 8 tiles"),
        ("as_saved/no_totals", (10, 5), "missed bingo"),
        ("as_saved/unknown_racks", (10, 5), "the rack has 7 blanks"),
        ("as_saved/pass_as_zero", (10, 0), "missed bingo"),
    ],
)
def test_what_can_be_read_is_read(name, totals, told):
    first, second = review_game(["cat", "got", "cineast"], CASES / f"{name}.gcg").verdicts
    assert (second.step.totals, first.remarks[0][: len(told)]) == (totals, told)
    assert (first.loss is None, second.loss is None) == ("rack" in told, "zero" not in name)
    assert (str(second.step) == "pass", second.faults) == ("zero" in name, ())


def test_a_game_of_the_last_release_keeps_its_totals():
    steps = replay(read_gcg(CASES / "released/game.gcg", SCRABBLE))
    assert all(step.event.total == step.totals[step.event.player] for step in steps)
    assert [step.event.kind for step in steps[-2:]] == ["tiles_left"] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (">al: AÑO 8G AÑO +10 10", "another alphabet"),
        (">al: A[CH]O 8G A[CH]O +10 10", "several letters"),
        (">al: ACT 17G CAT +10 10", "larger board"),
        ("#board-layout SuperCrosswordGame", "larger board"),
        (">al: ACT 8G C_T +10 10", "is not known"),
    ],
)
def test_what_cannot_be_read_is_refused_as_what_it_is(line, cause):
    Path("game.gcg").write_text(f"#player1 al\n{line}", "utf-8")
    with pytest.raises(InputError, match=cause):
        read_position("game.gcg")


def test_settings_get_a_notice_and_an_unfinished_game_its_rack(caplog):
    events = ">al: ACT 8G CAT +10 10\n>bo: AXZ 9G ZAX +47 47\n>bo: AXZ -- -47 0\n#incomplete DOG__"
    Path("game.gcg").write_text(f"#game-type wordsmog\n#board-layout CrosswordGame\n{events}")
    position = load_position("game.gcg")
    assert (position.rack, position.scores, position.scoreless_turns) == ("DGO", (10, 0), 1)
    load_position(f"{position.cgp()} bb 40; etl 3; mcnz 4;")
    for told in ("#game-type", "#board-layout", "bonus 40", "limit 3", "4 scoreless"):
        assert told in caplog.text


def test_an_unlisted_word_is_not_a_turn_that_lost_nothing(cli):
    Path("games").mkdir()
    Path("games/a.gcg").write_text(">ann: ACEINST 8D ANTICES +72 72")
    Path("games/b.gcg").write_text(">ann: ACEINST 8G CAT +10 10")
    Path("list.txt").write_text("cat\ncats")
    unlisted, listed, summary = cli("board", "review", "games", *WORDS, "--json").records[:3]
    assert (unlisted["loss"], unlisted["unknown_words"]) == (None, ["ANTICES"])
    assert [summary[name] for name in ("turns", "judged", "unlisted_words")] == [2, 1, 1]
    assert summary["lost_a_turn"] == listed["loss"]
