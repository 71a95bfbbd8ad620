"""Whole numbers, one straight after another. A position counts bits.

A number has up to 56 bits, so that 8 bytes hold it, wherever in a byte it starts.
"""

from expander.kernels.arrays import Array
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import load_int64, store_int64


@inlined
def read_bits(data: Array, position: int, width: int) -> int:
    return load_int64(data, position >> 3) >> (position & 7) & ((1 << width) - 1)


@inlined
def write_bits(data: Array, position: int, width: int, value: int, pending: int) -> tuple[int, int]:
    """Returns the next position and the next `pending`, which is the bits so far of the byte that it lies in."""
    pending |= value << (position & 7)
    store_int64(data, position >> 3, pending)
    whole_bits = ((position & 7) + width) & ~7
    return position + width, pending >> whole_bits


@inlined
def bit_length(value: int) -> int:
    length = 0
    while value >> length:
        length += 1
    return length
