"""Charts from matplotlib, as SVG to put inside a page. The same data give the same bytes."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, product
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
_LOOKS = [*product(["-", "--", ":"], COLOURS)]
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
        for (name, points), (dash, colour) in zip(shown.items(), cycle(_LOOKS), strict=False):
            form = "o" * (len(points) <= 50) + dash
            [line] = axes.plot([*points], [*points.values()], form, ms=4, c=colour)
            tips = (f"{x}: {y:,.4g}" if y < 1000 else f"{x}: {y:,.0f}" for x, y in points.items())
            marks.append((line, f"{name} at {'; '.join(tips)}"))
        if log:
            axes.set(xscale="log", yscale="log")
            axes.minorticks_off()
            lowest, highest = map(math.log10, axes.get_ylim())
            axes.set_ylim(10 ** math.floor(lowest), 10 ** math.ceil(highest))
        if len(places) <= 12:
            axes.set_xticks(places)
        _add_legend(axes, [*shown])
        return marks

    return _chart(draw, across, up, WIDE if wide else NARROW) if places else _NO_DATA


def shares(times: Mapping[str, tuple[Sequence[float], int]], across: str, up: str) -> Markup:
    """For each name, its seconds on the rows that it finished, and how many rows it had."""

    def draw(axes: Axes) -> Marks:
        marks: Marks = []
        latest = 2000 * max(max(seconds, default=0) for seconds, _ in times.values())
        for (name, (seconds, rows)), (dash, colour) in zip(times.items(), cycle(_LOOKS)):
            ordered = sorted(max(1000 * each, 1e-3) for each in seconds)
            ranks = sorted({math.ceil(len(ordered) * n / 100) for n in range(1, 101)} - {0})
            xs, ys = [ordered[rank - 1] for rank in ranks], [100 * rank / rows for rank in ranks]
            ends = [(xs or [latest / 2])[0], *xs, latest], [0, *ys, 100 * len(ordered) / rows]
            [line] = axes.step(*ends, dash, where="post", c=colour)
            tips = (f"{x:.4g}: {y:.4g}" for x, y in zip(xs, ys, strict=True))
            marks.append((line, f"{name} at {'; '.join(tips)}"))
        axes.set(xscale="log", ylim=(-2, 102))
        axes.minorticks_off()
        _add_legend(axes, [*times])
        return marks

    return _chart(draw, across, up, NARROW) if any(each for each, _ in times.values()) else _NO_DATA


def _add_legend(axes: Axes, names: Sequence[str]) -> None:
    """Above the chart, which grows to make room. A long name keeps its end."""
    figure, names = axes.figure, [name if len(name) < 50 else f"…{name[-48:]}" for name in names]
    assert isinstance(figure, Figure)
    columns = max(1, int(figure.get_figwidth() * 12) // (max(map(len, names)) + 7))
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(names) - 1) // columns))
    figure.legend(axes.get_lines(), names, loc="outside upper left", ncols=columns)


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
