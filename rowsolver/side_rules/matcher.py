"""The words that fit a span, found by plain matching: for CP-SAT, and for any side rule.

A cross-check is worth only its independence, so nothing here comes from the DP's index or kernels.
Words go by their numbers in alphabetical order. A set of words of one length is one integer, with
a bit for each word, and the best word has the highest bit.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.alphabet import FIRST_CODE
from rowsolver.patterns import BLANK
from rowsolver.vocabulary import Vocabulary, whole_points

Numbers = NDArray[np.int64]


class Span(NamedTuple):
    """All the spans of a row that read `cells`, and the set of words that fit them: -1 is all."""

    cells: str
    starts: list[int]
    words: int


class Matcher:
    """The words that may be played, with their `points`: their scores times `scale`.

    `forfeits` has the points that a word loses if a `?` tile stands for each letter. `text` has the
    words end to end, with each letter as its place in the alphabet.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words, self.letters = vocabulary.words, vocabulary.alphabet.letters
        values = vocabulary.rules.score.letter_values or {}
        names = [*self.words, *(f"the letter {letter}" for letter in self.letters)]
        scores = [*vocabulary.scores, *(values.get(letter, 0) for letter in self.letters)]
        whole, self.scale = whole_points(names, scores)
        self.largest, self.forfeits = max(1, max(whole), -min(whole)), whole[len(self.words) :]
        # Past this size, an array's items have to be Python's own integers.
        self.points = np.array(whole[: len(self.words)], object if self.largest >> 40 else np.int64)
        codes = vocabulary.alphabet.encode("".join(self.words))
        self.text = np.frombuffer(codes, np.uint8) - FIRST_CODE
        lengths = np.fromiter(map(len, self.words), np.int64)
        self.starts = np.cumsum(lengths) - lengths
        order = np.argsort(-self.points, kind="stable")[::-1]
        self.by_length = {n: order[lengths[order] == n] for n in np.unique(lengths).tolist()}
        self._having = {n: [*map(self._by_letter, self._columns(n))] for n in self.by_length}

    def _columns(self, length: int) -> Any:
        """Return the letters of the words of one length, by offset and then by word."""
        return self.text.take(self.starts[self.by_length[length]] + np.arange(length)[:, None])

    def _by_letter(self, column: NDArray[np.uint8]) -> dict[str, int]:
        """Return, for each letter, the set of words that have it in this column."""
        return {
            letter: int.from_bytes(np.packbits(column == place, bitorder="little"), "little")
            for place, letter in enumerate(self.letters)
        }

    @cached_property
    def letter_counts(self) -> NDArray[np.int8]:
        """[word, letter] -> how often the word has it."""
        counts = np.zeros((len(self.words), len(self.letters)), np.int8)
        for length, numbers in self.by_length.items():
            for column in self._columns(length):
                counts[numbers, column] += 1
        return counts

    def spans(self, pattern: str, check_the_time: Callable[[], None]) -> list[Span]:
        """Return the pattern's spans that some word fits."""
        padded, longest = pattern + BLANK, max(self.by_length, default=0)
        starts = defaultdict(list)
        for start in (start for start in range(len(pattern)) if padded[start - 1] == BLANK):
            check_the_time()
            ahead = padded[start : start + longest + 1]
            givens = [given for given in enumerate(ahead) if given[1] != BLANK]
            for length, having in self._having.items():
                if ahead[length : length + 1] == BLANK:
                    words = -1
                    for offset, letter in givens:
                        if offset > length or not (words := words & having[offset][letter]):
                            break
                    if words:
                        starts[ahead[:length], words].append(start)
        return [Span(cells, own, words) for (cells, words), own in starts.items()]

    def best(self, span: Span) -> int:
        """Return the best word for a span."""
        bit = span.words.bit_length() - 1 if span.words > 0 else -1
        return int(self.by_length[len(span.cells)][bit])

    def matches(self, span: Span) -> Numbers:
        """Return every word that fits a span, the best first."""
        numbers: Numbers = self.by_length[len(span.cells)]
        if span.words > 0:
            packed = np.frombuffer(span.words.to_bytes(len(numbers) // 8 + 1, "little"), np.uint8)
            numbers = numbers[np.unpackbits(packed, bitorder="little").view(bool).nonzero()]
        return numbers[::-1]
