"""The results of a run, grouped by whatever was swept.

`batch` and `compare` each have one group of results for each setting, and say which *measures* can
be taken of a group. Every table and chart of a sweep, on the screen or in a report, is drawn here.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from rowsolver.files.columns import Estimate, Table, printable
from rowsolver.files.wordlist import WordList

Group = TypeVar("Group")
Swept = Mapping[str, int | str]

MOST_VARIANTS = 8  # A chart cannot tell more lines of one colour apart.
_AXES = {
    "words": "word list",
    "minlen": "shortest word (minlen)",
    "maxlen": "longest word (maxlen)",
    "patlen": "cells in a row (patlen)",
    "mb": "longest run of blanks (mb)",
    "bp": "per cent chance that a run goes on (bp)",
}


class Breakdown(Generic[Group]):
    """`groups` has the values of each setting, with its results. `lists` are the word lists.

    The `axis` of the charts is the setting with the most values, or None if nothing was swept.
    """

    def __init__(self, groups: Sequence[tuple[Swept, Group]], lists: Sequence[WordList]) -> None:
        self.groups, self._lists = groups, {printable(words.name): words for words in lists}
        values = defaultdict[str, set[int | str]](set)
        for swept, _ in groups:
            for name, value in swept.items():
                values[name].add(value)
        self.swept = [name for name in values if len(values[name]) > 1]
        axes = [name for name in self.swept if name in _AXES]
        self.axis = max(axes, key=lambda name: (len(values[name]), name == "patlen"), default=None)

    def table(self, columns: Mapping[str, Callable[[Group], object]]) -> Table:
        """Return a row for each setting. A column is left out if it is None for all of them."""
        cells = {name: [swept[name] for swept, _ in self.groups] for name in self.swept}
        figures = {
            title: [cell(group) for _, group in self.groups] for title, cell in columns.items()
        }
        told = {title: each for title, each in figures.items() if set(each) != {None}}
        rows = zip(*cells.values(), *told.values(), strict=True)
        return [[*cells, *told], *(["" if cell is None else cell for cell in row] for row in rows)]

    def chart(
        self,
        up: str,
        measures: Mapping[str, Callable[[Group], Estimate | None]],
        colours: Sequence[str],
        log: bool = False,
    ) -> Any:
        """Return a chart of the measures against the axis, or None if no line has two points.

        A measure has the colour of its place in `colours`, and a line for each *variant*, which is
        a combination of the other swept settings. Their average would hide how they interact.
        """
        from rowsolver.pages import charts

        if not (axis := self.axis):
            return None
        variants = defaultdict[str, dict[Any, Group]](dict)
        for swept, group in sorted(self.groups, key=lambda pair: self._place(pair[0][axis])):
            variant = "".join(f", {name} {swept[name]}" for name in self.swept if name != axis)
            variants[variant][str(self._lists.get(str(swept[axis]), "")) or swept[axis]] = group
        lines = []
        for name, measure in measures.items():
            for number, (variant, groups) in enumerate([*variants.items()][:MOST_VARIANTS]):
                if points := {x: y for x, group in groups.items() if (y := measure(group))}:
                    hedges = sorted({f" ({y.hedge.strip()})" for y in points.values() if y.hedge})
                    label = name + variant + "".join(hedges)
                    lines.append(charts.Line(label, points, colours.index(name), number))
        if all(len(line.points) < 2 for line in lines):
            return None
        across = _AXES[axis]
        if len(variants) > MOST_VARIANTS:
            across += f", at the first {MOST_VARIANTS} of {len(variants):,} other settings"
        return charts.lines(lines, across, up, log_across=log and axis == "patlen", log_up=log)

    def _place(self, value: int | str) -> int:
        """Word lists stand along an axis in the order of their sizes."""
        return len(self._lists[value]) if isinstance(value, str) else value
