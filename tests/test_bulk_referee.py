"""The compiled referee, against a plain reading of the rules; and that nothing gets past it."""

import random
from pathlib import Path

import numpy as np
import pytest

from rowsolver import Fill, Referee, Rules, Solver
from rowsolver.batch import RefereeDisagrees
from rowsolver.bulk_referee import PADDING, BulkReferee
from rowsolver.dp import compiled
from rowsolver.rows import NO_FILL, Rows
from rowsolver.vocabulary import Vocabulary
from tests.support import FEW_WORDS
from tests.test_differential import IS_PLAIN, Case


def total_by_the_rules(pattern, row, scores):
    """None if the fill is illegal."""
    blocks = row.split("-")
    is_kept = all(given in ("-", cell) for given, cell in zip(pattern, row, strict=True))
    is_legal = is_kept and all(block in scores or len(block) < 2 for block in blocks)
    return sum(scores.get(block, 0) for block in blocks) if is_legal else None


def check(referee, alphabet, patterns, rows, totals):
    cells = np.append(Rows.of(rows, alphabet).cells, np.zeros(PADDING, np.uint8))
    return referee.check(Rows.of(patterns, alphabet), cells, np.array(totals))


@pytest.mark.kernels
@pytest.mark.parametrize("scoring", ["course", "any"])
@pytest.mark.parametrize(("size", "longest"), [(1, 100), (2, 20), (3, 100), (32, 18), (64, 70)])
def test_it_passes_just_the_legal_fills_with_just_their_totals(size, longest, scoring):
    case, rng = Case(size, scoring, 90, longest), random.Random(size)
    referee, alphabet = BulkReferee(Vocabulary(case.words, case.rules)), case.rules.alphabet
    good, verdicts = rng.choice([*case.scores]), set()
    for _ in range(60 if IS_PLAIN else 1_500):
        row = list("-".join(rng.choices([*case.words, *[""] * 20], k=rng.randint(1, 3))) or "-")
        pattern = "".join(rng.choice([cell, "-", "-"]) for cell in row)
        for _ in range(rng.choice([0, 1, 1])):
            row[rng.choice([-1, rng.randrange(len(row))])] = rng.choice(["-", case.text(1)])
        row = "".join(row)
        total = total_by_the_rules(pattern, row, case.scores)
        claimed = sum(case.scores.get(block, 0) for block in row.split("-")) + rng.choice(
            [0, 0, 0, 1, -1]
        )
        # The rows on each side touch it, and one of them has no fill.
        job = [good, pattern, good * 2, good], [good, row, good * 2, good]
        totals = [case.scores[good], claimed, NO_FILL, case.scores[good]]
        verdicts.add(total == claimed)
        if total == claimed:
            blocks = check(referee, alphabet, *job, totals)
            words = [good, *(block for block in row.split("-") if block in case.scores), good]
            assert referee.words_in(blocks["slot"]) == words
            assert blocks["points"].tolist() == [case.scores[word] for word in words]
        else:
            with pytest.raises(RefereeDisagrees) as caught:
                check(referee, alphabet, *job, totals)
            assert caught.value.fill.row == row
    assert verdicts == {True, False}


@pytest.mark.kernels
@pytest.mark.parametrize("code", [0, ord("#"), ord("a") - 1, ord("z") + 1, 255])
def test_a_stray_byte_is_no_lone_letter(code):
    rules = Rules()
    cells = np.array([45, code, 45] + [0] * PADDING, np.uint8)
    with pytest.raises(RefereeDisagrees, match=r"rejects -\?-"):
        BulkReferee(Vocabulary(FEW_WORDS, rules)).check(
            Rows.of(["---"], rules.alphabet), cells, np.array([0])
        )


def misspell(cells, totals):
    cells[cells == ord("q")] = ord("x")


def overrate(cells, totals):
    totals[totals == 38] += 1


def ignore_a_given(cells, totals):
    cells[:] = np.frombuffer(cells.tobytes().replace(b"quiz", b"cats"), np.uint8)
    totals[totals == 38] = 22


@pytest.fixture(
    params=[
        (misspell, "'xuiz' is not in"),
        (overrate, "it scores 38"),
        (ignore_a_given, "'u' became 'a'"),
    ]
)
def faulty_kernel(request, monkeypatch):
    """Spoils the fill of `-u--` in one way, and gives what the referee should say of it."""
    (spoil, reason), real = request.param, compiled.fill_rows

    def fill_rows(index, starts, cells, totals, greedy, scratch):
        real(index, starts, cells, totals, greedy, scratch)
        if greedy == fill_rows.spoils_greedy:
            spoil(cells, totals)

    fill_rows.spoils_greedy, fill_rows.reason = False, reason
    monkeypatch.setattr(compiled, "fill_rows", fill_rows)
    return fill_rows


@pytest.mark.parametrize("greedy", [False, True])
def test_one_wrong_row_among_thousands_stops_a_batch_unwritten(
    cli, few_words, faulty_kernel, greedy
):
    faulty_kernel.spoils_greedy = greedy
    Path("in.txt").write_text("c---\n" * 12_345 + "-u--\n" + "c---\n" * 99)
    result = cli("batch", "--input", "in.txt", "--greedy", "--output", "o.csv")
    assert (result.status, faulty_kernel.reason in result.err) == (1, True)
    assert not Path("o.csv").exists()
    assert {line[-15:] for line in Path("o.partial.csv").read_text().splitlines()[1:]} == {
        "---,'cats,22,22"
    }


def test_no_way_of_solving_lets_a_wrong_fill_out(cli, few_words, faulty_kernel):
    for command in ("solve -u--", "solve -u-- --json", "check -u-- quiz"):
        result = cli(*command.split())
        assert (result.status, faulty_kernel.reason in result.err) == (1, True)
        shown = result.out.replace(str(few_words), "")  # Its path could have any number.
        assert not any(word in shown for word in ("xuiz", "cats", "39"))
    with pytest.raises(RefereeDisagrees):
        list(Solver(FEW_WORDS).solve_many(["c---", "-u--"]))


@pytest.mark.parametrize(
    "flags", ["--engine cpsat", "--no-repeats --engine dp", "--top 2", "--scoring s.py:tenth"]
)
def test_fills_that_python_makes_are_refereed_too(cli, few_words, monkeypatch, flags):
    Path("s.py").write_text("def tenth(word): return len(word) / 10")
    if "engine" in flags:
        monkeypatch.setattr(Rules, "keep", lambda _, words: [*words, "zzzz"])
    monkeypatch.setattr("rowsolver.dp.plain.Recurrence.path", lambda *_: {0: "zzzz"})
    result = cli("solve", "z---", *flags.split())
    assert (result.status, "'zzzz' is not in the word list" in result.err) == (1, True)


def test_a_fill_that_breaks_a_side_rule_is_rejected(monkeypatch):
    monkeypatch.setattr("rowsolver.side_rules.problem.Problem._wild_cells", lambda *_: [])
    with pytest.raises(RefereeDisagrees, match="it scores 35"):
        Solver(["jazz"]).solve("j---", tiles="az?")
    with pytest.raises(RefereeDisagrees, match="it scores 45"):
        Referee(["jazz"]).confirm(Fill("j---", "jazz", 44, ()))


@pytest.mark.parametrize("place", range(20))
def test_every_letter_of_a_long_word_counts(place):
    """The words differ in one place only, so many of them meet in the referee's table."""
    rules = Rules(maxlen=20)
    blocks = ["e" * place + letter + "e" * (19 - place) for letter in "aeilnorstu"]
    referee = BulkReferee(Vocabulary(blocks[:5], rules))
    for block in blocks[5:]:
        with pytest.raises(RefereeDisagrees):
            check(referee, rules.alphabet, ["-" * 20], [block], [420])
    assert len(check(referee, rules.alphabet, ["-" * 20] * 5, blocks[:5], [420] * 5)) == 5
