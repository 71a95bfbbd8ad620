"""The best few of many scores, inside a kernel."""

import numpy as np

from expander.arrays import Array, Scalar, inlined

_LANES = 16
_LONGEST_STEP = 4 << 23  # a factor of 16; the cut is seldom further below the top


@inlined
def _at_least(bits: Array, floor: Scalar) -> int:
    count = np.int32(0)
    for i in range(len(bits)):
        count = np.int32(count + np.int32(bits[i] >= floor))
    return int(count)


@inlined
def _any_at_least(bits: Array, floor: Scalar) -> bool:
    found = False
    for i in range(_LANES):
        found |= bits[i] >= floor
    return found


@inlined
def select(scores: Array, wanted: int, chosen: Array) -> int:
    """List the places of the `wanted` highest positive float32 scores, in order. The earlier place wins a tie.

    Positive floats order as their bits do, so the cut is found by bisecting on those. Each step is one
    pass of vector compares, which beats a heap's mispredicted branches.
    """
    bits = scores.view(np.int32)
    top = np.int32(0)
    for i in range(len(bits)):
        top = max(top, bits[i])
    low, high, above = 1, int(top) + 1, 0  # `above` scores reach `high`, which is too few
    count = _at_least(bits, np.int32(low))
    while count > wanted and high - low > 1:
        middle = max((low + high) // 2, high - _LONGEST_STEP)
        reached = _at_least(bits, np.int32(middle))
        if reached >= wanted:
            low, count = middle, reached
        else:
            high, above = middle, reached
    size, ties = 0, wanted - above if count > wanted else len(bits)
    for start in range(0, len(bits), _LANES):
        if start + _LANES <= len(bits) and not _any_at_least(bits[start:], np.int32(low)):
            continue
        for i in range(start, min(start + _LANES, len(bits))):
            score = bits[np.uint64(i)]
            if score >= low and (score > low or ties):
                ties -= score == low
                chosen[np.uint64(size)] = i
                size += 1
    return size
