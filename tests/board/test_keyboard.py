"""Games with a person at the keyboard, and going on with them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rowsolver.board import SCRABBLE, WWF, GameState, load_position
from rowsolver.board.gcg import read_gcg
from tests.board.test_gcg import GAME
from tests.support import ROWSOLVER

PLAY = ["board", "play", "--words", "scowl-20", "--seed", "5", "--players"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_whole_game_through_a_terminal():
    ours, theirs = os.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    game = subprocess.Popen([*ROWSOLVER, *PLAY, "human,greedy", "--gcg", "out"], **streams)
    os.close(theirs)

    def say(text):
        os.write(ours, text.encode())
        heard = ""
        while not re.search(r"> $|The game is over.*\n", heard):
            heard += os.read(ours, 1 << 16).decode()
        return heard

    rack = re.search(r"your rack is (\S+)>", say(""))[1]
    assert rack == GameState(seed="5/0").racks[0]
    for typed, reason in (
        ("back", "no move"),
        (f"1A {rack[-2:]}", "H8"),
        ("dog", "not a play"),
        ("exchange QQ", "lacks Q"),
    ):
        assert reason in say(f"{typed}\n")
    assert "exchanges 2 tiles" in say(f"exchange {rack[-2:]}\n")
    assert f"your rack is {rack}>" in say("back\n")
    heard = say("pass\n")
    while "The game is over" not in heard:
        heard = say(re.search(r"  ([^(\r]+)", say("hint\n"))[1] + "\n")
    assert game.wait() == 0
    os.close(ours)
    human, other = map(int, re.search(r"over: human (\d+), greedy (\d+)", heard).groups())
    steps = read_gcg("out/game-1.gcg", SCRABBLE).events
    assert (str(steps[0]), steps[-1].totals[0] - steps[-1].totals[1]) == ("pass", human - other)


@pytest.mark.parametrize(("stop", "status"), [("quit", 0), (EOFError, 0), (KeyboardInterrupt, 130)])
def test_a_game_that_is_stopped_is_saved_beside_any_other(cli, monkeypatch, stop, status):
    typed, prompts = ["pass", stop], []

    def answer(prompt):
        prompts.append(prompt)
        if isinstance(typed[0], str):
            return typed.pop(0)
        raise typed[0]

    monkeypatch.setattr("builtins.input", answer)
    Path("game-1.gcg").write_text("mine")
    assert (cli(*PLAY, "human,greedy,leave").status, Path("game-1.gcg").read_text()) == (
        status,
        "mine",
    )
    assert f"is {load_position('game-2.gcg').rack}>" in prompts[-1]


def typing(monkeypatch, *lines):
    answers = iter(lines)
    monkeypatch.setattr("builtins.input", lambda _: next(answers))


def test_a_resumed_game_is_the_same_as_one_played_through(cli, monkeypatch):
    typing(monkeypatch, *["pass"] * 99)
    whole = cli(*PLAY, "human,greedy", "--game", "wwf")
    rack = GameState(WWF, "5/0").racks[0]
    points = sum(WWF.values.get(tile, 0) for tile in rack)
    assert f"human loses {points} for the tiles left, {rack}." in whole.out
    typing(monkeypatch, "pass", "pass", "tiles", "quit", *["pass"] * 99)
    begun = cli(*PLAY, "human,greedy", "--game", "wwf")
    unseen = load_position("game-2.gcg").unseen()
    assert re.search(rf"{len(unseen)} unseen: (.*)", begun.out)[1].replace(" ", "") == unseen
    assert cli(*PLAY[:4], "--resume", "game-2.gcg").status == 0
    assert Path("game-2.gcg").read_text() == Path("game-1.gcg").read_text()
    assert "is over" in cli(*PLAY[:4], "--resume", "game-2.gcg").err


def test_a_game_goes_on_with_the_list_that_it_began_with(cli, monkeypatch):
    Path("mine.txt").write_text("cat\ndog\nzebra")
    typing(monkeypatch, "pass", *["quit"] * 9)
    advice = cli("board", "play", "--words", "mine.txt", "--players", "human,human").err
    resume = advice.split("To go on: rowsolver ")[1].split()
    assert "Words: mine.txt (3 words)" in cli(*resume).out
    Path("mine.txt").rename("moved.txt")
    for more in ([], ["--words", "everyday"]):
        result = cli(*resume, *more)
        assert (result.status, "began with the list mine.txt (3 words)" in result.err) == (2, True)
    assert "Words: moved.txt (3 words)" in cli(*resume, "--words", "moved.txt").out


def test_another_programs_game_goes_on_in_a_file_of_its_own(cli, monkeypatch):
    Path("club.gcg").write_text(GAME, "utf-8")
    assert "say who" in cli(*PLAY[:4], "--resume", "club.gcg").err
    typing(monkeypatch, "quit")
    result = cli(*PLAY, "greedy,human", "--resume", "club.gcg")
    saved, old = load_position("game-1.gcg"), load_position("club.gcg")
    assert (saved.board, saved.rack) == (
        old.board,
        "??ADEUZ",
    ) and "greedy 12, human 0" in result.out
    assert (saved.scores, Path("club.gcg").read_text("utf-8")) == (old.scores, GAME)


def test_a_play_that_was_taken_back_stays_off_the_board_whatever_line_comes_between(
    cli, monkeypatch
):
    events = "ACEINST 8G CEN +10 10", "ACEINST (time) -10 0", "ACEINST -- -10 -10"
    Path("club.gcg").write_text("".join(f">al: {event}\n" for event in events))
    typing(monkeypatch, "quit")
    cli(*PLAY, "human,human", "--resume", "club.gcg")
    saved = load_position("game-1.gcg")
    assert (saved.board.tiles(), saved.scores) == ({}, (0, -10))
