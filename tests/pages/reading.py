"""Reading values back out of a page, as its reader would see them."""

import html
import re
from itertools import pairwise


def bars(page, chart):
    """Each bar's tooltip, and its height as a share of the tallest."""
    found = re.findall(rf'<g id="{chart}-\d+"><title>(.*?)</title>\s*<path d="(.*?)"', page, re.S)
    levels = [[float(y) for y in re.findall(r"[ML] \S+ (\S+)", path)] for _, path in found]
    heights = [max(ys) - min(ys) for ys in levels]
    return {tip: round(h / max(heights), 2) for (tip, _), h in zip(found, heights, strict=True)}


def rows(page):
    """Each row of tiles: given letters in upper case, placed ones in lower case, a fault as !."""
    looks = {"": lambda _: "-", "given": str, "placed": str.lower, "fault": lambda _: "!"}
    return [
        "".join(looks[kind](c) for kind, c in re.findall(r'<span(?: class="(\w+)")?>([^<]*)', row))
        for row in re.findall(r'<div class="row">(.*?)</div>', page)
    ]


def figures(page):
    return dict(re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", page))


def table(page, number=0):
    found = re.findall(r'<table class="list.*?</table>', page, re.S)[number]
    return [
        [
            html.unescape(re.sub("<.*?>", "", cell))
            for cell in re.findall("<t[hd].*?>(.*?)</t[hd]>", row)
        ]
        for row in re.findall("<tr.*?</tr>", found, re.S)
    ]


def lines(page, chart):
    """Each line's name, and the values in its tooltip."""
    found = re.findall(
        rf'<g id="{chart}-\d+"><title>(.*?) at (?!least\)|most\))(.*?)</title>', page
    )
    return {
        name: {
            int(x) if x.isdigit() else x: float(y.replace(",", ""))
            for x, y in re.findall(r"(?:^|; )([^:]+): (?:at \w+ )?([^; ]+)", values)
        }
        for name, values in found
    }


def is_logarithmic(chart):
    """Whether the numbers up its side, which end where the axis begins, go up in tens."""
    ticks = re.findall(r"text-anchor: end[^>]*>([\d.,]+)<", chart)
    values = [float(tick.replace(",", "")) for tick in ticks]
    return (
        len(values) > 1
        and all(round(b / a) == 10 for a, b in pairwise(values) if a)
        and all(values)
    )
