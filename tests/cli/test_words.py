"""The `words` commands. tests/files/test_download.py has `words get` and `words list`."""

from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("few_words"), pytest.mark.oldest]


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
