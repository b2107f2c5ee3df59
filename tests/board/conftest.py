"""The board's tests share their play finders, since each must build its tables of the words."""

import pytest

from rowsolver.board import PlayFinder


@pytest.fixture(scope="session")
def finder(everyday):
    return PlayFinder(everyday)


@pytest.fixture(scope="session")
def enable_finder(enable_words):
    return PlayFinder(enable_words)
