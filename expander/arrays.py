"""What the compiled kernels have in common: how they are compiled, and how lists reach them."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from expander.instructions import BLOCK

type Array = NDArray[Any]
type Scalar = Any  # inside a kernel, Numba settles the width


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that allocates nothing and runs without the GIL.

    Without Numba's runtime there is no reference counting, which costs more than the work in small helpers.
    """
    options: dict[str, Any] = {"_nrt": False, "fastmath": {"contract"}, "error_model": "numpy"}
    return numba.njit(cache=True, nogil=True, **options)(function)


def inlined[F: Callable[..., Any]](function: F) -> F:
    """A helper of kernels. Numba's cache does not notice a change to one in another file."""
    options: dict[str, Any] = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return numba.njit(**options)(function)


@kernel
def total_length(rows: Array, offsets: Array) -> int:
    total = 0
    for row in rows:
        total += offsets[row + np.uint32(1)] - offsets[row]
    return total


class Ragged(NamedTuple):
    """Rows of different lengths: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> "Ragged":
        places, offsets = row_places(self.offsets, rows)
        return Ragged(self.values[places], offsets)


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def row_places(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """Where the values of `rows` lie, and their offsets once gathered."""
    lengths = offsets[rows + 1] - offsets[rows]
    gathered = offsets_of(lengths)
    return np.arange(gathered[-1]) + np.repeat(offsets[rows] - gathered[:-1], lengths), gathered


def pack(texts: Sequence[str]) -> Ragged:
    """Texts as rows of UTF-8 bytes. A spare BLOCK follows, so that kernels may read past the last."""
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:  # half of a surrogate pair, which is part of no word
        encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
    encoded.append(b" " * BLOCK)
    return Ragged(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, or else a larger copy filled up with zeros."""
    if len(array) >= size:
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
