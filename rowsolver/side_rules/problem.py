"""What every search starts from: a row, the words that fit it, and the best that is known of it.

A `Matcher` is made once for a word list, and finds the words that fit a span. It is a twin of the
DP's index on purpose: CP-SAT is a check on the DP only as long as the two share no code.

A `Problem` is made for each row. Searches give it the fills and the bounds that they find, and it
keeps the best of each. When the two meet, the fill is proved. It also holds the time limit.

Three kinds of number meet here:

    scores   are the user's, and may be fractions.
    points   are scores scaled to be whole. They may be of any size.
    units    are points scaled by a power of two, so that totals fit an array and a price can still
             be a small part of a point. Where a unit is more than a point, rounding only ever
             raises a bound.
"""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver import limits
from rowsolver.alphabet import FIRST_CODE, WILD
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, Overtime
from rowsolver.fill import Fill, PlacedWord
from rowsolver.options import SolveOptions
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.rules import SideRules
from rowsolver.vocabulary import Vocabulary, rounded_up, whole_points

GRACE_SECONDS = 0.7  # Past its time limit, a search may still seek a first fill for this long.
KERNEL_WORK = 10_000_000  # A kernel pauses after this many simple steps, or about 0.03 s.
_WORD_BITS = 30  # The best word's units have this many bits.

Numbers = NDArray[np.int64]


class Span(NamedTuple):
    """All the spans of a row that read `cells`, such as "-a--", with the cells where they start.

    `words` is the set of words that fit them, in the Matcher's form. -1 means all of that length.
    """

    cells: str
    starts: list[int]
    words: int


class Matcher:
    """The words that may be played, arranged so that those which fit a span are quick to find.

    A word is known by its *number*, which is its place in alphabetical order. A set of words of one
    length is one integer with a bit for each word, and the best word has the highest bit.

    Attributes:
        points: The score of each word, times `scale`.
        forfeits: For each letter, the points that a word loses if a `?` tile stands for it.
        largest: The size of the largest of all those points.
        text: The words end to end, with each letter as its place in the alphabet.
        starts: Where each word begins in `text`.
        by_length: For each length, the numbers of its words from the worst to the best.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words = words = vocabulary.words
        self.letters = letters = vocabulary.alphabet.letters
        values = vocabulary.rules.score.letter_values or {}
        names = [*words, *(f"the letter {letter}" for letter in letters)]
        scores = [*vocabulary.scores, *(values.get(letter, 0) for letter in letters)]
        whole, self.scale = whole_points(names, scores)
        self.largest = max(1, max(whole), -min(whole))
        self.forfeits = whole[len(words) :]
        # Totals of larger points might overflow, so those are kept as Python's own integers.
        self.has_huge_points = self.largest >= 2**40
        self.points = np.array(whole[: len(words)], object if self.has_huge_points else np.int64)

        self.text = np.frombuffer(vocabulary.alphabet.encode("".join(words)), np.uint8) - FIRST_CODE
        lengths = np.fromiter(map(len, words), np.int64)
        self.starts = np.cumsum(lengths) - lengths
        order = np.argsort(-self.points, kind="stable")[::-1]
        self.by_length = {n: order[lengths[order] == n] for n in np.unique(lengths).tolist()}
        # [length][offset][letter] -> the set of words that have that letter there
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
        """How often each word has each letter, by word and then by letter."""
        counts = np.zeros((len(self.words), len(self.letters)), np.int8)
        for length, numbers in self.by_length.items():
            for column in self._columns(length):
                counts[numbers, column] += 1
        return counts

    def spans(self, pattern: str, check_the_time: Callable[[], None]) -> list[Span]:
        """Return the pattern's spans that some word fits. It calls `check_the_time` often."""
        padded = pattern + BLANK  # Now the first cell has a blank before it too, at index -1.
        longest = max(self.by_length, default=0)
        starts = defaultdict(list)
        for start in range(len(pattern)):
            if padded[start - 1] != BLANK:
                continue
            check_the_time()
            ahead = padded[start : start + longest + 1]
            givens = [(offset, cell) for offset, cell in enumerate(ahead) if cell != BLANK]
            for length, having in self._having.items():
                if ahead[length : length + 1] == BLANK:
                    words = -1
                    for offset, letter in givens:
                        if offset > length or not words:
                            break
                        words &= having[offset][letter]
                    if words:
                        starts[ahead[:length], words].append(start)
        return [Span(cells, own, words) for (cells, words), own in starts.items()]

    def best(self, span: Span) -> int:
        """Return the number of the best word for a span."""
        bit = span.words.bit_length() - 1 if span.words > 0 else -1
        return int(self.by_length[len(span.cells)][bit])

    def matches(self, span: Span) -> Numbers:
        """Return the numbers of all the words that fit a span, the best first."""
        numbers: Numbers = self.by_length[len(span.cells)]
        if span.words > 0:
            packed = np.frombuffer(span.words.to_bytes(len(numbers) // 8 + 1, "little"), np.uint8)
            numbers = numbers[np.unpackbits(packed, bitorder="little").view(bool).nonzero()]
        return numbers[::-1]


class Problem:
    """A pattern to fill under its side rules. The time limit runs from when this is made.

    Searches `offer` it fills and `limit` its bound. In the end, `result` returns the best fill.

    Attributes:
        row, points: The best fill so far and its total. Both are None while there is none.
        bound: No fill has more points than this. It is None once no fill can be legal.
        supply: How many there are of each tile, if `has_tiles`.
        must_cover: The runs of given letters that cannot stay alone, by their first cells.
        shift: A point is 2 ** shift units.
    """

    def __init__(
        self,
        pattern: str,
        side_rules: SideRules,
        options: SolveOptions,
        vocabulary: Vocabulary,
        matcher: Matcher,
    ) -> None:
        if len(pattern) > limits.CPSAT_CELLS:
            raise InputError(
                f"the pattern is past the limit of {limits.CPSAT_CELLS:,} cells "
                "for CP-SAT and side rules"
            )
        self._deadline = time.monotonic() + (options.time_limit or math.inf)
        self.pattern = pattern
        self.side_rules = side_rules
        self.options = options
        self.vocabulary = vocabulary
        self.matcher = matcher
        self.letters = matcher.letters
        self.is_blank = not pattern.strip(BLANK)
        self.no_repeats = side_rules.no_repeats
        self.has_tiles = side_rules.tiles is not None
        self.supply = side_rules.supply(vocabulary.rules) or Counter()
        self.forfeits = dict(zip(self.letters, matcher.forfeits, strict=True))
        self.shift = _WORD_BITS - matcher.largest.bit_length()

        runs = re.finditer("[^-]+", pattern)
        self.must_cover = {run.start(): run[0] for run in runs if vocabulary.is_word(run[0])}
        # If every given letter may stay alone, the pattern itself is a first fill.
        self.row = None if self.must_cover else pattern
        self.points = None if self.must_cover else 0

        # For a first bound, let every cell earn at the best rate of any word, rounded up.
        room = len(pattern) + 1
        totals = (
            -(-matcher.points.item(words[-1]) * room // (length + 1))
            for length, words in matcher.by_length.items()
        )
        # A `?` tile gains points where it stands for a letter whose value is negative.
        wild_gain = min(room, self.supply[WILD]) * -min(0, *matcher.forfeits)
        self.bound: int | None = max([0, *totals]) + wild_gain

    # The time limit

    @property
    def seconds_left(self) -> float:
        """The time until the limit. A search takes up nothing new once this is 0."""
        return max(0.0, self._deadline - time.monotonic())

    def check_the_time(self) -> None:
        """Raise Overtime if even the grace is over. Every loop that may be long calls this."""
        if time.monotonic() > self._deadline + GRACE_SECONDS:
            raise Overtime

    # The words

    @cached_property
    def spans(self) -> list[Span]:
        """The spans of the pattern that some word fits."""
        return self.matcher.spans(self.pattern, self.check_the_time)

    def room_for(self, cells: str) -> int:
        """Return how many words as long as `cells` the row has room for."""
        return (len(self.pattern) + 1) // (len(cells) + 1)

    def fitting(self, span: Span) -> Numbers:
        """Return the words for a span that can be part of a best fill, the best first.

        With limited tiles, any word can. Otherwise a word is needed only if all the better ones
        are in use, so it is enough to have as many as the row has room for.
        """
        words = self.affordable(span)
        if self.has_tiles:
            return words
        return words[: self.room_for(span.cells) if self.no_repeats else 1]

    def affordable(self, span: Span) -> Numbers:
        """Return every word for a span that there are tiles for, the best first."""
        self.check_the_time()
        numbers = self.matcher.matches(span)
        if not self.has_tiles or span.cells.count(BLANK) <= self._surely_affordable:
            return numbers
        # Counts are kept in single bytes, for speed. No word has more than 127 letters.
        at_hand = [min(127, span.cells.count(a) + self.supply[a]) for a in self.letters]
        lacking = np.maximum(self.matcher.letter_counts[numbers] - np.array(at_hand, np.int8), 0)
        return numbers.compress(lacking.sum(axis=1, dtype=np.int16) <= min(127, self.supply[WILD]))

    @cached_property
    def _surely_affordable(self) -> int:
        """The number of blanks that there are tiles for, whatever letters they are to hold."""
        return self.supply[WILD] + min(self.supply[letter] for letter in self.letters)

    # Units

    def units(self, points: Any) -> Any:
        """Return some points as units, rounded up. It takes an array too."""
        return points << self.shift if self.shift >= 0 else -(-points >> -self.shift)

    def most_points(self, units: int) -> int:
        """Return the most points that a fill can have, if its units have this bound."""
        return units >> self.shift if self.shift >= 0 else units << -self.shift

    @cached_property
    def point(self) -> int:
        """The units of a difference that is worth some work: one point, unless points are tiny."""
        return int(max(self.units(1), self.units(self.matcher.largest) >> 11))

    @cached_property
    def lowest(self) -> int:
        """A number of units that no fill falls below."""
        return int(-2 * self.units(self.matcher.largest) * (len(self.pattern) + 1))

    @property
    def to_beat(self) -> int:
        """The fewest units that a fill has if it is better than the best so far."""
        return self.lowest if self.points is None else int(self.units(self.points + 1))

    @cached_property
    def tile_counts(self) -> Numbers:
        """How many of each letter's tiles can be used, and then how many `?` tiles."""
        blanks = self.pattern.count(BLANK)
        return np.array([min(blanks, self.supply[tile]) for tile in self.letters + WILD])

    @cached_property
    def forfeit_units(self) -> Numbers:
        """For each letter, the units that are lost if a `?` tile stands for it, rounded down."""
        return np.array([-self.units(-points) for points in self.matcher.forfeits])

    # The best so far

    @property
    def is_proved(self) -> bool:
        """Whether the best fill meets the bound, or it is known that there is no fill."""
        return self.bound == self.points

    def offer(self, row: str) -> None:
        """Keep a row of words if it obeys the side rules and is better than the best so far."""
        words = [*filter(self.vocabulary.is_word, row.split(BLANK))]
        wild_cells = self._wild_cells(row)
        if len(wild_cells) > self.supply[WILD] or (self.no_repeats and len({*words}) < len(words)):
            return
        points = int(self.vocabulary.exact_total(row) * self.matcher.scale)
        points -= sum(self.forfeits[row[cell]] for cell in wild_cells)
        if self.points is None or points > self.points:
            self.row = row
            self.points = points
            self._report_progress()

    def limit(self, *bounds: int | None) -> None:
        """Lower the bound, now that any better fill is known to be within one of these bounds.

        They are in points, and those that are None do not count. So `limit()` says that there is
        no better fill.
        """
        highest = max((n for n in (*bounds, self.points) if n is not None), default=None)
        self.bound = None if highest is None or self.bound is None else min(self.bound, highest)
        self._report_progress()

    def _report_progress(self) -> None:
        """Tell the user's `on_progress`, if there is one, the best score and the bound."""
        if self.options.on_progress and self.bound is not None:
            best = None if self.points is None else self._as_score(self.points)
            self.options.on_progress(best, self._as_score(self.bound))

    def _as_score(self, points: int) -> float:
        """Return some points as a score. It is rounded up, so that a bound stays true."""
        return rounded_up(Fraction(points, self.matcher.scale))

    def _wild_cells(self, row: str) -> list[int]:
        """Return where `?` tiles stand. One stands in only once a letter has run out."""
        left = self.supply.copy()
        wild_cells = []
        for cell, given in enumerate(self.pattern):
            if self.has_tiles and given != row[cell]:
                left[row[cell]] -= 1
                if left[row[cell]] < 0:
                    wild_cells.append(cell)
        return wild_cells

    # The answer

    def result(self) -> Fill:
        """Return the best fill, once the referee has confirmed it.

        Raises NoLegalFill if there can be none, and OutOfTime if none has been found.
        """
        if self.bound is None:
            raise NoLegalFill(f"no legal fill: {self._why_no_fill()}")
        bound = self._as_score(self.bound)
        if self.row is None:
            raise OutOfTime(f"the search was stopped before it found a fill (bound {bound})")
        fill = self.vocabulary.as_fill(self.pattern, self.row)
        if self.has_tiles:
            fill = self._with_tiles(fill)
        if not self.is_proved:
            fill = replace(fill, optimal=False, bound=max(bound, fill.score))
        return self.vocabulary.referee.confirm(fill, self.side_rules)

    def _with_tiles(self, fill: Fill) -> Fill:
        """Return the fill with its `?` tiles marked and charged for, and with the tiles left."""
        values = self.vocabulary.rules.score.letter_values or {}
        lost = {cell: values.get(fill.row[cell], 0) for cell in self._wild_cells(fill.row)}
        words = tuple(
            PlacedWord(word, start, score - sum(lost.get(start + n, 0) for n in range(len(word))))
            for word, start, score in fill.words
        )
        used = Counter(fill.row + WILD * len(lost)) - Counter(self.pattern)
        left = sorted((self.supply - used).elements(), key=self.vocabulary.alphabet.encode)
        return replace(
            fill,
            words=words,
            score=fill.score - sum(lost.values()),
            wild_cells=tuple(lost),
            tiles_left="".join(left),
        )

    def _why_no_fill(self) -> str:
        """Return a clause that names the given letters which no fill can cover."""
        with suppress(Overtime):  # If time runs out, the vaguer cause below has to do.
            covered = set[int]()
            for span in self.spans:
                if len(self.fitting(span)):
                    for start in span.starts:
                        covered.update(range(start, start + len(span.cells)))
            for start, run in self.must_cover.items():
                if start not in covered:
                    return (
                        f"no word covers the given letters {abbreviate(run)!r} "
                        f"at positions {start + 1}-{start + len(run)}"
                    )
        positions = [str(start + 1) for start in self.must_cover]
        if len(positions) > 10:
            positions[10:] = ["..."]
        return (
            "no choice of words covers all the given letters that cannot stay alone, "
            f"at positions {', '.join(positions)}"
        )
