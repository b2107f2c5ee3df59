"""Rows of blanks, in which words can stand in any order: only their lengths need add up.

Splitting by cells would meet each set of words in every order. So with limited tiles, sets are
tried depth first, the longest word first, and each is met once. A set is bounded by its score, plus
the price of the tiles left, plus the most that the cells left can hold at those prices. There are
several *vectors* of prices, and the least bound counts.

For example, there are 9 cells and one z, which costs 16. After quiz (38), 4 cells are left, and no
word of up to 4 letters is worth more than 22 at that price. So no set with quiz can beat 60.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    Ints32,
    Records,
    at,
    ints,
    read,
    record,
    shortage,
)
from rowsolver.machine.jit import helper, kernel
from rowsolver.patterns import BLANK
from rowsolver.side_rules.matcher import Span
from rowsolver.side_rules.prices import IMPOSSIBLE, Relaxation
from rowsolver.side_rules.problem import Problem

VECTORS = 8
COUNTS = 32  # of letters, that one instruction compares
FOUND, PAUSED, FINISHED = range(3)
_WORK = 5_000_000  # between looks at the clock: about a fiftieth of a second
_FIRST_TURNS = 10

FRAME = record(
    "length next stop "  # It is trying the words of this length, from `next` up to `stop`.
    "room tiles wilds "  # what is left: cells, tiles in all, and `?` tiles
    "score word"  # of the set so far, and the word that was last added to it
)


def solve_knapsack(problem: Problem) -> None:
    """Solve a row of blanks with no repeats and no limit on tiles.

    Each length gives its few best words, so this is a knapsack: `totals` has the most for each
    room.
    """
    room, points = len(problem.pattern) + 1, problem.matcher.points
    totals, choices = np.zeros(room + 1, points.dtype), []
    for length in problem.matcher.by_length:
        words, before, taken = _words_of(problem, length), totals.copy(), ints(room + 1)
        for count, gain in enumerate(accumulate(points[words]), 1):
            problem.check_the_time()
            width = count * (length + 1)
            is_better = before[:-width] + gain > totals[width:]
            totals[width:][is_better] = before[:-width][is_better] + gain
            taken[width:][is_better] = count
        choices.append((length, words, taken))
    chosen: list[int] = []
    for length, words, taken in reversed(choices):
        chosen.extend(words[: taken[room]])
        room -= taken[room] * (length + 1)
    _offer(problem, chosen)
    problem.limit()


def usable_room(problem: Problem) -> int:
    """Return how many cells the tiles can take, with a blank after each word."""
    tiles = problem.supply.total()
    return min(len(problem.pattern) + 1, tiles + tiles // problem.vocabulary.rules.minlen)


def solve_blanks(problem: Problem, root: Callable[[], Relaxation]) -> Iterator[None]:
    """Solve a row of blanks with limited tiles. It yields wherever other work can be done.

    The letters' own values are often good prices, so they are tried before any are sought.
    """
    search, values = _WordSets(problem), problem.forfeit_units.clip(0)
    vectors = [0 * values, values, (values - problem.point).clip(0), values // 2]
    search.set_prices(vectors)
    if (yield from search.run(problem.to_beat, _FIRST_TURNS)):
        problem.limit()
    elif problem.seconds_left:
        prices = root().prices[: len(values)]
        search.set_prices([*vectors, prices, (prices + values) // 2, np.minimum(prices, values)])
    while not problem.is_proved and problem.bound is not None and problem.seconds_left:
        gap = problem.bound - (
            problem.points or 0
        )  # Ruling out a high total is quick, so halve this.
        aim = problem.bound - (gap // 2 if gap > max(1, problem.bound // 100) else gap)
        if (yield from search.run(problem.units(aim + 1), math.inf)):
            problem.limit(aim)


def _words_of(problem: Problem, length: int) -> Ints:
    return problem.fitting(Span(BLANK * length, [], -1))


def _offer(problem: Problem, words: Iterable[int]) -> None:
    row = BLANK.join(problem.matcher.words[word] for word in words)
    problem.offer(row.ljust(len(problem.pattern), BLANK))


class _Words(NamedTuple):
    """The words that there are tiles for, the longest first."""

    counts: Bytes  # [width * word + letter]
    values: Ints
    nets: Ints  # [word, vector] -> its value, less the price of its letters
    firsts: Ints  # [length] -> its first word
    tops: Ints  # [length, vector] -> the best net value
    most: Ints  # [longest length, room, tiles, vector] -> the best net value of a set
    wild_losses: Ints  # [letter, vector] -> what a bound loses if a `?` stands for it
    forfeits: Ints
    width: int  # room for the counts of all letters: COUNTS, or twice that
    no_repeats: int


class _Stack(NamedTuple):
    """The set of words being tried. Each depth has one word more."""

    frames: Records
    tiles: Bytes  # [width * depth + letter] -> how many are left
    assets: Ints  # [depth, vector] -> the score, plus the price of the tiles left
    lists: Ints32  # [depth, firsts[length] + n] -> the words that are still worth trying
    sizes: Ints  # [depth, length] -> how many those are; -1 until they are needed


class _WordSets:
    """The search over sets of words."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._room = problem, usable_room(problem)
        self._tiles, letters = min(self._room, int(problem.tile_counts.sum())), len(problem.letters)
        lengths = [n for n in problem.matcher.by_length if n < self._room and n <= self._tiles]
        limit = max(lengths, default=0) + 1
        groups = [_words_of(problem, n) if n in lengths else ints(0) for n in range(limit)]
        self._numbers, self._sizes = np.concatenate(groups[::-1]), np.array([*map(len, groups)])
        counts = np.pad(
            problem.matcher.letter_counts[self._numbers], ((0, 0), (0, -letters % COUNTS))
        )
        self._words = _Words(
            counts=counts.view(np.uint8).ravel(),
            values=problem.units(problem.matcher.points[self._numbers]).astype(np.int64),
            nets=ints(len(counts), VECTORS),
            firsts=len(counts) - np.cumsum(self._sizes),
            tops=ints(limit, VECTORS),
            most=ints(limit, self._room + 1, self._tiles + 1, VECTORS),
            wild_losses=ints(letters, VECTORS),
            forfeits=problem.forfeit_units,
            width=counts.shape[1],
            no_repeats=int(problem.no_repeats),
        )

    def set_prices(self, vectors: list[Ints]) -> None:
        """Work out all that the bounds need. `most` is a knapsack, in room and in tiles."""
        words, prices = self._words, np.column_stack((VECTORS * vectors)[:VECTORS])
        gains = prices - words.forfeits[:, None]
        wild = gains.max(axis=0, initial=0)
        words.wild_losses[:] = wild - gains
        self._assets = self._problem.tile_counts @ np.vstack([prices, wild])
        _price_words(words, prices)
        for length in range(1, len(self._sizes)):
            self._problem.check_the_time()
            nets, most = (
                words.nets[words.firsts[length] : words.firsts[length - 1]],
                words.most[length],
            )
            words.tops[length], most[:] = (
                nets.max(axis=0, initial=IMPOSSIBLE),
                words.most[length - 1],
            )
            for room in range(length + 1, self._room + 1):
                with_one = most[room - length - 1, :-length] + words.tops[length]
                np.maximum(most[room, length:], with_one, out=most[room, length:])

    def run(self, floor: int, turns: float) -> Generator[None, None, bool]:
        """Offer each better set that reaches `floor`. Return whether `turns` sufficed for all."""
        problem, words = self._problem, self._words
        depths = self._room // (problem.vocabulary.rules.minlen + 1) + 2
        stack = _Stack(
            frames=np.zeros(depths, FRAME),
            tiles=np.zeros(depths * words.width, np.uint8),
            assets=np.tile(self._assets, (depths, 1)),
            lists=np.empty((depths, len(words.values)), np.int32),
            sizes=np.tile(self._sizes, (depths, 1)),
        )
        *letters, wilds = problem.tile_counts.clip(0, 255)
        stack.frames[0] = len(self._sizes), 0, 0, self._room, self._tiles, wilds, 0, 0
        stack.tiles[: len(letters)], stack.lists[0] = letters, np.arange(len(words.values))
        spent, depth = 0.0, 0  # The first turn is taken however short the time is.
        while spent < 1 or (spent < turns and problem.seconds_left):
            state, depth = _search(words, stack, depth, max(floor, problem.to_beat), _WORK)
            if state == FINISHED:
                return True
            if state == FOUND:
                _offer(problem, self._numbers[stack.frames["word"][1 : depth + 1]])
            spent += 1 if state == PAUSED else 1 / 500
            yield
        return False


@kernel
def _price_words(words: _Words, prices: Ints) -> None:
    for word in range(len(words.values)):
        words.nets[word] = words.values[word]
        for letter in range(len(prices)):
            count = read(words.counts, words.width * word + letter)
            for k in range(VECTORS):
                words.nets[word, k] -= count * prices[letter, k]


@helper
def _bound(words: _Words, stack: _Stack, depth: int, nets: Ints, length: int) -> int:
    """Bound a frame's sets that go on with a word of this length and these net values.

    A length of -1 stands for going on with any word, or none.
    """
    frame, assets, least = stack.frames[depth], stack.assets[depth], -IMPOSSIBLE
    most = words.most[frame.length, frame.room - length - 1, frame.tiles - max(0, length)]
    for k in range(VECTORS):
        least = min(least, assets[k] + nets[k] + most[k])
    return least


@helper
def _list_words(words: _Words, stack: _Stack, depth: int, length: int, floor: int) -> int:
    """Sift the words of a length at each depth down to this one. Return the work done."""
    known, first, work, width = depth, words.firsts[length], 0, words.width
    while stack.sizes[known, length] < 0:
        known -= 1
    for level in range(known + 1, depth + 1):
        frame, size, count = stack.frames[level], 0, stack.sizes[level - 1, length]
        wilds, earliest = frame.wilds, frame.word + words.no_repeats
        for word in stack.lists[level - 1, first : first + count]:
            short = shortage(words.counts, width * word, stack.tiles, width * level)
            if width > COUNTS:
                short += shortage(
                    words.counts, width * word + COUNTS, stack.tiles, width * level + COUNTS
                )
            if short <= wilds and word >= earliest:
                stack.lists[level, at(first + size)] = word
                size += int(_bound(words, stack, level, words.nets[at(word)], length) >= floor)
        stack.sizes[level, length], work = size, work + count
    return work


@helper
def _push(words: _Words, stack: _Stack, depth: int, word: int) -> None:
    """Add a word to the set at this depth."""
    frame, new, assets = stack.frames[depth], stack.frames[depth + 1], stack.assets[depth + 1]
    new.length, new.next, new.stop, new.word = frame.length + 1, 0, 0, word
    new.room, new.tiles = frame.room - frame.length - 1, frame.tiles - frame.length
    new.wilds, new.score = frame.wilds, frame.score + words.values[word]
    for k in range(VECTORS):
        assets[k] = stack.assets[depth, k] + words.nets[word, k]
    for letter in range(len(words.forfeits)):
        place = words.width * depth + letter
        left = read(stack.tiles, place) - read(words.counts, words.width * word + letter)
        stack.tiles[at(place + words.width)] = max(0, left)
        if left < 0:
            new.wilds, new.score = new.wilds + left, new.score + left * words.forfeits[letter]
            for k in range(VECTORS):
                assets[k] += left * words.wild_losses[letter, k]
    stack.sizes[depth + 1] = -1


@kernel
def _search(words: _Words, stack: _Stack, depth: int, floor: int, work: int) -> tuple[int, int]:
    """Go on until the stack holds a set that reaches `floor`, or so much work is done.

    Returns why it stopped, and at what depth.
    """
    while work > 0:
        frame, work = stack.frames[depth], work - 1
        if frame.next < frame.stop:
            word = stack.lists[depth, frame.next]
            frame.next += 1
            if _bound(words, stack, depth, words.nets[word], frame.length) >= floor:
                _push(words, stack, depth, word)
                depth, work = depth + 1, work - 20
                if stack.frames[depth].score >= floor:
                    return FOUND, depth
            continue
        length = frame.length = min(frame.length - 1, frame.room - 1, frame.tiles)
        if length < 1 or _bound(words, stack, depth, words.tops[0], -1) < floor:
            if not depth:
                return FINISHED, depth
            depth -= 1
        elif _bound(words, stack, depth, words.tops[length], length) >= floor:
            work -= _list_words(words, stack, depth, length, floor)
            frame.next = words.firsts[length]
            frame.stop = frame.next + stack.sizes[depth, length]
    return PAUSED, depth
