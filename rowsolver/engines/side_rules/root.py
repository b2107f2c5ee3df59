"""The start of every search under side rules: good prices, their bound, and a first fill."""

from collections.abc import Callable

from rowsolver.engines.candidates import Span
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.side_rules.beam import search_beam
from rowsolver.engines.side_rules.graph import graph_of
from rowsolver.engines.side_rules.relaxation import STEPS, Relaxation, to_beat
from rowsolver.engines.side_rules.units import Units
from rowsolver.machine.instructions import Ints

_ROUNDS = 12
_CORE_WORDS = 3_000  # and three for each cell
_BEAM_WIDTH = 64


def relax(best: Incumbent, words_for: Callable[[Span], Ints] | None = None) -> Relaxation:
    """Past the time limit there is still one round of pricing and one beam, if grace allows."""
    problem, units = best.problem, Units(best.problem)
    whole = Relaxation(graph_of(problem, units, words_for or problem.fitting), units)
    count, gap = _CORE_WORDS + 3 * units.cells, (abs(whole.bound) + units.largest) / 16
    if whole.bound >= units.lowest:
        whole.improve(STEPS // 2, whole.bound - abs(whole.bound) // 4)
    for _ in range(_ROUNDS * (whole.bound >= units.lowest)):
        if not (gap := whole.generate_columns(gap, units.lowest, count)) or not best.seconds_left:
            break
    if whole.bound >= to_beat(best, units):
        best.limit(units.as_points(whole.bound))
        search_beam(best, whole.core(count, to_beat(best, units))[0].polled(), _BEAM_WIDTH)
    best.limit(units.as_points(whole.bound) if whole.bound >= units.lowest else None)
    return whole
