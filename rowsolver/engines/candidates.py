"""The words that fit a span, found by plain matching: for CP-SAT, and for any side rule.

A cross-check is worth only its independence, so nothing here comes from the DP's index or kernels.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.alphabet import FIRST_CODE, Alphabet
from rowsolver.engines.deadline import Deadline
from rowsolver.engines.points import whole_points
from rowsolver.patterns import BLANK
from rowsolver.scoring import Scoring

Numbers = NDArray[np.int64]


class Candidate(NamedTuple):
    word: str
    points: int


class Span(NamedTuple):
    """All the spans that read `cells`. `words` has a bit for each word that fits; -1 is all."""

    cells: str
    starts: list[int]
    words: int


class Matcher:
    """Words go by their numbers. A set of words of one length is the bits of one integer."""

    def __init__(self, words: list[str], scoring: Scoring, alphabet: Alphabet) -> None:
        """Points are scores times `scale`. A `?` tile forfeits so many, for each letter."""
        self.alphabet, size = alphabet, len(alphabet)
        values = [(scoring.letter_values or {}).get(letter, 0) for letter in alphabet.letters]
        names = [*words, *(f"the letter {letter}" for letter in alphabet.letters)]
        whole, self.scale = whole_points(names, [*scoring.of_each(words), *values])
        self.words, self.points, self.forfeits = words, whole[:-size], whole[-size:]
        self.largest = max(1, max(whole), -min(whole))
        # Past this size, an array's items have to be Python's own integers.
        self.exact_points = np.array(self.points, np.int64 if self.largest < 1 << 40 else object)
        self.text = np.frombuffer(alphabet.encode("".join(words)), np.uint8)
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self.starts = np.cumsum(self.lengths) - self.lengths
        order = np.argsort(-self.exact_points, kind="stable")[::-1]
        self._by_bit = {
            n: order[self.lengths[order] == n] for n in np.unique(self.lengths).tolist()
        }
        self._having = {length: [*self._sets_by_offset(length)] for length in self._by_bit}
        self.best_by_length = {n: self.points[numbers[-1]] for n, numbers in self._by_bit.items()}

    def _letters(self, length: int) -> NDArray[np.uint8]:
        places = self.starts[self._by_bit[length]] + np.arange(length)[:, None]
        return np.asarray(self.text[places] - FIRST_CODE)

    def _sets_by_offset(self, length: int) -> Iterator[dict[str, int]]:
        for letters in self._letters(length):
            each = np.arange(len(self.alphabet), dtype=np.uint8)[:, None]
            sets = np.packbits(letters == each, 1, "little")
            yield {
                a: int.from_bytes(bits, "little")
                for a, bits in zip(self.alphabet.letters, sets, strict=True)
            }

    @cached_property
    def letter_counts(self) -> NDArray[np.int8]:
        """[word, letter] -> how often."""
        counts = np.zeros((len(self.words), len(self.alphabet)), np.int8)
        for length, numbers in self._by_bit.items():
            for letters in self._letters(length):
                counts[numbers, letters] += 1
        return counts

    def spans(self, pattern: str, deadline: Deadline) -> list[Span]:
        """Those that some word fits."""
        padded, found = pattern + BLANK, {}
        starts, longest = defaultdict(list), max(self._having, default=0)
        for start in (start for start in range(len(pattern)) if padded[start - 1] == BLANK):
            deadline.check()
            ahead = padded[start : start + longest + 1]
            givens = [given for given in enumerate(ahead) if given[1] != BLANK]
            for length, having in self._having.items():
                if ahead[length : length + 1] == BLANK:
                    words = -1
                    for offset, letter in givens:
                        if offset > length or not (words := words & having[offset][letter]):
                            break
                    if words:
                        found[ahead[:length]] = words
                        starts[ahead[:length]].append(start)
        return [Span(cells, starts[cells], words) for cells, words in found.items()]

    def best(self, span: Span) -> int:
        """The highest bit is the best word."""
        bit = span.words.bit_length() - 1 if span.words > 0 else -1
        return int(self._by_bit[len(span.cells)][bit])

    def matches(self, span: Span) -> Numbers:
        """Best first."""
        numbers: Numbers = self._by_bit[len(span.cells)]
        if span.words > 0:
            packed = np.frombuffer(span.words.to_bytes(len(numbers) // 8 + 1, "little"), np.uint8)
            numbers = numbers[np.unpackbits(packed, bitorder="little").view(bool).nonzero()]
        return numbers[::-1]

    def candidates(self, numbers: list[int]) -> list[Candidate]:
        return [Candidate(self.words[number], self.points[number]) for number in numbers]
