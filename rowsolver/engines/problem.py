"""One row with its side rules, in whole points: what every search of it starts from."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rowsolver import limits
from rowsolver.alphabet import WILD
from rowsolver.engines.base import Vocabulary
from rowsolver.engines.candidates import Matcher, Numbers, Span
from rowsolver.engines.deadline import Deadline, Overtime
from rowsolver.engines.points import exact_score
from rowsolver.errors import InputError, NoLegalFill
from rowsolver.fill import Fill, PlacedWord
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.side_rules import SideRules


@dataclass(frozen=True)
class Problem:
    pattern: str
    side_rules: SideRules
    vocabulary: Vocabulary
    matcher: Matcher
    deadline: Deadline = field(default_factory=lambda: Deadline(None))

    def __post_init__(self) -> None:
        if len(self.pattern) > limits.CPSAT_CELLS:
            most = f"{limits.CPSAT_CELLS:,} cells"
            raise InputError(f"the pattern is past the limit of {most} for CP-SAT and side rules")

    @property
    def letters(self) -> str:
        return self.vocabulary.alphabet.letters

    @cached_property
    def supply(self) -> Counter[str] | None:
        return self.side_rules.supply(self.vocabulary.rules)

    @cached_property
    def forfeits(self) -> dict[str, int]:
        """The points that a `?` tile loses, for each letter."""
        return dict(zip(self.letters, self.matcher.forfeits, strict=True))

    @cached_property
    def is_given(self) -> np.ndarray:
        """For each cell, and the blank after the row."""
        return np.array([cell != BLANK for cell in self.pattern + BLANK])

    @cached_property
    def spans(self) -> list[Span]:
        return self.matcher.spans(self.pattern, self.deadline)

    @property
    def is_blank(self) -> bool:
        return not self.pattern.strip(BLANK)

    @property
    def plain_bound(self) -> int:
        """A bound that needs no search: no cell earns more than at the best word's rate."""
        room, best = len(self.pattern) + 1, self.matcher.best_by_length.items()
        rates = (-(-points * room // (length + 1)) for length, points in best)
        wilds = min(room, self.supply[WILD]) if self.supply else 0
        return max([0, *rates]) - wilds * min(0, *self.matcher.forfeits)

    @cached_property
    def must_cover(self) -> dict[int, str]:
        """The runs of given letters that cannot stay alone, by their first cells."""
        runs = re.finditer("[^-]+", self.pattern)
        return {run.start(): run[0] for run in runs if self.vocabulary.is_word(run[0])}

    def fitting(self, span: Span) -> Numbers:
        """The words for a span that can be part of a best fill, best first."""
        self.deadline.check()
        if self.supply is not None:
            return self.affordable(span)
        room = (len(self.pattern) + 1) // (len(span.cells) + 1)
        return self.matcher.matches(span)[: room if self.side_rules.no_repeats else 1]

    def affordable(self, span: Span) -> Numbers:
        """Every word for a span that the supply has tiles for, best first."""
        self.deadline.check()
        numbers = self.matcher.matches(span)
        if self.supply is None or span.cells.count(BLANK) <= self._surely_affordable:
            return numbers
        at_hand = np.array([min(127, span.cells.count(a) + self.supply[a]) for a in self.letters])
        lacking = np.maximum(self.matcher.letter_counts[numbers] - at_hand.astype(np.int8), 0)
        return numbers.compress(lacking.sum(axis=1, dtype=np.int16) <= min(127, self.supply[WILD]))

    @cached_property
    def _surely_affordable(self) -> int:
        """Any so many letters can be had."""
        supply = self.supply or Counter()
        return supply[WILD] + min(supply[letter] for letter in self.letters)

    def obeys(self, row: str) -> bool:
        """Whether a fill keeps the side rules."""
        words = [*filter(self.vocabulary.is_word, row.split(BLANK))]
        is_repeating = self.side_rules.no_repeats and len(set(words)) < len(words)
        wilds = self.supply[WILD] if self.supply else 0
        return not is_repeating and len(self._wild_cells(row)) <= wilds

    def points_of(self, row: str) -> int:
        words = filter(self.vocabulary.is_word, row.split(BLANK))
        scores = sum(exact_score(word, self.vocabulary.rules.score) for word in words)
        forfeit = sum(self.forfeits[row[cell]] for cell in self._wild_cells(row))
        return int(scores * self.matcher.scale) - forfeit

    def as_fill(self, row: str) -> Fill:
        fill = self.vocabulary.as_fill(self.pattern, row)
        if self.supply is None:
            return fill
        wild = self._wild_cells(row)
        values = self.vocabulary.rules.score.letter_values or {}
        lost = {cell: values.get(row[cell], 0) for cell in wild}
        words = tuple(
            PlacedWord(word, start, score - sum(lost.get(start + n, 0) for n in range(len(word))))
            for word, start, score in fill.words
        )
        used = (WILD if cell in lost else row[cell] for cell in self._placed_cells(row))
        left = "".join(
            sorted((self.supply - Counter(used)).elements(), key=self.vocabulary.alphabet.encode)
        )
        score = fill.score - sum(lost.values())
        return replace(fill, words=words, score=score, wild_cells=(*wild,), tiles_left=left)

    def _placed_cells(self, row: str) -> list[int]:
        return [cell for cell, given in enumerate(self.pattern) if given != row[cell]]

    def _wild_cells(self, row: str) -> list[int]:
        """A `?` tile stands in once a letter has run out."""
        if self.supply is None:
            return []
        left, wild = self.supply.copy(), []
        for cell in self._placed_cells(row):
            left[row[cell]] -= 1
            wild += [cell] * (left[row[cell]] < 0)
        return wild

    def no_legal_fill(self) -> NoLegalFill:
        covered: set[int] = set()
        try:
            for cells, starts, _ in filter(lambda span: len(self.fitting(span)), self.spans):
                covered.update(*(range(start, start + len(cells)) for start in starts))
        except Overtime:  # no time to name the cause
            covered.update(self.must_cover)
        for start, run in self.must_cover.items():
            if start not in covered:
                return NoLegalFill(
                    f"no legal fill: no word covers the given letters {abbreviate(run)!r} "
                    f"at positions {start + 1}-{start + len(run)}"
                )
        positions = [str(start + 1) for start in self.must_cover]
        return NoLegalFill(
            "no legal fill: no choice of words covers all the given letters that cannot stay "
            f"alone, at positions {', '.join(positions[:10])}{', ...' * (len(positions) > 10)}"
        )
