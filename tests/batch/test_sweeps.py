import csv
import json
import re
import weakref
from collections import Counter
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

import pandas
import pytest

from rowsolver import InputError, Rules, Solver, WordList, sweep
from rowsolver.batch import Batch
from rowsolver.dp import compiled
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
    frame = pandas.read_csv("o.csv")
    means = frame.groupby(["minlen", "patlen"])[["score", "greedy"]].mean()
    assert reading.lines(page, "mean-score-of-a-row-by-cells-in-a-row-patlen-") == {
        f"{line}, minlen {minlen}": pytest.approx(means[column][minlen].to_dict(), 0.006)
        for line, column in (("optimal", "score"), ("greedy", "greedy"))
        for minlen in (3, 5)
    }
    last = [sum(int(r[column]) for r in rows[30:]) for column in ("score", "greedy")]
    cells = reading.table(page)[4]
    scores = sorted(int(r["score"]) for r in rows[30:])
    by_seed = frame[30:].groupby("seed")[["score", "greedy"]].sum()
    gaps = by_seed.score - by_seed.greedy
    assert cells == [
        *("5", "30", "10", f"{last[0] / 10:.2f}", f"{frame.score[30:].std(ddof=0):.2f}"),
        *(str(scores[n]) for n in (0, 4, 9)),
        *(f"{by_seed.score.mean():,.1f}", f"{by_seed.score.std(ddof=0):.1f}"),
        *(f"{1 - last[1] / last[0]:.1%}", f"{gaps.max()} on seed {gaps.idxmax()}"),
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
    assert [line.split() for line in lines[5:]] == [
        ["4", "2", "67.50", "22.50", "45", "45", "90", "20.7%"],
        ["5", "2", "31.00", "31.00", "0", "0", "62", "0.0%"],
    ]


def test_a_sweep_without_greedy_has_one_line(cli):
    cli(*BATCH, "--bp", "10,90", "--report", "o.html")
    assert [*reading.lines(Path("o.html").read_text(), "mean-score-of-a-row-by-[\\w-]+bp-")] == [
        "optimal"
    ]


def test_a_sweep_frees_a_table_before_it_sets_up_the_next_rules(cli, few_words, monkeypatch):
    build_table, index, built, held = table.TableSearch, compiled.Index, [], []

    def build(*arguments):
        new = build_table(*arguments)
        built.append(weakref.ref(new.arrays.entries))
        return new

    def set_up(*arguments):
        held.append(sum(entries() is not None for entries in built))
        return index(*arguments)

    monkeypatch.setattr(table, "TableSearch", build)
    monkeypatch.setattr(compiled, "Index", set_up)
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


@pytest.mark.parametrize("chunk_rows", [3, 1000])
def test_the_totals_of_many_seeds_are_summed_up(cli, monkeypatch, chunk_rows):
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", chunk_rows)
    lines = cli(*BATCH, "--seeds", "1-20", "--greedy", "--output", "o.csv").out.splitlines()
    by_seed = pandas.read_csv("o.csv").groupby("seed")[["score", "greedy"]].sum()
    totals, gaps = sorted(by_seed.score), by_seed.score - by_seed.greedy
    assert lines[-5:] == [
        "seeds      20, and their totals have",
        f"mean       {by_seed.score.mean():.2f}",
        f"deviation  {by_seed.score.std(ddof=0):.2f}",
        "quantiles  " + ", ".join(f"{n}%: {totals[n // 5 - 1]}" for n in (5, 25, 50, 75, 95)),
        f"widest gap greedy loses {gaps.max()} on seed {gaps.idxmax()}",
    ]


@pytest.mark.parametrize("output", ["o.csv", "o.jsonl", "o.parquet"])
def test_a_repeated_list_is_a_sweep_on_the_patterns_of_the_first(cli, few_words, output):
    odd = few_words.rename('few, "odd".txt').name
    totals = cli(*BATCH, "--words", odd, "--output", output, "--json").records
    read = {
        "v": pandas.read_csv,
        "l": lambda p: pandas.read_json(p, lines=True),
        "t": pandas.read_parquet,
    }
    frame = read[output[-1]](output)
    assert frame.words.tolist() == ["scowl-20"] * 10 + [odd] * 10
    assert frame.pattern[:10].tolist() == frame.pattern[10:].tolist()
    assert [(t["words"], t["word_list"]) for t in totals[1:3]] == [("scowl-20",) * 2, (odd, odd)]
    # A column of our own CSV has an apostrophe before each pattern.
    assert [r.score for r in Batch(FEW_WORDS).patterns(frame.pattern[:10]).records()] == [
        *frame.score[10:]
    ]


@pytest.mark.parametrize(
    ("command", "module", "flags", "calls", "left"),
    [
        ("batch", "batch.tasks.TaskMaker._solve", [], 2, "3,7-9."),
        (
            "batch",
            "batch.tasks.TaskMaker._solve",
            ["--mb", "1,2,3"],
            10,
            "8-9 at mb 2, and all seeds at the 1 setting from mb 3 on.",
        ),
        ("compare", "compare.Comparer.compare", [], 11, "9."),
    ],
)
def test_an_interrupt_names_the_seeds_that_are_left(
    cli, few_words, monkeypatch, command, module, flags, calls, left
):
    real, made = resolve_name(f"rowsolver.{module}"), count(1)

    def interrupted(*arguments, **keywords):
        if next(made) > calls:
            raise KeyboardInterrupt
        return real(*arguments, **keywords)

    monkeypatch.setattr(f"rowsolver.{module}", interrupted)
    monkeypatch.setattr("rowsolver.batch.tasks.CHUNK_ROWS", 2)
    result = cli(command, "--seeds", "1-3,7-9", "--rounds", 2, "--jobs", 1, *flags)
    assert (result.status, f"What is left is --seeds={left}" in result.err) == (130, True)


def test_a_list_need_not_be_told_its_alphabet_again():
    words = WordList(["grösse", "käse"], alphabet="german")
    # In German, K is worth 4 and Ä 6.
    assert next(Batch(words).patterns(["-ä--"]).records())[3:5] == ("käse", 16 + 12)
    assert [*Batch(words).sweep(sweep(minlen=[4, 5]), patterns=["-ä--"]).totals()] == [
        (None, 28),
        (None, 0),
    ]
    assert Solver(words, Rules(minlen=3)).solve("-ä--").score == 28
