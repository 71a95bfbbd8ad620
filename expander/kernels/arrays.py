"""How lists of lists, and lists of texts, reach a kernel: as flat arrays with offsets."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, NamedTuple, cast

import numba
import numpy as np
from numpy.typing import NDArray

from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import BLOCK

CACHE_LINE = 64  # bytes

type Array = NDArray[Any]
type Scalar = Any  # inside a kernel, Numba settles the width
type Record = Any  # an item of a structured array; inside a kernel, its fields are attributes

# The arrays that kernels take. Each is contiguous, and has one dimension unless a number follows its dtype.
type Bools = Annotated[Array, np.bool_]
type Int8s = Annotated[Array, np.int8]
type Int16s = Annotated[Array, np.int16]
type Int64s = Annotated[Array, np.int64]
type UInt8s = Annotated[Array, np.uint8]
type UInt16s = Annotated[Array, np.uint16]
type UInt32s = Annotated[Array, np.uint32]
type UInt64s = Annotated[Array, np.uint64]
type Float32s = Annotated[Array, np.float32]
type Float64s = Annotated[Array, np.float64]
type Int64Rows = Annotated[Array, np.int64, 2]
type UInt32Rows = Annotated[Array, np.uint32, 2]
type UInt64Rows = Annotated[Array, np.uint64, 2]
type Float32Rows = Annotated[Array, np.float32, 2]
type Float64Rows = Annotated[Array, np.float64, 2]

# A note for all kernels: Numba tests a signed index for being negative, since that counts from the end.
# Hot loops cast an index to np.uint64 or np.uint32 to spare that test.


class Ragged[Values: Array = Array](NamedTuple):
    """Rows of different lengths: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Values
    offsets: Int64s

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def take(self, rows: Array) -> Ragged:
        indices, offsets = row_indices(self.offsets, rows)
        return Ragged(self.values[indices], offsets)


def plain[T: tuple[Any, ...]](named: T) -> T:
    """A named tuple, for a kernel that is called often. Numba finds the type of a plain tuple much faster."""
    return cast(T, tuple(named))


@numba.njit(inline="always")  # a helper that is `inlined` only after compiling may not return a slice
def row_of(ragged: Ragged, row: Scalar) -> Array:
    return ragged.values[ragged.offsets[row] : ragged.offsets[row + 1]]


@kernel
def total_length(rows: UInt32s, offsets: Int64s) -> int:
    total = 0
    for row in rows:
        total += offsets[row + np.uint32(1)] - offsets[row]
    return total


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def row_indices(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """The indices of all the values in `rows`, and the offsets of those rows once they are gathered."""
    lengths = offsets[rows + 1] - offsets[rows]
    gathered = offsets_of(lengths)
    return np.arange(gathered[-1]) + np.repeat(offsets[rows] - gathered[:-1], lengths), gathered


def row_numbers(offsets: Array) -> Array:
    """For each value, the number of the row that it is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def pack(texts: Sequence[str]) -> Ragged:
    """Texts as rows of UTF-8 bytes. A spare BLOCK follows, so that kernels may read past the last."""
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:  # half of a surrogate pair, which is part of no word
        encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
    encoded.append(b" " * BLOCK)
    return Ragged(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def unpack(texts: Ragged) -> list[str]:
    """The inverse of `pack`."""
    first, offsets = int(texts.offsets[0]), texts.offsets.tolist()
    joined = texts.values[first : offsets[-1]].tobytes()
    return [joined[start - first : end - first].decode() for start, end in pairwise(offsets)]


def aligned(shape: tuple[int, ...], dtype: type[np.generic]) -> Array:
    """An empty array that starts at a cache line, so that no vector of its items has to be read from two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, or else a larger copy filled up with zeros."""
    if len(array) >= size:
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
