"""The postings of a term that many documents hold. Any document's can be looked up at once.

    a bitmap     8 bytes for each block: which of its documents hold the term
    summaries    4 bytes for each block: how many postings of its window lie before it, above its peaks
    windows      8 bytes for each window: how many postings lie before it, above its peaks
    the codes    in order, in the width that the list's header gives

The *peaks* of some postings are two codes, one of which scores at least as high as any of them, whatever the
parameters. One has the highest tf and the highest byte of those that are in the body. The other has the highest byte
of those that are not. A question word's bytes are high just where the body lacks it, so one code would be too loose.
They take 18 bits: 7 for each byte, rounded up, and 4 for the tf, in which 15 stands for any tf from 15 on.
"""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Scalar
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import count_ones, load_int64, load_uint32, prefetch, store_int64, trailing_zeros
from lucene_fields.postings import BYTE_BITS, BYTE_MASK, CODE_BITS, CODE_MASK
from lucene_fields.search.bit_packing import read_bits, write_bits
from lucene_fields.search.layout import (
    BLOCK_BITS,
    BLOCK_DOCS,
    LIST_HEADER_BYTES,
    WINDOW_BITS,
    WINDOW_BLOCKS,
    place_in_block,
)
from lucene_fields.search.score import TermWeights, plain_score, rough_score

ONE_DOCUMENT_IN = 22  # holds a dense term, at least. Bitmaps for rarer terms would be faster still, but too large.
_PEAK_BITS, _PEAK_BYTE_BITS, _ANY_TF = 18, 7, 15
_PEAK_BYTE_MASK = (1 << _PEAK_BYTE_BITS) - 1

type _Maxima = tuple[int, int, int]  # the tf and the byte of the postings in the body, and the byte of the others


class DenseList(NamedTuple):
    """Where its parts start."""

    bitmap: int
    summaries: int
    windows: int
    codes: int
    code_bits: int


@inlined
def locate(header_at: int, blocks: int, code_bits: int) -> DenseList:
    bitmap = header_at + LIST_HEADER_BYTES
    summaries = bitmap + 8 * blocks
    windows = summaries + 4 * blocks
    codes = windows + 8 * ((blocks + WINDOW_BLOCKS - 1) // WINDOW_BLOCKS)
    return DenseList(bitmap, summaries, windows, codes, code_bits)


@inlined
def write(entries: Array, blocks: int, data: Array, parts: DenseList) -> int:
    """Returns the list's end."""
    position, pending, done = 8 * parts.codes, 0, 0
    for window, first_block in enumerate(range(0, blocks, WINDOW_BLOCKS)):
        before_window, in_window = done, (0, 0, 0)
        for block in range(first_block, min(first_block + WINDOW_BLOCKS, blocks)):
            before_block, in_block, bits = done, (0, 0, 0), 0
            while done < len(entries) and entries[np.uint64(done)] >> CODE_BITS >> BLOCK_BITS == block:
                doc, code = entries[np.uint64(done)] >> CODE_BITS, entries[np.uint64(done)] & CODE_MASK
                bits |= 1 << place_in_block(doc)
                tf, byte = code >> BYTE_BITS, code & BYTE_MASK
                in_block = _highest(in_block, (tf, byte * (tf > 0), byte * (tf == 0)))
                position, pending = write_bits(data, position, parts.code_bits, code, pending)
                done += 1
            store_int64(data, parts.bitmap + 8 * block, bits)
            summary = (before_block - before_window) << _PEAK_BITS | _pack_peaks(in_block)
            for i in range(4):
                data[parts.summaries + 4 * block + i] = summary >> 8 * i & 0xFF
            in_window = _highest(in_window, in_block)
        store_int64(data, parts.windows + 8 * window, before_window << _PEAK_BITS | _pack_peaks(in_window))
    return (position + 7) >> 3


@inlined
def bits_of(data: Array, parts: DenseList, block: int) -> int:
    return load_int64(data, parts.bitmap + 8 * block)


@inlined
def holds(data: Array, parts: DenseList, doc: Scalar) -> int:
    """1 or 0."""
    return bits_of(data, parts, doc >> BLOCK_BITS) >> place_in_block(doc) & 1


@inlined
def position_of(data: Array, parts: DenseList, doc: Scalar) -> int:
    """Of the code of the first document from `doc` on that holds the term, in bits."""
    block = doc >> BLOCK_BITS
    before_window = load_int64(data, parts.windows + 8 * (doc >> WINDOW_BITS)) >> _PEAK_BITS
    before_block = before_window + (load_uint32(data, parts.summaries + 4 * block) >> _PEAK_BITS)
    within_block = count_ones(bits_of(data, parts, block) & ((1 << place_in_block(doc)) - 1))
    return 8 * parts.codes + (before_block + within_block) * parts.code_bits


@inlined
def block_bound(data: Array, parts: DenseList, block: int, weights: TermWeights, inverse_norm: Scalar) -> Scalar:
    """As exact as `rough_score`."""
    in_body, alone = _peaks(load_uint32(data, parts.summaries + 4 * block))
    return max(rough_score(weights, in_body, inverse_norm), rough_score(weights, alone, inverse_norm))


@inlined
def window_bound(data: Array, parts: DenseList, window: int, weights: TermWeights, inverse_norm: Scalar) -> Scalar:
    """`inverse_norm` is that of the window's shortest documents."""
    in_body, alone = _peaks(load_uint32(data, parts.windows + 8 * window))
    return max(plain_score(weights, in_body, inverse_norm), plain_score(weights, alone, inverse_norm))


@inlined
def prefetch_block(data: Array, parts: DenseList, block: int) -> None:
    prefetch(data, parts.bitmap + 8 * block)
    prefetch(data, parts.summaries + 4 * block)


@inlined
def read_blocks(data: Array, parts: DenseList, first: int, end: int, entries: Array) -> int:
    """Returns the number of entries."""
    position, count = position_of(data, parts, BLOCK_DOCS * first), 0
    for block in range(first, end):
        bits = bits_of(data, parts, block)
        while bits:
            doc = BLOCK_DOCS * block + trailing_zeros(bits)
            entries[np.uint64(count)] = doc << CODE_BITS | read_bits(data, position, parts.code_bits)
            bits &= bits - 1
            position += parts.code_bits
            count += 1
    return count


@inlined
def _highest(one: _Maxima, other: _Maxima) -> _Maxima:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])


@inlined
def _pack_peaks(maxima: _Maxima) -> int:
    tf, byte_in_body, byte_alone = maxima
    return (min(tf, _ANY_TF) << _PEAK_BYTE_BITS | byte_in_body >> 1) << _PEAK_BYTE_BITS | byte_alone >> 1


@inlined
def _peaks(packed: int) -> tuple[int, int]:
    byte_alone = (packed & _PEAK_BYTE_MASK) << 1 | 1
    byte_in_body = (packed >> _PEAK_BYTE_BITS & _PEAK_BYTE_MASK) << 1 | 1
    tf = packed >> 2 * _PEAK_BYTE_BITS & _ANY_TF
    return (CODE_MASK >> BYTE_BITS if tf == _ANY_TF else tf) << BYTE_BITS | byte_in_body, byte_alone
