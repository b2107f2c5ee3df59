"""Seeded patterns, compiled: bit for bit what seeded.py draws from `random.Random`.

For example, a row begins with a blank. With bp 30, the number 12 adds another, and then 87 ends
the run. The next two numbers choose a letter, say e, and a blank always follows that: `--e-`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rowsolver.batch.twister import (
    SIDE_BY_SIDE,
    SIZE,
    Numbers,
    Twister,
    keys_of,
    refill,
    seed_side_by_side,
    start,
)
from rowsolver.machine.instructions import Bytes, Floats, at
from rowsolver.machine.jit import inlined, kernel
from rowsolver.rows import BLANK_CODE, A
from rowsolver.seeded import Settings

GUIDE_BITS = 12


class Recipe(NamedTuple):
    cumulative: Floats  # running totals of the letter counts
    guide: Bytes  # [a random number's top bits] -> the first letter that it can stand for
    patlen: int
    mb: int
    bp: int


class Drawer:
    """Draws patterns, end to end."""

    def __init__(self, letter_counts: Sequence[int], settings: Settings) -> None:
        cumulative = np.cumsum(letter_counts, dtype=np.float64)
        lowest_points = np.arange(2**GUIDE_BITS) / 2**GUIDE_BITS * cumulative[-1]
        guide = np.searchsorted(cumulative[:-1], lowest_points, "right").astype(np.uint8)
        self._recipe = Recipe(cumulative, guide, settings.patlen, settings.mb, settings.bp)

    def draw(self, seeds: Sequence[int], rounds: int) -> tuple[Bytes, Twister]:
        """The first `rounds` patterns of each seed, and the last seed's generator after them."""
        twister, states = Twister.unseeded(), np.empty((SIZE, SIDE_BY_SIDE), np.uint32)
        cells, done = self._blank(len(seeds), rounds), 0
        for keys in keys_of(seeds):
            _draw_seeds(self._recipe, keys, states, twister, cells[done : done + keys.shape[1]])
            done += keys.shape[1]
        return cells.ravel(), twister

    def draw_on(self, twister: Twister, rounds: int) -> Bytes:
        """The next `rounds` patterns of a seed that `draw` began."""
        cells, nothing = self._blank(1, rounds), np.empty((0, 0), np.uint32)
        _draw_seeds(self._recipe, nothing, nothing, twister, cells)
        return cells.ravel()

    def _blank(self, seeds: int, rounds: int) -> Bytes:
        return np.full((seeds, rounds * self._recipe.patlen), BLANK_CODE, np.uint8)


@inlined
def _letter(recipe: Recipe, high: int, low: int) -> int:
    """`choices` over the alphabet, from two random numbers."""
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
    """Each line of `cells` is one seed's. With no keys, the twister goes on from where it is."""
    for seed in range(len(cells)):
        if len(keys):
            if seed % SIDE_BY_SIDE == 0:
                seed_side_by_side(states, keys, seed)
            start(twister, states, seed % SIDE_BY_SIDE)
        _draw(recipe, twister, cells[seed])
