import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver.batch.draw import Drawer
from rowsolver.seeded import Settings
from tests.oracles import course_patterns
from tests.support import COURSE_LETTER_COUNTS

EDGES = [0, -1, 2**32 - 1, 2**32, -(2**63), 2**64, 2**64 + 1, 7**40, 3**13_000]
WEIGHTS = st.lists(st.sampled_from([0, 0, 1, 5, 10**7]), min_size=26, max_size=26).filter(any)


@pytest.mark.kernels
@settings(max_examples=60)
@given(
    st.lists(st.integers(), min_size=1, max_size=3),
    WEIGHTS,
    st.integers(1, 90),
    st.integers(1, 7),
    st.integers(0, 100),
)
def test_bit_for_bit_what_random_draws(seeds, weights, patlen, mb, bp):
    assert_draws_as_random(seeds, weights, patlen, mb, bp)


@pytest.mark.kernels
def test_seeds_of_any_size():
    assert_draws_as_random(EDGES, COURSE_LETTER_COUNTS, 40, 5, 30)


@pytest.mark.kernels
def test_more_seeds_than_are_seeded_side_by_side():
    assert_draws_as_random([*range(35), *range(2**40, 2**40 + 33)], COURSE_LETTER_COUNTS, 3, 5, 30)


def assert_draws_as_random(seeds, weights, patlen, mb, bp):
    drawer = Drawer(weights, Settings(patlen, 25, mb, bp))
    expected = [list(course_patterns(seed, weights, patlen, 25, mb, bp)) for seed in seeds]
    patterns, state = drawer.draw(seeds, 12)
    assert patterns.tobytes().decode() == "".join("".join(rounds[:12]) for rounds in expected)
    assert drawer.draw_on(state, 13).tobytes().decode() == "".join(expected[-1][12:])
