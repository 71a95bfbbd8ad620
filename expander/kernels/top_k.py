"""The k highest of many scores, inside a kernel.

Positive floats order as their bits do when read as integers. So the k-th score is found by a binary search on
those bits. Each step is one pass of vector comparisons, which beats a heap and its mispredicted branches.
"""

import numpy as np

from expander.kernels.arrays import Array, Scalar
from expander.kernels.compiling import inlined

_VECTOR_WIDTH = 16
# In a float's bits, a factor of 16. The k-th score is seldom further below the best, so the search starts there.
_LONGEST_STEP = 4 << 23


@inlined
def top_k(scores: Array, k: int, chosen: Array) -> int:
    """Fill `chosen` with the indices of the k highest positive float32 scores, and return how many there are.

    The indices ascend. Of equal scores, the earlier ones are chosen.
    """
    bits = scores.view(np.int32)
    threshold, ties_left = _threshold(bits, k)
    size = 0
    for start in range(0, len(bits), _VECTOR_WIDTH):
        if start + _VECTOR_WIDTH <= len(bits) and not _any_at_least(bits[start:], np.int32(threshold)):
            continue
        for i in range(start, min(start + _VECTOR_WIDTH, len(bits))):
            score = bits[np.uint64(i)]
            if score >= threshold and (score > threshold or ties_left):
                ties_left -= score == threshold
                chosen[np.uint64(size)] = i
                size += 1
    return size


@inlined
def kth_highest(bits: Array, k: int) -> int:
    """Among the bits of floats, none of which is negative. It is 0 if they are fewer than k."""
    if _count_at_least(bits, np.int32(1)) < k:
        return 0
    threshold, _ = _threshold(bits, k)
    lowest = highest_possible = np.int32(2**31 - 1)
    for i in range(len(bits)):
        lowest = min(lowest, bits[i] if bits[i] >= np.int32(threshold) else highest_possible)
    return int(lowest)


@inlined
def _threshold(bits: Array, k: int) -> tuple[int, int]:
    """The lowest bits that are in the top k, and how many scores with exactly those bits fit in it."""
    best = np.int32(0)
    for i in range(len(bits)):
        best = max(best, bits[i])
    # The search keeps k scores or more at `low` or above, and fewer than k at `high` or above.
    low, high = 1, int(best) + 1
    reach_low, reach_high = _count_at_least(bits, np.int32(low)), 0
    while reach_low > k and high - low > 1:
        middle = max((low + high) // 2, high - _LONGEST_STEP)
        reach_middle = _count_at_least(bits, np.int32(middle))
        if reach_middle >= k:
            low, reach_low = middle, reach_middle
        else:
            high, reach_high = middle, reach_middle
    return low, k - reach_high if reach_low > k else len(bits)


@inlined
def _count_at_least(bits: Array, threshold: Scalar) -> int:
    count = np.int32(0)  # 32 bits wide, like the scores, so that the loop fills whole vectors
    for i in range(len(bits)):
        count = np.int32(count + np.int32(bits[i] >= threshold))
    return int(count)


@inlined
def _any_at_least(bits: Array, threshold: Scalar) -> bool:
    found = False
    for i in range(_VECTOR_WIDTH):
        found |= bits[i] >= threshold
    return found
