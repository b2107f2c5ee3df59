"""The same dynamic programming with no index. For one short row it beats loading numba."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rowsolver.engines.base import Engine
from rowsolver.engines.steps import RowGraph
from rowsolver.fill import Fill
from rowsolver.patterns import BLANK
from rowsolver.rules import Rules

PAYS_UP_TO = 100  # cells


class ScanEngine(Engine):
    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        super().__init__(words, rules)
        by_length = defaultdict(list)
        for word in self.words:
            by_length[len(word)].append(word)
        self._texts = {length: " " + " ".join(words) for length, words in by_length.items()}

    def solve(self, pattern: str) -> Fill:
        return self.as_fill(pattern, RowGraph(pattern, self, self._best_words).best_row())

    def _best_words(self, pattern: str, start: int) -> list[str]:
        best = []
        for length, text in self._texts.items():
            span, border = pattern[start : start + length], pattern[start + length :][:1]
            if len(span) == length and border in ("", BLANK):
                fits = re.findall(f" ({span.replace(BLANK, '.')})", text)
                best += [max(fits, key=self.rules.scoring)] if fits else []
        return best
