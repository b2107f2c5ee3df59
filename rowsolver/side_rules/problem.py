"""One row under its side rules, and the best that is known of it: the state of every search.

Three kinds of number meet here. *Scores* are the user's. *Points* are scores scaled to be whole,
and may be of any size. *Units* are points scaled by a power of two, so that totals fit an array and
a price can still be a small part of a point. Where a unit is more than a point, rounding only ever
raises a bound.
"""

import math
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from rowsolver import limits
from rowsolver.alphabet import WILD
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, Overtime
from rowsolver.fill import Fill, PlacedWord
from rowsolver.options import SolveOptions
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.rules import SideRules
from rowsolver.side_rules.matcher import Matcher, Numbers, Span
from rowsolver.vocabulary import Vocabulary, rounded_up

GRACE_SECONDS = 0.7  # Past its limit, a search may still seek a first fill for so long.
KERNEL_WORK = 10_000_000  # simple steps for one call of a kernel: a few hundredths of a second
_WORD_BITS = 30  # of the best word's units


class Problem:
    """A pattern to fill, and the search's clock. Searches `offer` it fills, and `limit` its bound.

    `row` is the best fill so far, and `points` its total: both are None while there is none. No
    fill has more points than `bound`, which is None once it is known that no fill is legal.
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
            most = f"{limits.CPSAT_CELLS:,} cells"
            raise InputError(f"the pattern is past the limit of {most} for CP-SAT and side rules")
        self.pattern, self.no_repeats, self.options = pattern, side_rules.no_repeats, options
        self.side_rules, self.vocabulary, self.matcher = side_rules, vocabulary, matcher
        self._end = time.monotonic() + (options.time_limit or math.inf)
        self.letters, self.is_blank = matcher.letters, not pattern.strip(BLANK)
        self.has_tiles = side_rules.tiles is not None
        self.supply = side_rules.supply(vocabulary.rules) or Counter()
        self.forfeits = dict(zip(self.letters, matcher.forfeits, strict=True))
        # These runs of given letters cannot stay alone. They are known by their first cells.
        runs = re.finditer("[^-]+", pattern)
        self.must_cover = {run.start(): run[0] for run in runs if vocabulary.is_word(run[0])}
        self.row = None if self.must_cover else pattern
        self.points = None if self.must_cover else 0
        # No cell earns more than at the best word's rate, and a `?` tile may gain a little.
        room, longest = len(pattern) + 1, matcher.by_length.items()
        rates = (-(-matcher.points.item(words[-1]) * room // (n + 1)) for n, words in longest)
        gain = -min(room, self.supply[WILD]) * min(0, *matcher.forfeits)
        self.bound: int | None = max([0, *rates]) + gain
        self.shift = _WORD_BITS - matcher.largest.bit_length()  # A point is 2 ** shift units.

    # The clock

    @property
    def seconds_left(self) -> float:
        """A search takes up nothing new once this is 0."""
        return max(0.0, self._end - time.monotonic())

    def check_the_time(self) -> None:
        """Raise Overtime if even the grace is over. Every loop that may be long calls this."""
        if time.monotonic() > self._end + GRACE_SECONDS:
            raise Overtime

    # The words

    @cached_property
    def spans(self) -> list[Span]:
        return self.matcher.spans(self.pattern, self.check_the_time)

    def fitting(self, span: Span) -> Numbers:
        """Return the words for a span that can be part of a best fill, the best first.

        Without a limit on tiles, those are only as many as the row has room for.
        """
        room = (len(self.pattern) + 1) // (len(span.cells) + 1)
        return self.affordable(span)[: None if self.has_tiles else room if self.no_repeats else 1]

    def affordable(self, span: Span) -> Numbers:
        """Return every word for a span that there are tiles for, the best first."""
        self.check_the_time()
        numbers, supply = self.matcher.matches(span), self.supply
        if not self.has_tiles or span.cells.count(BLANK) <= self._surely_affordable:
            return numbers
        at_hand = np.array(
            [min(127, span.cells.count(a) + supply[a]) for a in self.letters], np.int8
        )
        lacking = np.maximum(self.matcher.letter_counts[numbers] - at_hand, 0)
        return numbers.compress(lacking.sum(axis=1, dtype=np.int16) <= min(127, supply[WILD]))

    @cached_property
    def _surely_affordable(self) -> int:
        """There are tiles for any so many letters."""
        return self.supply[WILD] + min(self.supply[letter] for letter in self.letters)

    # Units

    def units(self, points: Any) -> Any:
        """Return the units that a fill of so many points has at least. It takes arrays too."""
        return points << self.shift if self.shift >= 0 else -(-points >> -self.shift)

    def most_points(self, units: int) -> int:
        """Return the most points that a fill can have, if its units have this bound."""
        return int(units) >> self.shift if self.shift >= 0 else int(units) << -self.shift

    @cached_property
    def point(self) -> int:
        """The units of a difference that is worth some work: one point, unless points are tiny."""
        return int(max(self.units(1), self.units(self.matcher.largest) >> 11))

    @cached_property
    def lowest(self) -> int:
        """No fill has fewer units than this."""
        return int(-2 * self.units(self.matcher.largest) * (len(self.pattern) + 1))

    @property
    def to_beat(self) -> int:
        """The least units that a better fill has."""
        return self.lowest if self.points is None else int(self.units(self.points + 1))

    @cached_property
    def tile_counts(self) -> Numbers:
        """How many of each letter's tiles can be used, and then of the `?` tiles."""
        blanks = self.pattern.count(BLANK)
        return np.array([min(blanks, self.supply[tile]) for tile in self.letters + WILD])

    @cached_property
    def forfeit_units(self) -> Numbers:
        return np.array([-self.units(-points) for points in self.matcher.forfeits])

    # The best so far

    @property
    def is_proved(self) -> bool:
        return self.bound == self.points

    def offer(self, row: str) -> None:
        """Keep a row of words if it obeys the side rules and is better than the best so far."""
        words, wild = [*filter(self.vocabulary.is_word, row.split(BLANK))], self._wild_cells(row)
        if len(wild) <= self.supply[WILD] and not (self.no_repeats and len({*words}) < len(words)):
            points = int(self.vocabulary.exact_total(row) * self.matcher.scale)
            points -= sum(self.forfeits[row[cell]] for cell in wild)
            if self.points is None or points > self.points:
                self.row, self.points = row, points
                self._report()

    def limit(self, *bounds: int | None) -> None:
        """Note that any better fill is under one of these bounds. With none, there is no better."""
        highest = max((n for n in (*bounds, self.points) if n is not None), default=None)
        self.bound = None if highest is None or self.bound is None else min(self.bound, highest)
        self._report()

    def _report(self) -> None:
        if self.options.on_progress and self.bound is not None:
            best = None if self.points is None else self._as_score(self.points)
            self.options.on_progress(best, self._as_score(self.bound))

    def _as_score(self, points: int) -> float:
        return rounded_up(Fraction(points, self.matcher.scale))

    def _wild_cells(self, row: str) -> list[int]:
        """Return where `?` tiles stand. One stands in only once a letter has run out."""
        left, wild = self.supply.copy(), []
        for cell, given in enumerate(self.pattern if self.has_tiles else ""):
            if given != row[cell]:
                left[row[cell]] -= 1
                if left[row[cell]] < 0:
                    wild.append(cell)
        return wild

    def result(self) -> Fill:
        """Return the best fill, once the referee has confirmed it. Or raise why there is none."""
        if self.bound is None:
            raise self._no_legal_fill()
        bound, row = self._as_score(self.bound), self.row
        if row is None:
            raise OutOfTime(f"the search was stopped before it found a fill (bound {bound})")
        fill = self.vocabulary.as_fill(self.pattern, row)
        if self.has_tiles:
            values = self.vocabulary.rules.score.letter_values or {}
            lost = {cell: values.get(row[cell], 0) for cell in self._wild_cells(row)}
            words = tuple(
                PlacedWord(
                    word, start, score - sum(lost.get(start + n, 0) for n in range(len(word)))
                )
                for word, start, score in fill.words
            )
            used = Counter(row + WILD * len(lost)) - Counter(self.pattern)
            left = sorted((self.supply - used).elements(), key=self.vocabulary.alphabet.encode)
            tiles: Any = {"wild_cells": (*lost,), "tiles_left": "".join(left)}
            fill = replace(fill, words=words, score=fill.score - sum(lost.values()), **tiles)
        if not self.is_proved:
            fill = replace(fill, optimal=False, bound=max(bound, fill.score))
        return self.vocabulary.referee.confirm(fill, self.side_rules)

    def _no_legal_fill(self) -> NoLegalFill:
        with suppress(Overtime):  # Then there is no time to name the cause.
            spans = [span for span in self.spans if len(self.fitting(span))]
            covered = {
                start + n
                for cells, starts, _ in spans
                for start in starts
                for n in range(len(cells))
            }
            for start, run in self.must_cover.items():
                if start not in covered:
                    return NoLegalFill(
                        f"no legal fill: no word covers the given letters {abbreviate(run)!r} "
                        f"at positions {start + 1}-{start + len(run)}"
                    )
        positions = [str(start + 1) for start in self.must_cover]
        return NoLegalFill(
            "no legal fill: no choice of words covers all the given letters that cannot stay "
            f"alone, at positions {', '.join(positions[:10])}{', ...' if positions[10:] else ''}"
        )
