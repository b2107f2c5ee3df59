import re
from collections import Counter
from pathlib import Path

import pytest

from rowsolver.batch import Batch, Settings
from tests.oracles import course_patterns
from tests.pages import reading
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS

pytestmark = pytest.mark.oldest


def test_the_figures_charts_and_best_rows_hold_the_right_values(monkeypatch):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 3)
    patterns = ["c---", "q---", "xx", "c---", "z----", "-", "q----j---", "c---"]
    Batch(FEW_WORDS).patterns(patterns).finish(report="r.html")
    page = Path("r.html").read_text()
    assert reading.figures(page) == {
        "rows": "8",
        "with no legal fill": "1",
        "mean": "32.6",
        "deviation": "24.0",
        "worst": "0",
        "median": "22",
        "best": "83",
    }
    assert "Words: custom (9 words)" in page and "Seeds" not in page
    assert reading.rows(page) == ["Quiz-Jazz", "Zebra", "Quiz", "Cats", "Cats"]
    assert "<b>22</b> &middot; row 1<" in page and "<b>22</b> &middot; row 8<" not in page
    assert {tip: h for tip, h in reading.bars(page, "rows-by-row-score").items() if h} == {
        "0 to 1: 1": 0.33,
        "22 to 23: 3": 1,
        "38 to 39: 1": 0.33,
        "40 to 41: 1": 0.33,
        "82 to 83: 1": 0.33,
    }
    shares = reading.bars(page, "per-cent-of-all-points-by-word-length")
    assert shares == {"4: 82.0": 1, "5: 18.0": 0.22}
    assert "<li>cats <small>3</small></li><li>quiz <small>2</small></li>" in page


@pytest.mark.parametrize(("seeds", "named"), [("1-3,4444", "1-3,4444."), (range(9), "9 in all.")])
@pytest.mark.parametrize(("rounds", "spelt"), [(1, "1 round"), (7, "7 rounds")])
def test_the_seeds_are_named(monkeypatch, seeds, named, rounds, spelt):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 3)
    Batch(FEW_WORDS).seeded(seeds, Settings(rounds=rounds)).finish(report="r.html")
    assert f"{named} Each seed: {spelt} of 40 cells" in Path("r.html").read_text()


@pytest.mark.parametrize("chunk_rows", [5, 7, 1000])
def test_the_best_rows_and_the_most_used_words_of_many(everyday, monkeypatch, chunk_rows):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", chunk_rows)
    batch, patterns = Batch(everyday), [*course_patterns(2, COURSE_LETTER_COUNTS, 40, 150)]
    patterns += [next(word for word in everyday if len(word) > 3)] * 9  # word number 0
    records = list(batch.patterns(patterns).records())
    batch.patterns(patterns).finish(report="r.html")
    page, best = Path("r.html").read_text(), sorted(records, key=lambda r: -r.score)[:5]
    assert [row.lower() for row in reading.rows(page)] == [record.fill for record in best]
    uses = Counter(word for r in records for word in r.fill.split("-") if len(word) > 1)
    most_used = sorted(uses.items(), key=lambda use: (-use[1], use[0]))[:24]
    assert re.findall(r"<li>(\w+) <small>(\d+)", page) == [(w, str(n)) for w, n in most_used]
