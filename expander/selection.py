"""The best few of many scores, inside a kernel."""

import numpy as np

from expander.arrays import Array, Scalar, inlined


@inlined
def _at_least(bits: Array, floor: Scalar) -> int:
    count = np.int32(0)
    for i in range(len(bits)):
        count = np.int32(count + np.int32(bits[i] >= floor))
    return int(count)


@inlined
def select(scores: Array, wanted: int, chosen: Array) -> int:
    """List the places of the `wanted` highest positive float32 scores, in order. The earlier place wins a tie.

    Positive floats order as their bits do, so the cut is found by bisecting on those. Each step is one
    pass of vector compares, which beats a heap's mispredicted branches. `chosen` needs a spare last slot.
    """
    bits = scores.view(np.int32)
    low, high, above = 1, 0x7F800000, 0  # `above` scores reach `high`, which is too few
    count = _at_least(bits, np.int32(low))
    while count > wanted and high - low > 1:
        middle = (low + high) // 2
        reached = _at_least(bits, np.int32(middle))
        if reached >= wanted:
            low, count = middle, reached
        else:
            high, above = middle, reached
    size = 0
    if count <= wanted:
        for i in range(len(bits)):
            chosen[np.uint64(size)] = i
            size += bits[i] >= low
        return size
    ties = wanted - above
    for i in range(len(bits)):
        chosen[size] = i
        ties -= bits[i] == low
        size += bits[i] > low or (bits[i] == low and ties >= 0)
    return size
