"""The Lagrangian bound, compiled, and the subgradient method that lowers it.

For example, the row has room for two words, and there is one z. quiz scores 38 and cats 22.
At a price of 0 the best fill is quiz twice, so the bound is 76. That uses a z too many, so its
price goes up. At 16 either word is worth 22, and the bound is 22 + 22 + 16 = 60: the optimum.
"""

from typing import NamedTuple

from rowsolver.engines.many import NO_WORD, A
from rowsolver.engines.pricing.units import WILD_TILE
from rowsolver.machine.instructions import Bytes, Floats, Ints, Ints32, at
from rowsolver.machine.jit import helper, kernel, routine

IMPOSSIBLE = -(2**60)
HIGHEST_PRICE = 2.0**44
BLANK_SYMBOL = 26  # after the letters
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


class Market(NamedTuple):
    """The resources, and working space for finding their prices."""

    supply: Ints
    forfeits: Ints  # [letter] -> what a `?` tile loses there
    trial: Ints
    point: Floats  # the trial prices, unrounded
    slope: Floats
    direction: Floats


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
def best_use_of_wilds(market: Market, prices: Ints) -> int:
    """A `?` tile is priced as the letter for which it would gain the most."""
    best, prices[WILD_TILE] = WILD_TILE, 0
    for letter in range(WILD_TILE):
        if prices[letter] - market.forfeits[letter] > prices[WILD_TILE]:
            best, prices[WILD_TILE] = letter, prices[letter] - market.forfeits[letter]
    return best


@helper
def bound_and_slope(graph: Graph, market: Market, sweep: Sweep, votes: Ints) -> int:
    """The bound at the trial prices. Its subgradient is the supply less what the best fill uses."""
    letter, slope = best_use_of_wilds(market, market.trial), market.slope
    bound = sweep_back(graph, market.trial, sweep)
    if bound == IMPOSSIBLE:
        return bound
    cell = 0
    for resource in range(len(market.supply)):
        bound += market.supply[resource] * market.trial[resource]
        slope[resource] = market.supply[resource]
    slope[letter] += market.supply[WILD_TILE]
    while cell < len(sweep.rest) - 1:
        span = graph.spans[sweep.choices[cell]]
        candidate = sweep.leaders[span[GROUP]]
        for use in range(graph.use_starts[candidate], graph.use_starts[candidate + 1]):
            slope[graph.uses[use]] -= 1
        if len(votes):
            votes[span[END] - 1, BLANK_SYMBOL] += 1
            word = graph.words[candidate]
            for n in range(0 if word == NO_WORD else span[END] - 1 - cell):
                votes[cell + n, graph.text[graph.text_starts[word] + n] - A] += 1
        cell = span[END]
    slope[WILD_TILE] = 0
    return bound


@kernel
def improve_prices(
    graph: Graph, market: Market, prices: Ints, sweep: Sweep, aim: tuple[int, int, int], votes: Ints
) -> int:
    """Improve the prices. Returns their bound, and leaves their sweep.

    `aim` is the most steps, a floor that the bound need only get below, and the level that steps
    aim at. They are Polyak's, deflected by the last direction where they would turn back on it.
    `votes`, if it is not empty, counts how often the best fills have each symbol in each cell.
    """
    (steps, floor, level), point, direction = aim, market.point, market.direction
    for resource in range(len(market.supply)):
        market.trial[resource], point[resource] = prices[resource], prices[resource]
        direction[resource] = 0
    best, last_norm = -IMPOSSIBLE, 0.0
    for step in range(steps + 1):
        bound = bound_and_slope(graph, market, sweep, votes)
        if bound < best:
            best = bound
            for resource in range(len(market.supply)):
                prices[resource] = market.trial[resource]
        if bound < floor or bound <= level or step == steps:
            break
        overlap = norm = 0.0
        for resource in range(len(market.supply)):
            if point[resource] <= 0:  # no price may fall below zero
                market.slope[resource] = min(0, market.slope[resource])
            overlap += market.slope[resource] * direction[resource]
        deflection = -overlap / last_norm if overlap < 0 else 0.0
        for resource in range(len(market.supply)):
            move = market.slope[resource] + deflection * direction[resource]
            direction[resource] = min(0, move) if point[resource] <= 0 else move
            norm += direction[resource] ** 2
        if norm < 1e-9:
            break
        for resource in range(len(market.supply)):
            moved = point[resource] - (bound - level) / norm * direction[resource]
            point[resource] = min(max(0, moved), HIGHEST_PRICE)
            market.trial[resource] = int(point[resource] + 0.5)
        last_norm = norm
    if bound != best:
        sweep_back(graph, prices, sweep)
    return best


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
