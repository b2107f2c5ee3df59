import subprocess
from pathlib import Path

import pytest

from rowsolver import __version__
from tests.support import ROWSOLVER, run

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]


def test_solve_marks_the_given_letters_and_shows_each_words_points(cli):
    assert cli("solve", "-a----u--").out.splitlines()[2:] == [
        "Pattern  -a----u--",
        "Fill     jazz-quiz",
        "Given     ^    ^",
        "  jazz  at 1  45",
        "  quiz  at 6  38",
        "Total    83 (optimal)",
    ]


@pytest.mark.parametrize(
    ("typed", "patterns"),
    [
        ("-a-v-- -c-h-- -h", "-a-v-- -c-h-- -h"),
        ("- -- ---", "- -- ---"),
        ("--", "--"),
        ("-- -a--", "-a--"),
        ("--minlen 4 Q... --maxlen=9 _?a", "q--- --a"),
        ("--gave-x", "--gave-x"),
        ("-a -- --words --top", "-a --words --top"),
    ],
)
def test_patterns_are_typed_as_they_are(cli, typed, patterns):
    records = cli("solve", "--json", *typed.split()).records
    assert [record["pattern"] for record in records] == patterns.split()


def test_json_with_top_engines_and_side_rules(cli):
    def fills(*flags):
        return [
            (r["fill"], r["score"], r["optimal"]) for r in cli("solve", "--json", *flags).records
        ]

    assert fills("----", "--top", 2) == [("jazz", 45, True), ("quiz", 38, False)]
    assert fills("----", "--engine", "greedy") == [("jazz", 45, False)]
    assert fills("j--------", "--no-repeats") == [("jazz-quiz", 83, True)]
    assert fills("-a--", "--tiles", "CT?") == [("cats", 21, True)]


def test_the_answer_no_is_status_1_and_the_other_rows_go_on(cli):
    result = cli("solve", "-xx-", "q---", "--json")
    assert (result.status, [record["fill"] for record in result.records]) == (1, [None, "quiz"])
    assert "positions 2-3" in result.err
    unproved = cli("solve", "----", "--engine", "cpsat", "--time-limit", "1e-9")
    assert (unproved.status, "NOT proved optimal" in unproved.out) == (1, True)


@pytest.mark.parametrize(
    ("typed", "status", "score", "optimum", "text"),
    [
        ("-a-- JAZZ", 0, 45, 45, "That is optimal"),
        ("-a-- cats", 0, 22, 45, "23 below the optimum of 45: jazz"),
        ("-a-- bats", 1, 0, 45, "Illegal at position 1"),
        ("-- --", 0, 0, 0, "optimal"),
        ("-- ------ --tile", 1, 0, 53, "'tile' is not in the word list"),
        ("xx xx", 1, 0, None, "no legal fill"),
        ("--------- jazz-jazz --no-repeats", 1, 0, 83, "already at position 1"),
        (f"{'-' * 104} {'-' * 104}", 0, 0, 945, "945 below"),
    ],
)
def test_check(cli, typed, status, score, optimum, text):
    [record] = cli("check", "--json", *typed.split()).records
    assert (record["legal"], record["score"], record["optimum"]) == (not status, score, optimum)
    result = cli("check", *typed.split())
    assert (result.status, text in result.out) == (status, True)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("solve", "give a pattern"),
        ("solve -a-3-", "at position 4"),
        ("solve ---- --jsno", "type --json"),
        ("solve ---- --seed=3", "no option --seed"),
        ("solve ---- --top", "needs a value"),
        ("solve ---- --top 0", "at least 1"),
        ("solve ---- --top x", "--top"),
        ("solve ---- --top 2 --no-repeats", "needs the dp engine"),
        ("solve ---- --engine greedy --tiles abc", "use dp or cpsat"),
        ("solve ---- --tiles a1", "'1' at position 2"),
        ("solve ---- --minlen 9 --maxlen 3", "above maxlen"),
        ("solve ---- --time-limit nan", "above 0"),
        ("solve --input .", "is a folder"),
        ("solve --input missing.txt", "missing.txt"),
        ("check ----", "FILL"),
        ("check --input run.txt", "`rowsolver check` has no option --input"),
        ("check ------ --tile", "type --tiles"),
        ("solve ---- --verify", "no option --verify"),
        ("solve ---- --verfy", "no option --verfy"),
        ("solve ---- --version", "no option --version"),
        ("solve ---- -json", "type --json"),
        ("solve ---- --NO_REPEATS", "type --no-repeats"),
        ("words fit --no-repeats", "no option --no-repeats"),
        ("compare --rounds -1", "rounds must be at least 0"),
        ("compare ---- --seed 3", "no effect"),
        ("batch --seeds 9-1", "backwards"),
        ("batch --bp 101", "at most 100"),
        ("batch --jobs 0", "at least 1"),
        ("batch --minlen 20", "no word from minlen to maxlen"),
        ("batch --output rows.xlsx", ".csv, .jsonl"),
        ("batch --output no/rows.csv", "does not exist"),
        ("batch --output a.csv --report a.csv", "the same file"),
        ("grade nobody.py", "does not exist"),
        ("grade .", "no Python files"),
        ("words get everything", "course or enable"),
        ("slove", "slove"),
    ],
)
def test_bad_input_gets_one_sentence_and_status_2(cli, typed, cause):
    result = cli(*typed.split())
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert cause in result.err


@pytest.mark.parametrize("command", ["batch", "grade a.py"])
@pytest.mark.parametrize("by_flag", [True, False])
def test_no_output_replaces_the_word_list(cli, monkeypatch, command, by_flag):
    Path("a.py").touch()
    Path("list.csv").write_text("jazz")
    monkeypatch.setenv("ROWSOLVER_WORDS", "everyday" if by_flag else "list.csv")
    flags = ["--words", "list.csv"] if by_flag else []
    result = cli(*command.split(), *flags, "--output", "list.csv")
    assert (result.status, "the same file" in result.err) == (2, True)
    assert Path("list.csv").read_text() == "jazz"


def test_standard_input_and_the_version():
    result = run(*ROWSOLVER, "batch", "--input", "-", input="-a--\nq---\n")
    assert "total 83" in result.stdout
    assert run(*ROWSOLVER, "--version").stdout == f"rowsolver {__version__}\n"


def test_a_closed_pipe_ends_quietly():
    Path("rows.txt").write_text("-a--\n" * 50_000)
    command = [*ROWSOLVER, "solve", "--input", "rows.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(200)
        process.stdout.close()
        errors = process.stderr.read().splitlines()
    assert [line for line in errors if not line.startswith(b"Compiling")] == []
    assert process.returncode == 0


def test_colour_and_the_histogram_are_for_terminals(cli, monkeypatch):
    assert "\x1b" not in cli("solve", "-a--").out
    assert cli("batch", "--seeds", "1-99").out.count("  total ") == 99
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;36m" in cli("solve", "-a--").out
    long_run = cli("batch", "--seeds", "1-99").out
    assert "#####" in long_run and "  total " not in long_run
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli("solve", "-a--").out


def test_words_fit_lists_whole_matches_of_any_length_best_first(cli):
    Path("short.txt").write_text("cot\ncat\ncwt\ncats\nscat\ncut")
    fit = ["words", "fit", "--words", "short.txt", "--json"]
    found = cli(*fit, "C.T", "--ban", "cut").records
    assert [(r["word"], r["score"]) for r in found] == [("cwt", 17), ("cat", 14), ("cot", 14)]
    assert [r["word"] for r in cli(*fit, "---", "--top", 2, "--scoring", "squares").records] == [
        "cat",
        "cot",
    ]
    assert (cli(*fit, "--x").status, cli(*fit, "--").status) == (1, 1)


def test_a_row_that_only_minlen_keeps_empty_says_so(cli):
    assert "--minlen 3 would allow cup" in cli("solve", "cu-", "--words", "scowl-10").err
    assert "--minlen 3 would allow cat" in cli("solve", "c-t", "--words", "everyday").err
    assert cli("solve", "q-x", "c---", "--words", "scowl-10").err == ""


def test_accents_are_folded_on_request(cli):
    Path("fr.txt").write_text("été\ncœur\nchat\nchien\nabri\nE\u0301lan", "utf-8")
    assert "--fold-accents would keep 3" in cli("solve", "-o---", "--words", "fr.txt").err
    folded = cli("solve", "-o---", "é---", "--words", "fr.txt", "--fold-accents", "--json")
    assert [record["fill"] for record in folded.records] == ["coeur", "elan"]


@pytest.mark.parametrize("row", ["--ing", "--quiet", "-h"])
def test_a_row_that_looks_like_an_option_gets_a_notice(cli, row):
    result = cli("solve", "--json", row)
    assert result.records[0]["pattern"] == row
    assert result.err.startswith(f"{row} is not an option, so it was read as a row.")
    assert "not an option" not in cli("solve", "--json", "--", row).err
