"""The board's tests share their play finders, since each must build its tables of the words."""

import pytest

from rowsolver.board import PlayFinder


@pytest.fixture(scope="session")
def finder(everyday):
    return PlayFinder(everyday)


@pytest.fixture(scope="session")
def enable_finder(enable_words):
    return PlayFinder(enable_words)


@pytest.fixture
def few_trials(monkeypatch):
    """Make a review quick, for a test that does not depend on how exact its chances are."""
    monkeypatch.setattr("rowsolver.board.review.TRIALS", 16)
