"""Charts from matplotlib, for a page or as a figure. The same data give the same bytes."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import escape
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from rowsolver.files.columns import Estimate

COLOURS = ["#3d7a8c", "#d08a2e", "#9a3b8f", "#c9432f", "#5b8c3d", "#59616b", "#3d4fb0", "#8c6239"]
WIDE, NARROW = 9.6, 4.8  # inches

_STYLE = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse matplotlib's usual Type 3 fonts.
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
    "legend.handlelength": 2.8,
}
_VARIANTS = ["o-", "s--", "^:", "D-.", "v-", "P--", "X:", "*-."]  # Each is a marker and a dash.
_UNDATED: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}

Marks = list[tuple[Any, str]]  # what was drawn, and the tooltip of each


class Line(NamedTuple):
    """A line's points, which lie at numbers or at names. Its looks are given by two numbers."""

    name: str
    points: Mapping[Any, Estimate]
    colour: int
    variant: int = 0


@dataclass(frozen=True)
class Chart:
    """A chart that is drawn when it is needed. A template shows it as SVG, with tooltips."""

    draw: Callable[[Axes], Marks]
    across: str
    up: str
    width: float = NARROW

    def picture(self, form: str, is_clear: bool = False) -> bytes:
        """Return the chart as a pdf, svg or png file."""
        name = re.sub(r"\W+", "-", f"{self.up} by {self.across}")  # It keeps a page's ids apart.
        with style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
            figure, file = Figure(figsize=(self.width, 2.9), layout="constrained"), io.BytesIO()
            marks = self.draw(figure.add_subplot(xlabel=self.across, ylabel=self.up))
            for number, (artist, _) in enumerate(marks):
                artist.set_gid(f"{name}-{number}")
            figure.savefig(
                file, format=form, dpi=300, transparent=is_clear, metadata=_UNDATED.get(form)
            )
        if form != "svg":
            return file.getvalue()
        svg = re.sub(r'<g id="\w+_\d+">|<g id="matplotlib[^"]*">', "<g>", file.getvalue().decode())
        return re.sub(
            rf'<g id="{name}-(\d+)">',
            lambda mark: f"{mark[0]}<title>{escape(marks[int(mark[1])][1])}</title>",
            svg[svg.index("<svg") :],
        ).encode()

    def __html__(self) -> str:
        label, svg = escape(f"{self.up} by {self.across}"), self.picture("svg", True).decode()
        return svg.replace("<svg", f'<svg class="chart" role="img" aria-label="{label}"', 1)


def bars(heights: Mapping[int, float], across: str, up: str) -> Chart | None:
    """Return a chart with one bar at each whole number."""

    def draw(axes: Axes) -> Marks:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        drawn = axes.bar([*heights], [*heights.values()], color=COLOURS[0])
        return list(zip(drawn, (f"{x}: {y:,.1f}" for x, y in heights.items()), strict=True))

    return Chart(draw, across, up) if heights else None


def histogram(bins: Sequence[tuple[int, int, int]], across: str, up: str) -> Chart | None:
    """Return a chart with one bar for each (lowest value, highest value, count)."""

    def draw(axes: Axes) -> Marks:
        lows, counts = [float(low) for low, _, _ in bins], [count for _, _, count in bins]
        width = 0.92 * (bins[0][1] - bins[0][0] + 1)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        drawn = axes.bar(lows, counts, width, align="edge", color=COLOURS[0])
        _number_plainly(axes.xaxis, axes.yaxis)
        return list(zip(drawn, (f"{a} to {b}: {n:,}" for a, b, n in bins), strict=True))

    return Chart(draw, across, up, WIDE) if bins else None


def curves(series: Mapping[str, Mapping[int, float]], across: str, up: str) -> Chart | None:
    """Return a chart with a line of its own colour for each name."""
    estimates = ({x: Estimate(y) for x, y in ys.items()} for ys in series.values())
    return lines([*map(Line, series, estimates, range(len(series)))], across, up)


def lines(
    series: Sequence[Line], across: str, up: str, log_across: bool = False, log_up: bool = False
) -> Chart | None:
    """Return a chart of these lines, with a bar for each interval."""
    places = [*dict.fromkeys(x for line in series for x in line.points)]

    def draw(axes: Axes) -> Marks:
        is_named, marks = isinstance(places[0], str), Marks()
        for name, points, colour, variant in series:
            shown = {x: y for x, y in points.items() if y.value > 0 or not log_up}
            xs, tint = [places.index(x) if is_named else x for x in shown], _colour(colour)
            size = 4 if len(xs) <= 50 else 0
            [line] = axes.plot(
                xs, [y.value for y in shown.values()], _VARIANTS[variant], ms=size, c=tint
            )
            for x, y in zip(xs, shown.values(), strict=True):
                if y.low is not None and y.high is not None:
                    axes.vlines(x, y.low, y.high, tint, lw=1)
            marks.append(
                (line, f"{name} at " + "; ".join(f"{x}: {y.spelt()}" for x, y in shown.items()))
            )
        axes.set(xscale="log" if log_across else "linear", yscale="log" if log_up else "linear")
        axes.minorticks_off()
        if log_up:
            lowest, highest = axes.get_ylim()
            # Over a short range there may be no power of ten at all.
            steps = LogLocator(subs=(1,) if highest > 200 * lowest else (1, 2, 5))
            axes.yaxis.set_major_locator(steps if highest > 5 * lowest else MaxNLocator(5))
        _number_plainly(axes.xaxis, axes.yaxis)
        if is_named:
            names = [_shortened(name, 36).replace(" (", "\n(") for name in places]
            axes.set_xticks(range(len(places)), names, rotation=0 if len(places) < 4 else 90)
            axes.margins(x=0.15)
        elif len(places) <= 12 or log_across:
            axes.set_xticks(_spaced_out(places, math.log if log_across else float))
        _add_legend(axes, [line.name for line in series])
        return marks

    return Chart(draw, across, up) if places else None


def shares(
    times: Mapping[tuple[str, str], Sequence[float]], colours: Sequence[str], across: str, up: str
) -> Chart | None:
    """Return a chart of the share of rows that are done within each time.

    `times` has, for each name and variant, the seconds of all rows. Unfinished ones are infinite.
    """
    latest = max((t for seconds in times.values() for t in seconds if t < math.inf), default=None)

    def draw(axes: Axes) -> Marks:
        marks, end = Marks(), 2000 * (latest or 1e-6)
        for (name, variant), seconds in times.items():
            ordered = sorted(max(1000 * each, 1e-3) for each in seconds if each < math.inf)
            ranks = sorted({math.ceil(len(ordered) * n / 100) for n in range(1, 101)} - {0})
            xs, ys = [ordered[n - 1] for n in ranks], [100 * n / len(seconds) for n in ranks]
            ends = [(xs or [end / 2])[0], *xs, end], [0, *ys, max(ys, default=0)]
            dash = _VARIANTS[[v for n, v in times if n == name].index(variant)][1:]
            [line] = axes.step(*ends, dash, where="post", c=_colour(colours.index(name)))
            tips = (f"{x:.4g}: {y:.4g}" for x, y in zip(xs, ys, strict=True))
            marks.append((line, f"{name}{variant} at {'; '.join(tips)}"))
        axes.set(xscale="log", ylim=(-2, 102))
        axes.minorticks_off()
        _number_plainly(axes.xaxis)
        _add_legend(axes, [*map("".join, times)])
        return marks

    return None if latest is None else Chart(draw, across, up)


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _number_plainly(*both: Any) -> None:
    """Write 10,000 on these axes, and no power of ten."""
    for axis in both:
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def _spaced_out(places: list[int], scale: Callable[[int], float]) -> list[int]:
    """Return the places that can have a tick without its number touching the last."""
    ticks, room = [min(places)], (scale(max(places)) - scale(min(places))) / 60
    for place in sorted(places):
        if scale(place) - scale(ticks[-1]) > room * (len(f"{place:,}") + 1.5):
            ticks.append(place)
    return ticks


def _shortened(name: str, most: int) -> str:
    """A long name is likely to be a path, so it keeps its end."""
    return name if len(name) <= most else f"…{name[1 - most :]}"


def _add_legend(axes: Axes, names: Sequence[str]) -> None:
    """Put the legend above the chart, which grows to make room."""
    figure, names = axes.figure, [_shortened(name, 60) for name in names]
    assert isinstance(figure, Figure)
    columns = max(1, int(figure.get_figwidth() * 14) // (max(map(len, names)) + 8))
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(names) - 1) // columns))
    figure.legend(axes.get_lines(), names, loc="outside upper left", ncols=columns)
