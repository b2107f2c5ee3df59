import csv
import json
import re
import weakref
from collections import Counter
from pathlib import Path
from statistics import mean

import pytest

from rowsolver import InputError, Rules, sweep
from rowsolver.batch import Batch
from rowsolver.dp import engine
from rowsolver.dp import table_search as table
from rowsolver.machine import thresholds
from tests.oracles import plain_score
from tests.pages import reading
from tests.support import FEW_WORDS

BATCH = ["batch", "--words", "scowl-20", "--seeds", "1-2", "--rounds", 5]


@pytest.mark.parametrize("chunk_rows", [3, 1000])
def test_a_sweep_with_greedy(cli, monkeypatch, chunk_rows):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", chunk_rows)
    files = ["--output", "o.csv", "--report", "o.html"]
    totals = cli(
        *BATCH, "--patlen", "20,30", "--minlen", "3,5", "--greedy", *files, "--json"
    ).records
    rows = list(csv.DictReader(Path("o.csv").read_text().splitlines()))
    assert [*rows[0]] == ["seed", "round", "pattern", "fill", "score", "greedy", "minlen", "patlen"]
    assert (len(totals), len(rows)) == (8, 40)
    for number, total in enumerate(totals):
        settings = [f"--{name}={total[name]}" for name in ("seed", "minlen", "patlen")]
        alone = cli("compare", *BATCH[1:3], *BATCH[5:], *settings, "--json").records
        assert [total["total"], total["greedy"]] == [
            sum(r[n] for r in alone) for n in ("dp", "greedy")
        ]
        assert [
            (int(r["score"]), int(r["greedy"]), int(r["patlen"])) for r in rows[5 * number :][:5]
        ] == [(r["dp"], r["greedy"], r["patlen"]) for r in alone]

    page = Path("o.html").read_text()
    for name, values in (("patlen", (20, 30)), ("minlen", (3, 5))):
        assert reading.lines(page, f"mean-score-of-a-row-by-{name}") == {
            line: pytest.approx(
                {v: mean(int(r[column]) for r in rows if r[name] == str(v)) for v in values}, 1e-3
            )
            for line, column in (("optimal", "score"), ("greedy", "greedy"))
        }
    last = [sum(int(r[column]) for r in rows[30:]) for column in ("score", "greedy")]
    cells = reading.table(page)[4]
    scores = sorted(int(r["score"]) for r in rows[30:])
    assert cells[:3] + cells[4:] == [
        "minlen 5, patlen 30",
        "10",
        f"{last[0] / 10:.1f}",
        *(str(scores[n]) for n in (0, 4, 9)),
        f"{1 - last[1] / last[0]:.1%}",
    ]
    blocks = [block for r in rows for block in r["fill"][1:].split("-") if len(block) > 1]
    of_five = [plain_score(word) for word in blocks if len(word) == 5]
    share = 100 * sum(of_five) / sum(int(r["score"]) for r in rows)
    assert f"5: {share:.1f}" in reading.bars(page, "per-cent-of-all-points-by-word-length")
    commonest = min(blocks, key=lambda word: (-blocks.count(word), word))
    assert (
        f'"columns"><li>{commonest} <small>{blocks.count(commonest)}<' in page
        and "Seeds: 1-2." in page
    )


def test_given_patterns_have_a_total_for_each_setting(cli, few_words):
    Path("in.txt").write_text("---------\n-a--")
    lines = cli("batch", "--input", "in.txt", "--minlen", "4,5", "--greedy").out.splitlines()
    assert lines[1:3] == ["minlen 4  total 135  greedy 107", "minlen 5  total 62  greedy 62"]
    assert [line for line in lines[3:] if line.startswith(("minlen", "mean", "greedy"))] == [
        "minlen 4:",
        "mean       67.50",
        "greedy     107 in all, 20.7% below the optimum",
        "minlen 5:",
        "mean       31.00",
        "greedy     62 in all, 0.0% below the optimum",
    ]


def test_a_sweep_without_greedy_has_one_line(cli):
    cli(*BATCH, "--bp", "10,90", "--report", "o.html")
    assert [*reading.lines(Path("o.html").read_text(), "mean-score-of-a-row-by-bp")] == ["optimal"]


def test_a_sweep_frees_a_table_before_it_sets_up_the_next_rules(cli, few_words, monkeypatch):
    build_table, index, built, held = table.TableSearch, engine.Index, [], []

    def build(*arguments):
        new = build_table(*arguments)
        built.append(weakref.ref(new.arrays.entries))
        return new

    def set_up(*arguments):
        held.append(sum(entries() is not None for entries in built))
        return index(*arguments)

    monkeypatch.setattr(table, "TableSearch", build)
    monkeypatch.setattr(engine, "Index", set_up)
    monkeypatch.setattr(thresholds, "LOOKUP_AFTER_CELLS", 1)
    cli("batch", "--seeds", "1-30", "--minlen", "2,3,4", "--report", "r.html")
    assert (len(built), held) == (3, [0, 0, 0])


@pytest.mark.parametrize("maxlen", ["5", "4,5", "5,4"])
def test_the_most_used_words_are_counted_over_all_settings(cli, maxlen):
    files = ["--output", "o.jsonl", "--report", "r.html"]
    cli("batch", "--words", "everyday", "--seeds", "1-20", "--maxlen", maxlen, *files)
    fills = [json.loads(line)["fill"] for line in Path("o.jsonl").read_text().splitlines()]
    uses = Counter(re.findall("[a-z]{2,}", " ".join(fills)))
    shown = re.findall(r"<li>([a-z]+) <small>(\d+)<", Path("r.html").read_text())
    most = sorted(uses.items(), key=lambda use: (-use[1], use[0]))[:24]
    assert [(word, int(count)) for word, count in shown] == most


def test_a_sweep_from_python_takes_numbers_and_uses_its_seeds_again():
    combinations = sweep(Rules(scoring="squares"), 3, minlen=range(4, 6), patlen=9, bp="0,100")
    assert [*map(str, combinations)] == [f"minlen {n}, bp {bp}" for n in (4, 5) for bp in (0, 100)]
    totals = list(Batch(FEW_WORDS).sweep(combinations, iter([7, 8])).totals())
    assert totals == [
        total
        for each in combinations
        for total in Batch(FEW_WORDS, each.rules).seeded([7, 8], each.settings).totals()
    ]
    with pytest.raises(InputError, match="but not seed"):
        sweep(seed=[1])
