"""The Lagrangian relaxation: a bound on a row's fills, and the search for prices that lower it.

The row is a graph. Its nodes are the cells, and a span leads from its start to the next start, so
a fill is a path from the first cell to the end.

    candidate     A word that can stand in a span, or else the step that has no word.
    group         The candidates of a span. Spans that read the same share one group.
    resource      Something that the side rules limit, and that has a price. The first are the
                  letters' tiles. Then come the `?` tiles, and then, if words may not repeat, the
                  one use of each word.
    net value     A candidate's score, less the prices of the resources that it uses.
    symbol        What a cell holds: a letter's place in the alphabet, or one more for a blank.
    reduced cost  How far the bound falls if a certain span or candidate has to be used.
    core          The part of a graph that has the lowest reduced costs.
    floor         The bound below which a graph is of no interest, as it has no better fill.

DP finds the path with the highest net value. What that path uses too much of then gets dearer, and
what it leaves over gets cheaper: that is the subgradient method. Prices are mostly sought on a
core, which is quicker, and then tried on the whole graph: that is column generation. A step whose
reduced cost takes the bound below the floor is dropped for good.

All scores, prices and bounds here are in units, which problem.py describes.
"""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Bytes, Floats, Ints, Records, at, ints, record
from rowsolver.machine.jit import helper, kernel, routine
from rowsolver.patterns import BLANK
from rowsolver.rows import NO_WORD
from rowsolver.side_rules.problem import KERNEL_WORK, Problem, Span

IMPOSSIBLE = -(2**60)  # This is the value of a path that does not exist.
HIGHEST_PRICE = 2.0**44
STEPS = 40  # So many subgradient steps are taken towards one target.
_NO_TALLIES = ints(0, 0)

START, END, GROUP = range(3)  # These are the fields of a span.
CANDIDATE = record(
    "word "  # its number, or NO_WORD
    "value "  # its score
    "first_tile end_tile "  # where the graph's `tiles` has the letters that it puts into blanks
    "once"  # the resource that is its one use, or 0 if words may repeat
)


# The graph


class Graph(NamedTuple):
    """The steps of a row, in arrays. All the parts of a graph share the last three."""

    spans: Ints  # [span, field], from left to right
    firsts: Ints  # [group] -> its first candidate; one more entry ends the last group
    candidates: Records
    tiles: Bytes  # the letters that the candidates put into blanks, end to end
    text: Bytes  # the Matcher's `text`
    text_starts: Ints  # the Matcher's `starts`


def graph_of(problem: Problem, words_for: Callable[[Span], Ints]) -> Graph:
    """Return the graph of a row, in which each span has the words that `words_for` gives it."""
    matcher = problem.matcher
    padded = problem.pattern + BLANK
    # Group 0 is the step with no word. It passes a blank, or a lone letter and the blank after it.
    groups = [np.array([NO_WORD])]
    tiles = [np.zeros((1, 0), np.uint8)]
    spans = []
    for cell, symbol in enumerate(padded):
        if symbol == BLANK:
            spans.append((cell, cell + 1, 0))
        elif padded[cell + 1] == BLANK and cell not in problem.must_cover:
            spans.append((cell, cell + 2, 0))
    for span in problem.spans:
        if len(words := words_for(span)):
            spans += [(start, start + len(span.cells) + 1, len(groups)) for start in span.starts]
            blanks = np.flatnonzero([problem.has_tiles and cell == BLANK for cell in span.cells])
            groups.append(words)
            tiles.append(matcher.text[matcher.starts[words, None] + blanks])

    words = np.concatenate(groups)
    sizes = [*map(len, groups)]
    tile_starts = starts_of(np.repeat([block.shape[1] for block in tiles], sizes))
    candidates = np.zeros(len(words), CANDIDATE)
    candidates["word"] = words
    candidates["value"][1:] = problem.units(matcher.points[words[1:]])
    candidates["first_tile"] = tile_starts[:-1]
    candidates["end_tile"] = tile_starts[1:]
    if problem.no_repeats:
        candidates["once"][1:] = len(problem.tile_counts) + words[1:]
    return Graph(
        spans=np.array(sorted(spans)),
        firsts=starts_of(sizes),
        candidates=candidates,
        tiles=np.concatenate(tiles, axis=None),
        text=matcher.text,
        text_starts=matcher.starts,
    )


def starts_of(sizes: Ints | list[int]) -> Ints:
    """Return where runs of these sizes begin if they lie end to end, and where the last ends."""
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def groups_of(graph: Graph) -> Ints:
    """Return the group of each candidate."""
    return np.repeat(np.arange(len(graph.firsts) - 1), np.diff(graph.firsts))


def part_of(graph: Graph, spans: Ints, is_chosen: NDArray[np.bool]) -> Graph:
    """Return the part of a graph that has only these spans, and only the chosen candidates.

    A candidate that is left with no span goes too, and so does a span that has no candidate.
    """
    groups = groups_of(graph)
    count = len(graph.firsts)
    is_chosen = is_chosen & (np.bincount(spans[:, GROUP], minlength=count) > 0)[groups]
    sizes = np.bincount(groups[is_chosen], minlength=count)
    spans = spans[sizes[spans[:, GROUP]] > 0]
    spans[:, GROUP] = (np.cumsum(sizes > 0) - 1)[spans[:, GROUP]]
    candidates = graph.candidates.compress(is_chosen)
    return Graph(spans, starts_of(sizes[sizes > 0]), candidates, *graph[3:])


# The prices


class DpTable(NamedTuple):
    """What dynamic programming finds at one set of prices."""

    rest: Ints  # [cell] -> the highest net value of the row from there on
    best_span: Ints  # [cell] -> the span with which that begins
    best_value: Ints  # [group] -> the highest net value of its candidates
    best_candidate: Ints  # [group] -> the candidate that has it


class _Descent(NamedTuple):
    """The state of the subgradient method. It outlasts a pause of the kernel."""

    supply: Ints  # [resource] -> how many there are
    forfeits: Ints  # [letter] -> what a `?` tile loses by standing for it
    trial: Ints  # the prices that are being tried
    unrounded: Floats  # the same, as the steps have moved them
    slope: Floats  # how the bound changes with each price: the subgradient
    direction: Floats  # that of the last step
    progress: Ints  # the number of steps taken, and the lowest bound so far


class Relaxation:
    """A graph with prices, and the bound that they give.

    If the graph is a part of the graph of `within`, it begins with the prices that were found
    there. The graph is changed in place, so no other relaxation may have it.

    Attributes:
        bound: No legal fill in the graph has more units. It is IMPOSSIBLE if there is no path.
        prices: The price of each resource.
        words: The word whose one use each resource is. Tiles count back from -1, which is `?`.
        table: What DP finds at these prices.
    """

    def __init__(self, graph: Graph, problem: Problem, within: "Relaxation | None" = None) -> None:
        self.graph = graph
        self.problem = problem
        # Only the words that are in the graph stay resources, so the resources are numbered anew.
        tiles = problem.tile_counts
        once = graph.candidates["once"]
        is_kept = np.arange(once.max(initial=len(tiles)) + 1) < len(tiles)
        is_kept[once] = True
        once[:] = (np.cumsum(is_kept) - 1)[once]
        self._old_numbers = kept = np.flatnonzero(is_kept)
        self.prices: Ints = within.prices[kept] if within else ints(len(kept))
        self.words: Ints = within.words[kept] if within else kept - len(tiles)
        self._supply = np.append(tiles, np.ones(len(kept) - len(tiles), np.int64))
        self.table = DpTable(*ints(2, len(problem.pattern) + 2), *ints(2, len(graph.firsts) - 1))
        self.evaluate()

    def evaluate(self) -> None:
        """Work out the bound and the table at the present prices."""
        self.improve(0, 0)

    def improve(
        self, steps: int, target: int, floor: int = IMPOSSIBLE, tallies: Ints = _NO_TALLIES
    ) -> bool:
        """Take so many subgradient `steps` towards a `target` for the bound. Keep the best prices.

        It stops early if the bound reaches the target or falls below `floor`. `tallies`, if given,
        counts how often DP's fills have each symbol in each cell. Returns False if it gave up,
        because the graph is large and the time is over.
        """
        self.problem.check_the_time()
        graph, prices = self.graph, self.prices
        descent = _Descent(
            supply=self._supply,
            forfeits=self.problem.forfeit_units,
            trial=prices.copy(),
            unrounded=prices.astype(float),
            slope=np.zeros(len(prices)),
            direction=np.zeros(len(prices)),
            progress=np.array([0, -IMPOSSIBLE]),
        )
        work_of_a_step = 8 * (len(graph.candidates) + len(prices)) + 4 * len(graph.spans) + 1
        stops = steps, target, floor, 1 + KERNEL_WORK // work_of_a_step
        while not _improve_prices(graph, descent, prices, self.table, stops, tallies):
            if not self.problem.seconds_left:
                self.evaluate()
                return False
        self.bound = int(descent.progress[1])
        vars(self).pop("_reduced_costs", None)  # Any that were worked out are now stale.
        return True

    def descend(self, gap: float, floor: int) -> None:
        """Lower the bound by aiming a `gap` below it again and again, until it passes `floor`.

        The gap widens when the target is reached, and narrows when the bound hardly moves. Once
        the gap is too small to matter, the prices are as good as they will get.
        """
        for _ in range(200):
            before = self.bound
            if not self.improve(STEPS, before - int(gap), floor):
                return
            gain = before - self.bound
            if gain < gap / 8:
                gap *= 0.6
            elif gain >= gap:
                gap *= 1.3
            if gap < self.problem.point / 8 or self.bound < floor:
                return

    def generate_columns(self, gap: float, floor: int, count: int) -> float:
        """Do one round of column generation: `descend` on a core of `count` words.

        Returns how much the other words add to the bound at the core's prices, which is the `gap`
        for the next round. It returns 0 if another round would not be worth its time.
        """
        if len(self.graph.candidates) <= count * 3 // 2:
            self.descend(gap, floor)
            return 0
        core, _ = self.core(count, IMPOSSIBLE)
        core.descend(gap, floor)
        old_bound = self.bound
        old_prices = self.prices
        self.prices = ints(len(old_prices))
        self.prices[core._old_numbers] = core.prices
        self.evaluate()
        gap = self.bound - core.bound
        if gap and self.bound > old_bound:  # The core lacked so much that its prices are worse.
            self.prices = old_prices
            self.improve(STEPS // 2, core.bound, floor)
        return gap if gap > self.problem.point / 4 and self.bound >= floor else 0

    def sample_nearby(self) -> tuple["Relaxation", Floats]:
        """Try prices near these. Return a copy with the best of them, and the *shares*.

        The shares tell, for each blank cell and each symbol, how many of DP's fills at those prices
        had that symbol there. They are an estimate of the linear relaxation's solution. For a
        given letter, and for the node at the end of the graph, they are 0.
        """
        problem = self.problem
        nearby = copy(self)
        nearby.prices = self.prices.copy()
        nearby.table = DpTable(*map(np.copy, self.table))
        tallies = ints(len(self.table.rest), len(problem.tile_counts))
        nearby.improve(100, self.bound - problem.point, tallies=tallies)
        tallies[[cell for cell, symbol in enumerate(problem.pattern) if symbol != BLANK]] = 0
        fills = tallies[-2, -1]  # Every fill has a blank after the row's last cell.
        return nearby, tallies / max(1, fills)

    @cached_property
    def _reduced_costs(self) -> tuple[Ints, Ints]:
        """The reduced cost of each span, and that of each candidate."""
        costs = ints(len(self.graph.spans)), ints(len(self.graph.candidates))
        _find_reduced_costs(self.graph, self.prices, self.table, *costs)
        return costs

    def core(self, count: int, floor: int) -> tuple["Relaxation", int | None]:
        """Return the steps that can be part of a fill that reaches `floor`, as a new relaxation.

        If those have more than `count` candidates, only about that many of the best are kept.
        The second result is then a bound on the fills that need a step which was left out. It is
        None if no such fill can reach `floor`. Steps with no word stay, so that there is a path.
        """
        graph = self.graph
        span_costs, word_costs = self._reduced_costs
        most_kept = most_useful = min(self.bound - floor, -IMPOSSIBLE // 2)
        if count < len(word_costs):
            most_kept = min(most_kept, int(np.partition(word_costs, count)[count]))
        is_wordless = graph.candidates["word"] == NO_WORD
        keeps_span = (span_costs <= most_kept) | is_wordless[graph.firsts[graph.spans[:, GROUP]]]
        keeps_word = (word_costs <= most_kept) | is_wordless
        core = Relaxation(part_of(graph, graph.spans[keeps_span], keeps_word), self.problem, self)
        left_out = np.append(span_costs[~keeps_span], word_costs[~keeps_word])
        least = int(left_out.min(initial=-IMPOSSIBLE))
        return core, self.bound - least if least <= most_useful else None


# The kernels


@helper
def net_value(graph: Graph, prices: Ints, candidate: Any) -> int:
    """Return a candidate's value, less the prices of what it uses."""
    value = candidate.value - (prices[at(candidate.once)] if candidate.once else 0)
    for tile in range(candidate.first_tile, candidate.end_tile):
        value -= prices[graph.tiles[at(tile)]]
    return int(value)


@routine
def _fill_table(graph: Graph, prices: Ints, table: DpTable) -> int:
    """Work out the plain recurrence at these prices, from right to left. Return its optimum."""
    rest, best_span, best_value, best_candidate = table
    rest[:] = IMPOSSIBLE
    rest[-1] = 0
    best_candidate[:] = -1  # A group is searched when its first span is met.
    for span in range(len(graph.spans) - 1, -1, -1):
        start, end, group = graph.spans[span]
        if best_candidate[group] < 0:
            highest = best = IMPOSSIBLE
            for number in range(graph.firsts[group], graph.firsts[group + 1]):
                value = net_value(graph, prices, graph.candidates[at(number)])
                if value > highest:
                    highest = value
                    best = number
            best_value[group] = highest
            best_candidate[group] = best
        if rest[end] != IMPOSSIBLE and best_value[group] + rest[end] > rest[start]:
            rest[start] = best_value[group] + rest[end]
            best_span[start] = span
    return int(rest[0])


@helper
def _bound_and_slope(graph: Graph, descent: _Descent, table: DpTable, tallies: Ints) -> int:
    """Return the bound at the trial prices, and set its slope: the supply less what DP uses."""
    supply, forfeits, prices, slope = descent.supply, descent.forfeits, descent.trial, descent.slope
    wild = len(forfeits)  # This is the resource of the `?` tiles, and the symbol of a blank too.
    # A `?` tile has no price of its own. It is priced as the letter for which it gains the most.
    stands_for = wild
    prices[wild] = 0
    for letter in range(wild):
        if prices[letter] - forfeits[letter] > prices[wild]:
            stands_for = letter
            prices[wild] = prices[letter] - forfeits[letter]

    bound = _fill_table(graph, prices, table)
    if bound == IMPOSSIBLE:
        return bound
    for resource in range(len(supply)):
        bound += supply[resource] * prices[resource]
        slope[resource] = supply[resource]
    slope[stands_for] += supply[wild]
    slope[wild] = 0

    cell = 0
    while cell < len(table.rest) - 1:  # Follow DP's best fill, and count what it uses.
        _, end, group = graph.spans[table.best_span[cell]]
        chosen = graph.candidates[table.best_candidate[group]]
        if chosen.once:
            slope[chosen.once] -= 1
        for tile in graph.tiles[chosen.first_tile : chosen.end_tile]:
            slope[tile] -= 1
        if len(tallies):
            tallies[end - 1, wild] += 1
            if chosen.word != NO_WORD:
                for n in range(end - 1 - cell):
                    tallies[cell + n, graph.text[graph.text_starts[chosen.word] + n]] += 1
        cell = end
    return bound


@kernel
def _improve_prices(
    graph: Graph,
    descent: _Descent,
    prices: Ints,
    table: DpTable,
    stops: tuple[int, ...],
    tallies: Ints,
) -> bool:
    """Do the work of `Relaxation.improve`. Return False if it has only paused.

    Each step has Polyak's length, which would reach the target if the slope stayed as it is. Where
    a step would turn back on the last one, it is deflected, so that the prices do not zigzag.
    """
    _, _, trial, unrounded, slope, direction, progress = descent
    steps, target, floor, steps_between_pauses = stops
    first, lowest = progress
    resources = range(len(prices))
    last_norm = 0.0
    for move in direction:
        last_norm += move**2
    for step in range(first, steps + 1):
        if step == first + steps_between_pauses:
            progress[0] = step
            return False
        bound = _bound_and_slope(graph, descent, table, tallies)
        if bound < lowest:
            progress[1] = lowest = bound
            for resource in resources:
                prices[resource] = trial[resource]
        if bound < floor or bound <= target or step == steps:
            break

        overlap = norm = 0.0
        for resource in resources:
            if unrounded[resource] <= 0:  # No price may fall below zero.
                slope[resource] = min(0, slope[resource])
            overlap += slope[resource] * direction[resource]
        deflection = -overlap / last_norm if overlap < 0 else 0.0
        for resource in resources:
            move = slope[resource] + deflection * direction[resource]
            direction[resource] = min(0, move) if unrounded[resource] <= 0 else move
            norm += direction[resource] ** 2
        if norm < 1e-9:
            break
        for resource in resources:
            moved = unrounded[resource] - (bound - target) / norm * direction[resource]
            unrounded[resource] = min(max(0, moved), HIGHEST_PRICE)
            trial[resource] = int(unrounded[resource] + 0.5)
        last_norm = norm
    if bound != lowest:  # The table must be that of the prices which are kept.
        _fill_table(graph, prices, table)
    return True


@kernel
def _find_reduced_costs(
    graph: Graph, prices: Ints, table: DpTable, span_costs: Ints, word_costs: Ints
) -> None:
    """Fill in the reduced costs, by working out the recurrence from the left too.

    The best fill through a span is then the best way to its start, the span, and the best rest.
    """
    # Nothing needs the table's best spans and candidates now, so their arrays are used again.
    rest, before, best_value, group_costs = table
    before[:] = IMPOSSIBLE
    before[0] = 0
    group_costs[:] = span_costs[:] = -IMPOSSIBLE
    for span in range(len(graph.spans)):
        start, end, group = graph.spans[span]
        if before[start] != IMPOSSIBLE and rest[end] != IMPOSSIBLE:
            through = before[start] + best_value[group]
            before[end] = max(before[end], through)
            span_costs[span] = rest[0] - through - rest[end]
            group_costs[group] = min(group_costs[group], span_costs[span])
    for group in range(len(group_costs)):
        for number in range(graph.firsts[group], graph.firsts[group + 1]):
            below = best_value[group] - net_value(graph, prices, graph.candidates[number])
            word_costs[number] = min(group_costs[group] + below, -IMPOSSIBLE)
