"""Planning a batch: for each setting, the engines that it needs and the tasks that it has."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import index, length_hint

from rowsolver.batch.tasks import Cutter, Task
from rowsolver.engines import Engines
from rowsolver.referee import Referee
from rowsolver.rules import Rules
from rowsolver.seeded import parse_seeds
from rowsolver.sweep import Combination
from rowsolver.wordlists.wordlist import as_word_list

Seeds = str | Iterable[int]


@dataclass(frozen=True)
class Part:
    """The rows of one setting."""

    setting: Combination
    engines: Engines
    referee: Referee
    tasks: Iterator[Task]


@dataclass(frozen=True)
class Plan:
    parts: Iterator[Part]
    swept: dict[str, int]  # of the first part
    is_seeded: bool
    greedy: bool


class Planner:
    """It keeps the engines of the last rules that it was asked for."""

    def __init__(self, words: Iterable[str], rules: Rules, greedy: bool) -> None:
        self._words, self._greedy = as_word_list(words, rules), greedy
        self._set_up(rules)

    def plan(
        self, sweep: Sequence[Combination], seeds: Seeds | None, patterns: Iterable[str] = ()
    ) -> Plan:
        """Every setting, with these seeds or else these patterns. Only the first is set up now."""
        patterns = list(patterns) if len(sweep) > 1 else patterns
        parts = (self._part(setting, seeds, patterns) for setting in sweep)
        first = iter([next(parts)])  # a bare list would keep its tables to the end
        return Plan(chain(first, parts), sweep[0].swept, seeds is not None, self._greedy)

    def _part(self, setting: Combination, seeds: Seeds | None, patterns: Iterable[str]) -> Part:
        if setting.rules != self._cutter.engines.vocabulary.rules:
            self._cutter.engines.dp.drop_table()  # a report may still hold the engine
            del self._cutter, self._referee
            self._set_up(setting.rules)
        if seeds is None:
            tasks = self._cutter.given(patterns)
        elif isinstance(seeds, str):
            ranges = parse_seeds(seeds)
            count = sum(each.stop - each.start for each in ranges)
            tasks = self._cutter.seeded(chain(*ranges), setting.settings, count)
        else:
            count = length_hint(seeds[: 1 << 30] if isinstance(seeds, range) else seeds)
            tasks = self._cutter.seeded(map(index, seeds), setting.settings, count)
        return Part(setting, self._cutter.engines, self._referee, tasks)

    def _set_up(self, rules: Rules) -> None:
        self._cutter = Cutter(Engines(self._words, rules), self._greedy)
        self._cutter.compile()
        self._referee = Referee(self._words, rules)
