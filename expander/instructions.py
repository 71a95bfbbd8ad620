"""Three machine instructions that the kernels need and Numba has no spelling for."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 16


def _copy_block(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Copy BLOCK bytes in one instruction. A loop over a word's own length mispredicts its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, out_of = (
            builder.gep(context.make_array(signature.args[i])(context, builder, arguments[i]).data, [arguments[i + 1]])
            for i in (0, 2)
        )
        cgutils.raw_memcpy(builder, into, out_of, context.get_constant(numba.intp, BLOCK), 1)

    return numba.void(target, numba.intp, source, numba.intp), generate


def _load_word(_: Any, source: Any, start: Any) -> Any:
    """Eight bytes from any offset, as one little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(source)(context, builder, arguments[0]).data, [arguments[1]])
        return builder.load(builder.bitcast(address, context.get_value_type(numba.uint64).as_pointer()), align=1)

    return numba.uint64(source, numba.intp), generate


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to fetch `array.flat[place]` into the cache. A place outside the array does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        kinds = [cgutils.voidptr_t, *[cgutils.int32_t] * 3]
        hint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), kinds), "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(address, kinds[0]), *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return numba.void(array, numba.intp), generate


prefetch: Any = intrinsic(_prefetch)
copy_block: Any = intrinsic(_copy_block)
load_word: Any = intrinsic(_load_word)
