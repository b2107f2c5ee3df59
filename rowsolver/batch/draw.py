"""Seeded patterns, compiled: bit for bit what seeded.py draws from `random.Random`.

The generator is Matsumoto and Nishimura's MT19937, seeded from an integer as CPython does it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import helper, kernel
from rowsolver.seeded import Settings

WORDS = 624  # in the generator's state; one more entry holds its position
LOW_32 = 0xFFFFFFFF
BLANK_CODE, A = ord("-"), ord("a")


class Recipe(NamedTuple):
    cumulative: NDArray[np.float64]  # running totals of the letter counts
    unseeded: Ints
    patlen: int
    mb: int
    bp: int


class Drawer:
    """Draws patterns, end to end."""

    def __init__(self, letter_counts: Sequence[int], settings: Settings) -> None:
        unseeded = [19650218]
        for i in range(1, WORDS):
            unseeded.append((1812433253 * (unseeded[-1] ^ unseeded[-1] >> 30) + i) & LOW_32)
        cumulative = np.cumsum(letter_counts, dtype=np.float64)
        self._recipe = Recipe(
            cumulative, np.array(unseeded), settings.patlen, settings.mb, settings.bp
        )

    def draw(self, seeds: Sequence[int], rounds: int) -> tuple[Bytes, Ints]:
        """The first `rounds` patterns of each seed, and the state that the last seed is left in."""
        if min(seeds) >= 0 and max(seeds) <= LOW_32:
            key_words, key_starts = np.array(seeds, np.int64), np.arange(len(seeds) + 1)
        else:
            keys = [abs(n).to_bytes(4 * (-(-n.bit_length() // 32) or 1), "little") for n in seeds]
            key_starts = np.cumsum([0, *map(len, keys)]) // 4
            key_words = np.frombuffer(b"".join(keys), "<u4").astype(np.int64)
        state = np.empty(WORDS + 1, np.int64)
        cells = np.empty((len(seeds), rounds * self._recipe.patlen), np.uint8)
        _draw_seeds(self._recipe, key_words, key_starts, state, cells)
        return cells.ravel(), state

    def draw_on(self, state: Ints, rounds: int) -> Bytes:
        """The next `rounds` patterns of a seed that `draw` began."""
        cells = np.empty(rounds * self._recipe.patlen, np.uint8)
        _draw_rounds(self._recipe, state, cells)
        return cells


@helper
def _seed(state: Ints, unseeded: Ints, key: Ints) -> None:
    for i in range(WORDS):
        state[i] = unseeded[i]
    i, j, last = 1, 0, state[0]
    for _ in range(max(WORDS, len(key))):
        last = state[i] = ((state[i] ^ (last ^ last >> 30) * 1664525) + key[j] + j) & LOW_32
        i = i + 1 if i + 1 < WORDS else 1
        j = j + 1 if j + 1 < len(key) else 0
    for _ in range(WORDS - 1):
        last = state[i] = ((state[i] ^ (last ^ last >> 30) * 1566083941) - i) & LOW_32
        i = i + 1 if i + 1 < WORDS else 1
    state[0], state[WORDS] = 0x80000000, 0


@helper
def _next_32_bits(state: Ints) -> int:
    """Twists one word at a time, so a seed pays only for the numbers that it uses."""
    i = state[WORDS]
    following = state[WORDS] = i + 1 if i + 1 < WORDS else 0
    far = i + 397 if i + 397 < WORDS else i + 397 - WORDS
    bits = (state[i] & 0x80000000) | (state[following] & 0x7FFFFFFF)
    bits = state[i] = state[far] ^ bits >> 1 ^ (bits & 1) * 0x9908B0DF
    bits ^= bits >> 11
    bits ^= bits << 7 & 0x9D2C5680
    bits ^= bits << 15 & 0xEFC60000
    return int(bits ^ bits >> 18)


@helper
def _per_cent(state: Ints) -> int:
    """`randint(0, 99)`."""
    number = 100
    while number >= 100:
        number = _next_32_bits(state) >> 25
    return number


@helper
def _letter(state: Ints, cumulative: NDArray[np.float64]) -> int:
    """`choices` over a to z."""
    high = _next_32_bits(state) >> 5
    low = _next_32_bits(state) >> 6
    point = (high << 26 | low) * 2.0**-53 * cumulative[25]
    letter = A
    for i in range(25):
        letter += int(cumulative[i] <= point)
    return letter


@helper
def _draw(recipe: Recipe, state: Ints, cells: Bytes) -> None:
    for first in range(0, len(cells), recipe.patlen):
        blanks = 0
        for cell in range(first, first + recipe.patlen):
            if blanks == 0 or (blanks < recipe.mb and _per_cent(state) < recipe.bp):
                cells[cell] = BLANK_CODE
                blanks += 1
            else:
                cells[cell] = _letter(state, recipe.cumulative)
                blanks = 0


@kernel
def _draw_rounds(recipe: Recipe, state: Ints, cells: Bytes) -> None:
    _draw(recipe, state, cells)


@kernel
def _draw_seeds(recipe: Recipe, keys: Ints, key_starts: Ints, state: Ints, cells: Bytes) -> None:
    for number in range(len(cells)):
        _seed(state, recipe.unseeded, keys[key_starts[number] : key_starts[number + 1]])
        _draw(recipe, state, cells[number])
