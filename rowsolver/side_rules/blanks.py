"""Rows of blanks, in which words can stand in any order: only their lengths need add up.

Branching on cells would meet each set of words in every order, so such rows have two searches of
their own. If the only rule is that words may not repeat, the row is a knapsack problem.

With limited tiles, sets of words are tried depth first, the longest word first, so that each set is
met once. A set is bounded by its score, plus the price of the tiles left, plus the most that the
cells left can hold at those prices. There are several *vectors* of prices, each with a price for
every letter, and the lowest of their bounds counts.

For example, there are 9 cells and one z, which costs 16. After quiz (38), 4 cells are left, and no
word of up to 4 letters is worth more than 22 at that price. So no set with quiz can beat 60.

*Room* counts cells, with the blank after each word. So a row of 9 cells has a room of 10.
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
from rowsolver.side_rules.prices import IMPOSSIBLE, Relaxation
from rowsolver.side_rules.problem import Problem, Span

VECTORS = 8  # There are this many vectors of prices.
COUNTS = 32  # One instruction compares the counts of this many letters.
FOUND, PAUSED, FINISHED = range(3)  # These are the reasons for which the kernel returns.
_TURN_WORK = 5_000_000  # The kernel pauses after this much work, or about 0.02 s. That is a turn.
_FIRST_TURNS = 10  # The search has this many turns before better prices are sought.

FRAME = record(
    "length next stop "  # It is trying the words of this length, from `next` up to `stop`.
    "room tiles wilds "  # This is what is left: cells, tiles in all, and `?` tiles.
    "score word"  # These are the set's score, and the word that was last added to it.
)


def solve_knapsack(problem: Problem) -> None:
    """Solve a row of blanks with no repeats and no limit on tiles.

    Of each length it is best to take the few best words, so all that is to be chosen is how many.
    """
    points = problem.matcher.points
    room = len(problem.pattern) + 1
    totals = np.zeros(room + 1, points.dtype)  # [room] -> the best total of the lengths so far
    choices = []
    for length in problem.matcher.by_length:
        words = _words_of(problem, length)
        before = totals.copy()
        taken = ints(room + 1)  # [room] -> how many words of this length its best total has
        for count, gain in enumerate(accumulate(points[words]), 1):
            problem.check_the_time()
            width = count * (length + 1)
            with_these = before[:-width] + gain
            taken[width:][with_these > totals[width:]] = count
            totals[width:] = np.maximum(totals[width:], with_these)
        choices.append((length, words, taken))

    chosen: list[int] = []
    for length, words, taken in reversed(choices):
        chosen.extend(words[: taken[room]])
        room -= taken[room] * (length + 1)
    _offer(problem, chosen)
    problem.limit()


def usable_room(problem: Problem) -> int:
    """Return how much of the row's room the tiles can fill."""
    tiles = problem.supply.total()
    return min(len(problem.pattern) + 1, tiles + tiles // problem.vocabulary.rules.minlen)


def solve_blanks(problem: Problem, root: Callable[[], Relaxation]) -> Iterator[None]:
    """Solve a row of blanks with limited tiles. It yields wherever other work can be done.

    `root` returns the row with good prices. That takes time, and the letters' own values are often
    good enough, so those are tried first.
    """
    search = _WordSets(problem)
    values = problem.forfeit_units.clip(0)
    vectors = [0 * values, values, (values - problem.point).clip(0), values // 2]
    search.set_prices(vectors)
    if (yield from search.run(problem.to_beat, _FIRST_TURNS)):
        problem.limit()
    elif problem.seconds_left:
        prices = root().prices[: len(values)]
        search.set_prices([*vectors, prices, (prices + values) // 2, np.minimum(prices, values)])
    while not problem.is_proved and problem.bound is not None and problem.seconds_left:
        # Ruling out a high total is quick. So while the gap is wide, search only its upper half.
        gap = problem.bound - (problem.points or 0)
        if gap > max(1, problem.bound // 100):
            gap //= 2
        new_bound = problem.bound - gap
        if (yield from search.run(problem.units(new_bound + 1), math.inf)):
            problem.limit(new_bound)


def _words_of(problem: Problem, length: int) -> Ints:
    """Return the words of one length that can be part of a best fill, the best first."""
    return problem.fitting(Span(BLANK * length, [], -1))


def _offer(problem: Problem, words: Iterable[int]) -> None:
    """Offer the problem the row that has these words side by side, from the left."""
    row = BLANK.join(problem.matcher.words[word] for word in words)
    problem.offer(row.ljust(len(problem.pattern), BLANK))


class _Words(NamedTuple):
    """The words that there are tiles for, the longest first, and the tables for the bounds."""

    counts: Bytes  # [width * word + letter] -> how often the word has the letter
    values: Ints  # [word] -> its score
    nets: Ints  # [word, vector] -> its score, less the price of its letters
    firsts: Ints  # [length] -> its first word
    best_word: Ints  # [length, vector] -> the highest net value of a word
    best_set: Ints  # [longest length, room, tiles, vector] -> the highest net value of a set
    wild_losses: Ints  # [letter, vector] -> what a bound loses if a `?` stands for the letter
    forfeits: Ints  # [letter] -> what the score loses then
    width: int  # room for the counts of all letters: COUNTS, or twice that
    no_repeats: int  # 1 or 0


class _Stack(NamedTuple):
    """The set of words that is being tried. Each depth has one word more than the one before."""

    frames: Records  # [depth]
    tiles: Bytes  # [width * depth + letter] -> how many are left
    worth: Ints  # [depth, vector] -> the set's score, plus the price of the tiles left
    lists: Ints32  # [depth, firsts[length] + n] -> the words that are still worth trying
    sizes: Ints  # [depth, length] -> how many those are, or -1 until they are needed


class _WordSets:
    """The depth-first search over sets of words. Call `set_prices`, and then `run`."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._room = usable_room(problem)
        self._tiles = min(self._room, int(problem.tile_counts.sum()))
        lengths = [n for n in problem.matcher.by_length if n < self._room and n <= self._tiles]
        end = max(lengths, default=0) + 1
        groups = [_words_of(problem, n) if n in lengths else ints(0) for n in range(end)]
        self._sizes = np.array([*map(len, groups)])  # [length] -> how many words it has
        self._numbers = np.concatenate(groups[::-1])  # [word] -> its number in the Matcher

        letters = len(problem.letters)
        padding = (0, 0), (0, -letters % COUNTS)
        counts = np.pad(problem.matcher.letter_counts[self._numbers], padding)
        self._words = _Words(
            counts=counts.view(np.uint8).ravel(),
            values=problem.units(problem.matcher.points[self._numbers]).astype(np.int64),
            nets=ints(len(counts), VECTORS),
            firsts=len(counts) - np.cumsum(self._sizes),
            best_word=ints(end, VECTORS),
            best_set=ints(end, self._room + 1, self._tiles + 1, VECTORS),
            wild_losses=ints(letters, VECTORS),
            forfeits=problem.forfeit_units,
            width=counts.shape[1],
            no_repeats=int(problem.no_repeats),
        )

    def set_prices(self, vectors: list[Ints]) -> None:
        """Fill the tables for the bounds at these prices. Too few vectors are simply repeated."""
        words = self._words
        prices = np.column_stack((VECTORS * vectors)[:VECTORS])
        # A `?` tile is priced as the letter for which it gains the most.
        gains = prices - words.forfeits[:, None]
        wild_prices = gains.max(axis=0, initial=0)
        words.wild_losses[:] = wild_prices - gains
        self._price_of_all = self._problem.tile_counts @ np.vstack([prices, wild_prices])
        _price_words(words, prices)
        # The best sets are a knapsack problem with two limits: the room, and the number of tiles.
        for length in range(1, len(self._sizes)):
            self._problem.check_the_time()
            nets = words.nets[words.firsts[length] : words.firsts[length - 1]]
            words.best_word[length] = nets.max(axis=0, initial=IMPOSSIBLE)
            best = words.best_set[length]
            best[:] = words.best_set[length - 1]
            for room in range(length + 1, self._room + 1):
                with_one_more = best[room - length - 1, :-length] + words.best_word[length]
                np.maximum(best[room, length:], with_one_more, out=best[room, length:])

    def run(self, floor: int, turns: float) -> Generator[None, None, bool]:
        """Offer the problem each better set that reaches `floor`, and yield after each turn.

        Returns True if the search is complete, and False if the `turns` or the time ran out.
        """
        problem = self._problem
        words = self._words
        depths = self._room // (problem.vocabulary.rules.minlen + 1) + 2
        stack = _Stack(
            frames=np.zeros(depths, FRAME),
            tiles=np.zeros(depths * words.width, np.uint8),
            worth=np.tile(self._price_of_all, (depths, 1)),
            lists=np.empty((depths, len(words.values)), np.int32),
            sizes=np.tile(self._sizes, (depths, 1)),
        )
        # Depth 0 is the empty set. It has all the room, all the tiles, and every word to try.
        *letters, wilds = problem.tile_counts.clip(0, 255)
        stack.frames[0] = len(self._sizes), 0, 0, self._room, self._tiles, wilds, 0, 0
        stack.tiles[: len(letters)] = letters
        stack.lists[0] = np.arange(len(words.values))

        depth = 0
        spent = 0.0  # The first turn is taken however short the time is, so that there is a fill.
        while spent < 1 or (spent < turns and problem.seconds_left):
            state, depth = _search(words, stack, depth, max(floor, problem.to_beat), _TURN_WORK)
            if state == FINISHED:
                return True
            if state == FOUND:
                _offer(problem, self._numbers[stack.frames["word"][1 : depth + 1]])
            spent += 1 if state == PAUSED else 1 / 500
            yield
        return False


@kernel
def _price_words(words: _Words, prices: Ints) -> None:
    """Work out the net value of each word for each vector of prices."""
    for word in range(len(words.values)):
        words.nets[word] = words.values[word]
        for letter in range(len(prices)):
            count = read(words.counts, words.width * word + letter)
            for k in range(VECTORS):
                words.nets[word, k] -= count * prices[letter, k]


@helper
def _bound(words: _Words, stack: _Stack, depth: int, nets: Ints, length: int) -> int:
    """Return a bound on the sets that go on from this depth with a word of this length.

    `nets` has that word's net values. A length of -1 stands for going on with any word, or none.
    """
    frame = stack.frames[depth]
    worth = stack.worth[depth]
    rest = words.best_set[frame.length, frame.room - length - 1, frame.tiles - max(0, length)]
    lowest = -IMPOSSIBLE
    for k in range(VECTORS):
        lowest = min(lowest, worth[k] + nets[k] + rest[k])
    return lowest


@helper
def _list_words(words: _Words, stack: _Stack, depth: int, length: int, floor: int) -> int:
    """List the words of one length that are worth trying at this depth. Return the work done.

    A word is worth trying if there are tiles for it and its bound reaches `floor`. Each depth's
    list is sifted from that of the depth before, so any of those that are missing are made first.
    """
    first = words.firsts[length]
    width = words.width
    known = depth
    while stack.sizes[known, length] < 0:
        known -= 1
    work = 0
    for level in range(known + 1, depth + 1):
        frame = stack.frames[level]
        wilds = frame.wilds
        earliest = frame.word + words.no_repeats  # A set's words come in order, so it is met once.
        count = stack.sizes[level - 1, length]
        size = 0
        for word in stack.lists[level - 1, first : first + count]:
            short = shortage(words.counts, width * word, stack.tiles, width * level)
            if width > COUNTS:
                short += shortage(
                    words.counts, width * word + COUNTS, stack.tiles, width * level + COUNTS
                )
            if short <= wilds and word >= earliest:
                # The word is written in any case, and kept by counting it. That saves a branch.
                stack.lists[level, at(first + size)] = word
                size += int(_bound(words, stack, level, words.nets[at(word)], length) >= floor)
        stack.sizes[level, length] = size
        work += count
    return work


@helper
def _push(words: _Words, stack: _Stack, depth: int, word: int) -> None:
    """Make the next depth's set, by adding a word to the set at this depth."""
    frame = stack.frames[depth]
    new = stack.frames[depth + 1]
    new.word = word
    new.length = frame.length + 1  # The search goes on to the next lower length, which is this one.
    new.next = new.stop = 0
    new.room = frame.room - frame.length - 1
    new.tiles = frame.tiles - frame.length
    new.wilds = frame.wilds
    new.score = frame.score + words.values[word]
    worth = stack.worth[depth + 1]
    for k in range(VECTORS):
        worth[k] = stack.worth[depth, k] + words.nets[word, k]
    for letter in range(len(words.forfeits)):
        place = words.width * depth + letter
        left = read(stack.tiles, place) - read(words.counts, words.width * word + letter)
        stack.tiles[at(place + words.width)] = max(0, left)
        if left < 0:  # So many `?` tiles have to stand in.
            new.wilds += left
            new.score += left * words.forfeits[letter]
            for k in range(VECTORS):
                worth[k] += left * words.wild_losses[letter, k]
    stack.sizes[depth + 1] = -1


@kernel
def _search(words: _Words, stack: _Stack, depth: int, floor: int, work: int) -> tuple[int, int]:
    """Go on until the stack holds a set that reaches `floor`, or so much `work` is done.

    Returns why it stopped, and at what depth.
    """
    while work > 0:
        work -= 1
        frame = stack.frames[depth]
        if frame.next < frame.stop:  # Try the next word of this length.
            word = stack.lists[depth, frame.next]
            frame.next += 1
            if _bound(words, stack, depth, words.nets[word], frame.length) >= floor:
                _push(words, stack, depth, word)
                depth += 1
                work -= 20
                if stack.frames[depth].score >= floor:
                    return FOUND, depth
            continue
        # Go on to shorter words, or go back if those cannot reach the floor.
        length = frame.length = min(frame.length - 1, frame.room - 1, frame.tiles)
        if length < 1 or _bound(words, stack, depth, words.best_word[0], -1) < floor:
            if not depth:
                return FINISHED, depth
            depth -= 1
        elif _bound(words, stack, depth, words.best_word[length], length) >= floor:
            work -= _list_words(words, stack, depth, length, floor)
            frame.next = words.firsts[length]
            frame.stop = frame.next + stack.sizes[depth, length]
    return PAUSED, depth
