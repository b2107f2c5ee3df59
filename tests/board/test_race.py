from collections import Counter
from itertools import count

import numpy as np
import pytest

from rowsolver.board.players.expert import Stage, _raced
from rowsolver.board.simulation.ranking import race


def raced(truth, prior, stage, scatter=0.0):
    """The estimates, and each move's number of trials. A deal's luck is the same for all."""
    rng, trials = np.random.default_rng(0), Counter()

    def run(number, dealt):
        trials[number] += len(dealt)
        return truth[number] + 0.2 * (-1.0) ** dealt + rng.normal(0, scatter, len(dealt))

    return _raced(run, count(), np.array(prior), stage), [trials[n] for n in range(len(truth))]


def test_the_prior_counts_as_so_many_trials():
    chances, trials = raced([0.4, 0.6], [0.5, 0.2], Stage(1000, 48, 0))
    assert chances == pytest.approx([0.475, 0.3]) and trials == [16, 16]


def test_trials_go_to_the_close_rivals_and_overturn_the_prior():
    chances, trials = raced([0.5, 0.2, 0.52], [0.52, 0.5, 0.48], Stage(9999, 16, 0), scatter=0.1)
    assert chances.argmax() == 2 and chances[2] == pytest.approx(0.52, abs=0.02)
    assert trials[1] == 16 and trials[0] == trials[2] > 48


@pytest.mark.parametrize(
    ("chance", "least", "most"), [(0.5, 1000, 1250), (0.95, 285, 360), (1, 32, 32)]
)
def test_a_decided_game_gets_fewer_trials(chance, least, most):
    _, trials = raced([chance] * 2, [chance] * 2, Stage(1000, 16, 0.1))
    assert least <= sum(trials) <= most


@pytest.mark.parametrize(("margin", "is_kept"), [(0.04, True), (0.02, False)])
def test_a_move_within_the_margin_stays_in(margin, is_kept):
    _, trials = raced([0.5, 0.47], [0.5, 0.47], Stage(100, 16, margin))
    assert (trials[1] > 16) == is_kept


@pytest.mark.parametrize(("errors", "kept", "alive"), [(1.95, [], 2), (2.05, [], 1), (9, [0], 2)])
def test_a_move_is_dropped_past_two_standard_errors_behind_unless_it_is_kept(errors, kept, alive):
    """The luck of a deal is shared, so only the scatter of the differences counts."""
    luck, scatter = np.arange(16) * 100.0, np.array([1.0, -1.0] * 8)
    worths = np.array([luck - scatter - errors / 4, luck])
    [field] = race(lambda *_: worths, iter(range(16)), np.zeros(2), 0, lambda _: 0, kept)
    assert len(field.alive) == alive
