"""Put hits in their final order: best first, and in a tie, the smaller id first. Numba's own sorts allocate.

A hit is the bits of a 32-bit score, which order as the scores do, above its document.
"""

import numpy as np

from expander.kernels.arrays import Array
from expander.kernels.compiling import inlined
from lucene_fields.search.bit_packing import bit_length
from lucene_fields.search.ids import has_smaller_id
from lucene_fields.search.mapping import MappedFiles

DOC_BITS = 32
DOC_MASK = (1 << DOC_BITS) - 1
_MOST_DIGIT_BITS = 9
DIGITS = 1 << _MOST_DIGIT_BITS


@inlined
def sort_hits(hits: Array, spare: Array, counts: Array, index: MappedFiles) -> None:
    """`spare` has room for as many, and `counts` for DIGITS."""
    _sort_by_score(hits, spare, counts)
    start = 0
    for end in range(1, len(hits) + 1):
        if end == len(hits) or hits[np.uint64(end)] >> DOC_BITS != hits[np.uint64(start)] >> DOC_BITS:
            if end - start > 1:
                _sort_by_id(hits[start:end], spare, index)
            start = end


@inlined
def _sort_by_score(hits: Array, spare: Array, counts: Array) -> None:
    """A radix sort of each score's distance from the best, lowest digit first."""
    best, worst = 0, DOC_MASK
    for i in range(len(hits)):
        best, worst = max(best, hits[i] >> DOC_BITS), min(worst, hits[i] >> DOC_BITS)
    digit_bits = min(bit_length(len(hits)) + 1, _MOST_DIGIT_BITS)
    digit_mask = (1 << digit_bits) - 1
    for shift in range(0, bit_length(max(best - worst, 0)), digit_bits):
        for digit in range(digit_mask + 1):
            counts[digit] = 0
        for i in range(len(hits)):
            spare[i] = hits[i]
            counts[np.uint64((best - (hits[i] >> DOC_BITS)) >> shift & digit_mask)] += 1
        before = 0
        for digit in range(digit_mask + 1):
            counts[digit], before = before, before + counts[digit]
        for i in range(len(hits)):
            place = np.uint64((best - (spare[i] >> DOC_BITS)) >> shift & digit_mask)
            hits[np.uint64(counts[place])] = spare[i]
            counts[place] += 1


@inlined
def _sort_by_id(hits: Array, spare: Array, index: MappedFiles) -> None:
    """A merge sort. Each left run is copied aside, and merged back with the right one."""
    run = 1
    while run < len(hits):
        for start in range(0, len(hits) - run, 2 * run):
            for i in range(run):
                spare[i] = hits[np.uint64(start + i)]
            left, right, end = 0, start + run, min(start + 2 * run, len(hits))
            while left < run:
                first, second = spare[np.uint64(left)], hits[np.uint64(min(right, end - 1))]
                takes_left = right == end or has_smaller_id(index, first & DOC_MASK, second & DOC_MASK)
                hits[np.uint64(left + right - run)] = first if takes_left else second
                left, right = left + takes_left, right + 1 - takes_left
        run *= 2
