"""Reading GCG files, as people and programs write them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.board import SCRABBLE, WWF, load_position, read_position, review_game
from rowsolver.board.gcg import parse_gcg, read_gcg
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


def test_a_rack_line_holds_only_until_the_next_event():
    Path("game.gcg").write_text(">al: ACEINST 8G CAT +10 10\n#rack1 EINSTUV\n>bo: - +0 0")
    assert read_position("game.gcg")[1] is None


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
        steps = read_gcg("game.gcg", SCRABBLE).events
    except InputError as error:
        assert str(error).startswith("game.gcg")
    else:
        assert sum(step.points for step in steps) == sum(steps[-1].totals)


def test_real_games_replay_to_their_totals():
    folder = ROOT.parent / "shared" / "games"
    if not folder.is_dir():
        pytest.skip("needs the real games, which cannot be shipped")
    for name, known in json.loads((folder / "totals.json").read_text("utf-8")).items():
        record = read_gcg(folder / name, SCRABBLE)
        steps = record.events
        assert dict(zip(record.nicks, steps[-1].totals, strict=True)) == known["totals"]
        assert all(step.total == step.totals[step.player] for step in steps)
        assert all(step.move.score == step.points for step in steps if step.kind == "play")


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
    assert (second.event.totals, first.remarks[0][: len(told)]) == (totals, told)
    assert (first.loss is None, second.loss is None) == ("rack" in told, "zero" not in name)
    assert (str(second.event) == "pass", second.event.faults) == ("zero" in name, [])


def test_a_game_of_the_last_release_keeps_its_totals():
    steps = read_gcg(CASES / "released/game.gcg", SCRABBLE).events
    assert all(step.total == step.totals[step.player] for step in steps)
    assert [step.kind for step in steps[-2:]] == ["tiles_left"] * 2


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


def test_our_own_files_tell_their_rules(cli):
    cli("board", "play", "--words", "scowl-20", "--game", "wwf", "--gcg", "g")
    assert load_position("g/game-1.gcg", turn=3).board.rules == WWF
    assert "by the wwf rules" in cli("board", "best", "g/game-1.gcg", "--turn", 3, *WORDS).err


def test_notes_go_on_and_an_old_macondo_board_is_read():
    text = ">a: CAT 8G CAT +10 10\n#note one\n#- two\n#-three"
    assert parse_gcg(text, "g", SCRABBLE).events[0].note == "one\ntwo\nthree"
    position = load_position(CASES / "as_saved/old_macondo.txt")
    assert (position.board.rows, position.rack) == (load_position("8H ANTIC").board.rows, "AACELNY")
