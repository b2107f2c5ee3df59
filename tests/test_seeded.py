import pytest

from rowsolver import InputError, Rules
from rowsolver.seeded import Settings, count_letters, parse_seeds, seeded_patterns
from tests.support import COURSE_LETTER_COUNTS, SEEDED_RUNS


@pytest.mark.parametrize("case", SEEDED_RUNS, ids=lambda case: str(case["seed"]))
def test_the_courses_patterns(case, request):
    counts = COURSE_LETTER_COUNTS
    if case["minlen"] != 4:
        words = request.getfixturevalue("course_words")
        counts = count_letters(Rules(case["minlen"], case["maxlen"]).keep(words))
    patterns = seeded_patterns(case["seed"], counts, Settings(case["patlen"], case["rounds"]))
    assert list(patterns) == [row["pattern"] for row in case["rows"]]


def test_seed_lists():
    assert [list(part) for part in parse_seeds("1-3, 44,-2--1,-1-0")] == [
        [1, 2, 3],
        [44],
        [-2, -1],
        [-1, 0],
    ]


@pytest.mark.parametrize("spec", ["", "1,", "a", "1-2-3", "9-1", "1.5"])
def test_bad_seed_lists(spec):
    with pytest.raises(InputError):
        parse_seeds(spec)
