"""The solver: the public door to the engines."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Iterable, Iterator, Sequence

from rowsolver import limits
from rowsolver.engines import Engines, choose_engine
from rowsolver.engines.base import Request
from rowsolver.errors import InputError
from rowsolver.fill import Fill, PlacedWord
from rowsolver.patterns import BLANK, are_clean, parse_pattern
from rowsolver.referee import Referee
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.wordlists.wordlist import WordList

if TYPE_CHECKING:
    from rowsolver.explain import Explanation

_BULK_ROWS, _BULK_CELLS = 500, 1_000_000
_SAMPLE_EVERY = 128  # calls of `solve`


class Solver:
    """Build it once, from words of a-z and rules. Each engine sets itself up on first use."""

    def __init__(self, words: Iterable[str], rules: Rules = COURSE_RULES) -> None:
        self._engines = Engines(words, rules)
        self._calls = 0

    def solve(
        self,
        pattern: str,
        *,
        engine: str | None = None,
        no_repeats: bool = False,
        tiles: str | None = None,
        time_limit: float | None = None,
    ) -> Fill:
        """The best fill, or NoLegalFill. Of equal fills, `dp` gives the alphabetically first.

        The engine is `dp`, or `cpsat` when a side rule (`no_repeats`, `tiles`) needs it.
        `time_limit`, in seconds, bounds only `cpsat`.
        """
        pattern = parse_pattern(pattern)
        if engine is None and not no_repeats and tiles is None:
            self._calls += 1
            if not self._calls % _SAMPLE_EVERY:  # a long loop is likely to go on half as long again
                self._engines.dp.expect(_SAMPLE_EVERY // 2, [pattern])
            return self._engines.dp.solve(pattern)
        request = Request(no_repeats, tiles, time_limit)
        return self._engines[choose_engine(engine, request.has_side_rules)].solve(pattern, request)

    def solve_many(self, patterns: Iterable[str]) -> Iterator[Fill]:
        """The best fill of each pattern in turn. For bulk scoring, rowsolver.batch is faster."""
        if isinstance(patterns, str):
            raise InputError("solve_many takes a list of patterns, not one string")
        if not isinstance(patterns, (list, tuple)):  # the next may depend on this one's fill
            return map(self.solve, patterns)
        solved = chain.from_iterable(self._in_bulk(patterns))
        return map(lambda pattern, fill: fill or self.solve(pattern), patterns, solved)

    def _in_bulk(self, patterns: Sequence[str]) -> Iterator[Iterable[Fill | None]]:
        """None for a pattern that `solve` has to clean, or to name the fault of."""
        for first in range(0, len(patterns), _BULK_ROWS):
            group = list(patterns[first : first + _BULK_ROWS])
            if not are_clean(group, _BULK_CELLS):
                yield [None] * len(group)
                continue
            if not first:
                self._engines.dp.expect(len(patterns), group[::16])
            yield self._engines.dp.fills(group)

    def top(self, pattern: str, count: int) -> list[Fill]:
        """The `count` best distinct fills, best first; all of them, if there are fewer."""
        pattern = parse_pattern(pattern)
        most = min(limits.TOP_FILLS, limits.TOP_CELLS // len(pattern))
        limits.require_between(f"top, for a row of {len(pattern):,} cells,", count, 1, most)
        return self._engines.dp.top(pattern, count)

    def explain(self, pattern: str, fill: str | None = None) -> Explanation:
        """Why the best fill is best; and where `fill`, which must be legal, lost its points."""
        from rowsolver.explain import explain

        pattern = parse_pattern(pattern)
        limits.require_between(
            "the cells of a row to explain", len(pattern), 1, limits.EXPLAIN_CELLS
        )
        if fill is not None:
            fill, vocabulary = parse_pattern(fill, len(pattern), "fill"), self._engines.vocabulary
            blocks = {block for block in fill.split(BLANK) if block in vocabulary.word_list}
            ruling = Referee(blocks, vocabulary.rules).check(pattern, fill)
            if not ruling.legal:
                raise InputError(f"the fill is {ruling}")
        return explain(self._engines.dp, pattern, fill)


def engines_of(solver: Solver) -> Engines:
    """For the command line, whose requests have more in them than the public API offers."""
    return solver._engines


def fitting_words(words: WordList, pattern: str, rules: Rules) -> list[PlacedWord]:
    """The words that match a whole clean pattern, best first, whatever lengths the rules allow."""
    same_length = replace(rules, minlen=len(pattern), maxlen=len(pattern)).keep(words)
    if not same_length:
        return []
    found = list(filter(re.compile(pattern.replace(BLANK, ".")).fullmatch, same_length))
    scored = map(PlacedWord, found, [0] * len(found), rules.score.of_each(found))
    return sorted(scored, key=lambda word: -word.score)


def short_word_solver(words: WordList, rules: Rules) -> Solver | None:
    """A solver for just the words that `minlen` rules out, if there can be any."""
    return (
        Solver(words, replace(rules, minlen=2, maxlen=rules.minlen - 1))
        if rules.minlen > 2
        else None
    )
