"""The index: words grouped by length and ordered by score, laid out as kernels.py describes."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from rowsolver import limits
from rowsolver.engines.base import Vocabulary
from rowsolver.engines.dp.index import kernels
from rowsolver.engines.dp.index.kernels import (
    MAX_GAP,
    MIN_GAP,
    PAIR_LETTERS,
    WIDE_GAP,
    IndexArrays,
    Scratch,
)
from rowsolver.engines.many import BLANK_CODE, NO_FILL, A, as_cells
from rowsolver.engines.points import whole_points
from rowsolver.machine.instructions import Bytes, Ints, ints
from rowsolver.scoring import Formula

# With scores up to this, no row's total comes near NO_FILL.
_KERNEL_POINTS = -NO_FILL // (2 * limits.ROW_CELLS)


class Index:
    """Answers "the best word that fits this span". It numbers the words that may be played.

    It reads the list's codes, since making millions of strings would take longer than all else.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        rules, listed = vocabulary.rules, vocabulary.word_list
        self.alphabet, scoring = rules.alphabet, rules.score
        text = np.frombuffer(listed.codes, np.uint8)
        ends = np.flatnonzero(text == BLANK_CODE)
        lengths = np.diff(ends, prepend=-1) - 1
        starts, is_kept = ends - lengths, (lengths >= rules.minlen) & (lengths <= rules.maxlen)
        banned = [place for place in map(listed.place_of, rules.banned) if place is not None]
        is_kept[np.searchsorted(starts, banned)] = False
        starts, lengths = starts[is_kept], lengths[is_kept]
        if lengths.max(initial=0) > limits.WORD_LETTERS:
            vocabulary.words  # noqa: B018 (which says what is wrong)
        # A word's points are its score times `scale`, if `adds_exactly`.
        self.scale, self.adds_exactly = 1, True
        self.points_are_scores = True  # so no scoring need be called again
        if isinstance(scoring, Formula):
            sums, values = np.empty_like(ends), ints(256)
            values[A : A + len(self.alphabet)] = [
                *map(scoring.alphabet.value_of.get, self.alphabet.letters, repeat(0))
            ]
            kernels.letter_sums(text, values, sums)
            points = scoring.combine(lengths, sums[is_kept])
        else:
            scores = scoring.of_each(words := vocabulary.words)
            whole, self.scale = whole_points(words, scores)
            points, self.adds_exactly = _kernel_points(whole)
            self.points_are_scores = self.adds_exactly and whole is scores

        self._listed, self._scoring = listed, scoring
        self.text, self.starts, self.lengths, self.points = text, starts, lengths, points
        self._slot_words = _assign_slots(lengths, points)
        self.arrays = _empty_arrays(self._slot_words, lengths, points, len(self.alphabet))
        kernels.fill_columns(self.arrays, text, starts[self._slot_words])
        self.arrays = _with_pairs(self.arrays, MAX_GAP)
        self.longest = len(self.arrays.blocks_above) - 1

    def widen(self) -> None:
        """Sieve by pairs that are further apart too. It takes over twice the memory."""
        self.arrays = _with_pairs(self.arrays, WIDE_GAP)

    def word(self, number: int) -> str:
        codes, start = self._listed.codes, self.starts.item(number)
        return self.alphabet.decode(codes[start : start + self.lengths.item(number)])

    def number_of(self, word: str) -> int:
        return int(np.searchsorted(self.starts, self._listed.place_of(word) or 0))

    def scores_of(self, numbers: Ints) -> np.ndarray:
        if self.adds_exactly and self.scale == 1:
            return np.asarray(self.points[numbers])
        return np.array(self._scoring.of_each(map(self.word, numbers.tolist())), object)

    def scratch(self, cells: int) -> Scratch:
        """Working space for rows of up to `cells` cells. Each thread needs its own."""
        best, choices, givens, givens_before = np.empty((4, cells + 2), np.int64)
        groups = 8 * -(-len(self.arrays.block_lengths) // 512) + 1
        return Scratch(best, choices, givens, givens_before, np.empty(groups, np.uint64))

    def best_words(self, pattern: str, start: int) -> list[str]:
        """The best word of each span that begins at `start`."""
        window = as_cells(pattern[start : start + self.longest + 1], self.alphabet)
        scratch = self.scratch(len(window))
        slots = scratch.choices[: kernels.best_slots(self.arrays, window, scratch)]
        return [*map(self.word, self._slot_words[slots].tolist())]

    def fitting(self, cells: str) -> Iterator[str]:
        """Every word that fits a span's cells, best first."""
        if len(cells) > self.longest:
            return iter(())
        index = self.arrays
        first, last = index.blocks_above[len(cells)], index.blocks_above[len(cells) - 1]
        columns = index.columns[index.block_starts[first] : index.block_starts[last]]
        columns = columns.reshape(last - first, len(cells), 64)
        fits = np.ones((last - first, 64), bool)
        for offset, letter in enumerate(self.alphabet.encode(cells)):
            if letter != BLANK_CODE:
                fits &= columns[:, offset] == letter
        words = self._slot_words[64 * first : 64 * last][fits.ravel()]
        not_padding = np.diff(words, prepend=NO_FILL) != 0
        return map(self.word, words[not_padding])


def _kernel_points(points: list[int]) -> tuple[Ints, bool]:
    """The points, if a kernel can add them. If not, their ranks: these order words, but no more."""
    if max(map(abs, points), default=0) <= _KERNEL_POINTS:
        return np.array(points, np.int64), True
    ranks = {score: rank for rank, score in enumerate(sorted(set(points)))}
    return np.array([ranks[score] for score in points], np.int64), False


def _falling(keys: Ints) -> Ints:
    """A stable order by falling key. Narrow keys let numpy sort by radix."""
    distances = keys.max(initial=0) - keys
    narrow = distances.astype(np.min_scalar_type(distances.max(initial=0)))
    return np.argsort(narrow, kind="stable")


def _assign_slots(lengths: Ints, points: Ints) -> Ints:
    """The word in each slot."""
    by_points = _falling(points)
    order = by_points[_falling(lengths[by_points])]
    counts = np.bincount(lengths)[::-1]
    last_words = np.repeat(np.cumsum(counts) - 1, -counts % 64)
    return np.insert(order, last_words, order[last_words])


def _empty_arrays(slot_words: Ints, lengths: Ints, points: Ints, letters: int) -> IndexArrays:
    """All but the letters and their pairs."""
    block_lengths, slot_points = lengths[slot_words[::64]], points[slot_words]
    blocks_above = len(block_lengths) - np.cumsum(np.bincount(block_lengths, minlength=1))
    block_starts = np.concatenate(([0], 64 * np.cumsum(block_lengths)))
    group_starts = np.concatenate(([0], np.cumsum(8 * -(-blocks_above // 512))))
    return IndexArrays(
        columns=aligned_zeros(block_starts[-1]),
        slot_points=slot_points,
        slot_words=slot_words.astype(np.int32),
        block_starts=block_starts,
        block_lengths=block_lengths,
        block_highs=slot_points[::64].copy(),
        block_lows=slot_points[63::64].copy(),
        blocks_above=blocks_above,
        group_starts=group_starts,
        pair_blocks=np.zeros((0, 0), np.uint64),
        pair_letters=min(letters, PAIR_LETTERS),
        max_gap=0,
    )


def _with_pairs(index: IndexArrays, max_gap: int) -> IndexArrays:
    # An offset's last groups also hold blocks too short to reach it. No pair rules those out.
    starts, pairs = index.group_starts, (max_gap - MIN_GAP + 1) * index.pair_letters**2
    too_short = np.zeros(64 * starts[-1], bool)
    for offset, blocks in enumerate(index.blocks_above):
        too_short[64 * starts[offset] + blocks : 64 * starts[offset + 1]] = True
    bits = aligned_zeros(8 * pairs * starts[-1]).view(np.uint64).reshape(pairs, starts[-1])
    bits[:] = np.packbits(too_short, bitorder="little").view("<u8")
    kernels.fill_pairs(index := index._replace(pair_blocks=bits, max_gap=max_gap))
    return index


def aligned_zeros(size: int) -> Bytes:
    """Bytes that begin on a cache line, so that each 64-byte read touches only one."""
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]
