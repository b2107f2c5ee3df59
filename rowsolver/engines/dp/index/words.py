"""The index: words grouped by length and ordered by score, laid out as kernels.py describes."""

from collections.abc import Iterator

import numpy as np

from rowsolver import limits
from rowsolver.engines.dp.index import kernels
from rowsolver.engines.dp.index.kernels import PAIRS, IndexArrays, Scratch
from rowsolver.engines.many import BLANK_CODE, NO_FILL, as_cells
from rowsolver.engines.points import whole_points
from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.scoring import LETTER_VALUES, Formula, Scoring

# With scores up to this, no row's total comes near NO_FILL.
_KERNEL_POINTS = -NO_FILL // (2 * limits.ROW_CELLS)
_VALUE_OF_CODE = np.array([LETTER_VALUES.get(chr(code), 0) for code in range(128)])


class Index:
    """Answers "the best word that fits this span". `words` are distinct and alphabetical."""

    def __init__(self, words: list[str], scoring: Scoring) -> None:
        text = as_cells("-".join(words) + "-" if words else "")
        word_starts = np.concatenate(([0], np.flatnonzero(text == BLANK_CODE) + 1))
        lengths = np.diff(word_starts) - 1
        # A word's points are its score times `scale`, if `adds_exactly`.
        self.scale, self.adds_exactly = 1, True
        self.points_are_scores = True  # so no scoring need be called again
        if isinstance(scoring, Formula):
            sums = np.empty_like(lengths)
            kernels.letter_sums(text, _VALUE_OF_CODE, sums)
            points = scoring.combine(lengths, sums)
        else:
            scores = scoring.of_each(words)
            whole, self.scale = whole_points(words, scores)
            points, self.adds_exactly = _kernel_points(whole)
            self.points_are_scores = self.adds_exactly and whole is scores

        self.words, self._scoring = words, scoring
        self.text, self.word_starts, self.points = text, word_starts, points
        self._slot_words = _assign_slots(lengths, points)
        self.arrays = _empty_arrays(self._slot_words, lengths, points)
        kernels.fill_index(self.arrays, text, word_starts[self._slot_words])
        self.longest = len(self.arrays.trays_above) - 1

    def scores_of(self, numbers: Ints) -> np.ndarray:
        if self.adds_exactly and self.scale == 1:
            return np.asarray(self.points[numbers])
        return np.array(self._scoring.of_each(self.words[n] for n in numbers.tolist()), object)

    def scratch(self, cells: int) -> Scratch:
        """Working space for rows of up to `cells` cells. Each thread needs its own."""
        best, choices, givens, givens_before = np.empty((4, cells + 2), np.int64)
        lanes = 8 * -(-len(self.arrays.tray_lengths) // 512) + 1
        return Scratch(best, choices, givens, givens_before, np.empty(lanes, np.uint64))

    def best_words(self, pattern: str, start: int) -> list[str]:
        """The best word of each span that begins at `start`."""
        window = as_cells(pattern[start : start + self.longest + 1])
        scratch = self.scratch(len(window))
        slots = scratch.choices[: kernels.best_slots(self.arrays, window, scratch)]
        return [self.words[word] for word in self._slot_words[slots].tolist()]

    def fitting(self, cells: str) -> Iterator[str]:
        """Every word that fits a span's cells, best first."""
        if len(cells) > self.longest:
            return iter(())
        index = self.arrays
        first, last = index.trays_above[len(cells)], index.trays_above[len(cells) - 1]
        columns = index.columns[index.tray_starts[first] : index.tray_starts[last]]
        columns = columns.reshape(last - first, len(cells), 64)
        fits = np.ones((last - first, 64), bool)
        for offset, letter in enumerate(cells.encode()):
            if letter != BLANK_CODE:
                fits &= columns[:, offset] == letter
        words = self._slot_words[64 * first : 64 * last][fits.ravel()]
        not_padding = np.diff(words, prepend=NO_FILL) != 0
        return (self.words[word] for word in words[not_padding])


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


def _empty_arrays(slot_words: Ints, lengths: Ints, points: Ints) -> IndexArrays:
    """All but the letters, which `fill_index` adds."""
    tray_lengths, slot_points = lengths[slot_words[::64]], points[slot_words]
    trays_above = len(tray_lengths) - np.cumsum(np.bincount(tray_lengths, minlength=1))
    tray_starts = np.concatenate(([0], 64 * np.cumsum(tray_lengths)))
    lane_starts = np.concatenate(([0], np.cumsum(8 * -(-trays_above // 512))))

    # An offset's last lanes also hold trays too short to reach it. No pair rules those out.
    too_short = np.zeros(64 * lane_starts[-1], bool)
    for offset, trays in enumerate(trays_above):
        too_short[64 * lane_starts[offset] + trays : 64 * lane_starts[offset + 1]] = True
    lanes = lane_starts[-1]
    pair_trays = aligned_zeros(8 * PAIRS * lanes).view(np.uint64).reshape(PAIRS, lanes)
    pair_trays[:] = np.packbits(too_short, bitorder="little").view("<u8")

    return IndexArrays(
        columns=aligned_zeros(tray_starts[-1]),
        slot_points=slot_points,
        slot_words=slot_words.astype(np.int32),
        tray_starts=tray_starts,
        tray_lengths=tray_lengths,
        tray_highs=slot_points[::64].copy(),
        tray_lows=slot_points[63::64].copy(),
        trays_above=trays_above,
        lane_starts=lane_starts,
        pair_trays=pair_trays,
    )


def aligned_zeros(size: int) -> Bytes:
    """Bytes that begin on a cache line, so that each 64-byte read touches only one."""
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]
