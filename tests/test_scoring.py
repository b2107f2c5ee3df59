"""Scorings and bans, through every command that takes them."""

import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError, NoLegalFill, Referee, Rules, Solver, course_score
from rowsolver.scoring import Formula
from tests.oracles import VALUES, all_fills, plain_score, puzzles
from tests.support import ROOT, run

ORACLES = {
    "course": plain_score,
    "letters": lambda word: sum(VALUES[letter] for letter in word),
    "squares": lambda word: len(word) * len(word),
    "mine.py:zeds": lambda word: word.count("z") - 0.25,
}
MINE = """from fractions import Fraction
print("loading")

def zeds(word):
    return word.count("z") - 0.25

def thirds(word):
    print(word)
    return Fraction(len(word), 3)

def fussy(word):
    return {"attacks": 1}[word]

def silent(word):
    pass

def leaves(word):
    raise SystemExit(3)
"""


@pytest.fixture(autouse=True)
def mine(few_words):
    Path("mine.py").write_text(MINE)


@pytest.mark.parametrize("name", ORACLES)
@settings(max_examples=80)
@given(puzzles(), st.data())
def test_dp_cpsat_and_brute_force_agree_under_each_scoring_with_bans(name, puzzle, data):
    banned = data.draw(st.sets(st.sampled_from(["a", *puzzle.words]), max_size=3))
    rules = Rules(puzzle.minlen, puzzle.maxlen, name, banned)
    allowed = [word for word in puzzle.words if word not in banned]
    fills = all_fills(puzzle._replace(words=allowed, scores={w: ORACLES[name](w) for w in allowed}))
    solver, referee = Solver(puzzle.words, rules), Referee(puzzle.words, rules)
    for engine in ("dp", "cpsat"):
        if fills:
            fill = solver.solve(puzzle.pattern, engine=engine)
            assert fill.score == referee.check(puzzle.pattern, fill.row).score == fills[0][0]
        else:
            with pytest.raises(NoLegalFill):
                solver.solve(puzzle.pattern, engine=engine)


@pytest.mark.parametrize("name", ["course", "letters", "squares"])
@pytest.mark.kernels
def test_named_scorings_score_the_list_without_python(everyday, monkeypatch, name):
    calls = []
    monkeypatch.setattr(Formula, "__call__", lambda self, word: calls.append(word) or 1)
    Solver(everyday, Rules(scoring=name)).solve("----")
    assert len(calls) <= 1


@pytest.mark.parametrize("name", ORACLES)
def test_a_scoring_reaches_another_process(name, tmp_path):
    rules = Rules(scoring=name)
    rules.score("jazz")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).score('jazz'))"
    result = run(sys.executable, "-c", script, input=pickle.dumps(rules), text=False, cwd=ROOT)
    assert float(result.stdout) == ORACLES[name]("jazz")


@pytest.mark.parametrize("name", [*ORACLES, "mine.py:thirds"])
def test_every_row_command_and_the_tester_give_one_total(cli, name):
    Path("no.txt").write_text("QUIZ\n")
    rules = ["--scoring", name, "--ban", "zebras", "--ban", "no.txt", "--json"]
    rows = cli("compare", "--rounds", 50, *rules).records
    assert [row["pattern"] for row in rows[:10]] == [
        row["pattern"] for row in cli("compare", "--json").records
    ]
    assert {row["verdict"] for row in rows} == {"agree"}
    assert not any(word in row["fills"]["dp"] for row in rows for word in ("zebras", "quiz"))
    total = pytest.approx(sum(row["dp"] for row in rows))
    solved = cli("solve", *(row["pattern"] for row in rows), *rules).records
    assert sum(row["score"] for row in solved) == total != 0
    assert cli("batch", "--rounds", 50, *rules).records[0]["total"] == total
    submitted = cli("submit", "--author", "A, B", "--student-id", 1, "--output", "me", *rules)
    assert (submitted.status, submitted.records[0]["total"]) == (0, total)
    assert cli("grade", "me", *rules).records[0]["total"] == total
    played = run(sys.executable, ROOT / "scrabblerun.py", "--rounds", 50, *rules[:-1])
    assert eval(played.stdout.splitlines()[-1].split()[0]) == total


def test_check_names_a_banned_word_and_an_idle_ban_gets_a_notice(cli):
    result = cli("check", "-a--", "jazz", "--ban", "JAZZ,jaz")
    assert (result.status, "'jazz' is banned" in result.out) == (1, True)
    assert result.err == "Banned, but not in the word list: jaz.\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scoring mine.py:fussy", "on the word 'cats': mine.py, line 12: KeyError: 'cats'"),
        ("--scoring mine.py:silent", "'attacks': mine.py, line 14: silent returned None"),
        ("--scoring mine.py:leaves", "mine.py, line 18: SystemExit: 3"),
        ("--scoring mine.py:absent", "no function named 'absent'"),
        ("--scoring broken.py:f", "broken.py, line 2: SyntaxError"),
        ("--scoring absent.py:f", "cannot read"),
        ("--scoring mine.py", "FILE.py:FUNCTION"),
        ("--ban absent.txt", "neither a word of a-z nor a file"),
    ],
)
def test_a_fault_is_named(cli, flags, cause):
    Path("broken.py").write_text("\ndef (")
    result = cli("solve", "----", *flags.split())
    assert result.status == 2
    assert cause in result.err.splitlines()[-1]


def test_a_wild_tile_forfeits_what_the_scoring_gives_its_letter():
    def vowels(word):
        return 9

    scores = [
        Solver(["quiz"], Rules(scoring=s)).solve("q---", tiles="ui?").score for s in [*ORACLES][:3]
    ]
    assert scores == [28, 12, 16]
    with pytest.raises(InputError, match="letter_values"):
        Solver(["quiz"], Rules(scoring=vowels)).solve("q---", tiles="ui?")
    vowels.letter_values = {"z": 2}
    assert Solver(["quiz"], Rules(scoring=vowels)).solve("q---", tiles="ui?").score == 7


def test_the_course_score_has_a_functions_name():
    assert (course_score.__name__, course_score("jazz")) == ("course_score", 45)


@pytest.mark.parametrize("score", ["1e308", "10**400"])
@pytest.mark.parametrize(
    "command",
    [
        "solve --------- --json",
        "solve --------- --no-repeats --engine dp --certificate c.json",
        "explain --------- cats----- --html p.html",
        "explain ---- --html p.html",
        "batch --patlen 4 --report p.html",
        "compare ---- q--- --report p.html",
    ],
)
def test_a_huge_score_gets_the_right_answer_or_a_refusal(cli, score, command):
    Path("huge.py").write_text(f"def huge(word):\n    return {score}")
    result = cli(*command.split(), "--scoring", "huge.py:huge")
    assert result.status == 0 or (result.status, "float" in result.err) == (2, True)
    assert not re.search(r"(?i)\b(inf|infinity|nan)\b", result.out)


@pytest.mark.parametrize("command", ["solve ----", "check ---- jazz", "batch", "compare ----"])
def test_a_score_too_long_to_print_gets_a_sentence(cli, command):
    Path("huge.py").write_text("def score(word): return 10**5000")
    result = cli(*command.split(), "--scoring", "huge.py:score")
    assert (result.status, "past the limit of 4,000 digits" in result.err) == (2, True)


def test_threads_that_share_a_scoring_file_give_standard_output_back():
    Path("slow.py").write_text("import time\ndef score(word): time.sleep(len(word) / 50); return 1")
    score, before = Rules(scoring="slow.py:score").score, sys.stdout
    with ThreadPoolExecutor(2) as pool:
        assert [*pool.map(score, ["cats", "attacks"])] == [1, 1]
    assert sys.stdout is before
