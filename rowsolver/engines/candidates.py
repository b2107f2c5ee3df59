"""The words that fit a span, found by plain matching: for CP-SAT, and for any side rule.

A cross-check is worth only its independence, so nothing here comes from the DP's index or kernels.
"""

from collections import defaultdict
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.engines.points import whole_points
from rowsolver.patterns import BLANK
from rowsolver.scoring import Scoring

Numbers = NDArray[np.int64]
Counts = NDArray[np.int8]  # [..., letter] -> how often


class Candidate(NamedTuple):
    word: str
    points: int


class Matcher:
    """Compares a span's cells with every word of its length. Words go by their numbers."""

    def __init__(self, words: list[str], scoring: Scoring) -> None:
        """Points are scores times `scale`. A `?` tile forfeits so many, for each letter."""
        values = [(scoring.letter_values or {}).get(letter, 0) for letter in ascii_lowercase]
        names = [*words, *(f"the letter {letter}" for letter in ascii_lowercase)]
        whole, self.scale = whole_points(names, [*scoring.of_each(words), *values])
        points, self.forfeits = whole[:-26], whole[-26:]
        self.words, self.points = words, points
        self.text = np.frombuffer("".join(words).encode(), np.uint8)
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self.starts = starts = np.cumsum(self.lengths) - self.lengths
        order = np.array(sorted(range(len(words)), key=points.__getitem__, reverse=True), np.int64)
        self._numbers = {
            n: order[self.lengths[order] == n] for n in np.unique(self.lengths).tolist()
        }
        self._letters = {
            length: self.text[starts[numbers] + np.arange(length)[:, None]]
            for length, numbers in self._numbers.items()
        }
        self._having: dict[tuple[int, int, str], int] = {}

    @cached_property
    def largest(self) -> int:
        """The size of the largest word's points or letter's forfeit."""
        return max(1, *map(abs, self.forfeits), max(map(abs, self.points), default=0))

    @cached_property
    def exact_points(self) -> np.ndarray:
        """As an array. Past 2 ** 40, its items are Python's own integers."""
        return np.array(self.points, np.int64 if self.largest < 1 << 40 else object)

    @cached_property
    def best_by_length(self) -> dict[int, int]:
        return {length: self.points[numbers[0]] for length, numbers in self._numbers.items()}

    @cached_property
    def letter_counts(self) -> Counts:
        counts = np.zeros((len(self.words), 26), np.int8)
        for length, numbers in self._numbers.items():
            for letters in self._letters[length]:
                counts[numbers, letters - ord("a")] += 1
        return counts

    def spans(self, pattern: str) -> dict[str, list[int]]:
        """The cells of each span, with the starts of all the spans that read so."""
        padded = pattern + BLANK
        starts = defaultdict(list)
        for start in range(len(pattern)):
            if padded[start - 1] == BLANK:
                for length in self._numbers:
                    if padded[start + length : start + length + 1] == BLANK:
                        starts[pattern[start : start + length]].append(start)
        return starts

    def matches(self, cells: str) -> Numbers:
        """The words that have the given letters, best first."""
        numbers: Numbers = self._numbers[len(cells)]
        agreeing = -1
        for offset, cell in enumerate(cells):
            if cell != BLANK and not (
                agreeing := agreeing & self._set_of(len(cells), offset, cell)
            ):
                return numbers[:0]
        if agreeing == -1:
            return numbers
        packed = np.frombuffer(agreeing.to_bytes(len(numbers) // 8 + 1, "little"), np.uint8)
        found: Numbers = numbers[np.unpackbits(packed, bitorder="little").view(bool).nonzero()]
        return found

    def candidates(self, numbers: list[int]) -> list[Candidate]:
        return [Candidate(self.words[number], self.points[number]) for number in numbers]

    def _set_of(self, length: int, offset: int, letter: str) -> int:
        """The words with a letter at an offset, as the bits of one integer."""
        key = length, offset, letter
        if key not in self._having:
            packed = np.packbits(self._letters[length][offset] == ord(letter), bitorder="little")
            self._having[key] = int.from_bytes(packed.tobytes(), "little")
        return self._having[key]
