"""A few operations that kernels need as single instructions, and numba does not offer.

Each is written twice: in LLVM, which picks the processor's best form, and in plain Python, which
says what it means and runs when the JIT is off. For example, `equal_bytes` of "cats" and "t" is
0b0100, and the `lowest_bit` of that is 2: the place of the first t, found with no loop.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import boolean, int64, uint8, uint64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from rowsolver.machine.jit import Function

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
Bits = NDArray[np.uint64]
Floats = NDArray[np.float64]

at = np.uint64  # for an index: numba checks a signed one for being negative, on every read
wide: Callable[[Any], int] = cast(Any, np.int64)  # numba's `int` keeps a narrow or unsigned type

_LOWEST, _BIAS = -(2**62), 2**56
_ARRAY, _TUPLE = object(), object()  # in a signature: of whatever type is given
_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _compiled_as(emit: Any, result: Any, *types: Any) -> Callable[[Function], Function]:
    """`emit` takes LLVM's builder and the arguments; for an array, a pointer to its data."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.make_array(given)(context, builder, value).data if kind is _ARRAY else value
            for kind, given, value in zip(types, signature.args, arguments, strict=True)
        ]
        return emit(builder, *values)

    def compiled(plain: Function) -> Function:
        def typed(_: Any, *given: Any) -> Any:
            kinds = (
                a if b is _ARRAY or b is _TUPLE else b for a, b in zip(given, types, strict=True)
            )
            return result(*kinds), generate

        own = inspect.signature(plain).parameters.values()
        context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        vars(typed)["__signature__"] = inspect.Signature([context, *own])
        return plain if numba.config.DISABLE_JIT else intrinsic(typed)

    return compiled


def _load(builder: Any, data: Any, place: Any, count: int = 64, kind: Any = _BYTE) -> Any:
    """`count` items from `data[place]` on, as a vector."""
    vector = ir.VectorType(kind, count)
    pointer = builder.bitcast(builder.gep(data, [place]), vector.as_pointer())
    return builder.load(pointer, align=1, typ=vector)


def _spread(builder: Any, vector: Any, value: Any) -> Any:
    """A vector like this one, with the value in every place."""
    first = builder.insert_element(vector.type(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, vector.type.count)(None))


def _compare(builder: Any, operator: str, vector: Any, value: Any) -> Any:
    return builder.icmp_unsigned(operator, vector, _spread(builder, vector, value))


def _as_bits(flags: NDArray[np.bool]) -> np.uint64:
    return np.uint64(np.packbits(flags, bitorder="little").view("<u8")[0])


@_compiled_as(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1)), int64, uint64)
def lowest_bit(bits: Any) -> int:
    """The place of the lowest set bit. `bits` must not be 0."""
    return (int(bits) & -int(bits)).bit_length() - 1


@_compiled_as(lambda b, bits: b.sub(_INT64(63), b.ctlz(bits, ir.IntType(1)(1))), int64, uint64)
def highest_bit(bits: Any) -> int:
    return int(bits).bit_length() - 1


@_compiled_as(lambda builder, bits: builder.ctpop(bits), int64, uint64)
def count_bits(bits: Any) -> int:
    return int(bits).bit_count()


def _intersect(builder: Any, target: Any, source: Any, place: Any) -> None:
    old, mask = (_load(builder, data, place, 8, _INT64) for data in (target, source))
    builder.store(builder.and_(old, mask), old.operands[0], align=1)


@_compiled_as(_intersect, void, _ARRAY, _ARRAY, int64)
def intersect_eight(target: Bits, source: Bits, at: int) -> None:
    """AND eight integers of `source` into `target`."""
    target[at : at + 8] &= source[at : at + 8]


def _equal(builder: Any, data: Any, place: Any, value: Any) -> Any:
    return builder.bitcast(_compare(builder, "==", _load(builder, data, place), value), _INT64)


@_compiled_as(_equal, uint64, _ARRAY, int64, uint8)
def equal_bytes(array: Bytes, at: int, value: Any) -> np.uint64:
    """A bit for each of the 64 bytes from `at` on: set where the byte is `value`."""
    return _as_bits(array[at : at + 64] == value)


def _between(builder: Any, data: Any, place: Any, low: Any, high: Any) -> Any:
    found = _load(builder, data, place)
    inside = builder.and_(_compare(builder, ">=", found, low), _compare(builder, "<=", found, high))
    return builder.bitcast(inside, _INT64)


@_compiled_as(_between, uint64, _ARRAY, int64, uint8, uint8)
def bytes_between(array: Bytes, at: int, low: Any, high: Any) -> np.uint64:
    """As `equal_bytes`, for any value from `low` to `high`."""
    return _as_bits((low <= array[at : at + 64]) & (array[at : at + 64] <= high))


def _prefetch(builder: Any, data: Any, place: Any) -> None:
    address = builder.gep(data, [place])
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(hint, [address, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data


@_compiled_as(_prefetch, void, _ARRAY, int64)
def prefetch(array: NDArray[Any], at: int) -> None:
    """Start loading `array[at]` into the cache. Only a hint: `at` may be out of range."""


def _clash(builder: Any, word: Any, place: Any, cells: Any, start: Any, blank: Any) -> Any:
    letters, given = _load(builder, word, place, 32), _load(builder, cells, start, 32)
    clash = builder.icmp_unsigned("!=", letters, given)
    clash = builder.and_(clash, _compare(builder, "!=", letters, _BYTE(0)))
    clash = builder.and_(clash, _compare(builder, "!=", given, blank))
    return builder.icmp_unsigned("!=", builder.bitcast(clash, _INT32), _INT32(0))


@_compiled_as(_clash, boolean, _ARRAY, int64, _ARRAY, int64, uint8)
def clashes(word: Bytes, at: int, cells: Bytes, start: int, blank: int) -> bool:
    """Whether two runs of 32 bytes differ anywhere that `word` is not 0 and `cells` not `blank`."""
    letters, given = word[at : at + 32], cells[start : start + 32]
    return bool(((letters != given) & (letters != 0) & (given != blank)).any())


def _either(
    builder: Any, data: Any, place: Any, mask: Any, first: Any, second: Any, count: int = 32
) -> Any:
    found = _load(builder, data, place, count, _INT32)
    found = builder.and_(found, _spread(builder, found, builder.trunc(mask, _INT32)))
    one, two = (_compare(builder, "==", found, builder.trunc(n, _INT32)) for n in (first, second))
    return builder.zext(builder.bitcast(builder.or_(one, two), ir.IntType(count)), _INT64)


@_compiled_as(_either, uint64, _ARRAY, int64, int64, int64, int64)
def either_under(array: NDArray[np.uint32], at: int, mask: int, one: int, two: int) -> np.uint64:
    """A bit for each of the 32 items from `at` on: set where its masked bits are `one` or `two`."""
    return _as_bits(np.append(np.isin(array[at : at + 32] & mask, [one, two]), [False] * 32))


@_compiled_as(partial(_either, count=16), int64, _ARRAY, int64, int64, int64, int64)
def sixteen_either(array: NDArray[np.uint32], at: int, mask: int, one: int, two: int) -> int:
    """As `either_under`, for 16 items."""
    return sum(
        int(item & mask in (one, two)) << n for n, item in enumerate(array[at : at + 16].tolist())
    )


def _eight_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, _BYTE), _INT64)


def _sharing(builder: Any, data: Any, place: Any, mask: Any) -> Any:
    sets = _load(builder, data, place, 8, _INT32)
    shared = builder.and_(sets, _spread(builder, sets, builder.trunc(mask, _INT32)))
    return _eight_bits(builder, _compare(builder, "!=", shared, _INT32(0)))


@_compiled_as(_sharing, int64, _ARRAY, int64, int64)
def eight_sharing(sets: Ints32, at: int, mask: int) -> int:
    """A bit for each of the eight items from `at` on: set where it shares a bit with `mask`."""
    return sum(bool(item & int(mask)) << n for n, item in enumerate(sets[at : at + 8].tolist()))


def _reaching(builder: Any, data: Any, place: Any, least: Any) -> Any:
    values = _load(builder, data, place, 8, _INT32)
    least = _spread(builder, values, builder.trunc(least, _INT32))
    return _eight_bits(builder, builder.icmp_signed(">=", values, least))


@_compiled_as(_reaching, int64, _ARRAY, int64, int64)
def eight_reaching(values: Ints32, at: int, least: int) -> int:
    """As `eight_sharing`, set where the item is `least` or more. That must fit in 32 bits."""
    return sum(int(item >= least) << n for n, item in enumerate(values[at : at + 8].tolist()))


def _holding(builder: Any, data: Any, place: Any, members: Any, start: Any) -> Any:
    sets = _load(builder, data, place, 8, _INT32)
    shifted = builder.lshr(sets, builder.zext(_load(builder, members, start, 8), sets.type))
    return _eight_bits(builder, builder.trunc(shifted, ir.VectorType(ir.IntType(1), 8)))


@_compiled_as(_holding, int64, _ARRAY, int64, _ARRAY, int64)
def eight_holding(sets: Ints32, at: int, members: Bytes, start: int) -> int:
    """As `eight_sharing`, set where a set holds its own one of eight `members`, each below 32."""
    pairs = zip(sets[at : at + 8].tolist(), members[start : start + 8].tolist(), strict=True)
    return sum((item >> member & 1) << n for n, (item, member) in enumerate(pairs))


def _best_sum(builder: Any, values: Any, rests: Any, runs: Any) -> Any:
    """Processors have no maximum of 64-bit integers, but read as floats these keep their order.

    The bias keeps them from being denormal, which some libraries have the processor take for 0.
    """
    longs, floats = ir.VectorType(_INT64, 4), ir.VectorType(ir.DoubleType(), 4)
    most = lowest = builder.bitcast(longs([_LOWEST] * 4), floats)

    def larger(one: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", one, other), one, other)

    for run in range(len(runs.type)):
        place, start, count = (builder.extract_value(runs, [run, n]) for n in range(3))
        first = builder.zext(_load(builder, values, place, 4, _INT32), longs)
        biased = builder.add(first, longs([_BIAS] * 4))
        sums = builder.bitcast(builder.add(biased, _load(builder, rests, start, 4, _INT64)), floats)
        is_used = builder.icmp_signed(">", _spread(builder, first, count), longs([0, 1, 2, 3]))
        is_used = builder.and_(is_used, _compare(builder, "!=", first, _INT64(0)))
        most = larger(builder.select(is_used, sums, lowest), most)
    for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
        most = larger(builder.shuffle_vector(most, most, ir.VectorType(_INT32, 4)(order)), most)
    biased = builder.extract_element(builder.bitcast(most, longs), _INT32(0))
    return builder.sub(biased, _INT64(_BIAS))


@_compiled_as(_best_sum, int64, _ARRAY, _ARRAY, _TUPLE)
def best_sum(values: NDArray[np.uint32], rests: Ints, runs: Any) -> int:
    """The largest of some sums, or a number far below 0. A value of 0 does not count.

    A run is a place in `values`, one in `rests`, and how many sums follow there: four at most.
    """
    pairs = ((at + n, start + n) for at, start, count in runs for n in range(min(count, 4)))
    return max((int(values[a]) + int(rests[b]) for a, b in pairs if values[a]), default=_LOWEST)


def _shortage(builder: Any, needed: Any, place: Any, held: Any, start: Any) -> Any:
    wanted, have = _load(builder, needed, place, 32), _load(builder, held, start, 32)
    is_short = builder.icmp_unsigned(">", wanted, have)
    short = builder.select(is_short, builder.sub(wanted, have), wanted.type(None))
    add = ir.FunctionType(_BYTE, [short.type])
    total = builder.module.declare_intrinsic("llvm.vector.reduce.add.v32i8", (), add)
    return builder.zext(builder.call(total, [short]), _INT64)


@_compiled_as(_shortage, int64, _ARRAY, int64, _ARRAY, int64)
def shortage(needed: Bytes, at: int, held: Bytes, start: int) -> int:
    """By how much 32 counts that are held fall short of those needed. It must be below 256."""
    return int(np.maximum(needed[at : at + 32].astype(int) - held[start : start + 32], 0).sum())


def ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)
