"""The words that CP-SAT may choose from, found by plain matching.

A cross-check is worth only its independence, so nothing here comes from the DP's index or kernels.
"""

from collections import Counter, defaultdict
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.tiles import WILD


class Candidate(NamedTuple):
    word: str
    points: int


class Matcher:
    """Compares a span's cells with every word of its length."""

    def __init__(self, words: list[str], points: list[int]) -> None:
        self._words, self._points = words, points
        self._by_length = defaultdict(list)
        for number in sorted(range(len(words)), key=points.__getitem__, reverse=True):
            self._by_length[len(words[number])].append(number)
        self._letters = {}
        for length, numbers in self._by_length.items():
            text = "".join(map(words.__getitem__, numbers)).encode()
            self._letters[length] = np.frombuffer(text, np.uint8).reshape(-1, length).T.copy()

    def spans(self, pattern: str) -> dict[str, list[int]]:
        """The cells of each span, with the starts of all the spans that read so."""
        padded = f"-{pattern}-"
        starts = defaultdict(list)
        for start in range(len(pattern)):
            for length in self._letters:
                end = start + length
                if end <= len(pattern) and padded[start] == padded[end + 1] == "-":
                    starts[pattern[start:end]].append(start)
        return starts

    def matches(self, cells: str, most: int | None, supply: Counter[str] | None) -> list[Candidate]:
        """The best words that have the given letters, and whose other letters are in supply."""
        letters = self._letters[len(cells)]
        agrees = np.ones(letters.shape[1], bool)
        for offset, cell in enumerate(cells):
            if cell != "-":
                agrees &= letters[offset] == ord(cell)
        found = np.flatnonzero(agrees)
        if supply is not None:
            blanks = [cell == "-" for cell in cells]
            found = found[_shortfall(letters[:, found][blanks], supply) <= supply[WILD]]
        numbers = map(self._by_length[len(cells)].__getitem__, found[:most])
        return [Candidate(self._words[number], self._points[number]) for number in numbers]


def _shortfall(placed: NDArray[np.uint8], supply: Counter[str]) -> NDArray[np.int64]:
    """For each word (a column of `placed`), how many of its letters the supply lacks."""
    lacking = np.zeros(placed.shape[1], np.int64)
    for letter in ascii_lowercase:
        lacking += np.maximum((placed == ord(letter)).sum(axis=0) - supply[letter], 0)
    return lacking
