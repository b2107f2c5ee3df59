"""The Solver is how a program fills rows. It cleans what it is given, and asks engines.py."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from rowsolver import limits
from rowsolver.dp.plain import top_rows
from rowsolver.engines import Engines, first_choice
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.files.wordlist import WordList
from rowsolver.fill import Fill, PlacedWord
from rowsolver.options import DEFAULT_OPTIONS, SolveOptions
from rowsolver.patterns import BLANK, are_clean, parse_pattern
from rowsolver.rules import COURSE_RULES, NO_SIDE_RULES, Rules, SideRules, rules_for
from rowsolver.seeded import Settings, seeded_patterns

if TYPE_CHECKING:
    from rowsolver.explain import Explanation

_BULK_ROWS, _BULK_CELLS = 500, 1_000_000


class Solver:
    """Fills rows with these `words`, under these `rules`.

    Build one and keep it, since each engine sets itself up on first use. Threads may share it.
    """

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        rules = rules_for(words, rules)
        self._engines, self._alphabet = Engines(words, rules), rules.alphabet

    def _clean(self, row: str, length: int | None = None, noun: str = "pattern") -> str:
        return parse_pattern(row, length, noun, self._alphabet)

    def solve(
        self,
        pattern: str,
        side_rules: SideRules = NO_SIDE_RULES,
        options: SolveOptions = DEFAULT_OPTIONS,
        *,
        engine: str | None = None,
        no_repeats: bool = False,
        tiles: str | None = None,
        time_limit: float | None = None,
    ) -> Fill:
        """Return the best fill of a pattern, or raise NoLegalFill.

        Without side rules, `dp` gives the alphabetically first of equally good fills. The keywords
        are short for the fields of those names in `side_rules` and `options`.
        """
        pattern = self._clean(pattern)
        if no_repeats or tiles is not None:
            side_rules = side_rules.with_keywords(no_repeats, tiles)
        if engine is not None:
            options = replace(options, engine=engine)
        if time_limit is not None and (side_rules or first_choice(side_rules, options) == "cpsat"):
            options = replace(options, time_limit=time_limit)
        return self._engines.solve(pattern, side_rules, options)

    def engine_for(
        self,
        pattern: str,
        side_rules: SideRules = NO_SIDE_RULES,
        options: SolveOptions = DEFAULT_OPTIONS,
    ) -> str:
        """Return the name of the engine that `solve` would try first.

        If CP-SAT then joins in and finishes sooner, the fill's `engine` says so.
        """
        self._clean(pattern)
        return first_choice(side_rules, options)

    def certify(
        self,
        fill: Fill,
        side_rules: SideRules = NO_SIDE_RULES,
        options: SolveOptions = DEFAULT_OPTIONS,
    ) -> dict[str, Any]:
        """Return a certificate for `verify`, ready for JSON, with the best bound found in time."""
        from rowsolver.proof.certificate import certificate_of

        return certificate_of(self._engines, fill, side_rules, options)

    def solve_many(self, patterns: Iterable[str]) -> Iterator[Fill]:
        """Yield each pattern's best fill. For a long list this is much faster than `solve`."""
        if isinstance(patterns, str):
            raise InputError("solve_many takes a list of patterns, not one string")
        if not isinstance(patterns, (list, tuple)):  # The next may depend on this one's fill.
            return map(self.solve, patterns)
        solved = chain.from_iterable(self._in_bulk(patterns))
        return map(lambda pattern, fill: fill or self.solve(pattern), patterns, solved)

    def _in_bulk(self, patterns: Sequence[str]) -> Iterator[Iterable[Fill | None]]:
        """Yield the fills in groups. None stands for a pattern that is left to `solve`.

        That one cleans a pattern, and names the fault of one that has no fill.
        """
        from rowsolver.rows import Rows

        dp = self._engines.dp
        for first in range(0, len(patterns), _BULK_ROWS):
            group = list(patterns[first : first + _BULK_ROWS])
            is_clean = are_clean(group, _BULK_CELLS, self._alphabet)
            if is_clean and not first:
                rows = Rows.of(group, self._alphabet)
                dp.expect(len(patterns) * len(rows.cells) / len(group), rows)
            if is_clean and dp.compiled and dp.compiled.index.adds_points:
                yield dp.compiled.solve_many(group)
            else:
                yield [None] * len(group)

    def build_lookup_table(self) -> None:
        """Spend about half a second and 200 MB, to speed up `solve` on rows like the course's."""
        from rowsolver.rows import Rows

        alphabet = self._alphabet
        rows = seeded_patterns(0, [1] * len(alphabet), Settings(40, 999), alphabet)
        self._engines.dp.expect(1e8, Rows.of([*rows], alphabet))

    def top(self, pattern: str, count: int) -> list[Fill]:
        """Return the `count` best distinct fills, the best first, or all if there are fewer."""
        pattern = self._clean(pattern)
        most = min(limits.TOP_FILLS, limits.TOP_CELLS // len(pattern))
        limits.require_between(
            f"top, for a row of {counted(len(pattern), 'cell')},", count, 1, most
        )
        rows = top_rows(self._engines.dp.recurrence(pattern), count)
        return [self._engines.vocabulary.as_fill(pattern, row, loss == 0) for row, loss in rows]

    def explain(self, pattern: str, fill: str | None = None) -> Explanation:
        """Tell why the best fill is best, and where a legal `fill` of yours lost its points."""
        from rowsolver.explain import explain

        pattern = self._clean(pattern)
        limits.require_between("the cells to explain", len(pattern), 1, limits.EXPLAIN_CELLS)
        if fill is not None:
            fill = self._clean(fill, len(pattern), "fill")
            if not (ruling := self._engines.vocabulary.referee.check(pattern, fill)).legal:
                raise InputError(f"the fill is {ruling}")
        return explain(self._engines.dp, pattern, fill)


def fitting_words(words: WordList, pattern: str, rules: Rules) -> list[PlacedWord]:
    """Return the words that match a whole clean pattern, best first, of any length."""
    same_length = replace(rules, minlen=len(pattern), maxlen=len(pattern)).keep(words)
    if not same_length:
        return []
    found = list(filter(re.compile(pattern.replace(BLANK, ".")).fullmatch, same_length))
    scored = map(PlacedWord, found, [0] * len(found), rules.score.of_each(found))
    return sorted(scored, key=lambda word: -word.score)
