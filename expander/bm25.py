"""BM25's constants: the parameters that tables are trained for and search starts from, and Lucene's lengths."""

import numpy as np
from numpy.typing import NDArray

K1 = 0.9
B = 0.4
FULL_BYTE = 255  # what a weight of 1 is stored as

# Lucene stores a length in one byte, its *norm*: exactly up to 24, and then four significant bits of what is beyond.
_EXACT_LENGTHS = 24
_FOUR_BIT_NUMBERS = [*range(8), *(mantissa << shift for shift in range(28) for mantissa in range(8, 16))]
NORM_LENGTHS = np.array([*range(_EXACT_LENGTHS), *(_EXACT_LENGTHS + beyond for beyond in _FOUR_BIT_NUMBERS)])


def norms_of(lengths: NDArray[np.integer]) -> NDArray[np.uint8]:
    return (np.searchsorted(NORM_LENGTHS, lengths, side="right") - 1).astype(np.uint8)
