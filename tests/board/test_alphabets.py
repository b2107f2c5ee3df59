"""The board in other alphabets."""

import json
from pathlib import Path

import pytest

from rowsolver import Alphabet
from rowsolver.alphabet import ENGLISH
from rowsolver.board import (
    SCRABBLE,
    Board,
    PlayFinder,
    Position,
    Scorer,
    greedy,
    load_position,
    play_game,
    solve_endgame,
)
from tests.support import CASES
from tests.test_alphabets import MANY


def respelt(letters):
    """English as the last 26 of these letters. The others have no tiles."""
    spare = [0] * (len(letters) - 26)
    alphabet = Alphabet(
        letters, letters.upper(), [*spare, *ENGLISH.values], [*spare, *ENGLISH.counts]
    )
    table = str.maketrans(ENGLISH.letters + ENGLISH.capitals, letters[-26:] + letters[-26:].upper())
    return SCRABBLE.with_alphabet(alphabet), table


@pytest.mark.parametrize("size", [26, 32])
def test_english_respelt_has_the_same_plays_endgames_and_games(everyday, size):
    rules, table = respelt(MANY[:size][::-1])
    words = [word.translate(table) for word in everyday]
    english, other = PlayFinder(everyday), PlayFinder(words, rules)
    for name in ("board_positions", "endgames"):
        for line in (CASES / f"{name}.jsonl").read_text().splitlines()[:: 1 if size == 32 else 4]:
            case = json.loads(line)
            cgp = case.get("cgp") or Position(Board(case["board"]), case["rack"]).cgp()
            ours, theirs = load_position(cgp), load_position(cgp.translate(table), rules)
            assert [(*p[:3], p.word, p.score) for p in other.plays(theirs.board, theirs.rack)] == [
                (*p[:3], p.word.translate(table), p.score)
                for p in english.plays(ours.board, ours.rack)
            ]
            if name == "endgames" and len(ours.rack + ours.unseen()) < 7:
                assert solve_endgame(other, theirs).value == solve_endgame(english, ours).value
    game = play_game(other, [greedy, greedy], scorer=Scorer(words))
    assert game.scores[0] > 100


def test_turkish_games_are_played_saved_and_reviewed(cli, everyday, few_trials):
    table = str.maketrans("qwxhe", "şğüçı")
    Path("tr.txt").write_text("\n".join(everyday).translate(table), "utf-8")
    flags = ["--words", "tr.txt", "--alphabet", "turkish"]
    result = cli("board", "play", *flags, "--players", "leave,greedy", "--gcg", "g", "--json")
    [game] = result.records
    assert "plain rule" in result.err and game["cgp"].endswith(" ld turkish;")
    review = cli(
        "board",
        "review",
        "g/game-1.gcg",
        *flags,
        "--time-limit",
        0.05,
        "--json",
        "--html",
        "r.html",
    )
    assert not any(r["unknown_words"] or "file" in " ".join(r["remarks"]) for r in review.records)
    assert "İ<sub>1</sub>" in Path("r.html").read_text("utf-8") and "ignored" not in review.err
    assert "--alphabet" in cli("board", "review", "g/game-1.gcg", "--words", "tr.txt").err
    [best] = cli("board", "best", "empty", "tin", *flags, "--top", 1, "--json").records
    assert "İ" in best["play"]
