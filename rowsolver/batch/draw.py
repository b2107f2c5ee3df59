"""Seeded patterns, compiled: bit for bit what seeded.py draws from `random.Random`.

That generator is Matsumoto and Nishimura's Mersenne Twister, MT19937, which the first half of this
file seeds from an integer as CPython does. Seed 1 first gives 577090037, as
`Random(1).getrandbits(32)` does.

The second half turns its numbers into rows. For example, a row begins with a blank. With bp 30, the
number 12 adds another, and then 87 ends the run. The next two numbers choose a letter, say e, and a
blank always follows that: `--e-`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Bytes, Floats, Ints, at, ints
from rowsolver.machine.jit import helper, inlined, kernel
from rowsolver.rows import BLANK_CODE, A
from rowsolver.seeded import Settings

Numbers = NDArray[np.uint32]

SIZE, FAR = 624, 397  # the numbers in the state, and how far apart the two that are mixed lie
SIDE_BY_SIDE = 32  # Each step of seeding waits for the last, so this many seeds go together.
SPARE = 2  # numbers that a refill keeps, so that a caller can always read three
LOW_32 = 0xFFFFFFFF


class Twister(NamedTuple):
    """One generator's state, and the numbers that it has ready."""

    state: Numbers
    numbers: Numbers  # the last refill's
    place: Ints  # [0] -> the first number not yet used

    @classmethod
    def unseeded(cls) -> "Twister":
        return cls(np.empty(SIZE, np.uint32), np.zeros(SPARE + SIZE, np.uint32), ints(1))


def keys_of(seeds: Sequence[int]) -> Iterator[Numbers]:
    """Yield the 32-bit parts of each run of seeds of one size, as an array of [part, seed]."""
    with suppress(OverflowError):
        yield np.array([seeds], np.uint32)
        return
    for parts, run in groupby(map(abs, seeds), lambda seed: -(-seed.bit_length() // 32) or 1):
        joined = b"".join(seed.to_bytes(4 * parts, "little") for seed in run)
        yield np.frombuffer(joined, "<u4").reshape(-1, parts).T.astype(np.uint32, order="C")


@inlined
def _mixed(number: int, factor: int) -> int:
    return (int(number) ^ int(number) >> 30) * factor


@helper
def seed_side_by_side(states: Numbers, keys: Numbers, first: int) -> None:
    """Set `states[i, lane]` for the seeds from `first` on."""
    lanes, parts = min(states.shape[1], keys.shape[1] - first), len(keys)
    number = 19650218
    for i in range(SIZE):
        for lane in range(lanes):
            states[i, lane] = number
        number = _mixed(number, 1812433253) + i + 1 & LOW_32
    before, i, j = 0, 1, 0
    for _ in range(max(SIZE, parts)):
        for lane in range(lanes):
            number = int(states[at(i), lane]) ^ _mixed(states[at(before), lane], 1664525)
            states[at(i), lane] = number + int(keys[at(j), at(first + lane)]) + j & LOW_32
        before, i, j = i, i + 1 if i + 1 < SIZE else 1, j + 1 if j + 1 < parts else 0
    for _ in range(SIZE - 1):
        for lane in range(lanes):
            number = int(states[at(i), lane]) ^ _mixed(states[at(before), lane], 1566083941)
            states[at(i), lane] = number - i & LOW_32
        before, i = i, i + 1 if i + 1 < SIZE else 1


@inlined
def start(twister: Twister, states: Numbers, lane: int) -> None:
    """Take up one of the states that `seed_side_by_side` made."""
    for i in range(SIZE):
        twister.state[i] = states[i, lane]
    twister.state[0], twister.place[0] = 0x80000000, SPARE + SIZE


@inlined
def _twist(state: Numbers, i: int, following: int, far: int) -> None:
    bits = int(state[at(i)]) & 0x80000000 | int(state[at(following)]) & 0x7FFFFFFF
    state[at(i)] = int(state[at(far)]) ^ bits >> 1 ^ (bits & 1) * 0x9908B0DF


@helper
def refill(twister: Twister) -> None:
    """Make SIZE new numbers. The spare ones move to the front, SIZE places down."""
    state, numbers = twister.state, twister.numbers
    for i in range(SPARE):
        numbers[i] = numbers[SIZE + i]
    for i in range(SIZE - FAR):
        _twist(state, i, i + 1, i + FAR)
    for i in range(FAR - 1):
        _twist(state, SIZE - FAR + i, SIZE - FAR + i + 1, i)
    _twist(state, SIZE - 1, 0, FAR - 1)
    for i in range(SIZE):
        bits = int(state[i])
        bits ^= bits >> 11
        bits ^= bits << 7 & 0x9D2C5680
        bits ^= bits << 15 & 0xEFC60000
        numbers[SPARE + i] = bits ^ bits >> 18


# From random numbers to patterns

GUIDE_BITS = 12


class Recipe(NamedTuple):
    """The settings and the letters' weights, as the kernel sees them."""

    cumulative: Floats  # running totals of the letter counts
    guide: Bytes  # [a random number's top bits] -> the first letter that it can stand for
    patlen: int
    mb: int
    bp: int


class Drawer:
    """Draws patterns, which lie end to end in one array of cells."""

    def __init__(self, letter_counts: Sequence[int], settings: Settings) -> None:
        cumulative = np.cumsum(letter_counts, dtype=np.float64)
        lowest_points = np.arange(2**GUIDE_BITS) / 2**GUIDE_BITS * cumulative[-1]
        guide = np.searchsorted(cumulative[:-1], lowest_points, "right").astype(np.uint8)
        self._recipe = Recipe(cumulative, guide, settings.patlen, settings.mb, settings.bp)

    def draw(self, seeds: Sequence[int], rounds: int) -> tuple[Bytes, Twister]:
        """Return the first `rounds` patterns of each seed, and the last seed's generator."""
        twister, states = Twister.unseeded(), np.empty((SIZE, SIDE_BY_SIDE), np.uint32)
        cells, done = self._blank(len(seeds), rounds), 0
        for keys in keys_of(seeds):
            _draw_seeds(self._recipe, keys, states, twister, cells[done : done + keys.shape[1]])
            done += keys.shape[1]
        return cells.ravel(), twister

    def draw_on(self, twister: Twister, rounds: int) -> Bytes:
        """Return the next `rounds` patterns of a seed that `draw` began."""
        cells, nothing = self._blank(1, rounds), np.empty((0, 0), np.uint32)
        _draw_seeds(self._recipe, nothing, nothing, twister, cells)
        return cells.ravel()

    def _blank(self, seeds: int, rounds: int) -> Bytes:
        return np.full((seeds, rounds * self._recipe.patlen), BLANK_CODE, np.uint8)


@inlined
def _letter(recipe: Recipe, high: int, low: int) -> int:
    """Return the letter that `Random.choices` would pick with these two random numbers."""
    last = len(recipe.cumulative) - 1
    point = (high >> 5 << 26 | low >> 6) * 2.0**-53 * recipe.cumulative[at(last)]
    letter = int(recipe.guide[at(high >> 32 - GUIDE_BITS)])
    while recipe.cumulative[at(letter)] <= point and letter < last:
        letter += 1
    return A + letter


@inlined
def _draw(recipe: Recipe, twister: Twister, cells: Bytes) -> None:
    """Put letters into blank rows. Chance decides each step, so arithmetic stands in for `if`."""
    numbers, place = twister.numbers, int(twister.place[0])
    for first in range(0, len(cells), recipe.patlen):
        cell, blanks = first + 1, 1
        while cell < first + recipe.patlen:
            if place >= SIZE:
                refill(twister)
                place -= SIZE
            may_go_on = int(blanks < recipe.mb)
            per_cent = (int(numbers[at(place)]) >> 25) * may_go_on  # `randint` passes over 100 up
            is_blank = may_go_on & int(per_cent < recipe.bp)
            is_letter = int(per_cent < 100) - is_blank
            place += may_go_on
            letter = _letter(recipe, int(numbers[at(place)]), int(numbers[at(place + 1)]))
            cells[at(cell)] = BLANK_CODE + (letter - BLANK_CODE) * is_letter
            place += 2 * is_letter
            cell += is_blank + 2 * is_letter  # a blank follows each letter
            blanks = blanks * (1 - is_letter) + is_blank + is_letter
    twister.place[0] = place


@kernel
def _draw_seeds(
    recipe: Recipe, keys: Numbers, states: Numbers, twister: Twister, cells: Bytes
) -> None:
    """Draw each seed's line of `cells`. With no keys, the twister goes on from where it is."""
    for seed in range(len(cells)):
        if len(keys):
            if seed % SIDE_BY_SIDE == 0:
                seed_side_by_side(states, keys, seed)
            start(twister, states, seed % SIDE_BY_SIDE)
        _draw(recipe, twister, cells[seed])
