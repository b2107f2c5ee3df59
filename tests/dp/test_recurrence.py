import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import NoLegalFill, Referee, Rules, Solver
from rowsolver.dp.index import ALL
from rowsolver.engines import Engines
from tests.oracles import all_fills, course_patterns, plain_score, puzzles, unpruned_optimum
from tests.support import COURSE_LETTER_COUNTS


def rules_of(puzzle):
    return Rules(puzzle.minlen, puzzle.maxlen, puzzle.scores.__getitem__)


@pytest.mark.kernels
@settings(max_examples=400)
@given(puzzles())
def test_the_fill_is_brute_forces_first(puzzle):
    fills = all_fills(puzzle)
    solver = Solver(puzzle.words, rules_of(puzzle))
    if fills:
        assert solver.solve(puzzle.pattern).row == fills[0][1]
    else:
        with pytest.raises(NoLegalFill, match="at positions"):
            solver.solve(puzzle.pattern)


@pytest.mark.kernels
@settings(max_examples=300)
@given(puzzles(), st.sampled_from([1, 2, 7, 5000]))
def test_top_is_brute_forces_order(puzzle, count):
    if fills := all_fills(puzzle):
        top = Solver(puzzle.words, rules_of(puzzle)).top(puzzle.pattern, count)
        assert [fill.row for fill in top] == [row for _, row in fills[:count]]
        assert [fill.optimal for fill in top] == [
            score == fills[0][0] for score, _ in fills[:count]
        ]


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(6))
def test_many_blocks_against_the_unpruned_answer(seed):
    rng = random.Random(seed)
    words = {"".join(rng.choices("abcdez", k=rng.randint(1, 9))) for _ in range(900)}
    scoring = [plain_score, {word: rng.randint(-20, 60) for word in sorted(words)}.get][seed % 2]
    solver = Solver(words, Rules(1, 9, scoring))
    for _ in range(8):
        pattern = "".join(rng.choices("---------abcdez", k=30))
        try:
            score = solver.solve(pattern).score
        except NoLegalFill:
            score = None
        assert score == unpruned_optimum(pattern, words, scoring)


def test_neither_the_sieve_nor_the_bounds_change_a_fill(everyday):
    engine, unsieved = Engines(everyday, Rules()).dp, Engines(everyday, Rules()).dp
    unsieved.compile().index.arrays.pair_blocks[:] = ALL
    for pattern in course_patterns(5, COURSE_LETTER_COUNTS, 40, 400, mb=8, bp=45):
        unbounded = unsieved.recurrence(pattern).row()
        assert engine.solve(pattern).row == unsieved.solve(pattern).row == unbounded


def test_a_thousand_best_fills_are_legal_distinct_and_in_order(everyday):
    pattern = next(course_patterns(4444, COURSE_LETTER_COUNTS, 40, 1))
    fills, referee = Solver(everyday).top(pattern, 1000), Referee(everyday)
    keys = [(-referee.check(pattern, fill.row).score, fill.row) for fill in fills]
    assert keys == sorted({(-fill.score, fill.row) for fill in fills})
    assert len(keys) == 1000


def test_greedy_takes_the_best_word_here_and_loses_later():
    solver = Solver(["jazzy", "jazz", "quiz"])
    assert solver.solve("---------", engine="greedy").row == "jazzy----"
    assert solver.solve("---------").row == "jazz-jazz"


@pytest.mark.kernels
@settings(max_examples=300)
@given(puzzles())
def test_greedy_takes_the_highest_word_that_leaves_a_legal_fill(puzzle):
    if rows := [row.split("-") for _, row in all_fills(puzzle)]:
        for step in range(len(puzzle.pattern) + 1):
            steps = {tuple(row[step : step + 1]) for row in rows}
            best = min(
                steps, key=lambda s: (-sum(puzzle.scores[w] for w in s if w in puzzle.kept), s)
            )
            rows = [row for row in rows if tuple(row[step : step + 1]) == best]
        fill = Solver(puzzle.words, rules_of(puzzle)).solve(puzzle.pattern, engine="greedy")
        assert (fill.row, fill.optimal) == ("-".join(rows[0]), False)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("bits", [41, 42, 50, 54, 60])
def test_large_scores_on_a_long_row_do_not_overflow(bits, sign):
    fill = Solver(["ab"], Rules(2, 2, lambda _: sign * 2**bits)).solve("ab-" * 5_000)
    assert fill.score == sign * 5_000 * 2**bits
