"""Three machine instructions that the kernels need and Numba has no spelling for.

Each function gives Numba a signature, and a function that generates the LLVM code.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 16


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


def _load_uint64(_: Any, source: Any, start: Any) -> Any:
    """Eight bytes from any offset, as one little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, source, arguments[0], arguments[1], 8)
        return builder.load(builder.bitcast(address, context.get_value_type(numba.uint64).as_pointer()), align=1)

    return numba.uint64(source, numba.intp), generate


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
load_uint64: Any = intrinsic(_load_uint64)
