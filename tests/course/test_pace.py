import random

import pytest

from rowsolver.course.student.checkup import pace_of
from rowsolver.running.driver import Reply


def projected(importing, *rows, rounds=50):
    return pace_of([Reply("", seconds) for seconds in (importing, *rows)], rounds, 300)


def test_set_up_counts_once_and_a_row_for_every_round():
    pace = projected(20, 45, 5, 5, 5)
    assert (pace.set_up_seconds, pace.row_seconds, pace.projected_seconds) == (60, 5, 310)
    assert pace.is_over and not projected(0, 5, 5, 5, 5).is_over
    assert projected(2, 3).projected_seconds == 2 + 50 * 3


def test_a_trend_goes_on_to_the_last_round():
    pace = projected(1, *(0.3 * n for n in range(1, 8)))
    assert pace.projected_seconds == pytest.approx(1 + sum(0.3 * n for n in range(1, 51)))
    assert "each takes 0.30 s longer than the one before" in str(pace)


def test_rows_that_merely_differ_are_no_trend():
    rng = random.Random(1)
    paces = [projected(0, *(rng.uniform(1, 5) for _ in range(7))) for _ in range(200)]
    assert sum(pace.is_over for pace in paces) <= 3
