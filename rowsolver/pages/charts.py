"""Charts from matplotlib, as SVG to put inside a page. The same data give the same bytes."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

from markupsafe import Markup, escape
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

COLOURS = ["#3d7a8c", "#d08a2e", "#9a3b8f", "#5b8c3d", "#c9432f", "#59616b"]
WIDE, NARROW = 9.6, 4.8  # inches

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c9c5ba",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e2dfd6",
    "legend.frameon": False,
}
_NO_DATA = Markup("<p>Nothing to show.</p>")

Line = Mapping[int, float]
Marks = list[tuple[Any, str]]  # what was drawn, and the tooltip of each


def bars(heights: Mapping[int, float], across: str, up: str) -> Markup:
    """One bar at each whole number."""

    def draw(axes: Axes) -> Marks:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        drawn = axes.bar([*heights], [*heights.values()], color=COLOURS[0])
        return list(zip(drawn, (f"{x}: {y:,.1f}" for x, y in heights.items()), strict=True))

    return _chart(draw, across, up, NARROW) if heights else _NO_DATA


def histogram(bins: Sequence[tuple[int, int, int]], across: str, up: str) -> Markup:
    """One bar for each (lowest value, highest value, count)."""

    def draw(axes: Axes) -> Marks:
        lows, counts = [float(low) for low, _, _ in bins], [count for _, _, count in bins]
        width = 0.92 * (bins[0][1] - bins[0][0] + 1)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        drawn = axes.bar(lows, counts, width, align="edge", color=COLOURS[0])
        return list(zip(drawn, (f"{a} to {b}: {n:,}" for a, b, n in bins), strict=True))

    return _chart(draw, across, up, WIDE) if bins else _NO_DATA


def lines(
    series: Mapping[str, Line], across: str, up: str, wide: bool = False, log: bool = False
) -> Markup:
    """A named line for each series. With `log`, both axes are logarithmic."""
    shown = {name: {x: y for x, y in ys.items() if y > 0 or not log} for name, ys in series.items()}
    places = sorted({x for points in shown.values() for x in points})

    def draw(axes: Axes) -> Marks:
        marks: Marks = []
        for (name, points), colour in zip(shown.items(), cycle(COLOURS), strict=False):
            form = "o-" if len(points) <= 50 else "-"
            [line] = axes.plot([*points], [*points.values()], form, ms=4, c=colour, label=name)
            tips = (f"{x}: {y:,.4g}" if y < 1000 else f"{x}: {y:,.0f}" for x, y in points.items())
            marks.append((line, f"{name} at {'; '.join(tips)}"))
        if log:
            axes.set(xscale="log", yscale="log")
            axes.minorticks_off()
            lowest, highest = map(math.log10, axes.get_ylim())
            axes.set_ylim(10 ** math.floor(lowest), 10 ** math.ceil(highest))
        if len(places) <= 12:
            axes.set_xticks(places)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
        return marks

    return _chart(draw, across, up, WIDE if wide else NARROW) if places else _NO_DATA


def _chart(draw: Callable[[Axes], Marks], across: str, up: str, width: float) -> Markup:
    name = re.sub(r"\W+", "-", f"{up} by {across}")  # keeps the ids of a page's charts apart
    with style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
        figure = Figure(figsize=(width, 2.9), layout="constrained")
        axes = figure.add_subplot(xlabel=across, ylabel=up)
        marks = draw(axes)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        for number, (artist, _) in enumerate(marks):
            artist.set_gid(f"{name}-{number}")
        file = io.StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    svg = file.getvalue()
    svg = re.sub(r'<g id="\w+_\d+">|<g id="matplotlib[^"]*">', "<g>", svg[svg.index("<svg") :])
    svg = re.sub(
        rf'<g id="{name}-(\d+)">',
        lambda mark: f"{mark[0]}<title>{escape(marks[int(mark[1])][1])}</title>",
        svg,
    )
    label = escape(f"{up} by {across}")
    return Markup(svg.replace("<svg", f'<svg class="chart" role="img" aria-label="{label}"', 1))
