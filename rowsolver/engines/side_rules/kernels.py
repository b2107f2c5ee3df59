"""The Lagrangian bound, compiled, and the subgradient method that lowers it.

For example, the row has room for two words, and there is one z. quiz scores 38 and cats 22.
At a price of 0 the best fill is quiz twice, so the bound is 76. That uses a z too many, so its
price goes up. At 16 either word is worth 22, and the bound is 22 + 22 + 16 = 60: the optimum.
"""

from typing import NamedTuple

from rowsolver.engines.many import NO_WORD, A
from rowsolver.machine.instructions import Bytes, Floats, Ints, Ints32, at
from rowsolver.machine.jit import helper, kernel, routine

IMPOSSIBLE = -(2**60)
HIGHEST_PRICE = 2.0**44
START, END, GROUP = range(3)  # the fields of a span


class Graph(NamedTuple):
    """A row's steps. Spans that read the same share a *group* of candidate words.

    A *resource* is what side rules limit: each letter, the `?` tiles, and the one use of a word.
    """

    spans: Ints  # [span, field], from left to right; END is where the next step starts
    firsts: Ints  # [group] -> its first candidate; one more entry ends the last
    words: Ints  # [candidate] -> its number in the list, or NO_WORD for a step that has none
    values: Ints  # [candidate] -> its score, in units
    use_starts: Ints  # [candidate] -> where its resources begin in `uses`
    uses: Ints32
    text: Bytes  # the list's words, end to end
    text_starts: Ints


class Sweep(NamedTuple):
    """What a pass of dynamic programming leaves behind."""

    rest: Ints  # [cell] -> the most that the row from there on is worth, less its prices
    choices: Ints  # [cell] -> the span that begins that best rest
    tops: Ints  # [group] -> its best net value
    leaders: Ints  # [group] -> the candidate that has it


class Dual(NamedTuple):
    """The resources, and working space for finding their prices: the dual problem."""

    supply: Ints
    forfeits: Ints  # [letter] -> what a `?` tile loses there
    trial: Ints
    point: Floats  # the trial prices, unrounded
    slope: Floats
    direction: Floats
    progress: Ints  # the steps taken, and the best bound so far


class Aim(NamedTuple):
    steps: int  # at most
    floor: int  # the bound need only get below this
    level: int  # what steps aim at
    steps_to_a_call: int


@helper
def net_value(graph: Graph, prices: Ints, candidate: int) -> int:
    value = int(graph.values[at(candidate)])
    for use in range(graph.use_starts[at(candidate)], graph.use_starts[at(candidate + 1)]):
        value -= prices[at(graph.uses[at(use)])]
    return value


@routine
def sweep_back(graph: Graph, prices: Ints, sweep: Sweep) -> int:
    """Plain DP at these prices, from the row's end back to its start."""
    sweep.rest[:], sweep.rest[len(sweep.rest) - 1], sweep.leaders[:] = IMPOSSIBLE, 0, -1
    for span in range(len(graph.spans) - 1, -1, -1):
        start, end, group = graph.spans[span]
        if sweep.leaders[group] < 0:
            top = leader = IMPOSSIBLE
            for candidate in range(graph.firsts[group], graph.firsts[group + 1]):
                value = net_value(graph, prices, candidate)
                if value > top:
                    top, leader = value, candidate
            sweep.tops[group], sweep.leaders[group] = top, leader
        total = sweep.tops[group] + sweep.rest[end]
        if sweep.rest[end] != IMPOSSIBLE and total > sweep.rest[start]:
            sweep.rest[start], sweep.choices[start] = total, span
    return int(sweep.rest[0])


@helper
def best_use_of_wilds(dual: Dual, prices: Ints) -> int:
    """A `?` tile is priced as the letter for which it would gain the most."""
    wild = len(dual.forfeits)
    best, prices[wild] = wild, 0
    for letter in range(wild):
        if prices[letter] - dual.forfeits[letter] > prices[wild]:
            best, prices[wild] = letter, prices[letter] - dual.forfeits[letter]
    return best


@helper
def bound_and_slope(graph: Graph, dual: Dual, sweep: Sweep, votes: Ints) -> int:
    """The bound at the trial prices. Its subgradient is the supply less what the best fill uses."""
    wild = len(dual.forfeits)  # which is also the symbol of a blank cell
    letter, slope = best_use_of_wilds(dual, dual.trial), dual.slope
    bound = sweep_back(graph, dual.trial, sweep)
    if bound == IMPOSSIBLE:
        return bound
    cell = 0
    for resource in range(len(dual.supply)):
        bound += dual.supply[resource] * dual.trial[resource]
        slope[resource] = dual.supply[resource]
    slope[letter] += dual.supply[wild]
    while cell < len(sweep.rest) - 1:
        span = graph.spans[sweep.choices[cell]]
        candidate = sweep.leaders[span[GROUP]]
        for use in range(graph.use_starts[candidate], graph.use_starts[candidate + 1]):
            slope[graph.uses[use]] -= 1
        if len(votes):
            votes[span[END] - 1, wild] += 1
            word = graph.words[candidate]
            for n in range(0 if word == NO_WORD else span[END] - 1 - cell):
                votes[cell + n, graph.text[graph.text_starts[word] + n] - A] += 1
        cell = span[END]
    slope[wild] = 0
    return bound


@kernel
def improve_prices(
    graph: Graph, dual: Dual, prices: Ints, sweep: Sweep, aim: Aim, votes: Ints
) -> bool:
    """Improve the prices, and leave their sweep. Returns False if it has only paused.

    Steps are Polyak's, deflected by the last direction where they would turn back on it.
    `votes`, if it is not empty, counts how often the best fills have each symbol in each cell.
    """
    (steps, floor, level, steps_to_a_call), point, direction = aim, dual.point, dual.direction
    first, best, last_norm = dual.progress[0], dual.progress[1], 0.0
    for resource in range(len(dual.supply)):
        if not first:
            dual.trial[resource], point[resource] = prices[resource], prices[resource]
            direction[resource] = 0
        last_norm += direction[resource] ** 2
    for step in range(first, steps + 1):
        if step == first + steps_to_a_call:
            dual.progress[0] = step
            return False
        bound = bound_and_slope(graph, dual, sweep, votes)
        if bound < best:
            dual.progress[1] = best = bound
            for resource in range(len(dual.supply)):
                prices[resource] = dual.trial[resource]
        if bound < floor or bound <= level or step == steps:
            break
        overlap = norm = 0.0
        for resource in range(len(dual.supply)):
            if point[resource] <= 0:  # no price may fall below zero
                dual.slope[resource] = min(0, dual.slope[resource])
            overlap += dual.slope[resource] * direction[resource]
        deflection = -overlap / last_norm if overlap < 0 else 0.0
        for resource in range(len(dual.supply)):
            move = dual.slope[resource] + deflection * direction[resource]
            direction[resource] = min(0, move) if point[resource] <= 0 else move
            norm += direction[resource] ** 2
        if norm < 1e-9:
            break
        for resource in range(len(dual.supply)):
            moved = point[resource] - (bound - level) / norm * direction[resource]
            point[resource] = min(max(0, moved), HIGHEST_PRICE)
            dual.trial[resource] = int(point[resource] + 0.5)
        last_norm = norm
    if bound != best:
        sweep_back(graph, prices, sweep)
    return True


@kernel
def reduced_costs(graph: Graph, prices: Ints, sweep: Sweep, of_spans: Ints, of_words: Ints) -> None:
    """How far the bound falls if a span, or a candidate, has to be used."""
    before, least = sweep.choices, sweep.leaders  # these two are free once a sweep is over
    before[:], before[0], least[:] = IMPOSSIBLE, 0, -IMPOSSIBLE
    for span in range(len(graph.spans)):
        start, end, group = graph.spans[span]
        of_spans[span] = -IMPOSSIBLE
        if before[start] != IMPOSSIBLE and sweep.rest[end] != IMPOSSIBLE:
            before[end] = max(before[end], before[start] + sweep.tops[group])
            of_spans[span] = sweep.rest[0] - before[start] - sweep.tops[group] - sweep.rest[end]
            least[group] = min(least[group], of_spans[span])
    for group in range(len(least)):
        for candidate in range(graph.firsts[group], graph.firsts[group + 1]):
            below = sweep.tops[group] - net_value(graph, prices, candidate)
            of_words[candidate] = min(least[group] + below, -IMPOSSIBLE)
