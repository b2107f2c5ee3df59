import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rowsolver.board import SCRABBLE, GameState, PlayFinder, greedy, leave, load_position, play_game
from rowsolver.board.formats.gcg import read_gcg
from rowsolver.board.formats.replay import replay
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
    steps = replay(read_gcg("out/game-1.gcg", SCRABBLE), SCRABBLE)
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


@pytest.mark.parametrize("count", [3, 4])
def test_three_and_four_players(cli, everyday, count):
    seen = []
    players = [lambda turn: seen.append(turn) or greedy(turn), *[leave] * (count - 1)]
    game = play_game(PlayFinder(everyday), players, number=2)
    assert [turn.player for turn in game.turns] == [
        n % count for n in range(2, len(game.turns) + 2)
    ]
    assert {record.player for record in seen[-1].history if record.rack} == {0}
    left = [sum(map(SCRABBLE.value, rack)) for rack in game.racks]
    assert game.adjustments == tuple(
        -n if r else sum(left) for n, r in zip(left, game.racks, strict=True)
    )
    names = ",".join(["leave"] * count)
    scores = json.loads(cli(*PLAY, names, "--gcg", "out", "--json").out)["scores"]
    assert [*replay(read_gcg("out/game-1.gcg", SCRABBLE), SCRABBLE)[-1].totals] == scores
    assert "needs a game of two" in cli(*PLAY, "expert,leave,leave").err
