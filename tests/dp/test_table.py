"""The look-up table gives the very fills that the general search does."""

import random
import re
from itertools import product

import numpy as np
import pytest

from rowsolver import NoLegalFill, Rules, Solver
from rowsolver.alphabet import Alphabet
from rowsolver.dp.index import UNSOLVED
from rowsolver.dp.table_search import HITS
from rowsolver.engines import Engines
from rowsolver.machine import thresholds
from rowsolver.rows import Rows
from tests.oracles import course_patterns, plain_score, unpruned_optimum
from tests.support import COURSE_LETTER_COUNTS


def both_ways(words, rules, patterns):
    """The best fills with the table, and how many rows it left. Greedy's are compared too."""
    dp, rows = Engines(words, rules).dp, Rows.of(patterns, rules.alphabet)
    dp.compile()
    searched = dp.solve_all(rows, with_greedy=True)
    dp.expect(1e12, rows)
    [found] = dp.solve_all(rows, with_greedy=False)
    for fills, same in [
        (found, searched[0]),
        *zip(dp.solve_all(rows, True), searched, strict=True),
    ]:
        assert fills.rows.texts() == same.rows.texts()
        assert (fills.scores == same.scores).all()
    totals = np.full((2, len(patterns)), UNSOLVED)
    if dp.compiled.table:
        dp.compiled.table.search(rows.starts, rows.longest(), np.array([rows.cells] * 2), totals)()
    assert ((totals[0] == UNSOLVED) == (totals[1] == UNSOLVED)).all()
    return found, (totals[0] == UNSOLVED).sum()


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(3))
def test_dense_lists_with_many_ties_against_the_unpruned_answer(seed):
    rng = random.Random(seed)
    words = {"".join(rng.choices("abz", k=rng.randint(1 + seed % 2, 14))) for _ in range(250)}
    scores = {word: rng.randint(-2, 3) * len(word) for word in sorted(words)}
    scoring = [plain_score, scores.get, len][seed]
    weights = [int(letter in "abz") for letter in "abcdefghijklmnopqrstuvwxyz"]
    patterns = [
        pattern[rng.randrange(2) :] or "-"
        for patlen in (1, 2, 7, 23)
        for pattern in course_patterns(seed, weights, patlen, 12, mb=5, bp=rng.choice([20, 70]))
    ]
    few = Alphabet("abz", "ABZ", [1, 3, 10], [1] * 3)  # or the table is too large for plain Python
    found, _ = both_ways(words, Rules(1, 30, scoring, alphabet=few), patterns)
    assert found.scores.tolist() == [unpruned_optimum(p, words, scoring) for p in patterns]


@pytest.mark.parametrize("room", [0, 3_000_000, 30_000_000])
@pytest.mark.parametrize("lowest", [1, -2])
def test_any_row_with_any_share_of_the_shapes(monkeypatch, room, lowest):
    monkeypatch.setattr(thresholds, "LOOKUP_BYTES", room)
    rng = random.Random(room + lowest)
    words = {"".join(rng.choices("abz", k=rng.randint(2, 31))) for _ in range(3_000)}
    scores = {word: rng.randint(lowest, 3) * len(word) for word in sorted(words)}
    patterns = [
        "".join(rng.choices("-abz", [blanks, 1, 1, 1], k=rng.choice([1, 5, 33, 70, 900])))
        for blanks in (2, 6, 20, 90)
        for _ in range(150)
    ]
    found, left = both_ways(words, Rules(1, 40, scores.get), patterns)
    side_by_side = sum(bool(re.search("[a-z]{2}", pattern)) for pattern in patterns)
    assert left == side_by_side * (lowest < 0) and not found.is_filled.all()


@pytest.mark.parametrize("scoring", ["course", "letters", "squares"])
def test_real_words(everyday, scoring):
    patterns = [
        pattern
        for patlen, mb, bp in ((40, 5, 30), (40, 5, 90), (40, 1, 0), (900, 5, 30), (30, 9, 60))
        for pattern in course_patterns(1, COURSE_LETTER_COUNTS, patlen, 20_000 // patlen, mb, bp)
    ]
    _, left = both_ways(everyday, Rules(2, 30, scoring), patterns)
    assert left == 0


@pytest.mark.parametrize(
    ("words", "scoring"),
    [
        (["a" * 32], len),
        (["cats"], lambda word: 2**30),
        (["a", "cats"], lambda word: len(word) - 2),
    ],
)
def test_what_the_table_cannot_hold_does_without_it(words, scoring):
    assert both_ways(words, Rules(1, 40, scoring), ["-a--" * 9])[1] == 1


def test_the_table_grows_only_as_the_rows_repay_it(everyday):
    dp, rows = (
        Engines(everyday, Rules()).dp,
        Rows.of(["a-a-a"] * 999 + ["a--a--a"], Rules().alphabet),
    )
    dp.expect(thresholds.LOOKUP_AFTER_CELLS, rows)
    assert dp.compiled.table is None
    for cells, shapes in ((1e5, 1), (1e9, 2)):
        dp.expect(cells, rows)
        assert (dp.compiled.table.arrays.shapes > 0).sum() == shapes


def test_more_hits_than_there_is_room_for_go_to_the_general_search():
    """Every word is a hit for the first start, and the best one is the last in its list."""
    words = ["a" * 8 + "".join(end) for end in product("bcdefgz", repeat=6)]
    assert len(words) > 7 * HITS
    found, left = both_ways(words, Rules(), ["a-a-a-a-------", "a-a-a-a-----b-"] * 99)
    assert found.rows.texts() == ["aaaaaaaazzzzzz", "aaaaaaaazzzzbz"] * 99 and left == 0


def test_the_index_then_finds_a_word_too_long_for_the_entry_that_ends_before_the_next_letter():
    words = ["a" * 8 + "".join(end) for end in product("bcdefgz", repeat=5)]
    assert len(words) > HITS
    found, _ = both_ways([*words, "b" * 20], Rules(), ["a-a-a----------x"] * 99)
    assert found.rows.texts() == ["aaaaaaaazzzzz--x"] * 99


def test_solve_many_in_bulk_is_solve_for_each_and_goes_on_after_an_error(everyday):
    solver, patterns = (
        Solver(everyday),
        [*course_patterns(2, COURSE_LETTER_COUNTS, 40, 700), "Q..."],
    )
    assert list(solver.solve_many(patterns)) == [*map(solver.solve, patterns)]
    fills = solver.solve_many(["q---", "xxx", "c---"])
    assert next(fills).row == "quiz"
    with pytest.raises(NoLegalFill):
        next(fills)
    assert next(fills) == solver.solve("c---")


def test_a_long_loop_of_single_rows_gets_the_table_only_on_request(everyday, monkeypatch):
    monkeypatch.setattr(thresholds, "LOOKUP_AFTER_CELLS", 40 * 100)
    solver, patterns = Solver(everyday), [*course_patterns(3, COURSE_LETTER_COUNTS, 40, 200)]
    patterns += ["qu--", "-" * 9, "-a" * 2_000]
    before = [*map(solver.solve, patterns)]
    [*map(solver.solve, 3 * patterns)]
    assert solver._engines.dp.compiled.table is None
    solver.build_lookup_table()
    assert solver._engines.dp.compiled.table is not None
    assert [*map(solver.solve, patterns)] == before
    with pytest.raises(NoLegalFill, match="xx"):
        solver.solve("-a-xx")


@pytest.mark.kernels
def test_a_fill_has_nothing_left_over_from_the_row_before():
    solver = Solver(["a", "i", "at", "cats"], Rules(1, 30, len))
    patterns = ["a-" * 600 + "a", "a-i-a-i", "c----i", "x", "a", "x-x-at"]
    for fills in ([*map(solver.solve, patterns)], [*solver.solve_many(patterns)]):
        assert [fill.words for fill in fills] == [
            tuple(("a", start, 1) for start in range(0, 1201, 2)),
            (("a", 0, 1), ("i", 2, 1), ("a", 4, 1), ("i", 6, 1)),
            (("cats", 0, 4), ("i", 5, 1)),
            (),
            (("a", 0, 1),),
            (("at", 4, 2),),
        ]


def test_a_thread_keeps_its_arrays_for_short_rows_only():
    solver = Solver(["a"], Rules(1, 30, len))
    for words in (2, 250, 251, 2, 30_000):
        assert solver.solve("a-" * words).score == words
    [job] = vars(solver._engines.dp.compiled._kept).values()
    assert len(job.patterns.cells) == 500
