"""A few operations that kernels need as single instructions, and numba does not offer.

Each is written twice: in LLVM, which picks the processor's best form, and in plain Python, which
says what it means and runs when the JIT is off.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from rowsolver.machine.jit import Function

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
Bits = NDArray[np.uint64]
Floats = NDArray[np.float64]

at = np.uint64  # for an index: numba checks a signed one for being negative, on every read

_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _compiled_as(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    return lambda plain: plain if numba.config.DISABLE_JIT else intrinsic(definition)


def _line(context: Any, builder: Any, array_type: Any, array: Any, at: Any, line: Any) -> Any:
    """A pointer to the 64 bytes from `array[at]` on, as a vector, and their value."""
    data = context.make_array(array_type)(context, builder, array).data
    pointer = builder.bitcast(builder.gep(data, [at]), line.as_pointer())
    return pointer, builder.load(pointer, align=1, typ=line)


def _all(builder: Any, line: Any, value: Any) -> Any:
    """A vector with the value in every place."""
    first = builder.insert_element(line(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, line.count)(None))


def _cttz(_typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return numba.int64(numba.uint64), emit


@_compiled_as(_cttz)
def lowest_bit(bits: Any) -> int:
    """The place of the lowest set bit. `bits` must not be 0."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _ctpop(_typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return numba.int64(numba.uint64), emit


@_compiled_as(_ctpop)
def count_bits(bits: Any) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def _vector_and(_typing: Any, target: Any, source: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        line = ir.VectorType(_INT64, 8)
        pointer, old = _line(context, builder, target, args[0], args[2], line)
        _, mask = _line(context, builder, source, args[1], args[2], line)
        builder.store(builder.and_(old, mask), pointer, align=1)

    return numba.void(target, source, numba.int64), emit


@_compiled_as(_vector_and)
def intersect_eight(target: Bits, source: Bits, at: int) -> None:
    """AND eight integers of `source` into `target`."""
    target[at : at + 8] &= source[at : at + 8]


def _vector_compare(_typing: Any, array: Any, at: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(_BYTE, 64)
        _, found = _line(context, builder, array, args[0], args[1], line)
        wanted = _all(builder, line, args[2])
        return builder.bitcast(builder.icmp_unsigned("==", found, wanted), _INT64)

    return numba.uint64(array, numba.int64, numba.uint8), emit


@_compiled_as(_vector_compare)
def equal_bytes(array: Bytes, at: int, value: Any) -> np.uint64:
    """A bit for each of the 64 bytes from `at` on: set where the byte is `value`."""
    return _as_bits(array[at : at + 64] == value)


def _vector_range(_typing: Any, array: Any, at: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(_BYTE, 64)
        _, found = _line(context, builder, array, args[0], args[1], line)
        not_below = builder.icmp_unsigned(">=", found, _all(builder, line, args[2]))
        not_above = builder.icmp_unsigned("<=", found, _all(builder, line, args[3]))
        return builder.bitcast(builder.and_(not_below, not_above), _INT64)

    return numba.uint64(array, numba.int64, numba.uint8, numba.uint8), emit


@_compiled_as(_vector_range)
def bytes_between(array: Bytes, at: int, low: Any, high: Any) -> np.uint64:
    """As `equal_bytes`, for any value from `low` to `high`."""
    return _as_bits((low <= array[at : at + 64]) & (array[at : at + 64] <= high))


def _as_bits(flags: NDArray[np.bool]) -> np.uint64:
    return np.uint64(np.packbits(flags, bitorder="little").view("<u8")[0])


def _prefetch(_typing: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data

    return numba.void(array, numba.int64), emit


@_compiled_as(_prefetch)
def prefetch(array: NDArray[Any], at: int) -> None:
    """Start loading `array[at]` into the cache. Only a hint: `at` may be out of range."""


def _vector_clash(_typing: Any, word: Any, at: Any, cells: Any, start: Any, blank: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(_BYTE, 32)
        _, letters = _line(context, builder, word, args[0], args[1], line)
        _, given = _line(context, builder, cells, args[2], args[3], line)
        clash = builder.icmp_unsigned("!=", letters, given)
        clash = builder.and_(clash, builder.icmp_unsigned("!=", letters, line(None)))
        clash = builder.and_(
            clash, builder.icmp_unsigned("!=", given, _all(builder, line, args[4]))
        )
        return builder.icmp_unsigned("!=", builder.bitcast(clash, _INT32), _INT32(0))

    return numba.boolean(word, numba.int64, cells, numba.int64, numba.uint8), emit


@_compiled_as(_vector_clash)
def clashes(word: Bytes, at: int, cells: Bytes, start: int, blank: int) -> bool:
    """Whether two runs of 32 bytes differ anywhere that `word` is not 0 and `cells` not `blank`."""
    letters, given = word[at : at + 32], cells[start : start + 32]
    return bool(((letters != given) & (letters != 0) & (given != blank)).any())


def ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)
