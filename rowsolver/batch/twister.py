"""The numbers of `random.Random`, for kernels.

The generator is Matsumoto and Nishimura's MT19937, seeded from an integer as CPython does it.
For example, seed 1 first gives 577090037, as `Random(1).getrandbits(32)` does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Ints, at, ints
from rowsolver.machine.jit import helper, inlined

Numbers = NDArray[np.uint32]

SIZE, FAR = 624, 397
SIDE_BY_SIDE = 32  # seeds: each step of seeding waits for the last, so one alone is slow
SPARE = 2  # numbers that a refill keeps, so that a caller can always read three
LOW_32 = 0xFFFFFFFF


class Twister(NamedTuple):
    state: Numbers
    numbers: Numbers  # the last refill's
    place: Ints  # [0] -> the first number not yet used

    @classmethod
    def unseeded(cls) -> "Twister":
        return cls(np.empty(SIZE, np.uint32), np.zeros(SPARE + SIZE, np.uint32), ints(1))


def keys_of(seeds: Sequence[int]) -> Iterator[Numbers]:
    """For each run of seeds of one size, their 32-bit parts: [part, seed]."""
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
