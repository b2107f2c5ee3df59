"""The lists that have names, and which one is the default."""

from pathlib import Path

import pytest

from rowsolver import InputError, load_words
from rowsolver.files.catalog import load_board_words
from rowsolver.files.download import DOWNLOADS


def pretend_downloaded(name, word):
    DOWNLOADS[name].path.parent.mkdir(parents=True, exist_ok=True)
    DOWNLOADS[name].path.write_text(word)


def test_the_order_of_defaults(monkeypatch, caplog):
    assert len(load_words()) == 438_968
    [notice] = caplog.messages
    assert "scores will differ" in notice and "rowsolver words get course" in notice
    pretend_downloaded("course", "downloaded")
    assert list(load_words()) == ["downloaded"]
    Path("words_sorted.txt").write_text("here")
    assert list(load_words()) == ["here"]
    Path("mine.txt").write_text("mine")
    monkeypatch.setenv("ROWSOLVER_WORDS", "mine.txt")
    assert list(load_words()) == ["mine"]
    assert len(caplog.messages) == 1


def test_the_game_list_stands_in_for_enable(caplog):
    words = load_board_words()
    assert "no tournament list" in caplog.text
    assert all(word in words for word in ("as", "is", "us", "qi", "nth"))
    assert not any(word in words for word in ("a", "bs", "kb", "ms"))
    pretend_downloaded("enable", "downloaded")
    assert list(load_board_words()) == ["downloaded"]


def test_sizes_nest(everyday):
    assert set(load_words("scowl-10")) < set(everyday) < set(load_words("scowl-50"))


def test_the_bundled_list_has_most_of_the_courses(course_words):
    assert len(set(course_words) & set(load_words("bundled"))) > 0.95 * len(course_words)


@pytest.mark.parametrize(
    ("source", "message"),
    [("course", "words get course"), ("evryday", "neither a file nor"), (".", "is a folder")],
)
def test_missing_lists(source, message):
    with pytest.raises(InputError, match=message):
        load_words(source)
