"""Bar charts as inline SVG."""

import math
from collections.abc import Sequence
from html import escape

STYLE = """
svg { width: 100%; height: auto; font-size: 12px } svg text { fill: #59616b }
svg rect { fill: #3d7a8c } svg rect:hover { fill: #d08a2e } svg line { stroke: #e2dfd6 }
"""
_LEFT, _TOP, _HEIGHT = 70, 24, 190


def bar_chart(bars: Sequence[tuple[str, float]], across: str, up: str, width: int) -> str:
    """One bar for each (label, value), with titles for the two axes."""
    if not bars:
        return "<p>Nothing to show.</p>"
    step = _round_step(max(value for _, value in bars) / 5)
    ticks = max(1, math.ceil(max(value for _, value in bars) / step))
    floor, pitch = _TOP + _HEIGHT, (width - _LEFT) / len(bars)
    parts = [f'<text x="0" y="12">{escape(up)}</text>']
    for tick in range(ticks + 1):
        y = floor - _HEIGHT * tick / ticks
        parts.append(
            f'<line x1="{_LEFT}" x2="{width}" y1="{y:.1f}" y2="{y:.1f}"/>'
            f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{tick * step:,}</text>'
        )
    label_every = math.ceil((8 * max(len(label) for label, _ in bars) + 6) / pitch)
    for number, (label, value) in enumerate(bars):
        x, height = _LEFT + number * pitch, _HEIGHT * max(0, value) / (ticks * step)
        parts.append(
            f'<rect x="{x + 1:.1f}" y="{floor - height:.1f}" width="{pitch - 2:.1f}" '
            f'height="{height:.1f}"><title>{escape(label)}: {round(value, 1):,}</title></rect>'
        )
        if number % label_every == 0:
            parts.append(_centred(x + pitch / 2, floor + 16, label))
    parts.append(_centred((_LEFT + width) / 2, floor + 36, across))
    return (
        f'<svg viewBox="0 0 {width} {floor + 42}" role="img" '
        f'aria-label="{escape(up)} by {escape(across)}">{"".join(parts)}</svg>'
    )


def _centred(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="middle">{escape(text)}</text>'


def _round_step(at_least: float) -> int:
    power: int = 10 ** math.floor(math.log10(max(at_least, 1)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= at_least)
