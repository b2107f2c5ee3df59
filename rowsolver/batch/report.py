"""The HTML report of a batch."""

import heapq
from collections import Counter, defaultdict
from html import escape

from rowsolver.batch import charts
from rowsolver.batch.chunk import Chunk, Record
from rowsolver.batch.summary import Summary
from rowsolver.engines.base import Engine
from rowsolver.page import page
from rowsolver.patterns import BLANK
from rowsolver.rules import LETTER_VALUES
from rowsolver.seeded import Settings

BEST_ROWS = 5
MOST_USED = 24
CELLS_DRAWN = 200

_STYLE = """
dl { display: flex; flex-wrap: wrap; gap: .6rem 2.6rem; margin: 1.4rem 0 }
dt { color: #59616b; font-size: .85rem } dd { margin: 0; font-size: 1.5rem }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(19rem, 1fr)); gap: 1.5rem }
ol { columns: 13rem; column-gap: 2.5rem; padding-left: 2rem } li small { color: #59616b }
.row { display: flex; flex-wrap: wrap; gap: 2px; margin: -.5rem 0 1rem }
.row span { position: relative; width: 22px; height: 28px; border-radius: 3px; background: #e9e6de;
            font: 600 14px/25px system-ui, sans-serif; text-align: center }
.row .placed { background: #f3dcaa } .row .given { background: #3d7a8c; color: #fff }
.row sub { position: absolute; right: 2px; bottom: 1px; font: 7px/1 system-ui, sans-serif }
"""


class Report:
    """Tallies chunks, in memory bounded by the word list, and then writes the page."""

    def __init__(self, engine: Engine, settings: Settings | None, summary: Summary) -> None:
        self._engine = engine
        self._settings = settings
        self._summary = summary
        self._blocks: Counter[str] = Counter()
        self._best: list[Record] = []

    def add(self, chunk: Chunk) -> None:
        rows = {row: score for row, score in enumerate(chunk.scores) if score is not None}
        fills = [chunk.fills[chunk.starts[row] : chunk.starts[row + 1]] for row in rows]
        self._blocks.update(BLANK.join(fills).split(BLANK))
        best = map(chunk.record, heapq.nlargest(BEST_ROWS, rows, key=rows.__getitem__))
        self._best = heapq.nlargest(BEST_ROWS, [*self._best, *best], key=lambda r: r.score or 0)

    def html(self) -> str:
        uses = Counter({b: n for b, n in self._blocks.items() if b and self._engine.is_word(b)})
        bins = [(str(low), rows) for low, _, rows in self._summary.histogram(50)]
        most_used = "".join(
            f"<li>{word} <small>{count:,}</small></li>"
            for word, count in uses.most_common(MOST_USED)
        )
        body = [
            f"<p>{escape(self._about())}</p>",
            self._figures(),
            "<h2>Score distribution</h2>",
            charts.bar_chart(bins, "row score (lowest of each bar)", "rows", 990),
            "<h2>Score against word length</h2>",
            f'<div class="pair">{self._length_charts(uses)}</div>',
            f"<h2>Most used words</h2><ol>{most_used}</ol>",
            "<h2>Best rows</h2><p>Given letters are dark.</p>",
            *map(_tiles, self._best),
        ]
        return page("Optimal rows", "\n".join(body), charts.STYLE + _STYLE)

    def _about(self) -> str:
        rules, settings = self._engine.rules, self._settings
        about = f"Words: {self._engine.word_list}, of {rules.minlen} to {rules.maxlen} letters."
        if settings:
            about += (
                f" Each seed: {settings.rounds:,} rounds of {settings.patlen:,} cells,"
                f" mb {settings.mb}, bp {settings.bp}."
            )
        return about

    def _figures(self) -> str:
        summary = self._summary
        figures = {"rows": f"{summary.rows:,}"}
        if summary.unfillable:
            figures["with no legal fill"] = f"{summary.unfillable:,}"
        if summary.best and summary.worst:
            figures |= {
                "mean": f"{float(summary.mean):,.1f}",
                "deviation": f"{summary.deviation:,.1f}",
                "worst": str(summary.worst.score),
                "median": str(summary.quantile(0.5)),
                "best": str(summary.best.score),
            }
        items = "".join(f"<div><dt>{name}</dt><dd>{n}</dd></div>" for name, n in figures.items())
        return f"<dl>{items}</dl>"

    def _length_charts(self, uses: Counter[str]) -> str:
        words: Counter[int] = Counter()
        points: defaultdict[int, float] = defaultdict(float)
        for word, count in uses.items():
            words[len(word)] += count
            points[len(word)] += count * float(self._engine.rules.scoring(word))
        lengths = range(min(words, default=1), max(words, default=0) + 1)
        total = sum(points.values()) or 1
        means = [(str(length), points[length] / (words[length] or 1)) for length in lengths]
        shares = [(str(length), 100 * points[length] / total) for length in lengths]
        return charts.bar_chart(
            means, "word length", "mean score of a word", 480
        ) + charts.bar_chart(shares, "word length", "per cent of all points", 480)


def _tiles(record: Record) -> str:
    cells = [
        "<span></span>"
        if letter == BLANK
        else f'<span class="{"placed" if given == BLANK else "given"}">'
        f"{letter.upper()}<sub>{LETTER_VALUES[letter]}</sub></span>"
        for given, letter in zip(record.pattern[:CELLS_DRAWN], record.fill or "", strict=False)
    ]
    cut = f", first {CELLS_DRAWN} cells" if len(record.pattern) > CELLS_DRAWN else ""
    return (
        f"<p><b>{record.score}</b> &middot; {record.place}{cut}</p>"
        f'<div class="row">{"".join(cells)}</div>'
    )
