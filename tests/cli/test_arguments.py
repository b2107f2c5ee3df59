"""Rows are told from options, and a bad argument gets one sentence."""

from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]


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


@pytest.mark.parametrize("row", ["--ing", "--quiet", "-h"])
def test_a_row_that_looks_like_an_option_gets_a_notice(cli, row):
    result = cli("solve", "--json", row)
    assert result.records[0]["pattern"] == row
    assert result.err.startswith(f"{row} is not an option, so it was read as a row.")
    assert "not an option" not in cli("solve", "--json", "--", row).err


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
