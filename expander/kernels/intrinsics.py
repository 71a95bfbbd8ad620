"""Machine instructions that the kernels need and Numba has no spelling for.

Each function gives Numba a signature, and a function that generates the LLVM code.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 16
_LANES = 64


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, checked_items: int) -> Any:
    """The address of `array.flat[index]`. With bounds checks on, so many items from there must be in the array."""
    structure = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck and checked_items:
        last = builder.add(index, context.get_constant(numba.intp, checked_items - 1))
        for end in index, last:
            cgutils.do_boundscheck(context, builder, end, structure.nitems)
    return builder.gep(structure.data, [index])


def _copy_block(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Copy BLOCK bytes in one instruction. A loop over a word's own length mispredicts its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into = _address(context, builder, target, arguments[0], arguments[1], BLOCK)
        out_of = _address(context, builder, source, arguments[2], arguments[3], BLOCK)
        cgutils.raw_memcpy(builder, into, out_of, context.get_constant(numba.intp, BLOCK), 1)

    return numba.void(target, numba.intp, source, numba.intp), generate


def _loader(stored: Any, result: Any) -> Any:
    def load(_: Any, source: Any, start: Any) -> Any:
        """A little-endian number from any offset in an array of bytes."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, source, arguments[0], arguments[1], stored.bitwidth // 8)
            value = builder.load(builder.bitcast(address, context.get_value_type(stored).as_pointer()), align=1)
            return context.cast(builder, value, stored, result)

        return result(source, numba.intp), generate

    return intrinsic(load)


def _store_int64(_: Any, target: Any, at: Any, value: Any) -> Any:
    """A little-endian number at any offset in an array of bytes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, target, arguments[0], arguments[1], 8)
        builder.store(arguments[2], builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return numba.void(target, numba.intp, numba.int64), generate


def _count_ones(_: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _trailing_zeros(_: Any, bits: Any) -> Any:
    """Of a number that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return numba.int64(numba.int64), generate


def _lanes(context: Any, builder: Any, array_type: Any, array: Any, at: Any, value: Any) -> tuple[Any, Any]:
    """The address of 64 items of a uint16 array as one vector, and a vector with `value` in every lane."""
    vector = ir.VectorType(ir.IntType(16), _LANES)
    address = builder.bitcast(_address(context, builder, array_type, array, at, _LANES), vector.as_pointer())
    first_lane = builder.insert_element(ir.Constant(vector, None), value, cgutils.int32_t(0))
    zeros = ir.Constant(ir.VectorType(cgutils.int32_t, _LANES), None)
    return address, builder.shuffle_vector(first_lane, first_lane, zeros)


def _add_to_lanes(_: Any, array: Any, at: Any, bits: Any, value: Any) -> Any:
    """Add `value` to `array[at + i]` for each bit i that is set. A sum stops at 65,535."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, values = _lanes(context, builder, array, arguments[0], arguments[1], arguments[3])
        is_set = builder.bitcast(arguments[2], ir.VectorType(cgutils.bool_t, _LANES))
        added = builder.select(is_set, values, ir.Constant(values.type, None))
        add_type = ir.FunctionType(values.type, [values.type, values.type])
        add = cgutils.get_or_insert_function(builder.module, add_type, f"llvm.uadd.sat.v{_LANES}i16")
        builder.store(builder.call(add, [builder.load(address, align=2), added]), address, align=2)

    return numba.void(array, numba.intp, numba.int64, numba.uint16), generate


def _lanes_at_least(_: Any, array: Any, at: Any, least: Any) -> Any:
    """64 bits, of which bit i is set if `array[at + i] >= least`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, values = _lanes(context, builder, array, *arguments)
        return builder.bitcast(builder.icmp_unsigned(">=", builder.load(address, align=2), values), ir.IntType(_LANES))

    return numba.int64(array, numba.intp, numba.uint16), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch `array.flat[index]` into the processor's cache. An index outside the array does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, arguments[0], arguments[1], 0), cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, for_reading, keep_close, is_data])

    return numba.void(array, numba.intp), generate


prefetch: Any = intrinsic(_prefetch)
copy_block: Any = intrinsic(_copy_block)
load_uint64 = _loader(numba.uint64, numba.uint64)
load_int64 = _loader(numba.int64, numba.int64)
load_uint32 = _loader(numba.uint32, numba.int64)
store_int64: Any = intrinsic(_store_int64)
count_ones: Any = intrinsic(_count_ones)
trailing_zeros: Any = intrinsic(_trailing_zeros)
add_to_lanes: Any = intrinsic(_add_to_lanes)
lanes_at_least: Any = intrinsic(_lanes_at_least)
