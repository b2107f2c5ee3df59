"""A few operations that kernels need as single instructions, and numba does not offer.

Each is written twice. The plain Python says what it means, and runs when the JIT is off. The
function above it says the same to LLVM, which picks the processor's best form. For example,
`equal_bytes` of "cats" and "t" is 0b0100, and the `lowest_bit` of that is 2: the place of the
first t, found with no loop.

A vector instruction reads a fixed number of items, needed or not, so its array must have room for
them all. The plain forms read the very same items, and raise an error if one is out of range.
"""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from llvmlite import ir
from numba import int64, types, uint64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from rowsolver.machine.jit import Function, helper

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
Bits = NDArray[np.uint64]
Floats = NDArray[np.float64]
Records = NDArray[Any]  # see `record`

at = np.uint64  # for an index: numba checks a signed one for being negative, on every read
wide: Callable[[Any], int] = cast(Any, np.int64)  # numba's `int` keeps a narrow or unsigned type

_LOWEST, _BIAS = -(2**62), 2**56
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_NEVER_ZERO = ir.IntType(1)(1)


def ints(*shape: int) -> Ints:
    """Return an array of zeros."""
    return np.zeros(shape, np.int64)


def record(fields: str, kind: type = np.int64) -> np.dtype[Any]:
    """Return the type for an array whose items have these integer fields, as in `item.cell`."""
    return np.dtype((np.record, [(name, kind) for name in fields.split()]))


def aligned_zeros(size: int) -> Bytes:
    """Return bytes that begin on a cache line, so that each 64-byte read touches only one."""
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]


@helper
def read(array: NDArray[Any], place: int) -> int:
    """Return an item as a signed number. numba makes a float of a signed plus an unsigned one."""
    return int(np.int64(array[at(place)]))


# What the two forms are written with


class _Array(NamedTuple):
    """An array as LLVM sees it."""

    builder: Any
    data: Any
    item_type: Any

    def load(self, place: Any, count: int) -> Any:
        """Return `count` items from `place` on, as a vector."""
        vector = ir.VectorType(self.item_type, count)
        pointer = self.builder.bitcast(self.builder.gep(self.data, [place]), vector.as_pointer())
        return self.builder.load(pointer, align=1, typ=vector)


def _run(array: NDArray[Any], place: int, count: int) -> NDArray[Any]:
    """Return what `_Array.load` does, in plain Python."""
    if not 0 <= place <= len(array) - count:
        raise IndexError(f"{count} items from {place} on are not all among the {len(array)}")
    return array[place : place + count]


def _compiled_as(emit: Any, result: Any = int64) -> Callable[[Function], Function]:
    """Replace a plain function by the LLVM code that `emit` writes, unless the JIT is off.

    `emit` takes LLVM's builder and then the function's arguments, with every integer in 64 bits.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def converted(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.Array):
                return value
            data = context.make_array(kind)(context, builder, value).data
            return _Array(builder, data, context.get_data_type(kind.dtype))

        return emit(builder, *map(converted, signature.args, arguments))

    def typed(_: Any, *kinds: Any) -> Any:
        return result(
            *(int64 if kind in types.integer_domain else kind for kind in kinds)
        ), generate

    vars(typed)["__signature__"] = inspect.signature(emit)
    return lambda plain: plain if numba.config.DISABLE_JIT else intrinsic(typed)


def _spread(builder: Any, vector: Any, value: Any) -> Any:
    """Return a vector like this one, with the value in every place."""
    item = builder.trunc(value, vector.type.element)
    first = builder.insert_element(vector.type(None), item, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, vector.type.count)(None))


def _compare(builder: Any, vector: Any, operator: str, value: Any) -> Any:
    return builder.icmp_unsigned(operator, vector, _spread(builder, vector, value))


def _as_integer(builder: Any, flags: Any) -> Any:
    """Return a vector of truth values as the bits of one integer, the first one lowest."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _INT64)


def _as_bits(flags: NDArray[Any]) -> int:
    """Return what `_as_integer` does, in plain Python."""
    return int.from_bytes(np.packbits(flags, bitorder="little"), "little")


# Bits


@_compiled_as(lambda builder, bits: builder.cttz(bits, _NEVER_ZERO))
def lowest_bit(bits: Any) -> int:
    """Return the place of the lowest set bit. `bits` must not be 0."""
    return highest_bit(int(bits) & -int(bits))


@_compiled_as(lambda builder, bits: builder.sub(_INT64(63), builder.ctlz(bits, _NEVER_ZERO)))
def highest_bit(bits: Any) -> int:
    """Return the place of the highest set bit. `bits` must not be 0."""
    return int(bits).bit_length() - 1


@_compiled_as(lambda builder, bits: builder.ctpop(bits))
def count_bits(bits: Any) -> int:
    """Return how many bits are set."""
    return int(bits).bit_count()


def _intersect(builder: Any, target: _Array, source: _Array, place: Any) -> None:
    old = target.load(place, 8)
    builder.store(builder.and_(old, source.load(place, 8)), old.operands[0], align=1)


@_compiled_as(_intersect, void)
def intersect_eight(target: Bits, source: Bits, place: int) -> None:
    """AND eight integers of `source` into those of `target`, from `place` on."""
    _run(target, place, 8)[:] &= _run(source, place, 8)


# Memory


def _prefetch(builder: Any, array: _Array, place: Any) -> None:
    address = builder.bitcast(builder.gep(array.data, [place]), ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(hint, [address, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data


@_compiled_as(_prefetch, void)
def prefetch(array: NDArray[Any], place: int) -> None:
    """Start loading `array[place]` into the cache. It is only a hint, so any place will do."""


@_compiled_as(lambda builder, array, place: builder.bitcast(array.load(place, 8), _INT64))
def eight_bytes(array: Bytes, place: int) -> int:
    """Return eight bytes as one integer, the first one lowest."""
    return int.from_bytes(_run(array, place, 8), "little", signed=True)


# Testing many items at once. The result has a bit for each item from `place` on.


def _equal(builder: Any, array: _Array, place: Any, value: Any) -> Any:
    return _as_integer(builder, _compare(builder, array.load(place, 64), "==", value))


@_compiled_as(_equal, uint64)
def equal_bytes(array: Bytes, place: int, value: Any) -> np.uint64:
    """Tell which of 64 bytes are `value`."""
    return np.uint64(_as_bits(_run(array, place, 64) == value))


def _differing(builder: Any, one: _Array, place: Any, other: _Array, start: Any) -> Any:
    return _as_integer(
        builder, builder.icmp_unsigned("!=", one.load(place, 32), other.load(start, 32))
    )


@_compiled_as(_differing)
def differing_bytes(one: Bytes, place: int, other: Bytes, start: int) -> int:
    """Tell which of 32 bytes differ from those of another array, from `start` on."""
    return _as_bits(_run(one, place, 32) != _run(other, start, 32))


def _between(builder: Any, array: _Array, place: Any, low: Any, high: Any) -> Any:
    found = array.load(place, 64)
    inside = builder.and_(_compare(builder, found, ">=", low), _compare(builder, found, "<=", high))
    return _as_integer(builder, inside)


@_compiled_as(_between, uint64)
def bytes_between(array: Bytes, place: int, low: Any, high: Any) -> np.uint64:
    """Tell which of 64 bytes are from `low` to `high`."""
    found = _run(array, place, 64)
    return np.uint64(_as_bits((low <= found) & (found <= high)))


def _either(builder: Any, array: _Array, place: Any, mask: Any, one: Any, two: Any) -> Any:
    found = array.load(place, 16)
    found = builder.and_(found, _spread(builder, found, mask))
    fits = builder.or_(_compare(builder, found, "==", one), _compare(builder, found, "==", two))
    return _as_integer(builder, fits)


@_compiled_as(_either)
def sixteen_either(array: NDArray[np.uint32], place: int, mask: int, one: int, two: int) -> int:
    """Tell which of 16 items are `one` or `two`, when only the bits of `mask` are looked at."""
    return _as_bits(np.isin(_run(array, place, 16) & mask, [one, two]))


@helper
def either_under(array: NDArray[np.uint32], place: int, mask: int, one: int, two: int) -> int:
    """Do as `sixteen_either` does, for 32 items."""
    upper = sixteen_either(array, place + 16, mask, one, two)
    return upper << 16 | sixteen_either(array, place, mask, one, two)


def _sharing(builder: Any, array: _Array, place: Any, mask: Any) -> Any:
    sets = array.load(place, 8)
    shared = builder.and_(sets, _spread(builder, sets, mask))
    return _as_integer(builder, _compare(builder, shared, "!=", _INT64(0)))


@_compiled_as(_sharing)
def eight_sharing(sets: Ints32, place: int, mask: int) -> int:
    """Tell which of eight items share a bit with `mask`."""
    return _as_bits(_run(sets, place, 8) & wide(mask))


def _reaching(builder: Any, array: _Array, place: Any, least: Any) -> Any:
    values = array.load(place, 8)
    return _as_integer(builder, builder.icmp_signed(">=", values, _spread(builder, values, least)))


@_compiled_as(_reaching)
def eight_reaching(values: Ints32, place: int, least: int) -> int:
    """Tell which of eight items are `least` or more. That must fit in 32 bits."""
    return _as_bits(_run(values, place, 8) >= least)


def _holding(builder: Any, array: _Array, place: Any, members: _Array, start: Any) -> Any:
    sets = array.load(place, 8)
    shifted = builder.lshr(sets, builder.zext(members.load(start, 8), sets.type))
    return _as_integer(builder, builder.trunc(shifted, ir.VectorType(ir.IntType(1), 8)))


@_compiled_as(_holding)
def eight_holding(sets: Ints32, place: int, members: Bytes, start: int) -> int:
    """Tell which of eight sets hold their own one of eight `members`, each below 32."""
    return _as_bits(_run(sets, place, 8) >> _run(members, start, 8) & 1)


# Sums


def _best_sum(builder: Any, values: _Array, rests: _Array, runs: Any) -> Any:
    """Emit `best_sum`. Processors have no maximum of 64-bit integers, so it compares floats.

    Read as floats, these numbers keep their order. The bias keeps them from being denormal, which
    some libraries have the processor take for 0.
    """
    longs, floats = ir.VectorType(_INT64, 4), ir.VectorType(ir.DoubleType(), 4)
    most = lowest = builder.bitcast(longs(_LOWEST), floats)

    def larger(one: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", one, other), one, other)

    for run in range(len(runs.type)):
        place, start, count = (builder.extract_value(runs, [run, n]) for n in range(3))
        first = builder.zext(values.load(place, 4), longs)
        sums = builder.add(builder.add(first, longs(_BIAS)), rests.load(start, 4))
        is_used = builder.icmp_signed(">", _spread(builder, first, count), longs([0, 1, 2, 3]))
        is_used = builder.and_(is_used, _compare(builder, first, "!=", _INT64(0)))
        most = larger(builder.select(is_used, builder.bitcast(sums, floats), lowest), most)
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        most = larger(builder.shuffle_vector(most, most, ir.VectorType(_INT32, 4)(order)), most)
    biased = builder.extract_element(builder.bitcast(most, longs), _INT32(0))
    return builder.sub(biased, _INT64(_BIAS))


@_compiled_as(_best_sum)
def best_sum(values: NDArray[np.uint32], rests: Ints, runs: Any) -> int:
    """Return the largest of some sums of a value and a rest, or else a number far below 0.

    A run is a place in `values`, one in `rests`, and how many sums follow there: four at most.
    A value of 0 does not count.
    """
    sums = (
        int(value) + int(rest)
        for place, start, count in runs
        for value, rest, _ in zip(
            _run(values, place, 4), _run(rests, start, 4), range(count), strict=False
        )
        if value
    )
    return max(sums, default=_LOWEST)


def _shortage(builder: Any, needed: _Array, place: Any, held: _Array, start: Any) -> Any:
    wanted, have = needed.load(place, 32), held.load(start, 32)
    is_short = builder.icmp_unsigned(">", wanted, have)
    short = builder.select(is_short, builder.sub(wanted, have), wanted.type(None))
    add = ir.FunctionType(needed.item_type, [short.type])
    total = builder.module.declare_intrinsic("llvm.vector.reduce.add.v32i8", (), add)
    return builder.zext(builder.call(total, [short]), _INT64)


@_compiled_as(_shortage)
def shortage(needed: Bytes, place: int, held: Bytes, start: int) -> int:
    """Return by how much 32 counts that are held fall short of those needed. It is below 256."""
    lacking = _run(needed, place, 32).astype(int) - _run(held, start, 32)
    return int(lacking.clip(0).sum())


# A heap of integers in an array, the largest on top, for kernels: they cannot use heapq.
#
# For example, `heapify` turns [1, 5, 3] into [5, 1, 3]. Then `pop` gives 5, and leaves [3, 1].


@helper
def _sink(heap: Ints, size: int, place: int) -> None:
    """Move an item down until neither of those below it is larger."""
    key = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += int(child + 1 < size and heap[child + 1] > heap[child])
        if heap[child] <= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key


@helper
def heapify(heap: Ints, size: int) -> None:
    """Put the first `size` items into the order of a heap."""
    for place in range(size // 2 - 1, -1, -1):
        _sink(heap, size, place)


@helper
def pop(heap: Ints, size: int) -> int:
    """Take out the largest item and return it. The heap then has one less."""
    top, heap[0] = heap[0], heap[size - 1]
    _sink(heap, size - 1, 0)
    return int(top)
