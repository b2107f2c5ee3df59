import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError, Rules, Solver
from rowsolver.pages.arcs import LINE_CELLS, lines_of
from tests.oracles import SCORES, all_fills, course_patterns, puzzles
from tests.pages import reading
from tests.support import COURSE_LETTER_COUNTS, FEW_WORDS


@settings(max_examples=200)
@given(puzzles(SCORES[:3]), st.integers(0, 10**6))
def test_against_brute_force(puzzle, pick):
    if not (fills := all_fills(puzzle)):
        return
    solver = Solver(puzzle.words, Rules(puzzle.minlen, puzzle.maxlen, puzzle.scores.__getitem__))
    score, row = fills[pick % len(fills)]
    result = solver.explain(puzzle.pattern, row)
    assert (result.fill.score, result.fill.row) == fills[0]
    assert sum(mistake.loss for mistake in result.mistakes) == fills[0][0] - score
    for choice in result.choices:
        by_step = {}
        for total, rest in all_fills(puzzle._replace(pattern=puzzle.pattern[choice.start :])):
            by_step.setdefault(rest.split("-")[0], total)
        (step, best), *others = by_step.items()
        second = (others[0][0], best - others[0][1]) if others else (None, None)
        assert (choice.step, choice.best) == (step, best)
        assert (choice.runner_up, choice.runner_up_loss) == second
    for start, word, _, loss in result.rivals:
        having = [s for s, r in fills if f"-{r}-"[start:].startswith(f"-{word}-")]
        assert loss == fills[0][0] - having[0]


def test_the_command_and_its_page(cli, few_words):
    result = cli("explain", "-a----u--", "cats-quiz", "--json", "--html", "why.html")
    [record] = result.records
    assert (record["fill"], record["score"], record["given_score"]) == ("jazz-quiz", 83, 60)
    assert record["mistakes"] == [{"start": 0, "step": "cats", "better": "jazz", "loss": 23}]
    page = Path("why.html").read_text()
    assert reading.table(page)[1] == ["*", "1", "jazz", "45", "38", "83", "cats", "23"]
    labels = re.findall(r'<text class="(\w+)".*?>(.*?)<', page, re.S)
    assert labels[:3] == [("best", "jazz 45"), ("best", "quiz 38"), ("given", "cats 22")]
    assert ("rival", "tacit 32 (loses 51)") in labels


def test_an_illegal_fill_is_named_and_an_idle_letter_is_no_fault(cli, few_words):
    result = cli("explain", "-a--", "bats")
    assert (result.status, "illegal at position 1" in result.out, "jazz" in result.out) == (
        1,
        True,
        True,
    )
    with pytest.raises(InputError, match="illegal at position 1"):
        Solver(FEW_WORDS).explain("-a--", "bats")
    assert Solver(FEW_WORDS).explain("------", "x-jazz").mistakes[0][1:] == ("x", "zebras", 8)


def test_a_long_row_is_drawn_in_lines_that_break_between_words(everyday):
    pattern = next(course_patterns(1, COURSE_LETTER_COUNTS, 300, 1))
    result = Solver(everyday).explain(pattern)
    lines = lines_of(result.fill, result.given, result.rivals)
    assert "".join(line.row for line in lines) == result.fill.row
    assert all(len(line.row) <= LINE_CELLS and line.row[-1] == "-" for line in lines[:-1])
    assert all(row[0] == "*" for row in result.table()[1:])
    assert result._repr_html_().count("<svg") == len(lines)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("jazz-quiz", None),
        ("jazz--u--", "it leaves out 'quiz' at 6, which would score 38"),
        ("cats-quiz", "it scores 22 with 'cats' at 1, where 'jazz' at 1 would score 45"),
        ("tacit-u--", "'jazz' is shorter than 'tacit', but leaves room for 'quiz' at 6, and so"),
    ],
)
def test_the_cause_of_a_loss(row, cause):
    told = Solver(FEW_WORDS).explain("-a----u--", row).cause
    assert told.startswith(cause) if cause else told is None
